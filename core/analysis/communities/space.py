"""Numbers one window's attributes, and arranges its authors in groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from trendtop.core.analysis.communities.records import Values
from trendtop.core.analysis.communities.thresholds import CommunityThresholds
from trendtop.core.common.arrays import Bounds, Indices, Mask, bounds_of, locate, ranges, run_starts
from trendtop.core.common.hashing import Keys, key_of, scramble
from trendtop.core.model.attributes import INTEREST, LANGUAGE, PRIVATE, SENTIMENT, is_named_interest
from trendtop.core.model.hierarchy import ROOT, Nodes
from trendtop.core.model.population import Population, TopicPopulations

WEAK_ATTRIBUTES = (LANGUAGE, "device")


@dataclass(frozen=True)
class AuthorGroups:
    """Groups of authors lie here in the ragged layout. A group is a topic, or an anchor's holders.

    Attributes
    ----------
    bounds : shape (groups + 1,)
    indices : shape (authors,)
        Each author's index in `TopicPopulations.slots` and the arrays parallel to it.
    slots : shape (authors,)
        Each author's slot in the `Population`.
    """

    bounds: Bounds
    indices: Indices
    slots: Indices

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def sizes(self) -> Indices:
        """Return each group's number of authors, shape (groups,)."""
        return np.diff(self.bounds)

    @cached_property
    def group_of(self) -> Indices:
        """Return each author's group, shape (authors,)."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def select(self, groups: Indices) -> Self:
        """Return these groups, in this order. A group may be selected more than once."""
        if np.array_equal(groups, np.arange(len(self))):
            return self
        return self.regroup(ranges(self.bounds[groups], self.bounds[groups + 1]), self.sizes[groups])

    def regroup(self, positions: Indices, sizes: Indices) -> Self:
        """Take the authors at `positions`, and cut them into new groups of these `sizes`."""
        return type(self)(bounds_of(sizes), self.indices.take(positions), self.slots.take(positions))


class SearchSpace:
    """A search space holds the input of one search, with attributes numbered in the order of their names.

    Attributes
    ----------
    names, trees, keys, is_weak : length (attributes,)
        Each attribute's name, hierarchy and hash, and whether it is language or device.
    present : list of int
        The attributes that are known for somebody.
    interest, sentiment, neutral : int
        The numbers of those two attributes, or -1; and sentiment's neutral node, if it has one.
    authors : AuthorGroups
        Each topic's authors.
    states : shape (topics,)
        A hash that changes when a topic's authors or their values do. The caches are keyed by it.
    """

    def __init__(
        self, population: Population, topics: TopicPopulations, limits: CommunityThresholds, seed: int
    ) -> None:
        self.population, self.topics, self.limits = population, topics, limits
        self.names = sorted(population.hierarchies)
        self.hierarchies = [population.hierarchies[name] for name in self.names]
        self.keys = np.array([key_of(name) for name in self.names], np.uint64)
        self.is_weak = np.array([name in WEAK_ATTRIBUTES for name in self.names], np.bool_)
        self.present = [a for a, name in enumerate(self.names) if population.counts[name][1:].any()]
        self.sentiment = self.names.index(SENTIMENT) if SENTIMENT in self.names else -1
        self.interest = self.names.index(INTEREST) if INTEREST in self.names else -1
        self.neutral = (
            population.hierarchies[SENTIMENT].find(("neutral",)) if SENTIMENT in self.names else None
        )
        self.authors = AuthorGroups(
            topics.bounds, np.arange(len(topics.slots)), topics.slots.astype(np.int64)
        )
        self.states = scramble(scramble(topics.keys) + topics.fingerprints)
        self._salts = scramble(topics.keys + np.uint64(seed))

    def nodes(self, attribute: int, authors: AuthorGroups) -> Nodes:
        """Return each author's node of an attribute, shape (authors,)."""
        if (in_topics := self.topics.values.get(self.names[attribute])) is not None:
            return in_topics.take(authors.indices)
        return self.population.values[self.names[attribute]].take(authors.slots)

    def is_empty(self, attributes: Indices, nodes: Nodes | Indices) -> Mask:
        """Mark the values that would be no answer to who cares. The arrays all have one shape.

        They are the stream's main language, English, which most topics' own words are in, and the
        interest groups that have no name to show.
        """
        return np.asarray(locate(self._empty_values, attributes.astype(np.int64) << 32 | nodes) >= 0)

    def is_an_answer(self, values: Values) -> Mask:
        """Mark the values, shape (n,), that have no empty part and are no list of interest subgroups.

        Such a list is always most of one group, which is the plainer answer.
        """
        attributes, nodes = np.broadcast_arrays(values["attribute"][:, None], values["nodes"])
        subgroups = (values["attribute"] == self.interest) & (values["depth"] > 1) & (values["size"] > 1)
        return np.asarray(~self.is_empty(attributes, nodes).any(1) & ~subgroups)

    @cached_property
    def _empty_values(self) -> Indices:
        empty: list[int] = []
        if LANGUAGE in self.names:
            hierarchy, counts = self.population.hierarchies[LANGUAGE], self.population.counts[LANGUAGE]
            main = np.flatnonzero(hierarchy.totals(counts) > self.limits.main_language_share * counts.sum())
            nodes = [hierarchy.find(("en",)) or ROOT, *main.tolist()]
            empty += [self.names.index(LANGUAGE) << 32 | node for node in nodes if node != ROOT]
        if INTEREST in self.names:
            paths = enumerate(self.population.hierarchies[INTEREST].paths)
            nodes = [node for node, path in paths if path and not is_named_interest(path)]
            empty += [self.interest << 32 | node for node in nodes]
        return np.sort(np.array(empty, np.int64))

    def shown_nodes(self, attribute: int, authors: AuthorGroups) -> Nodes:
        """Return each author's node, shape (authors,), hiding any that would describe one account.

        Where posts are counted, a private attribute becomes unknown in every group in which one
        account wrote more than 1 / `min_authors` of the posts for which it is known.
        """
        nodes = self.nodes(attribute, authors)
        if self.topics.authors is None or self.names[attribute] not in PRIVATE:
            return nodes
        known = np.flatnonzero(nodes)
        groups, accounts = authors.group_of[known], self.topics.authors[authors.indices[known]]
        codes, posts = np.unique(groups << 32 | accounts, return_counts=True)
        dominant = posts * self.limits.min_authors > np.bincount(groups)[codes >> 32]
        return np.where(np.isin(authors.group_of, codes[dominant] >> 32, kind="table"), np.int32(ROOT), nodes)

    def draws(self, topics: Indices, authors: AuthorGroups) -> Keys:
        """Hash each author with their group's topic, which `topics`, shape (groups,), gives.

        The result has shape (authors,). A topic's seeds are its authors with the lowest draws, so
        the sample holds from one refresh to the next.
        """
        salts = np.repeat(self._salts[topics], authors.sizes)
        return scramble(self.population.keys.take(authors.slots) ^ salts)

    def first_of_each_text(self, authors: AuthorGroups) -> Indices:
        """Return the position of one author for each group and text whose sentiment is known.

        Counting only these makes a thousand reposts one opinion.
        """
        sentiment = self.topics.sentiment.take(authors.indices)
        known = np.flatnonzero(sentiment)
        context = (authors.group_of[known] << 32 | sentiment[known]).astype(np.uint64)
        opinions = self.topics.texts.take(authors.indices[known]) + scramble(context)
        order = np.argsort(opinions)
        return known[order].compress(run_starts(opinions[order]))
