"""The rows of one analysis as users get them: listed, with their authorities, or one in detail."""

import numpy as np

from trendtop.core.analysis.authorities import find_authorities
from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.gather import Gatherer
from trendtop.core.analysis.spread import TopicSpread
from trendtop.core.analysis.timeline import charted_span, moment, volume
from trendtop.core.analysis.topic_posts import TopicPosts
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.common.arrays import Indices, group_sums
from trendtop.core.common.text import fold
from trendtop.core.model.snapshot import Detail, Group, Headline, Topic
from trendtop.core.model.topics import keys_meant, topic_key, topic_name
from trendtop.core.window.slots import NO_SLOT

RISING_SURPRISE = 5.0
"""A log-likelihood ratio that chance alone seldom gives among a thousand topics."""
VOLUME_SPANS = 120
LATEST_POSTS = 40
PLACES = 200
RELATED = 8


class Listing:
    """Remembers what it has built, for as long as the window stays as it is."""

    def __init__(self, analysis: Analysis, gatherer: Gatherer) -> None:
        self.analysis, self._gatherer = analysis, gatherer
        self._settings = analysis.settings
        self._order = analysis.order(self._settings.rank)
        self._scores = analysis.scores(self._settings.rank)
        self._ranks = np.zeros(len(analysis.topics), np.int64)
        self._ranks[self._order] = np.arange(len(self._order)) + 1
        self._topics: dict[int, Topic] = {}
        self._details: dict[str, Detail | None] = {}

    def topics(self, top: int, search: str, *, authorities: bool) -> list[Topic]:
        analysis, settings = self.analysis, self._settings
        rows = self._matching(fold(search)) if search else self._order
        kept = analysis.tracked[rows] | np.isin(analysis.topics.keys[rows], keys_meant(settings.pin))
        kept[: top or None] = True
        topics = [self._topic(row) for row in rows[kept].tolist()]
        for row, topic in zip(rows[kept].tolist(), topics, strict=True) if authorities else ():
            if not (topic.authorities or topic.authority_note):
                self._add_authorities(topic, self._gatherer.gather(analysis.topics.rows(row)))
        tracked = [topic_name(phrase) for phrase in settings.track if phrase.strip()]
        silent = {topic_key(name): name for name in tracked if analysis.row_of(topic_key(name)) is None}
        for rank, name in enumerate(silent.values(), len(self._order) + 1) if not search else ():
            topics.append(_unranked(name, rank=rank, tracked=True))
        return topics

    def rising(self, most: int) -> list[Headline]:
        measures = self.analysis.measures
        rows = self.analysis.order("rising")
        rows = rows[measures.rise.surprise[rows] >= RISING_SURPRISE]
        broad_first = rows[np.argsort(measures.breadth.narrow[rows], kind="stable")]
        return [self.analysis.headline(row) for row in broad_first[:most].tolist()]

    def topic_posts(self, name: str) -> TopicPosts | None:
        found = self._find(name)
        return None if found is None else self._gatherer.gather(found[0].rows(found[1]))

    def detail(self, name: str) -> Detail | None:
        if name not in self._details:
            found = self._find(name)
            self._details[name] = found and self._detail(*found)
        return self._details[name]

    def _matching(self, text: str) -> Indices:
        analysis = self.analysis
        found = [
            row
            for row in self._order.tolist()
            if any(text in fold(name) for name in [analysis.name(row), *analysis.aliases(row)])
        ]
        return np.array(found, np.int64)

    def _topic(self, row: int) -> Topic:
        if row not in self._topics:
            self._topics[row] = self.analysis.topic(row, int(self._ranks[row]), float(self._scores[row]))
        return self._topics[row]

    def _add_authorities(self, topic: Topic, posts: TopicPosts) -> None:
        topic.authorities, topic.authority_note = find_authorities(posts, self._settings)

    def _find(self, name: str) -> tuple[Candidates, int] | None:
        """The topic of that very name or, failing that, its tag; an alias stands for its row."""
        window = self.analysis.window
        keys = keys_meant([name])
        for key, slot in zip(keys.tolist(), window.topics.find(keys).tolist(), strict=True):
            if slot != NO_SLOT:
                row = self.analysis.row_of(key)
                return (
                    (Candidates.gather(window, np.array([slot])), 0)
                    if row is None
                    else (self.analysis.topics, row)
                )
        return None

    def _detail(self, among: Candidates, row: int) -> Detail:
        analysis, ranked = self.analysis, among is self.analysis.topics
        rows, slots = among.rows(row), among.slots[among.members(row)]
        posts = self._gatherer.gather(rows)
        topic = (
            self._topic(row) if ranked else _unranked(among.name(row), posts=len(rows), authors=len(slots))
        )
        if not (topic.authorities or topic.authority_note):
            self._add_authorities(topic, posts)
        arrivals = TopicSpread(posts)
        start, end = charted_span(posts.posts["time"], analysis.end)
        return Detail(
            topic=topic,
            spread=arrivals.spread(),
            latest=arrivals.latest(LATEST_POSTS),
            authority_posts=arrivals.posts_by(topic.authorities),
            volume=volume(posts.posts["time"], start, end, VOLUME_SPANS),
            start=moment(start),
            end=moment(end),
            climb=analysis.findings.climb(row) if ranked else [],
            places=self._places(slots.astype(np.int64)),
            related=self._related(slots.astype(np.int64), row if ranked else None),
        )

    def _places(self, slots: Indices) -> list[Group]:
        authors = self.analysis.authors
        if "location" not in authors.values:
            return []
        tree, nodes = authors.trees["location"], authors.values["location"][slots]
        nodes, counts = np.unique(nodes[nodes != 0], return_counts=True)
        commonest = np.lexsort((tree.keys[nodes], -counts))[:PLACES]
        return [
            Group(attribute="location", path=tree.paths[node], authors=count)
            for node, count in zip(nodes[commonest].tolist(), counts[commonest].tolist(), strict=True)
        ]

    def _related(self, slots: Indices, own_row: int | None) -> list[Headline]:
        """By the cosine of the two sets of authors, so that the largest topics do not relate to all."""
        topics = self.analysis.topics
        theirs = np.zeros(len(self.analysis.authors.keys), np.bool_)
        theirs[slots] = True
        shared = group_sums(theirs[topics.slots], topics.bounds) * (self._ranks > 0)
        rows = np.argsort(-shared / np.sqrt(topics.authors), kind="stable")[: RELATED + 1].tolist()
        related = [
            self.analysis.headline(row, int(shared[row]))
            for row in rows
            if row != own_row and shared[row] > 1
        ]
        return related[:RELATED]


def _unranked(name: str, *, rank: int = 0, posts: int = 0, authors: int = 0, tracked: bool = False) -> Topic:
    return Topic(
        rank=rank,
        topic=name,
        key=fold(name),
        aliases=[],
        posts=posts,
        authors=authors,
        score=0.0,
        communities=[],
        tracked=tracked,
    )
