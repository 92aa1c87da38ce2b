"""The `greedy` and `exact` policies run the paper's Algorithms 1 to 3, one topic and one seed at a time.

`greedy` (section 4.3.2) generalises a tuple's rarest value at each step, and `exact` (4.3.1) takes the
step that gains most support. Their tuples then face the same tests as the anchored policy's.

Departures from the paper:

- As printed, Algorithm 2 climbs to the top and keeps the last accepted tuple, which always has a single
  value. Here a climb ends once an accepted tuple gains under ε from its next step, and each exclusive
  feature keeps the last tuple accepted for it. The background chooses among them.
- The most typical seeds go first, or a stray seed's one-value tuple would cover all the members.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np

from trendtop.core.analysis.communities.anchored import AnchoredPolicy
from trendtop.core.analysis.communities.bitsets import Bits, Bitsets, count
from trendtop.core.analysis.communities.cache import RefreshCache
from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.records import NONE, TupleValue, Values, tuple_values
from trendtop.core.analysis.communities.thresholds import ROUNDING
from trendtop.core.common.arrays import Indices, Mask, joined
from trendtop.core.model.hierarchy import ROOT

Tuple: TypeAlias = list[TupleValue]
"""A tuple's values, without the attributes that are * or ⊥."""
Accepted: TypeAlias = list[tuple[TupleValue, Tuple]]
"""Pairs of an exclusive feature and a focused tuple that has it."""


class PaperPolicy(AnchoredPolicy):
    """This policy proposes the values of the tuples that the paper's climb accepts, for one search.

    `cache` keeps each topic's tuples between refreshes. Without `exact`, the climb is greedy.
    """

    needs_seed = False

    def __init__(self, cache: RefreshCache[Accepted], *, exact: bool) -> None:
        self._cache, self._exact = cache, exact
        self._tuples: dict[tuple[int, TupleValue], Tuple] = {}

    def anchors(self, in_topics: Contrast, allowed: Mask) -> Values:
        """Propose the accepted tuples' exclusive features and, for a split one, its parents too."""
        hopeful = in_topics.limits.stands_out(in_topics.shares, in_topics.expected)
        topics = sorted(set(in_topics.entries["group"][allowed & in_topics.well_known & hopeful].tolist()))
        found = self._cache.get(
            in_topics.space.states[topics],
            lambda missing: [_Lattice(in_topics, topics[at], self._exact).search() for at in missing],
        )
        for topic, accepted in zip(topics, found, strict=True):
            for exclusive, values in accepted:
                for value in _upwards(in_topics, exclusive):
                    self._tuples.setdefault((topic, value), values)
                    if len(value.nodes) == 1:
                        break
        parts = _parts(in_topics, list(self._tuples))
        return in_topics.test(parts[allowed[parts[:, 0]]])

    def companions(self, in_holders: Contrast, anchors: Values) -> Values:
        """Propose the rest of each anchor's tuple, at its own depth and above.

        Sentiment is never climbed, so it comes from the anchored policy.
        """
        values = [
            (group, wider)
            for group, anchor in enumerate(tuple_values(anchors))
            for value in self._tuples[anchors["group"][group], anchor]
            for wider in _upwards(in_holders, value)
        ]
        shared = super().companions(in_holders, anchors)
        sentiments = shared[shared["attribute"] == in_holders.space.sentiment]
        return joined([in_holders.test(_parts(in_holders, values)), sentiments])


def _upwards(contrast: Contrast, value: TupleValue) -> Iterator[TupleValue]:
    """Yield the value, then its generalisation at each level above."""
    lineage = contrast.space.hierarchies[value.attribute].lineage[:, list(value.nodes)].tolist()
    for depth in range(value.depth, 0, -1):
        yield TupleValue(value.attribute, depth, frozenset(lineage[depth - 1]))


def _parts(contrast: Contrast, values: list[tuple[int, TupleValue]]) -> Indices:
    """Return the entries, shape (n, max_parts), of each pair of group and value that has all of them."""
    parts = np.full((len(values), contrast.limits.max_parts), NONE)
    for row, (group, (attribute, _, nodes)) in zip(parts, values, strict=True):
        by_path = sorted(nodes, key=contrast.space.hierarchies[attribute].paths.__getitem__)
        row[: len(nodes)] = contrast.counts.find(group, attribute, by_path)
    return parts.compress((parts != NONE).sum(1) == [len(value.nodes) for _, value in values], axis=0)


class _Node(NamedTuple):
    parent: int
    depth: int
    holders: float
    share: float


