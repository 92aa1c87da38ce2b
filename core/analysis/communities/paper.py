"""The greedy and exact policies: tuples from the paper's climb, put forward to be judged like any other."""

from collections.abc import Iterator

import numpy as np

from trendtop.core.analysis.communities.anchored import Anchored
from trendtop.core.analysis.communities.bitsets import Value
from trendtop.core.analysis.communities.contrast import Contrast, plain_values
from trendtop.core.analysis.communities.lattice import Accepted, Lattice
from trendtop.core.analysis.communities.memory import Memory
from trendtop.core.analysis.communities.rules import stands_out
from trendtop.core.analysis.communities.space import Space
from trendtop.core.analysis.communities.tally import NONE, Records, join
from trendtop.core.common.arrays import Indices, Mask
from trendtop.core.common.hashing import Keys


class PaperPolicy:
    needs_seed = False

    def __init__(self, space: Space, memory: Memory[list[Accepted]], keys: Keys, *, exact: bool) -> None:
        self._space, self._memory, self._keys, self._exact = space, memory, keys, exact
        self._tuples: dict[tuple[int, Value], list[Value]] = {}

    def anchors(self, whole: Contrast, allowed: Mask) -> Records:
        """The accepted tuples' exclusive features. A split one may give way to its parents."""
        hopeful = allowed & whole.known & stands_out(whole.shares, whole.expected)
        topics = sorted(set(whole.entries["group"][hopeful].tolist()))
        found = self._memory.recall(
            self._keys[topics],
            lambda new: [
                Lattice(self._space, whole, topics[at], exact=self._exact).communities() for at in new
            ],
        )
        for topic, tuples in zip(topics, found, strict=True):
            for accepted in tuples:
                for exclusive in accepted.exclusive:
                    for value in self._upwards(exclusive):
                        self._tuples.setdefault((topic, value), accepted.values)
                        if len(value.nodes) == 1:
                            break
        parts = self._parts(whole, list(self._tuples))
        return whole.judge(parts[allowed[parts[:, 0]]])

    def companions(self, within: Contrast, anchors: Records) -> Records:
        """The rest of each anchor's tuple, at its own depth and above. Sentiment is never climbed."""
        topics = anchors["group"].tolist()
        rungs = [
            (group, rung)
            for group, anchor in enumerate(plain_values(anchors))
            for value in self._tuples[topics[group], anchor]
            for rung in self._upwards(value)
        ]
        shared = Anchored().companions(within, anchors)
        return join(
            [within.judge(self._parts(within, rungs)), shared[shared["attribute"] == self._space.sentiment]]
        )

    def _upwards(self, value: Value) -> Iterator[Value]:
        lineage = self._space.trees[value.attribute].lineage[:, list(value.nodes)].tolist()
        for depth in range(value.depth, 0, -1):
            yield Value(value.attribute, depth, frozenset(lineage[depth - 1]))

    def _parts(self, contrast: Contrast, values: list[tuple[int, Value]]) -> Indices:
        """Each value's entries in its group. A value is left out if a part is too rare to have one."""
        nodes = np.full((len(values), contrast.rules.widest), NONE)
        for row, (_, value) in zip(nodes, values, strict=True):
            row[: len(value.nodes)] = sorted(
                value.nodes, key=self._space.trees[value.attribute].paths.__getitem__
            )
        groups, attributes = (
            np.array([(g, value.attribute) for g, value in values], np.int64).reshape(-1, 2).T
        )
        parts = contrast.tally.find(groups[:, None], attributes[:, None], nodes)
        return parts.compress(((parts == NONE) == (nodes == NONE)).all(1), axis=0)
