"""Joins a story's lesser names to it. One with many sides has a low mean similarity, and leaves them out."""

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.storylines.linkage import Similarities, between_centres
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Floats, Indices, Mask, locate


def with_satellites(
    topics: Candidates, pairs: Similarities, groups: Indices, weights: Floats, focus: Floats
) -> Indices:
    """Join each group to the nearest of the larger ones, if their centres are near enough.

    Less will do if most of its posts are the larger one's too. A subject that many stories name,
    such as a president, takes in no event. `groups`, `weights` and `focus` have the shape (topics,).
    """
    ones, others, cosine = between_centres(pairs, groups, weights)
    sizes = np.bincount(groups, topics.authors, len(groups))
    small, large = np.where(sizes[ones] < sizes[others], [ones, others], [others, ones])
    focus = np.bincount(groups, focus * topics.authors, len(groups)) / sizes.clip(min=1)

    beside = groups[largest_beside(topics, np.ones(len(topics), np.bool_))]
    meetings, people = np.unique(groups[topics.topic_of] << 32 | beside, return_counts=True)
    shared = np.append(people, 0)[locate(meetings, small << 32 | large)]
    is_subject = focus[large] < THRESHOLDS.min_host_focus
    is_subject &= shared < THRESHOLDS.max_subject_overlap * sizes[large]
    is_inside = ~is_subject & (shared >= THRESHOLDS.min_repeated_share * sizes[small])
    needed = THRESHOLDS.min_centre_similarity + THRESHOLDS.peer_similarity * sizes[small] / sizes[large]
    near = cosine >= np.where(is_inside, THRESHOLDS.min_inside_similarity, needed)
    near &= sizes[small] < sizes[large]
    near &= ~(is_subject & (focus[small] >= THRESHOLDS.full_focus))

    nearest_first = np.flatnonzero(near)[np.argsort(-cosine[near], kind="stable")]
    chosen = nearest_first[np.unique(small[nearest_first], return_index=True)[1]]
    hosts = np.arange(len(groups))
    hosts[small[chosen]] = large[chosen]
    while (hosts[hosts] != hosts).any():
        hosts = hosts[hosts]
    return hosts[groups]


def largest_beside(topics: Candidates, eligible: Mask) -> Indices:
    """Return the largest `eligible` topic of each author's first post on a topic, or -1; shape (pairs,)."""
    by_size = np.lexsort((topics.keys, topics.authors))
    ranks = ((np.argsort(by_size) + 1) * eligible).astype(np.int32)
    largest = np.zeros(len(topics.window.posts), np.int32)
    np.maximum.at(largest, topics.first_rows, ranks[topics.topic_of])
    return np.append(-1, by_size)[largest[topics.first_rows]]
