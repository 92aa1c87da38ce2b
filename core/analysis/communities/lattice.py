"""The paper's own climb, one topic and one seed at a time: Algorithms 1 to 3.

As printed, Algorithm 2 climbs to the top and keeps the last accepted tuple, which always has a
single value. Here a climb ends once an accepted tuple gains nothing material from its next step,
and each exclusive feature keeps the last tuple accepted for it: the background chooses among them.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import accumulate

import numpy as np

from trendtop.core.analysis.communities.bitsets import Bits, Bitsets, Value, count
from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.rules import MIN_GROUP_SIZE, ROUNDING, SMALLEST_PART
from trendtop.core.analysis.communities.space import Space
from trendtop.core.model.hierarchy import ROOT

CHILDREN = 3
CHILDREN_OF_A_PLACE = 7
"""Algorithm 3's m: the represented children that make going up acceptable."""


@dataclass(frozen=True)
class Accepted:
    values: list[Value]
    exclusive: list[Value]
    """Those that hardly anybody outside the tuple holds."""


@dataclass(frozen=True)
class _Node:
    parent: int
    depth: int
    count: float
    share: float


class Lattice:
    """One topic's tuples. A tuple leaves out its attributes that are * or ⊥."""

    def __init__(self, space: Space, whole: Contrast, topic: int, *, exact: bool) -> None:
        self._space, self._rules, self._exact = space, whole.rules, exact
        rows = space.rows.only(np.array([topic]))
        slots = rows.slots
        self._seeds = slots[np.argsort(space.draws(np.array([topic]), rows))[: self._rules.seeds]]
        self._bitsets = Bitsets(space.trees, lambda attribute: space.nodes(attribute, slots))
        self._everybody = np.full(-(-len(slots) // 64), np.iinfo(np.uint64).max, np.uint64)

        at = whole.tally.entries_of(topic)
        at = at[whole.known[at] & (whole.entries["attribute"][at] != space.sentiment)]
        self._nodes: dict[int, dict[int, _Node]] = {}
        columns = [whole.entries[name][at] for name in ("attribute", "node", "parent", "depth", "count")]
        for attribute, node, *facts in zip(*(c.tolist() for c in (*columns, whole.shares[at])), strict=True):
            self._nodes.setdefault(attribute, {})[node] = _Node(*facts)

    def communities(self) -> list[Accepted]:
        """Algorithm 1. Typical seeds go first, or a stray's one-value tuple would cover all the members."""
        seeds = dict.fromkeys(map(self._seed, self._seeds.tolist()))
        climbs: list[list[Accepted]] = []
        for seed in sorted(seeds, key=lambda seed: -sum(map(self._share, seed))):
            if not any(self._covers(climb[0].values, seed) for climb in climbs if climb):
                climbs.append(self._climb(list(seed)))
        return [accepted for climb in climbs for accepted in reversed(climb)]

    def _seed(self, slot: int) -> tuple[Value, ...]:
        """A voter's tuple, less the levels that are too rare to be part of any community."""
        values = []
        for attribute, nodes in self._nodes.items():
            own = self._space.voters.values[self._space.names[attribute]][slot]
            lineage = self._space.trees[attribute].lineage[:, own].tolist()
            if common := [node for node in lineage if node != ROOT and node in nodes]:
                values.append(Value(attribute, nodes[common[-1]].depth, frozenset(common[-1:])))
        return tuple(values)

    def _covers(self, values: list[Value], seed: tuple[Value, ...]) -> bool:
        own = {value.attribute: min(value.nodes) for value in seed}
        return all(
            self._space.trees[attribute].lineage[depth - 1, own.get(attribute, ROOT)] in nodes
            for attribute, depth, nodes in values
        )

    def _climb(self, values: list[Value]) -> list[Accepted]:
        """Algorithm 2: the tuples accepted on the way up."""
        rules, last_support = self._rules, 0.0
        accepted: list[Accepted] = []
        while values:
            allowing = [self._bitsets.allowing(value) for value in values]
            everything = reduce(np.bitwise_and, allowing)
            support = self._support(values, everything)
            if accepted and support <= last_support * (1 + rules.epsilon):
                break
            enough = support >= rules.support - ROUNDING and all(
                self._count(v) >= MIN_GROUP_SIZE for v in values
            )
            focused = [v for v in values if enough and self._kept(v, everything) >= rules.keep - ROUNDING]
            if focused:
                accepted.append(Accepted(values, focused))
                last_support = support
            elif accepted:
                break
            values = self._replaced(values, self._next_attribute(values, allowing))
        return accepted

    def _next_attribute(self, values: list[Value], allowing: list[Bits]) -> int:
        """Greedy takes the rarest value; exact takes the step that gains most, then the rarest."""
        gains = [0.0] * len(values)
        if self._exact:
            before = list(accumulate(allowing, np.bitwise_and, initial=self._everybody))
            after = list(accumulate(reversed(allowing), np.bitwise_and, initial=self._everybody))[::-1]
            for at in range(len(values)):
                stepped, bits = self._replaced(values, at), before[at] & after[at + 1]
                if len(stepped) == len(values):
                    bits &= self._bitsets.allowing(stepped[at])
                gains[at] = round(self._support(stepped, bits), 9)
        return min(range(len(values)), key=lambda at: (-gains[at], self._share(values[at])))

    def _replaced(self, values: list[Value], at: int) -> list[Value]:
        wider = self._wider(values[at])
        return [*values[:at], *([wider] if wider.depth else []), *values[at + 1 :]]

    def _wider(self, value: Value) -> Value:
        """Algorithm 3: the parent if enough of its children are represented, else a split value."""
        nodes = self._nodes[value.attribute]
        parents = frozenset(nodes[node].parent for node in value.nodes)
        level = {node: facts for node, facts in nodes.items() if facts.depth == value.depth}
        least = SMALLEST_PART * max(facts.share for facts in level.values())
        represented = frozenset(node for node, facts in level.items() if facts.share >= least)
        needed = CHILDREN_OF_A_PLACE if self._space.names[value.attribute] == "location" else CHILDREN
        acceptable = sum(nodes[node].parent in parents for node in represented) >= needed
        if not acceptable and value.nodes < represented and len(represented) <= self._rules.widest:
            return value._replace(nodes=represented)
        return Value(value.attribute, value.depth - 1, parents)

    def _support(self, values: list[Value], allowing_all: Bits) -> float:
        """Among those for whom the rarest value is known; a missing value contradicts nothing."""
        if not values:
            return 1.0
        rarest = min(values, key=self._share)
        return self._kept(rarest, allowing_all) * self._share(rarest)

    def _kept(self, value: Value, allowing_all: Bits) -> float:
        """1 - focus, with this value as the exclusive feature."""
        return count(self._bitsets.holding(value) & allowing_all) / self._count(value)

    def _count(self, value: Value) -> float:
        return sum(self._nodes[value.attribute][node].count for node in value.nodes)

    def _share(self, value: Value) -> float:
        return sum(sorted(self._nodes[value.attribute][node].share for node in value.nodes))