class _Lattice:
    """A lattice is the space of one topic's tuples, in which each step generalises one value."""

    def __init__(self, in_topics: Contrast, topic: int, exact: bool) -> None:
        self._space, self._limits, self._exact = in_topics.space, in_topics.limits, exact
        space, entries = in_topics.space, in_topics.entries
        authors = space.authors.select(np.array([topic]))
        self._seeds = authors.slots[np.argsort(space.draws(np.array([topic]), authors))[: self._limits.seeds]]
        self._bitsets = Bitsets(space, space.population, authors.slots)

        at = in_topics.counts.entries_of(topic)
        at = at[in_topics.well_known[at] & (entries["attribute"][at] != space.sentiment)]
        self._nodes: dict[int, dict[int, _Node]] = {}
        rows = entries.take(at)[["attribute", "node", "parent", "depth", "count"]].tolist()
        for (attribute, node, *facts), share in zip(rows, in_topics.shares[at].tolist(), strict=True):
            self._nodes.setdefault(attribute, {})[node] = _Node._make([*facts, share])

    def search(self) -> Accepted:
        """Run Algorithm 1: climb from each seed that no earlier climb's first accepted tuple covers."""
        seeds = dict.fromkeys(map(self._seed, self._seeds.tolist()))
        climbs: list[Accepted] = []
        for seed in sorted(seeds, key=lambda seed: -sum(map(self._share, seed))):
            if not any(self._covers(climb[-1][1], seed) for climb in climbs if climb):
                climbs.append(self._climb(list(seed)))
        return [pair for climb in climbs for pair in climb]

    def _seed(self, slot: int) -> tuple[TupleValue, ...]:
        """Return an author's tuple, less the levels that are too rare to be part of any community."""
        values = []
        for attribute, nodes in self._nodes.items():
            own = self._space.population.values[self._space.names[attribute]][slot]
            lineage = self._space.hierarchies[attribute].lineage[:, own].tolist()
            if common := [node for node in lineage if node != ROOT and node in nodes]:
                values.append(TupleValue(attribute, nodes[common[-1]].depth, frozenset(common[-1:])))
        return tuple(values)

    def _covers(self, values: Tuple, seed: tuple[TupleValue, ...]) -> bool:
        own = {value.attribute: min(value.nodes) for value in seed}
        return all(
            self._space.hierarchies[attribute].lineage[depth - 1, own.get(attribute, ROOT)] in nodes
            for attribute, depth, nodes in values
        )

    def _climb(self, values: Tuple) -> Accepted:
        """Run Algorithm 2, and return the tuples accepted on the way up, the last one first."""
        limits, last_support = self._limits, 0.0
        accepted: Accepted = []
        while values:
            allowing = [self._bitsets.allowing(value) for value in values]
            matching = reduce(np.bitwise_and, allowing)
            support = self._support(values, matching)
            if accepted and support <= last_support * (1 + limits.epsilon):
                break
            enough = (
                support >= limits.support - ROUNDING and min(map(self._holders, values)) >= limits.min_authors
            )
            exclusive = [
                v for v in values if enough and self._kept(v, matching) >= limits.min_kept - ROUNDING
            ]
            if exclusive:
                accepted[:0], last_support = [(value, values) for value in exclusive], support
            elif accepted:
                break
            values = self._step(values, self._next_step(values, allowing))
        return accepted

    def _next_step(self, values: Tuple, allowing: list[Bits]) -> int:
        """Return the index of the value to generalise: by most support gained if exact, then the rarest."""
        gains = [0.0] * len(values)
        if self._exact:
            everybody = ~np.zeros_like(allowing[0])
            before = list(accumulate(allowing, np.bitwise_and, initial=everybody))
            after = list(accumulate(reversed(allowing), np.bitwise_and, initial=everybody))[::-1]
            for at in range(len(values)):
                stepped, bits = self._step(values, at), before[at] & after[at + 1]
                if len(stepped) == len(values):
                    bits &= self._bitsets.allowing(stepped[at])
                gains[at] = round(self._support(stepped, bits), 9)
        return min(range(len(values)), key=lambda at: (-gains[at], self._share(values[at])))

    def _step(self, values: Tuple, at: int) -> Tuple:
        wider = self._widen(values[at])
        return [*values[:at], *([wider] if wider.depth else []), *values[at + 1 :]]

    def _widen(self, value: TupleValue) -> TupleValue:
        """Run Algorithm 3: return the parent if enough of its children are represented, else a split."""
        limits, nodes = self._limits, self._nodes[value.attribute]
        parents = frozenset(nodes[node].parent for node in value.nodes)
        shares = {node: facts.share for node, facts in nodes.items() if facts.depth == value.depth}
        least = limits.min_part_ratio * max(shares.values())
        represented = frozenset(node for node, share in shares.items() if share >= least)
        is_location = self._space.names[value.attribute] == "location"
        needed = limits.min_location_children if is_location else limits.min_children
        acceptable = sum(nodes[node].parent in parents for node in represented) >= needed
        if not acceptable and value.nodes < represented and len(represented) <= limits.max_parts:
            return value._replace(nodes=represented)
        return TupleValue(value.attribute, value.depth - 1, parents)

    def _support(self, values: Tuple, matching: Bits) -> float:
        """Return the tuple's share of the authors for whom its rarest value is known."""
        if not values:
            return 1.0
        rarest = min(values, key=self._share)
        return self._kept(rarest, matching) * self._share(rarest)

    def _kept(self, value: TupleValue, matching: Bits) -> float:
        """Return 1 - focus, with this value as the exclusive feature."""
        return count(self._bitsets.holding(value) & matching) / self._holders(value)

    def _holders(self, value: TupleValue) -> float:
        return sum(self._nodes[value.attribute][node].holders for node in value.nodes)

    def _share(self, value: TupleValue) -> float:
        # Sorted, so that rounding does not depend on the nodes' numbers.
        return sum(sorted(self._nodes[value.attribute][node].share for node in value.nodes))
