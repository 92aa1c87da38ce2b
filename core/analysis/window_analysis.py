"""Analyses a window at one moment: its candidates, their communities and their order."""

from collections.abc import Sequence
from copy import copy
from functools import cache, cached_property
from typing import Self

import numpy as np

from trendtop.core.analysis.adult import is_adult
from trendtop.core.analysis.candidates import Candidates, authors_needed
from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.analysis.communities.inputs import members_among_authors, topic_populations
from trendtop.core.analysis.communities.thresholds import MIN_GROUP_SIZE
from trendtop.core.analysis.gaps import gaps_in
from trendtop.core.analysis.membership import Membership
from trendtop.core.analysis.ranking.aliases import leaders_of
from trendtop.core.analysis.ranking.breadth import breadth_of
from trendtop.core.analysis.ranking.measures import Measures, rise_of
from trendtop.core.analysis.reach import reach_of
from trendtop.core.analysis.timeline import charted_span, long_silences, moment, volume
from trendtop.core.analysis.usual import Usual
from trendtop.core.common.arrays import Floats, Indices, Mask, ascending, group_sums
from trendtop.core.common.hashing import Keys
from trendtop.core.common.text import fold
from trendtop.core.model.attributes import INTEREST, SENTIMENT, is_named_interest
from trendtop.core.model.batch import Flag
from trendtop.core.model.population import Population
from trendtop.core.model.settings import Ranking, Settings
from trendtop.core.model.snapshot import Group, Reach, Topic, TopicSummary, WindowSummary
from trendtop.core.model.topics import keys_meant, topic_key
from trendtop.core.model.tracks import tracks_of
from trendtop.core.window.authors import AuthorAttributes
from trendtop.core.window.sliding import Window, value_column
from trendtop.core.window.slots import NO_SLOT

TREND_SPANS = 12
MIN_GROUP_SHARE = 0.5
"""A topic is a group's if the group has this share of its authors whose value is known."""
MIN_GROUP_LIFT = 2
"""It is also the group's if the group has this many times its share of the window, as a small one can."""


