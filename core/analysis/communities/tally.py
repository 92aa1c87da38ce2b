"""How many of each group hold each value, at every level, for all groups at once.

Shares are taken level by level. Those known only to be in Canada count towards Canada's share,
and are assumed to be spread over its provinces as the other Canadians are. So a value's `known`
is its parent's, less the fraction of the parent's voters that goes no deeper.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trendtop.core.analysis.communities.memory import Memory
from trendtop.core.analysis.communities.rules import reaches
from trendtop.core.analysis.communities.space import Rows, Space
from trendtop.core.common.arrays import Indices, bounds_of, locate, run_starts
from trendtop.core.common.hashing import Keys, scramble
from trendtop.core.model.hierarchy import ROOT, Hierarchy, Nodes

Records: TypeAlias = NDArray[np.void]

ENTRY = np.dtype(
    [
        ("group", "i8"),
        ("attribute", "i4"),
        ("node", "i4"),
        ("parent", "i4"),
        ("depth", "i4"),  # 0 for the root, which counts all that are known
        ("count", "f8"),
        ("deeper", "f8"),  # of `count`, those known to a further level
        ("known", "f8"),
        ("key", "u8"),  # stable, for breaking ties
    ]
)
NONE = -1
"""No node, or no entry."""
SENTIMENT_OF_POSTS = -1
"""A further attribute: sentiment with every repost counted, as the window counts it."""


class Tally:
    """Entries in order of group, attribute and node, then a blank one that `NONE` indexes."""

    def __init__(self, entries: Records, attributes: int) -> None:
        self._attributes = attributes
        self._codes = _codes(entries["group"], entries["attribute"], entries["node"], attributes)[:NONE]
        self.entries = entries

    def find(self, groups: ArrayLike, attributes: ArrayLike, nodes: ArrayLike) -> Indices:
        wanted = _codes(groups, attributes, nodes, self._attributes)
        return locate(self._codes, wanted.ravel()).reshape(wanted.shape)

    def entries_of(self, group: int) -> Indices:
        return np.arange(*np.searchsorted(self._codes, _codes([group, group + 1], 0, ROOT, self._attributes)))


def join(parts: list[Records]) -> Records:
    """`np.concatenate`, which is slow for records, since it copies field by field."""
    return np.concatenate([part.view(f"V{part.itemsize}") for part in parts]).view(parts[0].dtype)


def tally_of(space: Space, rows: Rows, floor: float, memory: Memory[bytes], keys: Keys) -> Tally:
    """Counts only the groups whose keys the memory lacks."""

    def count(groups: Indices) -> list[bytes]:
        entries = _count_values(space, rows.only(groups), floor)
        raw, cuts = entries.tobytes(), bounds_of(np.bincount(entries["group"], minlength=len(groups)))
        return [raw[start:stop] for start, stop in pairwise((cuts * ENTRY.itemsize).tolist())]

    blocks = memory.recall(keys, count)
    entries = np.frombuffer(bytearray().join([*blocks, bytes(ENTRY.itemsize)]), ENTRY)
    sizes = np.fromiter(map(len, blocks), np.int64) // ENTRY.itemsize
    entries["group"][:NONE] = np.repeat(np.arange(len(blocks)), sizes)
    entries["known"][NONE] = 1
    return Tally(entries, len(space.names))


def _count_values(space: Space, rows: Rows, floor: float) -> Records:
    """Entries for the values that at least two of a group share, and at least `floor` of it."""
    parts = [np.zeros(0, ENTRY)]
    for attribute, tree, groups, nodes in _columns(space, rows):
        for level in _levels(tree, *_cells(groups, nodes, len(rows), len(tree)), floor):
            level["attribute"] = attribute
            level["key"] = scramble(tree.keys[level["node"]] + space.keys[attribute])
            parts.append(level)
    entries = join(parts)
    codes = _codes(entries["group"], entries["attribute"], entries["node"], len(space.names))
    return entries.take(np.argsort(codes, kind="stable"))


def _codes(groups: ArrayLike, attributes: ArrayLike, nodes: ArrayLike, width: int) -> Indices:
    columns = np.multiply(groups, width + 1, dtype=np.int64) + np.mod(attributes, width + 1)
    return np.asarray((columns << 31) + nodes)


def _columns(space: Space, rows: Rows) -> Iterator[tuple[int, Hierarchy, Indices, Nodes]]:
    for attribute in space.present:
        tree = space.trees[attribute]
        if attribute != space.sentiment:
            yield attribute, tree, rows.groups, space.shown_nodes(attribute, rows)
            continue
        nodes = space.topics.sentiment.take(rows.pairs)
        yield SENTIMENT_OF_POSTS, tree, rows.groups, nodes
        firsts = space.first_of_each_text(rows)
        yield attribute, tree, rows.groups[firsts], nodes[firsts]


def _cells(groups: Indices, nodes: Nodes, group_count: int, width: int) -> tuple[Indices, Indices, Indices]:
    """The distinct pairs of group and known node, in order, and the rows in each."""
    if not nodes.all():
        known = np.flatnonzero(nodes != ROOT)
        groups, nodes = groups.take(known), nodes.take(known)
    codes = groups * width + nodes if group_count > 1 else nodes.astype(np.int64)
    if group_count * width <= 4 * len(codes):
        counts = np.bincount(codes)
        codes = np.flatnonzero(counts != 0)
        counts = counts[codes]
    else:
        codes = np.sort(codes.astype(np.min_scalar_type(max(group_count * width, 2**16))))
        starts = np.flatnonzero(run_starts(codes))
        codes, counts = codes[starts].astype(np.int64), np.diff(starts, append=len(codes))
    groups = codes // width
    return groups, codes - groups * width, counts


def _levels(
    tree: Hierarchy, groups: Indices, nodes: Indices, counts: Indices, floor: float
) -> Iterator[Records]:
    """The entries of each depth in turn, following the cells down for as long as they are common."""
    starts = run_starts(groups)
    owners = np.cumsum(starts) - 1
    level = np.zeros(np.count_nonzero(starts), ENTRY)
    level["group"] = groups[starts]
    level["count"] = level["known"] = np.bincount(owners, counts)
    for depth, ancestors in enumerate(tree.lineage, 1):
        children = ancestors.take(nodes)
        going = np.flatnonzero((children != ROOT) & (owners != NONE))
        if not len(going):
            break
        owners, nodes, counts = owners.take(going), nodes.take(going), counts.take(going)
        level["deeper"] = np.bincount(owners, counts, len(level))
        yield level

        codes, cell_codes = _distinct(owners * len(tree) + children.take(going), len(level) * len(tree))
        parents = codes // len(tree)
        totals = np.bincount(cell_codes, counts)
        known = (level["known"] * (level["deeper"] / level["count"]))[parents]
        common = np.flatnonzero((totals > 1) & reaches(totals, floor * known))
        parents = parents[common]
        above, level = level, np.zeros(len(common), ENTRY)
        level["group"], level["parent"] = above["group"][parents], above["node"][parents]
        level["node"], level["depth"] = codes[common] - parents * len(tree), depth
        level["count"], level["known"] = totals[common], known[common]
        places = np.full(len(codes), NONE)
        places[common] = np.arange(len(common))
        owners = places.take(cell_codes)
    yield level


def _distinct(codes: Indices, span: int) -> tuple[Indices, Indices]:
    """`np.unique` with its inverse, without sorting where that can be avoided."""
    if (codes[1:] >= codes[:-1]).all():
        starts = run_starts(codes)
        return codes[starts], np.cumsum(starts) - 1
    if span > 8 * len(codes):
        return np.unique(codes, return_inverse=True)
    seen = np.zeros(span, np.bool_)
    seen[codes] = True
    return np.flatnonzero(seen), np.cumsum(seen).take(codes) - 1
