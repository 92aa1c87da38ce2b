"""Turns candidates into the voters that the community search counts."""

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.common.arrays import Mask, group_sums
from trendtop.core.common.hashing import scramble
from trendtop.core.model.attributes import SENTIMENT
from trendtop.core.model.batch import Flag
from trendtop.core.model.population import Population, TopicPopulations
from trendtop.core.window.authors import AuthorAttributes
from trendtop.core.window.sliding import value_column


def topic_populations(
    topics: Candidates, census: AuthorAttributes, voters: Population, *, by_post: bool
) -> TopicPopulations:
    posts = topics.window.posts
    rows = topics.window.link_rows(topics.links) if by_post else topics.latest_rows
    bounds = topics.link_bounds if by_post else topics.bounds
    texts = np.where(posts["flags"][rows] & Flag.REPOST, posts["origin"][rows], posts["key"][rows])
    signatures = census.signatures[posts["slot"][rows]] + texts
    if by_post:
        signatures += posts["key"][rows]
    sentiment = np.zeros(len(rows), np.int32)
    if SENTIMENT in voters.trees:
        sentiment = posts[value_column(SENTIMENT)][rows]
        signatures += voters.trees[SENTIMENT].keys[sentiment]
    return TopicPopulations(
        keys=topics.keys,
        fingerprints=group_sums(scramble(signatures), bounds),
        bounds=bounds,
        slots=rows.astype(np.int32) if by_post else topics.slots,
        sentiment=sentiment,
        texts=texts,
        self_evidenced=_self_evidenced(topics),
        authors=posts["slot"][rows] if by_post else None,
    )


def members_among_authors(topics: Candidates, member_posts: Mask) -> Mask:
    """From a mask beside each topic's links to one beside its authors, whose links lie together."""
    slots = topics.window.posts["slot"][topics.window.link_rows(topics.links)]
    first_of_author = np.ones(len(slots), np.bool_)
    first_of_author[1:] = slots[1:] != slots[:-1]
    first_of_author[topics.link_bounds[:-1]] = True
    return member_posts[first_of_author]


def _self_evidenced(topics: Candidates) -> dict[str, Mask]:
    """People who name a senator in a topic's own posts are not thereby that topic's party."""
    window, evidence = topics.window, topics.window.evidence
    if not len(evidence):
        return {}
    rows = evidence["post"] - window.posts.first
    slots = window.posts["slot"][rows]
    # Few authors have any evidence, so only their places in the topics are summed.
    leaning = np.zeros(len(window.authors.keys), np.bool_)
    leaning[slots] = True
    link_rows = topics.window.link_rows(topics.links)
    links = np.flatnonzero(leaning[window.posts["slot"][link_rows]])
    authors = np.flatnonzero(leaning[topics.slots])
    names, found = list(window.trees), {}
    for number in np.unique(evidence["attribute"]).tolist():
        weights = evidence["weight"].astype(np.float64) * (evidence["attribute"] == number)
        by_post = np.bincount(rows, weights, len(window.posts))[link_rows[links]]
        by_author = np.bincount(slots, weights, len(leaning))[topics.slots[authors]]
        own = group_sums(by_post, np.searchsorted(links, topics.link_bounds))
        found[names[number]] = 2 * own > group_sums(by_author, np.searchsorted(authors, topics.bounds))
    return found
