"""The attributes of one window, and groups of its voters."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from trendtop.core.analysis.communities.rules import INCIDENTAL, MIN_GROUP_SIZE
from trendtop.core.common.arrays import Indices, bounds_of, ranges, run_starts
from trendtop.core.common.hashing import Keys, key_of, scramble
from trendtop.core.model.attributes import PRIVATE, SENTIMENT
from trendtop.core.model.hierarchy import ROOT, Hierarchy, Nodes
from trendtop.core.model.population import Population, TopicPopulations


@dataclass(frozen=True)
class Rows:
    """Groups of voters, end to end. A group is a topic, or a topic's voters who share a value."""

    bounds: Indices
    pairs: Indices
    """Indices into `TopicPopulations.slots` and the arrays beside it."""
    slots: Indices

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def sizes(self) -> Indices:
        return np.diff(self.bounds)

    @cached_property
    def groups(self) -> Indices:
        return np.repeat(np.arange(len(self)), self.sizes)

    def only(self, groups: Indices) -> Self:
        """A group may be taken more than once."""
        if np.array_equal(groups, np.arange(len(self))):
            return self
        return self.taking(ranges(self.bounds[groups], self.bounds[groups + 1]), self.sizes[groups])

    def taking(self, rows: Indices, sizes: Indices) -> Self:
        return type(self)(bounds_of(sizes), self.pairs.take(rows), self.slots.take(rows))


class Space:
    """Attributes are numbered in the order of their names."""

    def __init__(self, voters: Population, topics: TopicPopulations, seed: int) -> None:
        self.voters = voters
        self.topics = topics
        self.names = sorted(voters.trees)
        self.trees = [voters.trees[name] for name in self.names]
        self.keys = np.array([key_of(name) for name in self.names], np.uint64)
        self.sentiment = self.names.index(SENTIMENT) if SENTIMENT in self.names else -1
        self.neutral = voters.trees[SENTIMENT].find(("neutral",)) if SENTIMENT in self.names else None
        self.incidental = np.array([name in INCIDENTAL for name in self.names], np.bool_)
        self.present = [a for a, name in enumerate(self.names) if voters.counts[name][1:].any()]
        """The attributes known for somebody."""
        self.rows = Rows(topics.bounds, np.arange(len(topics.slots)), topics.slots.astype(np.int64))
        self._salts = scramble(topics.keys + np.uint64(seed))

    def nodes(self, attribute: int, slots: Indices) -> Nodes:
        return self.voters.values[self.names[attribute]].take(slots)

    def shown_nodes(self, attribute: int, rows: Rows) -> Nodes:
        """Where posts are counted, a private attribute is unknown in a group that one author dominates."""
        nodes = self.nodes(attribute, rows.slots)
        if self.topics.authors is None or self.names[attribute] not in PRIVATE:
            return nodes
        known = np.flatnonzero(nodes)
        groups = rows.groups[known]
        writers, posts = np.unique(groups << 32 | self.topics.authors[rows.pairs[known]], return_counts=True)
        dominant = posts * MIN_GROUP_SIZE > np.bincount(groups)[writers >> 32]
        return np.where(np.isin(rows.groups, writers[dominant] >> 32, kind="table"), np.int32(ROOT), nodes)

    def draws(self, topics: Indices, rows: Rows) -> Keys:
        """A topic's seeds are its voters with the lowest draws, so they hold between refreshes."""
        return scramble(self.voters.keys.take(rows.slots) ^ np.repeat(self._salts[topics], rows.sizes))

    def first_of_each_text(self, rows: Rows) -> Indices:
        """One row for each text whose sentiment is known: a thousand reposts are one opinion."""
        sentiment = self.topics.sentiment.take(rows.pairs)
        known = np.flatnonzero(sentiment)
        context = (rows.groups[known] << 32 | sentiment[known]).astype(np.uint64)
        opinions = self.topics.texts.take(rows.pairs[known]) + scramble(context)
        order = np.argsort(opinions)
        return known[order].compress(run_starts(opinions[order]))


def cut_at(tree: Hierarchy, depth: int, nodes: Nodes) -> Nodes:
    """Each node's ancestor at a depth, or the node itself if it is no deeper."""
    if depth >= len(tree.lineage):
        return nodes
    if len(nodes) > len(tree):
        return cut_at(tree, depth, np.arange(len(tree), dtype=np.int32)).take(nodes)
    cuts = tree.lineage[depth - 1].take(nodes)
    return np.where(cuts == ROOT, nodes, cuts)
