"""Finds a window's storylines, and puts them in order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.communities.findings import Findings
from trendtop.core.analysis.communities.inputs import members_among_authors, topic_populations
from trendtop.core.analysis.ranking.breadth import Breadth, breadth_of
from trendtop.core.analysis.storylines import vocabulary
from trendtop.core.analysis.storylines.breaking import StreamActivity
from trendtop.core.analysis.storylines.grouping import Grouping
from trendtop.core.analysis.storylines.identity import Identity
from trendtop.core.analysis.storylines.memory import StorylineMemory
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.vectors import TopicVectors
from trendtop.core.analysis.storylines.words import stem_keys
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.common.arrays import Floats, Mask
from trendtop.core.model.population import Population
from trendtop.core.model.topics import keys_meant
from trendtop.core.window.authors import AuthorAttributes
from trendtop.core.window.slots import NO_SLOT


@dataclass(frozen=True)
class Measured:
    """Holds some topics, or unions of topics, with their communities and breadth."""

    topics: Candidates
    findings: Findings
    breadth: Breadth


@dataclass(slots=True)
class RankedStoryline:
    """Holds one storyline before it is put into words."""

    identity: Identity
    members: list[int]
    """Indices into `StorylineRanking.topics`, largest first."""
    measured: Measured
    row: int
    """Its index in `measured`."""
    unfit: bool
    """Whether it is pornography, or was made by apps or empty accounts."""
    breaking: bool
    rise: float
    recent_authors: int
    recent_spans: int


class StorylineRanking:
    """Groups, tests and orders the topics of an analysis. It is valid until the window changes.

    Attributes
    ----------
    topics : Candidates
        The rows of the topic list, and then the new topics that are still too small for it.
    storylines : list of RankedStoryline
        Best first, without the topics that are muted or outside the chosen group.
    """

    def __init__(
        self,
        analysis: Analysis,
        attributes: AuthorAttributes,
        baseline: Population | None,
        memory: StorylineMemory,
    ) -> None:
        self.analysis, self._attributes, self._baseline, self._memory = analysis, attributes, baseline, memory
        memory.start_refresh()
        self.activity = StreamActivity(analysis.window, analysis.start, analysis.end)
        self.topics = analysis.topics.followed_by(self._emerging())
        self.storylines: list[RankedStoryline] = []
        if not len(self.topics):
            return
        self.vectors = TopicVectors(self.topics, memory.post_words, memory.name_words)
        artificial = np.zeros(len(self.topics), np.bool_)
        artificial[: len(analysis.topics)] = analysis.measures.breadth.artificial
        grouping = Grouping(self.topics, self.vectors, artificial)
        self.labels: Mask = np.isin(self.vectors.names, stem_keys(vocabulary.LABELS))
        self._vague = self.labels | grouping.recurring
        self._adult = self.vectors.use(vocabulary.ADULT) >= THRESHOLDS.min_adult_use
        groups = self._without_quiet_newcomers(self._members(grouping.groups.tolist()))
        # Hidden topics keep their ids too, so that a mute or a filter changes no other's.
        identities = memory.identities.assign(groups, self.topics.keys.tolist(), self.topics.authors.tolist())
        shown = {*analysis.order("popularity").tolist(), *range(len(analysis.topics), len(self.topics))}
        groups = [[topic for topic in group if topic in shown] for group in groups]
        self.storylines = self._ranked([pair for pair in zip(identities, groups, strict=True) if pair[1]])

    @cached_property
    def half_life(self) -> float:
        """Return the seconds in which an author's weight halves."""
        span = self.analysis.end - self.analysis.start
        half_life = max(THRESHOLDS.half_life_share * span, THRESHOLDS.min_half_life_seconds)
        return min(half_life, THRESHOLDS.max_half_life_seconds)

    def _emerging(self) -> Candidates:
        """Return the new topics that only the size of the window keeps from being candidates."""
        analysis, settings = self.analysis, self.analysis.settings
        if settings.min_authors or settings.group or analysis.min_authors <= THRESHOLDS.min_people + 2:
            return analysis.topics.only(np.zeros(len(analysis.topics), np.bool_))
        known = np.append(analysis.topics.keys, keys_meant(settings.mute))
        return self.activity.emerging(analysis.min_authors, known)

    def _members(self, numbers: list[int]) -> list[list[int]]:
        """Return the topics of each group, largest first, given each topic's group."""
        topics = self.topics
        groups: dict[int, list[int]] = {}
        for topic in np.lexsort((topics.keys, -topics.authors)).tolist():
            groups.setdefault(numbers[topic], []).append(topic)
        return list(groups.values())

    def _without_quiet_newcomers(self, groups: list[list[int]]) -> list[list[int]]:
        """Drop the topics that are too small for the topic list, unless their story is breaking."""
        listed = len(self.analysis.topics)
        tested = [group for group in groups if max(group) >= listed]
        breaking = self.activity.surge(self._united(tested)).breaking.tolist() if tested else []
        for group, is_breaking in zip(tested, breaking, strict=True):
            if not is_breaking:
                group[:] = [topic for topic in group if topic < listed]
        return [group for group in groups if group]

    def _united(self, groups: list[list[int]]) -> Candidates:
        unions = np.full(len(self.topics), -1)
        for index, group in enumerate(groups):
            unions[group] = index
        return self.topics.united(unions, self.topics.keys[[group[0] for group in groups]])

    def _measure(self, unions: Candidates) -> Measured:
        """Find the communities and breadth of unions of topics, just as `Analysis` does for topics."""
        analysis, attributes = self.analysis, self._attributes
        by_post = analysis.settings.count == "posts"
        population = attributes.posts(analysis.settings.without) if by_post else analysis.authors
        findings = self._memory.finder.find(
            population,
            topic_populations(unions, attributes, population, by_post=by_post),
            topic_count=len(analysis.window.topics),
            baseline=self._baseline,
        )
        members = members_among_authors(unions, findings.members) if by_post else findings.members
        return Measured(unions, findings, breadth_of(unions, analysis.authors, members))

    def _ranked(self, stories: list[tuple[Identity, list[int]]]) -> list[RankedStoryline]:
        """Measure the stories, and order them. A lone topic keeps what the analysis found for it."""
        analysis, listed = self.analysis, len(self.analysis.topics)
        lone = [story for story in stories if len(story[1]) == 1 and story[1][0] < listed]
        several = [story for story in stories if len(story[1]) > 1 or story[1][0] >= listed]
        of_topics = Measured(analysis.topics, analysis.findings, analysis.measures.breadth)
        parts = [(of_topics, lone, [group[0] for _, group in lone])]
        if several:
            of_unions = self._measure(self._united([group for _, group in several]))
            parts.append((of_unions, several, list(range(len(several)))))

        storylines, sort_keys = [], []
        for measured, part, rows in parts:
            surge, leaders = self.activity.surge(measured.topics), [group[0] for _, group in part]
            unfit = measured.breadth.artificial[rows] | self._adult[leaders]
            vague = self._vague[leaders] & np.array([len(group) == 1 for _, group in part], np.bool_)
            breaking = surge.breaking[rows] & ~unfit & ~vague
            over, score = (column[rows] for column in self._standing(measured))
            narrow = measured.breadth.narrow[rows] | vague
            sizes, keys = measured.topics.authors[rows], measured.topics.keys[rows]
            sort_keys.append(
                [-surge.surprise[rows] * breaking, unfit, over, narrow, -1.0 * score, -sizes, keys]
            )
            tests = unfit, breaking, surge.rise[rows], surge.people[rows], surge.spans[rows]
            columns = [column.tolist() for column in tests]
            for (identity, group), row, *tested in zip(part, rows, *columns, strict=True):
                storylines.append(RankedStoryline(identity, group, measured, row, *tested))
        for storyline in storylines:
            identity = storyline.identity
            if storyline.breaking and not identity.breaking:
                rows_ = storyline.measured.topics.rows(storyline.row)
                identity.broke = self.activity.onset(rows_, storyline.recent_spans)
            identity.breaking = storyline.breaking
        return [storylines[index] for index in np.lexsort(np.hstack(sort_keys)[::-1]).tolist()]

    def _standing(self, measured: Measured) -> tuple[Mask, Floats]:
        """Tell for each topic whether it is over, and score it by its present authors and its community."""
        topics, breadth, findings = measured.topics, measured.breadth, measured.findings
        weights = self._weights(topics.window.posts["time"][topics.latest_rows])
        present = np.bincount(topics.topic_of, weights, len(topics))
        over = present < THRESHOLDS.min_presence * topics.authors * self._mean_weight
        unusual = findings.scores * findings.weights / topics.authors
        return over, present * (THRESHOLDS.ordinary_interest + np.log1p(unusual)) * breadth.factor

    def _weights(self, times: Floats) -> Floats:
        return np.exp2(np.minimum(times - self.analysis.end, 0) / self.half_life)

    @cached_property
    def _mean_weight(self) -> float:
        posts = self.analysis.window.posts
        return float(self._weights(posts["time"][posts["slot"] != NO_SLOT]).mean())
