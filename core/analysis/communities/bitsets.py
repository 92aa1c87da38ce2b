"""Sets of voters as bits, for counting those who match a whole tuple."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import repeat
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.communities.space import cut_at
from trendtop.core.common.arrays import Indices
from trendtop.core.model.hierarchy import ROOT, Hierarchy, Nodes

Bits: TypeAlias = NDArray[np.uint64]

_MOST_BYTES = 32 << 20


class Value(NamedTuple):
    """One attribute's value in a tuple: several nodes of one depth if it is split."""

    attribute: int
    depth: int
    nodes: frozenset[int]


class Bitsets:
    def __init__(self, trees: Sequence[Hierarchy], column: Callable[[int], Nodes]) -> None:
        self._trees = trees
        self._column = cache(column)
        self._cuts: dict[tuple[int, int], NDArray[np.unsignedinteger]] = {}
        self._bits: dict[Value | tuple[int, int, int], Bits] = {}
        self._lists: dict[tuple[int, int], Indices] = {}
        self._lineages = [tree.lineage for tree in trees]

    def holding(self, value: Value) -> Bits:
        return self._any_of(value, value.nodes)

    def allowing(self, value: Value) -> Bits:
        """Those who hold the value, or are not known well enough to contradict it."""
        if value not in self._bits:
            self._keep(value, self._any_of(value, self._compatible(value)))
        return self._bits[value]

    def members(self, values: Sequence[Value]) -> int:
        """How many hold the first value and contradict none of the rest."""
        bits = self.holding(values[0]).copy()
        for value in values[1:]:
            bits &= self.allowing(value)
        return count(bits)

    def list_holders(self, values: Iterable[Value]) -> None:
        """Prepare `listed_members` for tuples that start with these, in one pass for each level."""
        levels: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
        for attribute, depth, nodes in values:
            levels[attribute, depth].update(nodes)
        for (attribute, depth), wanted in levels.items():
            column, tree = self._column(attribute), self._trees[attribute]
            rows = np.flatnonzero(np.isin(tree.lineage[depth - 1], list(wanted), kind="table").take(column))
            codes = np.sort(tree.lineage[depth - 1].take(column.take(rows)).astype(np.int64) << 32 | rows)
            ordered = np.array(sorted(wanted))
            lists = np.split(codes & 0xFFFFFFFF, codes.searchsorted(ordered[1:] << 32))
            self._lists.update(zip(zip(repeat(attribute), ordered.tolist()), lists, strict=True))

    def listed_members(self, values: Sequence[Value]) -> int:
        rows = np.concatenate([self._lists[values[0].attribute, node] for node in values[0].nodes])
        for value in values[1:]:
            cuts = self._cut(value.attribute, value.depth).take(rows)
            rows = rows.compress(reduce(np.logical_or, [cuts == node for node in self._compatible(value)]))
        return len(rows)

    def _compatible(self, value: Value) -> set[int]:
        lineage, nodes = self._lineages[value.attribute], {ROOT}
        for node in value.nodes:
            nodes.update(lineage[: value.depth, node].tolist())
        return nodes

    def _any_of(self, value: Value, nodes: Iterable[int]) -> Bits:
        return reduce(np.bitwise_or, (self._exactly(value.attribute, value.depth, node) for node in nodes))

    def _exactly(self, attribute: int, depth: int, node: int) -> Bits:
        bits = self._bits.get((attribute, depth, node))
        if bits is None:
            cuts = self._cut(attribute, depth)
            bits = np.zeros(-(-len(cuts) // 64), np.uint64)
            packed = np.packbits(cuts == node)
            bits.view(np.uint8)[: len(packed)] = packed
            self._keep((attribute, depth, node), bits)
        return bits

    def _keep(self, name: Value | tuple[int, int, int], bits: Bits) -> None:
        if len(self._bits) * bits.nbytes > _MOST_BYTES:
            self._bits.clear()
        self._bits[name] = bits

    def _cut(self, attribute: int, depth: int) -> NDArray[np.unsignedinteger]:
        if (attribute, depth) not in self._cuts:
            tree = self._trees[attribute]
            cuts = cut_at(tree, depth, self._column(attribute))
            self._cuts[attribute, depth] = cuts.astype(np.min_scalar_type(len(tree)))
        return self._cuts[attribute, depth]


def count(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())