class Analysis:
    """Finds and measures the topics of a window that has just been evicted. It is valid until that changes.

    A *row* here is a row of the topic list: an index into `topics`, which holds the candidates that are not
    another's alias. `baseline`, if given, replaces the window as the background of the communities.
    """

    def __init__(
        self,
        window: Window,
        attributes: AuthorAttributes,
        finder: CommunityFinder,
        baseline: Population | None,
        settings: Settings,
        usual: Usual,
        rings: Membership,
        words: Sequence[str] = (),
    ) -> None:
        self._attributes = attributes
        self.window, self.settings, self.usual, self.rings = window, settings, usual, rings
        self.authors = attributes.authors(settings.without)
        self._present = window.posts["slot"] != NO_SLOT
        self._times = ascending(window.posts["time"][self._present])
        self.min_authors = settings.min_authors or authors_needed(len(self._times))
        self.start, self.end = charted_span(self._times, window.clock.latest)

        tracked_keys = np.array([*tracks_of(settings.track)], np.uint64)
        self.words: Keys = np.array([*map(topic_key, words)], np.uint64)
        """The keys of the rising words. They are no candidates, and show only in a storyline that breaks."""
        self.words = self.words[window.topics.find(self.words) != NO_SLOT]
        found = Candidates.find(window, self.min_authors, tracked_keys, rings)
        self._candidates = found.only(~np.isin(found.keys, self.words))
        leaders = leaders_of(self._candidates, np.isin(self._candidates.keys, tracked_keys))
        self._leading = leading = leaders == np.arange(len(leaders))
        self.topics = self._candidates.only(leading)
        self._row_of = (np.cumsum(leading) - 1)[leaders]
        self.tracked: Mask = np.isin(self.topics.keys, tracked_keys)
        self._apply_mutes()
        self.name = cache(self.topics.name)
        """Returns a row's commonest spelling."""

        by_post = settings.count == "posts"
        population = attributes.posts(settings.without) if by_post else self.authors
        on_topics = topic_populations(self.topics, attributes, population, by_post=by_post)
        self.findings = finder.find(population, on_topics, topic_count=len(window.topics), baseline=baseline)
        members = self.findings.members
        if by_post:
            members = members_among_authors(self.topics, members)
        self.measures = Measures(
            authors=self.topics.authors,
            paper=self.findings.scores,
            community_weight=self.findings.weights,
            breadth=breadth_of(self.topics, self.authors, members),
            rise=usual.tempered(self.topics, rise_of(self.topics, self._times, self.start, self.end)),
        )

    def relisted(self, settings: Settings) -> Self:
        """Return a copy that shares these findings, under settings that differ only in what is listed."""
        other = copy(self)
        other.settings = settings
        vars(other).pop("_group", None)
        other._apply_mutes()
        return other

    def unlisted(self, topics: Candidates) -> Mask:
        """Mark the adult topics among these, unless the settings list them; shape (topics,)."""
        return np.zeros(len(topics), np.bool_) if self.settings.adult else is_adult(topics, self.authors)

    def _apply_mutes(self) -> None:
        muted = np.isin(self._candidates.keys, keys_meant(self.settings.mute))
        muted |= self.unlisted(self._candidates) & ~self.tracked[self._row_of]
        muted |= self._candidates.made_by(self.rings.named(self.settings.mute))
        self._shown = ~muted[self._leading]
        self._aliases = np.flatnonzero(~self._leading & ~muted)

    def summary(self) -> WindowSummary:
        """Return the window's size, span and coverage."""
        posts, size = len(self._times), self.authors.size
        flags = self.window.posts["flags"] * self._present
        reposts = np.count_nonzero(flags & Flag.REPOST)
        return WindowSummary(
            posts=posts,
            authors=size,
            start=moment(self.start) if posts else None,
            end=moment(self.end) if posts else None,
            min_authors=self.min_authors,
            candidates=len(self.topics),
            coverage={name: round(self._coverage(name), 6) for name in self.authors.counts},
            unresolved=round(int(np.count_nonzero(flags & Flag.UNRESOLVED)) / max(int(reposts), 1), 6),
            gaps=gaps_in(self.window, self._times),
        )

    def _coverage(self, attribute: str) -> float:
        if attribute != SENTIMENT:
            return int(self.authors.counts[attribute].sum()) / self.authors.size
        return int(np.count_nonzero(self.window.posts[value_column(SENTIMENT)][self._present])) / len(
            self._times
        )

    def trend(self, times: Floats) -> list[int]:
        """Count posts with these times in equal spans of the window, leaving out its long silences."""
        return volume(times, self.start, self.end, TREND_SPANS, self._silences)

    @cached_property
    def _silences(self) -> Floats:
        return long_silences(self._times, self.start, self.end)

    def row_of(self, key: int) -> int | None:
        """Return the row that the topic with this key leads or is an alias in; None if it is no candidate."""
        found = np.flatnonzero(self._candidates.keys == np.uint64(key))
        return int(self._row_of[found[0]]) if len(found) else None

    def scores(self, ranking: Ranking) -> Floats:
        """Return each row's score, scaled by the chosen group's share of its authors; shape (rows,)."""
        scores = self.measures.scores(ranking)
        return scores if self._group is None else scores * self._group[0] / self.topics.authors

    def order(self, ranking: Ranking) -> Indices:
        """Return the rows, best first, less those that are muted or outside the chosen group."""
        order = self.measures.order(ranking, self.scores(ranking))
        shown: Mask = self._shown if self._group is None else self._shown & (self._group[1] | self.tracked)
        return np.compress(shown[order], order)

    @cached_property
    def _group(self) -> tuple[Indices, Mask] | None:
        """Count each row's authors in the chosen group, and tell whether it is one of the group's topics."""
        if self.settings.group is None:
            return None
        attribute, path = self.settings.group
        if attribute == INTEREST and self._attributes.interests:
            path = self._attributes.interests.renamed.get(path, path)
        hierarchy = self.authors.hierarchies.get(attribute)
        node = hierarchy.find(path) if hierarchy and attribute in self.authors.values else None
        if hierarchy is None or not node:
            return np.zeros(len(self.topics), np.int64), np.zeros(len(self.topics), np.bool_)
        at_level = hierarchy.lineage[len(path) - 1]
        values = at_level[self.authors.values[attribute][self.topics.slots]]
        inside = group_sums(values == node, self.topics.bounds)
        known = group_sums(values != 0, self.topics.bounds)
        counts = self.authors.counts[attribute]
        at_level = at_level[: len(counts)]
        usual = counts[at_level == node].sum() / max(counts[at_level != 0].sum(), 1)
        min_share = min(MIN_GROUP_SHARE, MIN_GROUP_LIFT * usual)
        return inside, (inside >= MIN_GROUP_SIZE) & (inside >= min_share * known)

    def aliases(self, row: int) -> list[str]:
        """Return the names of the topics that were merged into a row, less the muted ones."""
        return sorted(map(self._candidates.name, self._aliases[self._row_of[self._aliases] == row].tolist()))

    def summary_of(self, row: int) -> TopicSummary:
        """Return a row in brief."""
        name, rise = self.name(row), round(float(self.measures.rise.ratio[row]), 3)
        return TopicSummary(topic=name, key=fold(name), authors=int(self.topics.authors[row]), rise=rise)

    def topic(self, row: int, rank: int, score: float) -> Topic:
        """Return a row in full, but for its marks and authorities, which need its posts."""
        return Topic(
            rank=rank,
            topic=self.name(row),
            key=fold(self.name(row)),
            aliases=self.aliases(row),
            posts=int(self.topics.all_posts[row]),
            authors=int(self.topics.authors[row]),
            score=float(f"{score:.6g}"),
            communities=self.findings.communities(row),
            breadth=round(float(self.measures.breadth.factor[row]), 4),
            rise=round(float(self.measures.rise.ratio[row]), 3),
            trend=self.trend(self.window.posts["time"][self.topics.rows(row)]),
            makeup=self.findings.makeup(row),
            tracked=bool(self.tracked[row]),
            in_group=None if self._group is None else int(self._group[0][row] * self._group[1][row]),
            ring_share=round(float(self.topics.ring_share[row]), 4),
        )

    def groups(self, most: int) -> list[Group]:
        """Return up to `most` of the window's largest groups for each attribute, at any level."""
        groups = []
        for attribute in self.authors.values:
            totals = self.authors.hierarchies[attribute].totals(self.authors.counts[attribute])
            if attribute == INTEREST:
                totals *= [*map(is_named_interest, self.authors.hierarchies[attribute].paths)]
            groups += self._largest_groups(attribute, totals * (totals >= MIN_GROUP_SIZE), most)
        return groups

    def reach(self, among: Candidates, row: int) -> list[Reach]:
        """Return the interest groups that the topic at `row` of `among` has reached, in that order."""
        return reach_of(among, row, self._attributes) if INTEREST in self.authors.values else []

    def locations(self, slots: Indices, most: int) -> list[Group]:
        """Return the commonest locations of the authors in these slots, each as exact as it is known."""
        if "location" not in self.authors.values:
            return []
        return self._largest_groups("location", np.bincount(self.authors.values["location"][slots]), most)

    def _largest_groups(self, attribute: str, counts: Indices, most: int) -> list[Group]:
        hierarchy, nodes = self.authors.hierarchies[attribute], np.flatnonzero(counts[1:]) + 1
        nodes = nodes[np.lexsort((hierarchy.keys[nodes], -counts[nodes]))][:most]
        return [Group(attribute=attribute, path=hierarchy.paths[n], authors=int(counts[n])) for n in nodes]
