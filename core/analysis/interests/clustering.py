"""Builds the graph of who attends to whom, and divides it into groups."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import numpy as np

from trendtop.core.analysis.interests.network import Numbers
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Indices, Mask
from trendtop.core.common.memory import release_memory

Graph: TypeAlias = Any
"""A symmetric SciPy CSR array of shape (accounts, accounts)."""
NO_GROUP = -1
_MANY_TIES = 500_000
"""Clustering so many takes enough memory to be worth giving back at once."""


def graph_of(actors: Numbers, targets: Numbers, count: int) -> Graph:
    """Make an edge of each distinct pair of an actor and a target, among `count` numbered accounts."""
    from scipy import sparse  # Most inputs have no groups, and need not wait for it.

    weights = np.minimum(1, THRESHOLDS.max_actor_weight / np.bincount(actors).clip(min=1)).astype(np.float32)[
        actors
    ]
    directed = sparse.csr_array((weights, (actors, targets)), shape=(count, count))
    return directed + directed.T


def clusters_of(graph: Graph, earlier: Numbers, resolution: float, seed: int) -> Indices:
    """Give each account a cluster, by Leiden's method on modularity. Both arrays have shape (accounts,).

    Each group in `earlier` gets an extra node that pulls gently on its members. So an account stays where
    it was if it fits there about as well, and still moves when its interactions say so.
    """
    from graspologic_native import leiden_csr
    from scipy import sparse

    degrees = np.diff(graph.indptr)
    clusters = np.full(len(degrees), NO_GROUP)
    # Half of the accounts have one tie. They go with that neighbour, and need not be clustered.
    inner, leaves = np.flatnonzero(degrees > 1), np.flatnonzero(degrees == 1)
    core, neighbours = graph[inner][:, inner], graph.indices[graph.indptr[leaves]]
    del graph, degrees  # The clustering is the peak of the whole program's memory.
    if len(pulled := np.flatnonzero((earlier[inner] != NO_GROUP) & (np.diff(core.indptr) > 0))):
        groups = np.unique(earlier[inner[pulled]], return_inverse=True)[1]
        weights = THRESHOLDS.pull * core.sum(axis=1)[pulled]
        pulls = sparse.csr_array((weights, (pulled, groups)), shape=(len(inner), groups.max() + 1))
        core = sparse.block_array([[core, pulls], [pulls.T, None]], format="csr")
    found = np.arange(core.shape[0])
    if core.nnz:
        parts = (
            core.indptr.astype(np.int64),
            core.indices.astype(np.int32, copy=False),
            core.data.astype(float),
        )
        tidy = release_memory if core.nnz > _MANY_TIES else lambda: None
        del core
        tidy()
        _, of_node = leiden_csr(*parts, len(found), resolution=resolution, seed=seed)
        found[np.fromiter(of_node.keys(), np.int64)] = np.fromiter(of_node.values(), np.int64)
        del of_node, parts
        tidy()
    clusters[inner] = found[: len(inner)]
    clusters[leaves] = clusters[neighbours]
    return clusters


def large_enough(graph: Graph, clusters: Indices, is_author: Mask) -> Indices:
    """Keep the clusters that can be groups, numbered from the one with most authors down."""
    accounts = np.bincount(clusters + 1)[1:]
    authors = np.bincount(clusters[is_author] + 1, minlength=len(accounts) + 1)[1:]
    ties = np.bincount(clusters + 1, np.diff(graph.indptr))[1:] / 2
    large = (accounts >= THRESHOLDS.min_accounts) & (authors >= THRESHOLDS.min_authors)
    kept = np.flatnonzero(large & (ties >= THRESHOLDS.min_ties_per_author * authors))
    numbers = np.full(len(accounts) + 1, NO_GROUP)
    numbers[kept[np.argsort(-authors[kept], kind="stable")]] = np.arange(len(kept))
    return numbers[clusters]


def subgroups_of(graph: Graph, groups: Indices, earlier: Numbers, is_author: Mask, seed: int) -> Indices:
    """Divide each group that could be a blend. The subgroups of all groups are numbered together."""

    def divided(members: Indices) -> Indices:
        return clusters_of(graph[members][:, members], earlier[members], THRESHOLDS.subgroup_resolution, seed)

    clusters, count = np.full(len(groups), NO_GROUP), 0
    large = np.flatnonzero(np.bincount(groups[is_author] + 1)[1:] >= 2 * THRESHOLDS.min_parted_authors)
    each = [np.flatnonzero(groups == group) for group in large]
    # The largest group takes about as long as all the rest.
    with ThreadPoolExecutor(2) as pool:
        for members, own in zip(each, pool.map(divided, each), strict=True):
            clusters[members] = np.where(own == NO_GROUP, NO_GROUP, own + count)
            count += own.max() + 1
    return large_enough(graph, clusters, is_author)


def predecessors(groups: Indices, earlier: Indices) -> Indices:
    """Match each group with one earlier group at most, those that share most accounts first.

    Returns the earlier group's number or `NO_GROUP`, shape (groups,).
    """
    both = (groups != NO_GROUP) & (earlier != NO_GROUP)
    pairs, shared = np.unique(groups[both] << 32 | earlier[both], return_counts=True)
    new, old = pairs >> 32, pairs & 0xFFFF_FFFF
    smaller = np.minimum(np.bincount(new, shared)[new], np.bincount(old, shared)[old])
    order = np.argsort(-shared, kind="stable")
    order = order[shared[order] >= THRESHOLDS.min_matched_share * smaller[order]]
    matches, taken = np.full(groups.max(initial=NO_GROUP) + 1, NO_GROUP), set()
    for group, before in zip(new[order].tolist(), old[order].tolist(), strict=True):
        if matches[group] == NO_GROUP and before not in taken:
            matches[group] = before
            taken.add(before)
    return matches
