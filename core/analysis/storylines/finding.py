"""Finds a window's storylines: the part of the work that mutes and filters do not change."""

from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.candidates import THRESHOLDS as CANDIDATES
from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.ranking.breadth import breadth_of
from trendtop.core.analysis.storylines.breaking import StreamActivity, Surge
from trendtop.core.analysis.storylines.grouping import Grouping
from trendtop.core.analysis.storylines.identity import Identity
from trendtop.core.analysis.storylines.memory import StorylineMemory
from trendtop.core.analysis.storylines.vectors import TopicVectors
from trendtop.core.analysis.storylines.voices import Witnesses
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.common.arrays import Mask, bounds_of


class FoundStoryline(NamedTuple):
    """Holds an identity, and its topics as indices into `FoundStorylines.topics`, largest first."""

    identity: Identity
    members: list[int]


class FoundStorylines:
    """Groups the topics of an analysis, and gives each group its id. It is valid until the window changes.

    Attributes
    ----------
    topics : Candidates
        The `listed` rows of the topic list, and then the new topics that are still too small for it.
    storylines : list of FoundStoryline
        In no order. If there are none, the attributes below are absent.
    vectors : TopicVectors
        The words of `topics`.
    surge : Surge
        The test of each of `topics` by itself.
    """

    def __init__(self, analysis: Analysis, memory: StorylineMemory) -> None:
        self._analysis, self.listed = analysis, len(analysis.topics)
        self.activity = StreamActivity(analysis.window, analysis.start, analysis.end, analysis.usual)
        self.topics = topics = self._with_emerging(analysis.topics)
        self.storylines: list[FoundStoryline] = []
        if not len(topics):
            return
        self.vectors = TopicVectors(topics, memory.post_words, memory.name_words)
        self._witnesses = Witnesses(analysis.window, memory, self.vectors.background)
        self._earlier = memory.past.before(analysis.start, topics.keys)
        self.surge = self.activity.surge(topics, self._earlier, self._witnesses)
        artificial = np.pad(analysis.measures.breadth.artificial, (0, len(topics) - self.listed))
        grouping = Grouping(topics, self.vectors, self.surge, artificial, (analysis.start, analysis.end))
        self._vague = set(np.flatnonzero(grouping.vague).tolist())
        self._guests = set(np.flatnonzero(grouping.guests).tolist())
        groups = self._without_quiet_newcomers(self._members(grouping.groups.tolist()))
        memory.identities.follow_aliases(topics.keys.tolist(), analysis.row_of)
        # Hidden topics keep their ids too, so that a mute or a filter changes no other's.
        identities = memory.identities.assign(groups, topics.keys.tolist(), topics.authors.tolist())
        self.storylines = [*map(FoundStoryline, identities, groups)]

    def own(self, group: list[int]) -> list[int]:
        """Return the topics whose posts are a group's. A guest would bring other stories' people."""
        return group if len(group) == 1 else [topic for topic in group if topic not in self._guests] or group

    def united(self, groups: list[list[int]]) -> Candidates:
        """Return the union of each group of topics, under the key of its first."""
        unions = np.full(len(self.topics), -1)
        for index, group in enumerate(groups):
            unions[group] = index
        return self.topics.united(unions, self.topics.keys[[group[0] for group in groups]])

    def surge_of(self, groups: list[list[int]], unions: Candidates) -> Surge:
        """Test the result of `united` for a sudden rise."""
        members, starts = [*chain(*groups)], bounds_of([*map(len, groups)])[:-1]
        people = np.add.reduceat(self._earlier.people[:, members], starts, axis=1)
        return self.activity.surge(unions, self._earlier._replace(people=people), self._witnesses)

    def unfit(self, groups: list[list[int]], artificial: Mask) -> Mask:
        """Tell which groups are pornography, or were made by apps or empty accounts."""
        unfit: Mask = artificial | self.vectors.adult[[group[0] for group in groups]]
        return unfit

    def vague(self, groups: list[list[int]]) -> Mask:
        """Tell which groups have only labels, and topics that recur in separate stories."""
        return np.array([self._vague.issuperset(group) for group in groups], np.bool_)

    def _with_emerging(self, topics: Candidates) -> Candidates:
        """Add the new topics that only the size of the window keeps off the list, and the rising words."""
        analysis, floor = self._analysis, self._analysis.min_authors
        if not analysis.settings.min_authors and floor > CANDIDATES.min_authors:
            topics = topics.followed_by(self.activity.emerging(floor, topics))
        if len(words := analysis.words[~np.isin(analysis.words, topics.keys)]):
            found = topics.others(analysis.window.topics.find(words).astype(np.int64))
            topics = topics.followed_by(found.only(found.authors >= (analysis.settings.min_authors or 0)))
        return topics

    def _members(self, numbers: list[int]) -> list[list[int]]:
        """Return the topics of each group, largest first, given each topic's group."""
        groups: dict[int, list[int]] = {}
        for topic in np.lexsort((self.topics.keys, -self.topics.authors)).tolist():
            groups.setdefault(numbers[topic], []).append(topic)
        return list(groups.values())

    def _without_quiet_newcomers(self, groups: list[list[int]]) -> list[list[int]]:
        """Drop the topics that are too small for the topic list, unless their story is breaking.

        Where it is not, they may yet be breaking by themselves: news about a name that is always in use.
        """
        mixed = [group for group in groups if min(group) < self.listed <= max(group)]
        for group in self._quiet(mixed):
            groups.append([topic for topic in group if topic >= self.listed])
            group[:] = [topic for topic in group if topic < self.listed]
        for group in self._quiet([group for group in groups if min(group) >= self.listed]):
            group.clear()
        return [group for group in groups if group]

    def _quiet(self, groups: list[list[int]]) -> list[list[int]]:
        """Return the groups that are not breaking."""
        if not groups:
            return []
        own = [*map(self.own, groups)]
        unions = self.united(own)
        breaking = self.surge_of(own, unions).breaking & ~self.vague(own)
        if breaking.any():
            rising = unions.only(breaking)
            breadth = breadth_of(rising, self._analysis.authors, np.zeros(len(rising.slots), np.bool_))
            breaking[breaking] = ~self.unfit([*compress(own, breaking)], breadth.artificial)
        return [*compress(groups, ~breaking)]
