"""Counts the authors who match a whole tuple, mostly by keeping sets of them as bits."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from itertools import compress
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.communities.records import TupleValue
from trendtop.core.analysis.communities.space import SearchSpace
from trendtop.core.common.arrays import Indices
from trendtop.core.model.hierarchy import ROOT, Nodes
from trendtop.core.model.population import Population

Bits: TypeAlias = NDArray[np.uint64]
"""One bit for each author, shape (⌈authors / 64⌉,). The padding is authors of whom nothing is known."""

MAX_CACHED_BYTES = 32 << 20
MIN_BITSET_SHARE = 0.01
"""A bitset costs the whole population's length, so the holders of a rarer anchor are listed instead."""


class Bitsets:
    """Bitsets answer which of the authors in a population's `slots`, by default all, match a value."""

    def __init__(self, space: SearchSpace, population: Population, slots: Indices | None = None) -> None:
        self._space, self._population = space, population
        self._slots = slice(None) if slots is None else slots
        self._columns: dict[tuple[int, int], NDArray[np.unsignedinteger]] = {}
        self._compatibles: dict[TupleValue, set[int]] = {}
        self._bits: dict[tuple[int, int, int | frozenset[int]], Bits] = {}

    def holding(self, value: TupleValue) -> Bits:
        """Return those who are known to hold the value."""
        return self._any_of(value, value.nodes)

    def allowing(self, value: TupleValue) -> Bits:
        """Return those who hold the value, or are not known well enough to contradict it."""
        if value not in self._bits:
            self._keep(value, self._any_of(value, self._compatible(value)))
        return self._bits[value]

    def members(self, tuples: list[list[TupleValue]], shares: list[float], weights: Indices) -> list[int]:
        """Count, for each tuple, the authors who hold its first value and contradict none of the rest.

        `shares` has each first value's share of the slots. It only chooses the quicker way to count.
        `weights` has the number of authors that each slot stands for.
        """
        powers = 1 << np.arange(int(weights.max(initial=1)).bit_length())
        digits = np.packbits(np.pad(weights, (0, -len(weights) % 64)) & powers[:, None] != 0, 1).view(
            np.uint64
        )
        rare = [share < MIN_BITSET_SHARE for share in shares]
        lists = self._list_holders(values[0] for values in compress(tuples, rare))
        counts = []
        for (anchor, *companions), is_rare in zip(tuples, rare, strict=True):
            if not is_rare:
                allowing = map(self.allowing, companions)
                bits = reduce(np.bitwise_and, allowing, self.holding(anchor))
                counts.append(int(np.bitwise_count(digits & bits).sum(1, np.int64) @ powers))
                continue
            at = np.concatenate([lists[anchor.attribute, node] for node in anchor.nodes])
            for value in companions:
                theirs = self._column(value.attribute, value.depth).take(at)
                at = at.compress(reduce(np.logical_or, [theirs == node for node in self._compatible(value)]))
            counts.append(int(weights.take(at).sum()))
        return counts

    def _list_holders(self, values: Iterable[TupleValue]) -> dict[tuple[int, int], Indices]:
        """Return the positions of each part's holders, by attribute and node, in one pass for each level."""
        levels: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
        for attribute, depth, nodes in values:
            levels[attribute, depth].update(nodes)
        lists: dict[tuple[int, int], Indices] = {}
        for (attribute, depth), parts in levels.items():
            wanted, theirs = sorted(parts), self._nodes(attribute)
            ancestors = self._space.hierarchies[attribute].lineage[depth - 1]
            at = np.flatnonzero(np.isin(ancestors, wanted, kind="table").take(theirs))
            codes = np.sort(ancestors.take(theirs.take(at)).astype(np.int64) << 32 | at)
            pieces = np.split(codes & 0xFFFFFFFF, codes.searchsorted(np.array(wanted)[1:] << 32))
            lists |= {(attribute, node): piece for node, piece in zip(wanted, pieces, strict=True)}
        return lists

    def _compatible(self, value: TupleValue) -> set[int]:
        """Return the nodes that do not contradict a value: its parts, their ancestors and the root."""
        if value not in self._compatibles:
            lineage = self._space.hierarchies[value.attribute].lineage
            self._compatibles[value] = {ROOT}.union(
                *(lineage[: value.depth, n].tolist() for n in value.nodes)
            )
        return self._compatibles[value]

    def _any_of(self, value: TupleValue, nodes: Iterable[int]) -> Bits:
        return reduce(np.bitwise_or, (self._exactly(value.attribute, value.depth, node) for node in nodes))

    def _exactly(self, attribute: int, depth: int, node: int) -> Bits:
        key = attribute, depth, node
        if key not in self._bits:
            self._keep(key, np.packbits(self._column(attribute, depth) == node).view(np.uint64))
        return self._bits[key]

    def _keep(self, key: tuple[int, int, int | frozenset[int]], bits: Bits) -> None:
        if len(self._bits) * bits.nbytes > MAX_CACHED_BYTES:
            self._bits.clear()
        self._bits[key] = bits

    def _nodes(self, attribute: int) -> Nodes:
        return self._population.values[self._space.names[attribute]][self._slots]

    def _column(self, attribute: int, depth: int) -> NDArray[np.unsignedinteger]:
        """Return each author's node, cut off at a depth, in the narrowest type and padded like `Bits`."""
        if (attribute, depth) not in self._columns:
            hierarchy, nodes = self._space.hierarchies[attribute], self._nodes(attribute)
            column = np.zeros(len(nodes) + -len(nodes) % 64, np.min_scalar_type(len(hierarchy)))
            column[: len(nodes)] = hierarchy.truncate(nodes, depth)
            self._columns[attribute, depth] = column
        return self._columns[attribute, depth]


def count(bits: Bits) -> int:
    """Count the authors in a set."""
    return int(np.bitwise_count(bits).sum())
