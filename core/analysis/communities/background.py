"""Counts values among everybody else: the window without a topic's authors, or a baseline.

The paper compares a topic with the whole window, which compares a large topic with itself.
"""

import numpy as np

from trendtop.core.analysis.communities.counts import ValueCounts
from trendtop.core.analysis.communities.records import LATEST_OPINIONS, Entries
from trendtop.core.analysis.communities.space import SearchSpace
from trendtop.core.analysis.communities.thresholds import reaches
from trendtop.core.common.arrays import Floats, Indices, bounds_of
from trendtop.core.model.hierarchy import ROOT
from trendtop.core.model.population import Population


class Background:
    """A background is what the topics are compared with.

    Parameters
    ----------
    topic_counts : ValueCounts
        The counts in every topic, which are subtracted from the window's.
    baseline : Population or None
        Replaces the window, and nothing is subtracted from it. It must use the window's trees.

    Attributes
    ----------
    population : Population
        The baseline, or else the window's.
    exists : shape (topics,)
        False for a topic that leaves too few authors out to be compared with them.
    """

    def __init__(self, space: SearchSpace, topic_counts: ValueCounts, baseline: Population | None) -> None:
        self.space, self._topic_counts, self.is_window = space, topic_counts, baseline is None
        self.population = population = baseline or space.population
        # Every attribute's nodes lie end to end, with a spare one for entries that have no attribute.
        self._offsets = bounds_of([len(hierarchy) for hierarchy in space.hierarchies])
        self._totals, self._deeper = np.zeros((2, self._offsets[-1] + 1))
        for name, hierarchy, start in zip(space.names, space.hierarchies, self._offsets, strict=False):
            if name in population.counts:
                exact = population.counts[name]
                nodes = slice(start, start + len(hierarchy))
                self._totals[nodes] = self._deeper[nodes] = hierarchy.totals(exact)
                self._deeper[start + 1 : start + len(exact)] -= exact[1:]

        limits, others = space.limits, population.size - space.authors.sizes * self.is_window
        needed = min(limits.min_background_share * population.size, limits.enough_background)
        self.exists = reaches(others, max(needed, limits.min_authors))

    def count(self, entries: Entries, topics: Indices, parents: Indices) -> tuple[Floats, Floats]:
        """Count each entry's node in the background of its group's topic.

        Parameters
        ----------
        entries : shape (entries,)
        topics : shape (groups,)
            Each group's topic.
        parents : shape (entries,)
            The index of each entry's parent.

        Returns
        -------
        holders, known : shape (entries,)
            The node's holders, and the authors known to its level, as `counts` defines them.
        """
        attributes = entries["attribute"].astype(np.int64)
        nodes = self._offsets[attributes] + entries["node"]
        holders, deeper = self._totals.take(nodes, mode="clip"), self._deeper.take(nodes, mode="clip")
        if self.is_window and len(topics):
            attributes[attributes == self.space.sentiment] = LATEST_OPINIONS
            at = self._topic_counts.find(topics[entries["group"]], attributes, entries["node"])
            own = self._topic_counts.entries.take(at)
            # A node too rare to have an entry in the topic has at least this group's holders there.
            # That does not hold for sentiment, whose counts in the group are of other posts.
            at_least = attributes != LATEST_OPINIONS
            holders = np.maximum(holders - np.maximum(own["count"], entries["count"] * at_least), 0)
            deeper = np.clip(deeper - np.maximum(own["deeper"], entries["deeper"] * at_least), 0, holders)

        # Adding one keeps a single stranger, known only by country, from making all its cities unknown.
        deeper_share = (deeper + 1) / (holders + 1)
        known = np.where(entries["node"] == ROOT, holders, 0)
        for depth in range(1, entries["depth"].max() + 1):
            level = np.flatnonzero(entries["depth"] == depth)
            known[level] = known[parents[level]] * deeper_share[parents[level]]
        return holders, known
