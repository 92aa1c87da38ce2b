"""Finds which authors of a group hold a value and which contradict it, for many at once."""

from collections.abc import Iterator

import numpy as np

from trendtop.core.analysis.communities.records import NONE, Values, deepest
from trendtop.core.analysis.communities.space import AuthorGroups, SearchSpace
from trendtop.core.analysis.communities.thresholds import reaches
from trendtop.core.common.arrays import Floats, Indices, Mask, bounds_of
from trendtop.core.model.hierarchy import ROOT


def holders_of(space: SearchSpace, anchors: Values) -> tuple[AuthorGroups, Indices]:
    """Find each anchor's holders in its topic, and how many seeds it takes to draw one of them.

    Seeds are drawn among the authors known well enough to tell. Checking an anchor against them
    gives what climbing from each seed would (Algorithm 1), without sorting the authors.

    Parameters
    ----------
    anchors : shape (anchors,)
        Their `group` is a topic.

    Returns
    -------
    holders : AuthorGroups
        One group for each anchor.
    seeds : shape (anchors,)
    """
    owners, indices = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    seeds = np.ones(len(anchors), np.int64)
    for which, authors, holding, contradicting in _match(space, anchors, space.authors):
        held, draws = np.flatnonzero(holding), space.draws(anchors["group"][which], authors)
        bounds = np.searchsorted(held, authors.bounds)
        lowest = np.minimum.reduceat(draws.take(held), bounds[:-1])
        earlier = np.flatnonzero(contradicting & (draws < np.repeat(lowest, authors.sizes)))
        seeds[which] += np.diff(np.searchsorted(earlier, authors.bounds))
        owners.append(np.repeat(which, np.diff(bounds)))
        indices.append(authors.indices.take(held))
    groups = np.concatenate(owners)
    in_order = np.concatenate(indices).take(np.argsort(groups, kind="stable"))
    return space.authors.regroup(in_order, np.bincount(groups, minlength=len(anchors))), seeds


def generalise(
    space: SearchSpace, anchors: Values, holders: AuthorGroups, shared: Values
) -> tuple[Values, Floats]:
    """Generalise each tuple's weakest values until its focus is at most ε and its support at least ξ.

    Giving up a value leaves the one above it, so Algorithm 2's climb becomes one pass: take the
    values strongest first, for as long as enough members remain.

    Parameters
    ----------
    anchors : shape (anchors,)
    holders : AuthorGroups
        One group for each anchor.
    shared : shape (n,)
        The values, at any depth, that the holders share. Their `group` is an index in `anchors`.

    Returns
    -------
    companions : shape (m,)
        The values kept: at most one for each group and attribute, in that order.
    members : shape (anchors,)
        Each tuple's number of members.
    """
    shared = shared.take(np.lexsort((shared["key"], shared["depth"], -shared["share"], shared["group"])))
    needed = anchors["count"] * np.maximum(space.limits.min_kept, space.limits.support / anchors["share"])
    members = _members(space, holders, deepest(shared))
    unfocused = ~reaches(members, needed)
    if unfocused.any():
        at = np.flatnonzero(unfocused[shared["group"]])
        groups = shared["group"][at]
        lost = bounds_of(_first_contradictions(space, holders, shared.take(at)))
        left = holders.sizes[groups] - (lost[1:] - lost[np.searchsorted(groups, groups)])
        shared = np.delete(shared, at[~reaches(left, needed[groups])])
        members[unfocused] = _members(space, holders, deepest(shared[unfocused[shared["group"]]]))[unfocused]
    return deepest(shared), members


def _members(space: SearchSpace, authors: AuthorGroups, values: Values) -> Floats:
    """Count the authors of each group who contradict none of its values."""
    lost = np.bincount(values["group"], _first_contradictions(space, authors, values), len(authors))
    return authors.sizes.astype(np.float64) - lost


def _first_contradictions(space: SearchSpace, authors: AuthorGroups, values: Values) -> Indices:
    """Count, for each value, the authors of its group who contradict it and no value before it."""
    first = np.full(len(authors.slots), len(values))
    for which, selected, _, contradicting in _match(space, values, authors):
        at = np.flatnonzero(contradicting)
        counts = np.diff(np.searchsorted(at, selected.bounds))
        at += np.repeat(authors.bounds[values["group"][which]] - selected.bounds[:-1], counts)
        np.minimum.at(first, at, np.repeat(which, counts))
    return np.bincount(first, minlength=len(values) + 1)[:-1]


def _match(
    space: SearchSpace, values: Values, authors: AuthorGroups
) -> Iterator[tuple[Indices, AuthorGroups, Mask, Mask]]:
    """Match the values against their groups, one attribute and depth at a time.

    Yields the indices of that level's values, a group of authors for each of them, and two masks over
    those authors: who holds the value, and who contradicts it.
    """
    levels = values["attribute"] << 32 | values["depth"]
    for level in sorted(set(levels.tolist())):
        which = np.flatnonzero(levels == level)
        batch, (attribute, depth) = values.take(which), divmod(level, 1 << 32)
        hierarchy, selected = space.hierarchies[attribute], authors.select(batch["group"])
        theirs = hierarchy.truncate(space.nodes(attribute, selected), depth)

        holding, vague = np.zeros(len(theirs), np.bool_), theirs == ROOT
        for nodes in batch["nodes"].T[: batch["size"].max()]:
            lineage = np.where(nodes == NONE, np.int32(NONE), hierarchy.lineage[:depth, nodes])
            holding |= theirs == np.repeat(lineage[-1], selected.sizes)
            for ancestors in lineage[:-1]:
                vague |= theirs == np.repeat(ancestors, selected.sizes)
        yield which, selected, holding, ~(holding | vague)
