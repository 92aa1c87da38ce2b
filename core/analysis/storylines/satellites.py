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
    return _joined(groups, small[chosen], large[chosen])


def with_swept_up(topics: Candidates, groups: Indices, rise: Floats, eligible: Mask) -> Indices:
    """Join to each group that has risen the smaller ones that have half their people in its posts.

    News takes over names that were in use before it, whose few older texts are about something else.
    Only `eligible` topics take part. All the arrays have the shape (topics,).
    """
    sizes = np.bincount(groups, topics.authors, len(groups))
    risen = np.bincount(groups, topics.authors * (rise >= THRESHOLDS.min_rise), len(groups))
    kept = (2 * risen > sizes)[groups] & eligible
    news, own = topics.only(kept), groups[kept]
    # Each post goes to the largest group that has it.
    by_size = np.argsort(sizes, kind="stable")
    ranks, (rows, post_of) = np.argsort(by_size)[own[news.topic_of]], np.unique(news.first_rows, False, True)
    largest = np.zeros(len(rows), np.int64)
    np.maximum.at(largest, post_of, ranks)
    meetings, people = np.unique(own[news.topic_of] << 32 | by_size[largest[post_of]], return_counts=True)
    small, large = meetings >> 32, meetings & 0xFFFF_FFFF
    swept = (people > THRESHOLDS.min_repeated_share * sizes[small]) & (sizes[small] < sizes[large])
    return _joined(groups, small[swept], large[swept])


def largest_beside(topics: Candidates, eligible: Mask) -> Indices:
    """Return the largest `eligible` topic of each author's first post on a topic, or -1; shape (pairs,)."""
    by_size = np.lexsort((topics.keys, topics.authors))
    ranks = ((np.argsort(by_size) + 1) * eligible).astype(np.int32)
    largest = np.zeros(len(topics.window.posts), np.int32)
    np.maximum.at(largest, topics.first_rows, ranks[topics.topic_of])
    return np.append(-1, by_size)[largest[topics.first_rows]]


def _joined(groups: Indices, small: Indices, large: Indices) -> Indices:
    """Return each topic's group once each of the `small` groups has joined its `large` one."""
    hosts = np.arange(len(groups))
    hosts[small] = large
    while (hosts[hosts] != hosts).any():
        hosts = hosts[hosts]
    return hosts[groups]
