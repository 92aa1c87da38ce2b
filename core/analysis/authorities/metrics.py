"""Counts the 17 metrics of Pal and Counts, all within one topic.

    OT1 to OT4   original posts; their links; their self-similarity; their hashtags
    CT1, CT2     replies to others; those to somebody who had not replied to the author first
    RT1 to RT3   reposts made; own posts that were reposted; distinct reposters
    M1 to M4     mentions made; distinct accounts mentioned; mentions received; distinct mentioners
    G1, G2       followers on the topic; followed accounts on it
    G3, G4       followers who first posted after the account; followed accounts that did before it

Departures from the slides: they define G2 in the same words as G1, but the network score needs the
accounts followed. Where no follow joins two of the topic's accounts, reposts and replies stand in.
"""

import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from trendtop.core.analysis.authorities.interactions import Edges, Interactions, sum_by
from trendtop.core.analysis.authorities.thresholds import LIMITS
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.common.arrays import Floats, Indices, Mask, bounds_of, distinct, locate

Columns: TypeAlias = dict[str, Floats]
"""Named arrays of one length, with an item for each account."""

_NOT_PROSE = re.compile(r"https?://\S+|@[\w.]+")
# Words under four letters stand in for a list of stop words in each language. Chinese, Japanese and Korean
# are taken two characters at a time.
_WORD = re.compile(r"[\u3040-\ud7a3]{2}|[^\s\d!-/:-@\[-`{-~\u2000-\ud7a3]{4,}")


def compute_metrics(originals: OriginalPosts, interactions: Interactions, chosen: Indices) -> Columns:
    """Count the metrics of some accounts.

    Parameters
    ----------
    originals, interactions
        The topic's posts, and the interactions in them.
    chosen : shape (n,)
        The accounts' numbers in `originals`.

    Returns
    -------
    metrics : 17 arrays of shape (n,), by name
    """
    posts, reposts, mentions = originals.topic.posts, interactions.reposts, interactions.mentions

    def total(accounts: Indices, weights: Floats | None = None) -> Floats:
        return sum_by(accounts, weights, interactions.size)[chosen]

    positions = np.full(len(originals.accounts), -1)
    positions[chosen] = np.arange(len(chosen))
    theirs = positions[originals.writer] >= 0
    replies = theirs & interactions.conversational
    standalone = np.flatnonzero(theirs & ~replies)
    authors, rows = originals.writer[standalone], originals.row[standalone]
    reposted = np.zeros(len(theirs), np.bool_)
    reposted[originals.of_post[reposts.posts]] = True
    follower, followed = follow_edges(originals, interactions)
    first_time = np.full(interactions.size, np.inf)
    np.minimum.at(first_time, originals.author, originals.post_time)
    np.minimum.at(first_time, originals.writer, originals.time)
    later = first_time[follower] > first_time[followed]
    return {
        "OT1": total(authors),
        "OT2": total(authors, posts["links"][rows]),
        "OT3": _similarities(originals, standalone, positions[authors], len(chosen)),
        "OT4": total(authors, posts["hashtags"][rows]),
        "CT1": total(originals.writer[replies]),
        "CT2": total(originals.writer[replies & ~_responses(originals, interactions.replies, chosen)]),
        "RT1": reposts.given(reposts.counts)[chosen],
        "RT2": total(originals.writer[reposted]),
        "RT3": reposts.received()[chosen],
        "M1": mentions.given(mentions.counts)[chosen],
        "M2": mentions.given()[chosen],
        "M3": mentions.received(mentions.counts)[chosen],
        "M4": mentions.received()[chosen],
        "G1": total(followed),
        "G2": total(follower),
        "G3": total(followed[later]),
        "G4": total(follower[later]),
    }


def follow_edges(originals: OriginalPosts, interactions: Interactions) -> tuple[Indices, Indices]:
    """Return the follower and the followed account, each of shape (edges,), of the topic's follows.

    If it has none, a repost or a reply is taken as a follow.
    """
    if len(originals.topic.follows):
        follower, followed = (locate(originals.accounts, column) for column in originals.topic.follows.T)
    else:
        codes = distinct(np.append(interactions.reposts.codes, interactions.replies.codes))
        follower, followed = np.divmod(codes, interactions.size)
    kept = (follower >= 0) & (followed >= 0) & (followed < len(originals.accounts)) & (follower != followed)
    return follower[kept], followed[kept]


def self_similarity(texts: Sequence[str]) -> float:
    """Return OT3: the share of a text's words that an earlier text has too, averaged over all pairs.

    `texts` are in order of time, and fewer than two give 0. Counting the earlier texts that hold each
    word gives the sum over pairs in one pass.
    """
    earlier: dict[str, int] = {}
    shared, count = 0.0, 0
    for text in texts:
        if words := set(_WORD.findall(_NOT_PROSE.sub(" ", text).lower())):
            repeats = 0
            for word in words:
                repeats += (seen := earlier.get(word, 0))
                earlier[word] = seen + 1
            shared += repeats / len(words)
            count += 1
    return shared / (count * (count - 1) / 2) if count > 1 else 0.0


def _responses(originals: OriginalPosts, replies: Edges, chosen: Indices) -> Mask:
    """Mark the chosen accounts' posts that answer somebody who had replied to them first."""
    opened = np.full(len(replies.codes) + 1, np.inf)
    np.minimum.at(opened, replies.edge_of, originals.post_time[replies.posts])
    theirs = np.flatnonzero(np.isin(replies.actor, chosen, kind="table"))
    addressed = np.zeros(len(replies.codes), np.bool_)
    addressed[theirs] = opened[replies.find(replies.target[theirs], replies.actor[theirs])] < opened[theirs]
    responses = np.zeros(len(originals.row), np.bool_)
    responses[originals.of_post[replies.posts[addressed[replies.edge_of]]]] = True
    return responses


def _similarities(originals: OriginalPosts, posts: Indices, owners: Indices, count: int) -> Floats:
    """Return the self-similarity of the latest `posts` of each of `count` accounts, which `owners` gives."""
    rows = originals.row[posts[np.lexsort((originals.time[posts], owners))]]
    sizes = np.bincount(owners, minlength=count)
    bounds, several = bounds_of(sizes), np.flatnonzero(sizes > 1)
    each = LIMITS.similarity_texts // max(len(several), 1)
    each = min(max(each, LIMITS.min_similarity_texts), LIMITS.max_similarity_texts)
    similarities = np.zeros(count)
    for owner in several.tolist():
        latest = rows[bounds[owner] : bounds[owner + 1]][-each:].tolist()
        similarities[owner] = self_similarity([originals.topic.strings(row).text for row in latest])
    return similarities
