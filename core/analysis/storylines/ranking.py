"""Finds a window's storylines, and puts them in order."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.candidates import THRESHOLDS as CANDIDATES
from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.communities.inputs import members_among_authors
from trendtop.core.analysis.ranking.breadth import Breadth, breadth_of
from trendtop.core.analysis.storylines.breaking import StreamActivity, Surge
from trendtop.core.analysis.storylines.grouping import Grouping
from trendtop.core.analysis.storylines.identity import Identity
from trendtop.core.analysis.storylines.memory import StorylineMemory
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.vectors import TopicVectors
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.common.arrays import Floats, Mask, group_sums
from trendtop.core.model.topics import keys_meant


class _Members(NamedTuple):
    """Holds an identity, and its topics as indices into `StorylineRanking.topics`, largest first."""

    identity: Identity
    members: list[int]


@dataclass(frozen=True)
class Measured:
    """Holds some topics, or some unions of topics, with what the order needs to know of each."""

    topics: Candidates
    breadth: Breadth
    surge: Surge
    present: Floats
    """Their authors, each weighed by how lately they posted."""
    over: Mask


class RankedStoryline(NamedTuple):
    """Holds one storyline before it is put into words."""

    identity: Identity
    members: list[int]
    measured: Measured
    row: int
    """Its index in `measured`."""
    unfit: bool
    """Whether it is pornography, or was made by apps or empty accounts."""
    breaking: bool


class StorylineRanking:
    """Groups, tests and orders the topics of an analysis. It is valid until the window changes.

    Attributes
    ----------
    topics : Candidates
        The rows of the topic list, and then the new topics that are still too small for it.
    storylines : list of RankedStoryline
        Best first, without the topics that are muted or outside the chosen group.
    vectors : TopicVectors
        The words of `topics`; absent if there are none.
    """

    def __init__(self, analysis: Analysis, memory: StorylineMemory) -> None:
        self._analysis, self._listed = analysis, len(analysis.topics)
        half_life = max(
            THRESHOLDS.half_life_share * (analysis.end - analysis.start), THRESHOLDS.min_half_life
        )
        self._half_life = min(half_life, THRESHOLDS.max_half_life)
        memory.start_refresh()
        self._activity = StreamActivity(analysis.window, analysis.start, analysis.end)
        self.topics = topics = self._with_emerging(analysis.topics)
        self.storylines: list[RankedStoryline] = []
        if not len(topics):
            return
        self.vectors = TopicVectors(topics, memory.post_words, memory.name_words)
        artificial = np.pad(analysis.measures.breadth.artificial, (0, len(topics) - self._listed))
        self._surge = self._activity.surge(topics)
        grouping = Grouping(topics, self.vectors, self._surge, artificial, (analysis.start, analysis.end))
        self._vague = self.vectors.labels | grouping.recurring
        groups = self._without_quiet_newcomers(self._members(grouping.groups.tolist()))
        # Hidden topics keep their ids too, so that a mute or a filter changes no other's.
        identities = memory.identities.assign(groups, topics.keys.tolist(), topics.authors.tolist())
        shown = {*analysis.order("popularity").tolist(), *range(self._listed, len(topics))}
        groups = [[topic for topic in group if topic in shown] for group in groups]
        self.storylines = self._ranked(
            [story for story in map(_Members, identities, groups) if story.members]
        )
        self._note_breaks()

    def united(self, groups: list[list[int]]) -> Candidates:
        """Return the union of each group of topics, under the key of its first."""
        unions = np.full(len(self.topics), -1)
        for index, group in enumerate(groups):
            unions[group] = index
        return self.topics.united(unions, self.topics.keys[[group[0] for group in groups]])

    def _with_emerging(self, topics: Candidates) -> Candidates:
        """Add the new topics that only the size of the window keeps from being candidates."""
        settings, floor = self._analysis.settings, self._analysis.min_authors
        if settings.min_authors or settings.group or floor == CANDIDATES.min_authors:
            return topics
        known = np.append(topics.keys, keys_meant(settings.mute))
        return topics.followed_by(self._activity.emerging(floor, known))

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
        mixed = [group for group in groups if min(group) < self._listed <= max(group)]
        for group in self._quiet(mixed):
            groups.append([topic for topic in group if topic >= self._listed])
            group[:] = [topic for topic in group if topic < self._listed]
        for group in self._quiet([group for group in groups if min(group) >= self._listed]):
            group.clear()
        return [group for group in groups if group]

    def _quiet(self, groups: list[list[int]]) -> list[list[int]]:
        """Return the groups that are not breaking."""
        if not groups:
            return []
        unions = self.united(groups)
        breadth = breadth_of(unions, self._analysis.authors, np.zeros(len(unions.slots), np.bool_))
        breaking = self._activity.surge(unions).breaking & ~self._unfit(breadth.artificial, groups)
        breaking &= ~self._is_vague(groups)
        return [group for group, is_breaking in zip(groups, breaking, strict=True) if not is_breaking]

    def _unfit(self, artificial: Mask, groups: list[list[int]]) -> Mask:
        unfit: Mask = artificial | self.vectors.adult[[group[0] for group in groups]]
        return unfit

    def _is_vague(self, groups: list[list[int]]) -> Mask:
        vague = set(np.flatnonzero(self._vague).tolist())
        return np.array([vague.issuperset(group) for group in groups], np.bool_)

    def _measure(self, topics: Candidates, breadth: Breadth, surge: Surge) -> Measured:
        ages = (self._analysis.end - topics.window.posts["time"][topics.latest_rows]).clip(min=0)
        # Whole numbers add up alike in any order, and the order of the authors is that of their arrival.
        weights = np.rint(np.exp2(30 - ages / self._half_life))
        present = np.bincount(topics.topic_of, weights, len(topics)) / 2**30
        current = group_sums(ages < THRESHOLDS.current_half_lives * self._half_life, topics.bounds)
        return Measured(
            topics, breadth, surge, present, current < THRESHOLDS.min_current_share * topics.authors
        )

    def _measure_unions(self, groups: list[list[int]]) -> Measured:
        analysis, unions = self._analysis, self.united(groups)
        members = analysis.findings.members
        if analysis.settings.count == "posts":
            members = members_among_authors(analysis.topics, members)
        in_community = np.zeros(len(analysis.window.posts), np.bool_)
        in_community[analysis.topics.latest_rows[members]] = True
        breadth = breadth_of(unions, analysis.authors, in_community[unions.latest_rows])
        return self._measure(unions, breadth, self._activity.surge(unions))

    def _ranked(self, stories: list[_Members]) -> list[RankedStoryline]:
        """Measure the stories, and order them. A lone topic keeps what the analysis found for it."""
        analysis = self._analysis
        lone = [story for story in stories if len(story.members) == 1 and story.members[0] < self._listed]
        several = [story for story in stories if len(story.members) > 1 or story.members[0] >= self._listed]
        of_topics = self._measure(analysis.topics, analysis.measures.breadth, self._surge)
        parts = [(of_topics, lone, [story.members[0] for story in lone])]
        if several:
            parts.append(
                (self._measure_unions([story.members for story in several]), several, [*range(len(several))])
            )

        storylines, sort_keys = list[RankedStoryline](), list[list[Floats]]()
        for measured, part, rows in parts:
            groups, breadth = [story.members for story in part], measured.breadth
            unfit, vague = self._unfit(breadth.artificial[rows], groups), self._is_vague(groups)
            breaking = measured.surge.breaking[rows] & ~unfit & ~vague
            present, authors = measured.present[rows], measured.topics.authors[rows]
            over = measured.over[rows]
            score = present * self._interest(groups) * breadth.factor[rows]
            surprise, narrow = measured.surge.surprise[rows] * breaking, breadth.narrow[rows]
            keys = -surprise, unfit, vague, over, narrow, -score, -authors, measured.topics.keys[rows]
            sort_keys.append([key.astype(np.float64) for key in keys])
            for story, row, *flags in zip(part, rows, unfit.tolist(), breaking.tolist(), strict=True):
                storylines.append(RankedStoryline(*story, measured, row, *flags))
        return [storylines[index] for index in np.lexsort(np.hstack(sort_keys)[::-1]).tolist()]

    def _interest(self, groups: list[list[int]]) -> Floats:
        """Score how unusual each group's audience is: its topics' community scores, for each author."""
        findings, extra = self._analysis.findings, len(self.topics) - self._listed
        owners = np.repeat(np.arange(len(groups)), [*map(len, groups)])
        members = [topic for group in groups for topic in group]
        scores = np.bincount(owners, np.pad(findings.scores * findings.weights, (0, extra))[members])
        unusual: Floats = np.log1p(scores / np.bincount(owners, self.topics.authors[members]))
        return THRESHOLDS.ordinary_interest + unusual

    def _note_breaks(self) -> None:
        """Remember when each breaking storyline broke."""
        for identity, _, measured, row, _, breaking in self.storylines:
            if breaking and not identity.breaking:
                identity.broke = self._activity.onset(
                    measured.topics.rows(row), int(measured.surge.spans[row])
                )
            identity.breaking = breaking
