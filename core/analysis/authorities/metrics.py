"""The 17 metrics of Pal and Counts, "Identifying Topical Authorities in Microblogs" (WSDM 2011)."""

from typing import TypeAlias

import numpy as np

from trendtop.core.analysis.authorities.similarity import self_similarity
from trendtop.core.analysis.authorities.ties import Interactions, Ties, totals
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.common.arrays import Floats, Indices, Mask, bounds_of, locate, run_starts

Columns: TypeAlias = dict[str, Floats]
"""Named values for each of the chosen accounts."""

TEXT_BUDGET = 1000
"""Texts read for self-similarity, shared out among the accounts; each gets its latest 4 to 20."""


def measure(writings: OriginalPosts, interactions: Interactions, chosen: Indices) -> Columns:
    posts = writings.topic.posts
    reposts, mentions = interactions.reposts, interactions.mentions

    def total(accounts: Indices, weights: Floats | None = None) -> Floats:
        return totals(accounts, weights, interactions.size)[chosen]

    places = np.full(len(writings.accounts), -1)
    places[chosen] = np.arange(len(chosen))
    theirs, chat = places[writings.writer] >= 0, interactions.chat
    originals = np.flatnonzero(theirs & ~chat)
    writers, rows = writings.writer[originals], writings.row[originals]
    reposted = np.zeros(len(chat), np.bool_)
    reposted[writings.of_post[reposts.posts]] = True
    follower, followed = edges(writings, interactions)
    began = np.full(interactions.size, np.inf)
    np.minimum.at(began, writings.author, writings.post_time)
    np.minimum.at(began, writings.writer, writings.time)
    later = began[follower] > began[followed]
    return {
        "OT1": total(writers),
        "OT2": total(writers, posts["links"][rows]),
        "OT3": _similarities(writings, originals, places[writers], len(chosen)),
        "OT4": total(writers, posts["hashtags"][rows]),
        "CT1": total(writings.writer[theirs & chat]),
        "CT2": total(writings.writer[theirs & chat & ~_responses(writings, interactions.replies, chosen)]),
        "RT1": reposts.given(reposts.acts)[chosen],
        "RT2": total(writings.writer[reposted]),
        "RT3": reposts.received()[chosen],
        "M1": mentions.given(mentions.acts)[chosen],
        "M2": mentions.given()[chosen],
        "M3": mentions.received(mentions.acts)[chosen],
        "M4": mentions.received()[chosen],
        "G1": total(followed),
        "G2": total(follower),
        "G3": total(followed[later]),
        "G4": total(follower[later]),
    }


def edges(writings: OriginalPosts, interactions: Interactions) -> tuple[Indices, Indices]:
    """Followers and those they follow, both on the topic. Without follows, reposts and replies stand in."""
    follows = writings.topic.follows
    if len(follows):
        follower, followed = (locate(writings.accounts, column) for column in follows.T)
    else:
        codes = np.sort(np.append(interactions.reposts.codes, interactions.replies.codes))
        follower, followed = np.divmod(codes[run_starts(codes)], interactions.size)
    kept = (follower >= 0) & (followed >= 0) & (followed < len(writings.accounts)) & (follower != followed)
    return follower[kept], followed[kept]


def _responses(writings: OriginalPosts, replies: Ties, chosen: Indices) -> Mask:
    """The chosen accounts' writings that answer somebody who had addressed them first."""
    opened = np.full(len(replies.codes) + 1, np.inf)
    np.minimum.at(opened, replies.pair, writings.post_time[replies.posts])
    theirs = np.flatnonzero(np.isin(replies.actor, chosen, kind="table"))
    addressed = np.zeros(len(replies.codes), np.bool_)
    addressed[theirs] = opened[replies.find(replies.target[theirs], replies.actor[theirs])] < opened[theirs]
    responses = np.zeros(len(writings.row), np.bool_)
    responses[writings.of_post[replies.posts[addressed[replies.pair]]]] = True
    return responses


def _similarities(writings: OriginalPosts, originals: Indices, owners: Indices, count: int) -> Floats:
    rows = writings.row[originals[np.lexsort((writings.time[originals], owners))]]
    sizes = np.bincount(owners, minlength=count)
    bounds = bounds_of(sizes)
    several = np.flatnonzero(sizes > 1)
    each = min(max(TEXT_BUDGET // max(len(several), 1), 4), 20)
    similarities = np.zeros(count)
    for place in several.tolist():
        latest = rows[bounds[place] : bounds[place + 1]][-each:].tolist()
        similarities[place] = self_similarity([writings.topic.strings(row).text for row in latest])
    return similarities
