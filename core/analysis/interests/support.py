"""Notes what each author's group rests on, so that no topic is its own evidence.

A post's reposters become a group by reposting it. So within a topic, an author has their group only as deep
as an interaction on some other post, or a follow, supports it.
"""

import numpy as np

from trendtop.core.analysis.interests.clustering import NO_GROUP, Graph
from trendtop.core.analysis.interests.network import InteractionNetwork, Numbers
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Indices, Mask, bounds_of
from trendtop.core.window.interests import Support


def support_of(graph: Graph, levels: list[Indices], network: InteractionNetwork) -> Support:
    """Find the interactions that support each account's group and subgroup, given in `levels`."""
    ends, topical = (network.actors, network.targets), network.topical
    established = [_ties_inside(graph, groups) >= THRESHOLDS.min_established_ties for groups in levels]
    inside = [_is_inside(groups.astype(np.int32), *ends) for groups in levels]
    sure, parts = np.zeros(len(levels[0]), np.int8), []
    for own, other in (ends, ends[::-1]):
        depths = np.add(
            *(within & firm[other] for within, firm in zip(inside, established, strict=True)), dtype=np.int8
        )
        parts.append((own[topical], network.posts, depths[topical]))
        depths[topical] = 0
        np.maximum.at(sure, own, depths)
    members, on_posts, depths = map(np.concatenate, zip(*parts, strict=True))
    at = np.flatnonzero(depths > sure[members])
    at = at[np.lexsort((-depths[at], on_posts[at], members[at]))]
    # A viral post's writer has thousands of interactions on it, of which the deepest is enough.
    first = np.ones(len(at), np.bool_)
    first[1:] = (members[at[1:]] != members[at[:-1]]) | (on_posts[at[1:]] != on_posts[at[:-1]])
    at = at[first]
    return Support(sure, bounds_of(np.bincount(members[at], minlength=len(sure))), on_posts[at], depths[at])


def _is_inside(groups: Numbers, actors: Numbers, targets: Numbers) -> Mask:
    own = groups[actors]
    return np.asarray((own == groups[targets]) & (own != NO_GROUP))


def _ties_inside(graph: Graph, groups: Indices) -> Indices:
    """Count each account's neighbours in its own group."""
    small = groups.astype(np.int32)
    inside = np.repeat(small, np.diff(graph.indptr)) == small[graph.indices]
    return np.asarray(np.diff(np.searchsorted(np.flatnonzero(inside), graph.indptr)))
