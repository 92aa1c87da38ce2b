"""One reading of a settled window: its candidates, their communities and their order."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from trendtop.core.analysis.candidates import Candidates, authors_needed
from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.analysis.communities.inputs import members_among_authors, topic_populations
from trendtop.core.analysis.communities.rules import MIN_GROUP_SIZE
from trendtop.core.analysis.ranking.aliases import leaders_of
from trendtop.core.analysis.ranking.breadth import breadth_of
from trendtop.core.analysis.ranking.measures import Measures, rise_of
from trendtop.core.analysis.timeline import charted_span, moment, volume
from trendtop.core.common.arrays import Floats, Indices, Mask, group_sums
from trendtop.core.common.text import fold
from trendtop.core.model.attributes import SENTIMENT
from trendtop.core.model.batch import Flag
from trendtop.core.model.population import Population
from trendtop.core.model.settings import Ranking, Settings
from trendtop.core.model.snapshot import Group, Headline, Topic, WindowSummary
from trendtop.core.model.topics import keys_meant, topic_key
from trendtop.core.window.authors import AuthorAttributes
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT

TREND_SPANS = 12


class Analysis:
    """Topics are numbered as in `topics`, which holds one for each row."""

    def __init__(
        self,
        window: Window,
        census: AuthorAttributes,
        finder: CommunityFinder,
        baseline: Population | None,
        settings: Settings,
    ) -> None:
        self.window, self.settings = window, settings
        self.authors = census.authors(settings.without)
        self._present = window.posts["slot"] != NO_SLOT
        self._times = window.posts["time"][self._present]
        self.min_authors = settings.min_authors or authors_needed(len(self._times))
        self.start, self.end = charted_span(self._times, window.clock.latest)

        tracked_keys = np.array([topic_key(phrase) for phrase in settings.track], np.uint64)
        self._candidates = Candidates.find(window, self.min_authors, tracked_keys)
        leaders = leaders_of(self._candidates, np.isin(self._candidates.keys, tracked_keys))
        leading = leaders == np.arange(len(leaders))
        self.topics = self._candidates.only(leading)
        self._row_of = (np.cumsum(leading) - 1)[leaders]
        self.tracked: Mask = np.isin(self.topics.keys, tracked_keys)
        muted = np.isin(self._candidates.keys, keys_meant(settings.mute))
        self._shown = ~muted[leading]
        self._aliases: defaultdict[int, list[int]] = defaultdict(list)
        for alias in np.flatnonzero(~leading & ~muted).tolist():
            self._aliases[int(self._row_of[alias])].append(alias)

        by_post = settings.count == "posts"
        voters = census.posts(settings.without) if by_post else self.authors
        on_topics = topic_populations(self.topics, census, voters, by_post=by_post)
        self.findings = finder.find(voters, on_topics, topic_count=len(window.topics), baseline=baseline)
        members = self.findings.members
        if by_post:
            members = members_among_authors(self.topics, members)
        self.measures = Measures(
            authors=self.topics.authors,
            paper=self.findings.scores,
            community_weight=self.findings.weights,
            breadth=breadth_of(self.topics, self.authors, members),
            rise=rise_of(self.topics, self.start, self.end),
        )
        self._names: dict[int, str] = {}

    def summary(self) -> WindowSummary:
        posts, size = len(self._times), self.authors.size
        flags = self.window.posts["flags"] * self._present
        reposts = np.count_nonzero(flags & Flag.REPOST)
        return WindowSummary(
            posts=posts,
            authors=size,
            start=moment(self._times.min()) if posts else None,
            end=moment(self.end) if posts else None,
            min_authors=self.min_authors,
            candidates=len(self.topics),
            coverage={
                name: round(int(counts.sum()) / (posts if name == SENTIMENT else size), 6)
                for name, counts in self.authors.counts.items()
            },
            unresolved=round(int(np.count_nonzero(flags & Flag.UNRESOLVED)) / max(int(reposts), 1), 6),
        )

    def row_of(self, key: int) -> int | None:
        """The row that a topic leads, or is an alias in."""
        places = np.flatnonzero(self._candidates.keys == np.uint64(key))
        return int(self._row_of[places[0]]) if len(places) else None

    def scores(self, ranking: Ranking) -> Floats:
        scores = self.measures.scores(ranking)
        return scores if self._group is None else scores * self._group[0] / self.topics.authors

    def order(self, ranking: Ranking) -> Indices:
        """The rows on show, best first."""
        order = self.measures.order(ranking, self.scores(ranking))
        shown: Mask = self._shown if self._group is None else self._shown & (self._group[1] | self.tracked)
        return np.compress(shown[order], order)

    @cached_property
    def _group(self) -> tuple[Indices, Mask] | None:
        """Each topic's authors in the chosen group, and whether it is one of the group's topics."""
        if self.settings.group is None:
            return None
        attribute, path = self.settings.group
        tree = self.authors.trees.get(attribute)
        node = tree.find(path) if tree and attribute in self.authors.values else None
        if tree is None or not node:
            return np.zeros(len(self.topics), np.int64), np.zeros(len(self.topics), np.bool_)
        at_level = tree.lineage[len(path) - 1]
        values = at_level[self.authors.values[attribute][self.topics.slots]]
        inside, known = (
            group_sums(values == node, self.topics.bounds),
            group_sums(values != 0, self.topics.bounds),
        )
        counts = self.authors.counts[attribute]
        at_level = at_level[: len(counts)]
        usual = counts[at_level == node].sum() / max(counts[at_level != 0].sum(), 1)
        return inside, (inside >= MIN_GROUP_SIZE) & (inside >= min(0.5, 2 * usual) * known)

    def name(self, row: int) -> str:
        if row not in self._names:
            self._names[row] = self.topics.name(row)
        return self._names[row]

    def aliases(self, row: int) -> list[str]:
        return sorted(self._candidates.name(alias) for alias in self._aliases.get(row, ()))

    def headline(self, row: int, authors: int | None = None) -> Headline:
        name = self.name(row)
        size = int(self.topics.authors[row]) if authors is None else authors
        return Headline(
            topic=name, key=fold(name), authors=size, rise=round(float(self.measures.rise.ratio[row]), 3)
        )

    def topic(self, row: int, rank: int, score: float) -> Topic:
        name = self.name(row)
        return Topic(
            rank=rank,
            topic=name,
            key=fold(name),
            aliases=self.aliases(row),
            posts=int(self.topics.posts[row]),
            authors=int(self.topics.authors[row]),
            score=float(f"{score:.6g}"),
            communities=self.findings.communities(row),
            breadth=round(float(self.measures.breadth.factor[row]), 4),
            marks=self.measures.breadth.marks(row),
            rise=round(float(self.measures.rise.ratio[row]), 3),
            trend=volume(self.window.posts["time"][self.topics.rows(row)], self.start, self.end, TREND_SPANS),
            makeup=self.findings.makeup(row),
            tracked=bool(self.tracked[row]),
            in_group=None if self._group is None else int(self._group[0][row] * self._group[1][row]),
        )

    def groups(self, most: int) -> list[Group]:
        """The largest groups of each attribute, at every level."""
        groups = []
        for attribute in self.authors.values:
            tree = self.authors.trees[attribute]
            totals = tree.totals(self.authors.counts[attribute])
            nodes = np.flatnonzero(totals[1:] >= MIN_GROUP_SIZE) + 1
            for node in nodes[np.lexsort((tree.keys[nodes], -totals[nodes]))][:most].tolist():
                groups.append(Group(attribute=attribute, path=tree.paths[node], authors=int(totals[node])))
        return groups
