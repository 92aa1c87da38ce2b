"""Everybody else: the window without a topic's own voters, or a baseline."""

from itertools import compress

import numpy as np

from trendtop.core.analysis.communities.bitsets import Bitsets, Value
from trendtop.core.analysis.communities.rules import has_background
from trendtop.core.analysis.communities.space import Space
from trendtop.core.analysis.communities.tally import SENTIMENT_OF_POSTS, Records, Tally
from trendtop.core.common.arrays import Floats, Indices, Mask, bounds_of
from trendtop.core.model.hierarchy import ROOT
from trendtop.core.model.population import Population

_RARE = 1 / 100


class Background:
    def __init__(self, space: Space, whole: Tally, baseline: Population | None) -> None:
        """`whole` is the tally of every topic."""
        self.space = space
        self.is_the_window = baseline is None
        self._whole = whole
        self._voters = voters = baseline or space.voters
        self._offsets = bounds_of([len(tree) for tree in space.trees])
        self._totals = np.zeros(self._offsets[-1] + 1)
        self._deeper = np.zeros(self._offsets[-1] + 1)
        for name, tree, start in zip(space.names, space.trees, self._offsets, strict=False):
            if name in voters.counts:
                exact = voters.counts[name]
                nodes = slice(start, start + len(tree))
                self._totals[nodes] = self._deeper[nodes] = tree.totals(exact)
                self._deeper[start + 1 : start + len(exact)] -= exact[1:]

        others = voters.size - space.rows.sizes * self.is_the_window
        self.exists: Mask = has_background(others, voters.size)
        """For each topic. One that fills the window has none."""

    def of(self, tally: Tally, topics: Indices, parents: Indices) -> tuple[Floats, Floats]:
        """For each entry, the others who hold its value, and the others known to its level."""
        entries = tally.entries
        attributes = entries["attribute"].astype(np.int64)
        nodes = self._offsets[attributes].clip(max=len(self._totals) - 1) + entries["node"]
        counts, deeper = self._totals.take(nodes, mode="clip"), self._deeper.take(nodes, mode="clip")
        if self.is_the_window and len(topics):
            own = self._own_entries(tally, topics)
            # A value too rare to be in the topic's tally has at least this group's voters.
            counts = np.maximum(counts - np.maximum(own["count"], entries["count"]), 0)
            deeper = np.clip(deeper - np.maximum(own["deeper"], entries["deeper"]), 0, counts)

        # The added voter keeps one stranger known only by country from blanking all its cities.
        passed_on = (deeper + 1) / (counts + 1)
        known = np.where(entries["node"] == ROOT, counts, 0)
        for depth in range(1, entries["depth"].max() + 1):
            level = np.flatnonzero(entries["depth"] == depth)
            known[level] = known[parents[level]] * passed_on[parents[level]]
        return counts, known

    def members(self, tuples: list[list[Value]], anchor_sizes: Floats) -> Floats:
        """How many hold each tuple's first value and contradict none of the rest, a topic's own included.

        A bitset costs the whole window's length, so the holders of a rare anchor are listed instead.
        """
        space = self.space
        bitsets = Bitsets(space.trees, lambda attribute: self._voters.values[space.names[attribute]])
        rare = (anchor_sizes < _RARE * len(self._voters.keys)).tolist()
        bitsets.list_holders(values[0] for values in compress(tuples, rare))
        counts = [
            bitsets.listed_members(values) if is_rare else bitsets.members(values)
            for values, is_rare in zip(tuples, rare, strict=True)
        ]
        return np.array(counts, np.float64)

    def _own_entries(self, tally: Tally, topics: Indices) -> Records:
        own, entries = self._whole, tally.entries
        attributes = entries["attribute"]
        attributes = np.where(attributes == self.space.sentiment, SENTIMENT_OF_POSTS, attributes)
        return own.entries.take(own.find(topics[entries["group"]], attributes, entries["node"]))
