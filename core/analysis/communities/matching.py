"""Which of a group's voters hold a value and which contradict it, for many values at once."""

from collections.abc import Iterator

import numpy as np

from trendtop.core.analysis.communities.rules import Rules, reaches
from trendtop.core.analysis.communities.space import Rows, Space, cut_at
from trendtop.core.analysis.communities.tally import NONE, Records
from trendtop.core.common.arrays import Floats, Indices, Mask, bounds_of, run_starts
from trendtop.core.model.hierarchy import ROOT


def holders(space: Space, anchors: Records) -> tuple[Rows, Indices]:
    """Each anchor's voters, and how many seeds it takes to draw one of them.

    Seeds are drawn among the voters known well enough to tell. Checking an anchor against them
    gives what climbing from each would, without sorting the voters.
    """
    owners, pairs = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    seeds = np.ones(len(anchors), np.int64)
    for which, rows, holding, against in _match(space, anchors, space.rows):
        held, draws = np.flatnonzero(holding), space.draws(anchors["group"][which], rows)
        starts = np.searchsorted(held, rows.bounds)
        lowest = np.minimum.reduceat(draws.take(held), starts[:-1])
        earlier = np.flatnonzero(against & (draws < np.repeat(lowest, rows.sizes)))
        seeds[which] += np.diff(np.searchsorted(earlier, rows.bounds))
        owners.append(np.repeat(which, np.diff(starts)))
        pairs.append(rows.pairs.take(held))
    groups = np.concatenate(owners)
    in_order = np.concatenate(pairs).take(np.argsort(groups, kind="stable"))
    return space.rows.taking(in_order, np.bincount(groups, minlength=len(anchors))), seeds


def focus(space: Space, anchors: Records, rows: Rows, rungs: Records, rules: Rules) -> tuple[Records, Floats]:
    """Generalise the weakest values until each tuple is focused. Gives its values and its members.

    `rungs` are the values, at any depth, that each anchor's `rows` share. Giving up a rung
    leaves the one above it, so the climb is one pass: take them strongest first while they last.
    """
    rungs = rungs.take(np.lexsort((rungs["key"], rungs["depth"], -rungs["share"], rungs["group"])))
    needed = anchors["count"] * np.maximum(rules.keep, rules.support / anchors["share"])
    members = _members(space, rows, deepest(rungs))
    blurred = ~reaches(members, needed)
    if blurred.any():
        doubtful = np.flatnonzero(blurred[rungs["group"]])
        groups = rungs["group"][doubtful]
        lost = bounds_of(_first_objections(space, rows, rungs.take(doubtful)))
        left = rows.sizes[groups] - (lost[1:] - lost[np.searchsorted(groups, groups)])
        rungs = np.delete(rungs, doubtful[~reaches(left, needed[groups])])
        members[blurred] = _members(space, rows, deepest(rungs[blurred[rungs["group"]]]))[blurred]
    return deepest(rungs), members


def deepest(rungs: Records) -> Records:
    """One for each group and attribute, in their order."""
    rungs = rungs.take(np.lexsort((-rungs["depth"], rungs["attribute"], rungs["group"])))
    return rungs[run_starts(rungs[["group", "attribute"]])]


def _members(space: Space, rows: Rows, values: Records) -> Floats:
    lost = np.bincount(values["group"], _first_objections(space, rows, values), len(rows))
    return rows.sizes.astype(np.float64) - lost


def _first_objections(space: Space, rows: Rows, values: Records) -> Indices:
    """For each value, the voters who contradict it and none before it."""
    first = np.full(len(rows.pairs), len(values))
    for which, part, _, against in _match(space, values, rows):
        objecting = np.flatnonzero(against)
        counts = np.diff(np.searchsorted(objecting, part.bounds))
        objecting += np.repeat(rows.bounds[values["group"][which]] - part.bounds[:-1], counts)
        np.minimum.at(first, objecting, np.repeat(which, counts))
    return np.bincount(first, minlength=len(values) + 1)[:-1]


def _match(space: Space, values: Records, rows: Rows) -> Iterator[tuple[Indices, Rows, Mask, Mask]]:
    """A level at a time: its values, each one's group of rows, who holds it and who contradicts it."""
    levels = values["attribute"] << 32 | values["depth"]
    for level in sorted(set(levels.tolist())):
        which = np.flatnonzero(levels == level)
        batch = values.take(which)
        attribute, depth = int(batch["attribute"][0]), int(batch["depth"][0])
        tree, part = space.trees[attribute], rows.only(batch["group"])
        cuts = cut_at(tree, depth, space.nodes(attribute, part.slots))

        holding, vague = np.zeros(len(cuts), np.bool_), cuts == ROOT
        for nodes in batch["nodes"].T[: batch["size"].max()]:
            lineage = np.where(nodes == NONE, np.int32(NONE), tree.lineage[:depth, nodes])
            holding |= cuts == np.repeat(lineage[-1], part.sizes)
            for ancestors in lineage[:-1]:
                vague |= cuts == np.repeat(ancestors, part.sizes)
        yield which, part, holding, ~(holding | vague)
