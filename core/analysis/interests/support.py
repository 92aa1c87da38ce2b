"""This module notes what each author's group rests on, so that no topic is its own evidence.

A post's reposters become a group by reposting it. So within a topic, an author has their group only as deep
as an interaction on some other post, or a follow, supports it.
"""

import numpy as np

from trendtop.core.analysis.interests.clustering import NO_GROUP, Graph
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Indices, Mask, bounds_of, group_sums
from trendtop.core.common.hashing import Keys
from trendtop.core.window.interests import Support


def support_of(
    graph: Graph,
    levels: list[Indices],
    pairs: tuple[Indices, Indices],
    posts: Keys,
    topical: Mask,
    slot_of: Indices,
) -> Support:
    """Find the interactions that support each account's group and subgroup.

    Parameters
    ----------
    levels : two arrays of shape (accounts,)
        Each account's group, and its subgroup.
    pairs, posts, topical : shape (interactions,)
        Each interaction's actor and target, its post, and whether that post has a topic or may get one.
    slot_of : shape (accounts,)
        Each account's number in the result, or 0 if it has no group.
    """
    established = [_ties_inside(graph, groups) >= THRESHOLDS.min_established_ties for groups in levels]
    inside = [(groups[pairs[0]] == groups[pairs[1]]) & (groups[pairs[0]] != NO_GROUP) for groups in levels]
    sure = np.zeros(slot_of.max(initial=0) + 1, np.int8)
    parts = []
    for own, other in (pairs, pairs[::-1]):
        depths = sum(
            (within & firm[other]).view(np.int8) for within, firm in zip(inside, established, strict=True)
        )
        at = np.flatnonzero(depths * (slot_of[own] != 0))
        members, depths, doubtful = slot_of[own[at]], np.asarray(depths)[at], topical[at]
        np.maximum.at(sure, members[~doubtful], depths[~doubtful])
        parts.append((members[doubtful], posts[at[doubtful]], depths[doubtful]))
    members, on_posts, depths = map(np.concatenate, zip(*parts, strict=True))
    at = np.flatnonzero(depths > sure[members])
    at = at[np.lexsort((-depths[at], on_posts[at], members[at]))]
    # A viral post's writer has thousands of interactions on it, of which the deepest is enough.
    first = np.ones(len(at), np.bool_)
    first[1:] = (members[at[1:]] != members[at[:-1]]) | (on_posts[at[1:]] != on_posts[at[:-1]])
    at = at[first]
    return Support(sure, bounds_of(np.bincount(members[at], minlength=len(sure))), on_posts[at], depths[at])


def _ties_inside(graph: Graph, groups: Indices) -> Indices:
    """Count each account's neighbours in its own group."""
    return group_sums(np.repeat(groups, np.diff(graph.indptr)) == groups[graph.indices], graph.indptr)
