"""Builds the results that users get from an analysis: the topic list, and one topic in detail."""

import numpy as np
from msgspec.structs import replace

from trendtop.core.analysis.authorities import find_authorities
from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.gather import Gatherer
from trendtop.core.analysis.ranking import measures
from trendtop.core.analysis.spread import TopicSpread
from trendtop.core.analysis.timeline import charted_span, moment, volume
from trendtop.core.analysis.topic_posts import TopicPosts
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.common.arrays import Indices, group_sums
from trendtop.core.common.text import fold
from trendtop.core.model.snapshot import Detail, Topic, TopicSummary
from trendtop.core.model.topics import keys_meant
from trendtop.core.model.tracks import tracks_of
from trendtop.core.window.slots import NO_SLOT

VOLUME_SPANS = 120
MAX_LATEST_POSTS = 40
MAX_LOCATIONS = 200
MAX_RELATED_TOPICS = 8


class Listing:
    """Turns an analysis into `Topic` and `Detail` structs, and caches them until the window changes.

    `shared` lists the same findings for the same group and with the same gatherer, so its rows serve.
    """

    def __init__(self, analysis: Analysis, gatherer: Gatherer, shared: "Listing | None" = None) -> None:
        self.analysis, self.gatherer, self.shared = analysis, gatherer, shared
        self._settings = analysis.settings
        self._order = analysis.order(self._settings.rank)
        self._scores = analysis.scores(self._settings.rank)
        self._ranks = np.zeros(len(analysis.topics), np.int64)
        self._ranks[self._order] = np.arange(len(self._order)) + 1
        self._topics: dict[int, Topic] = {}
        self._details: dict[str, Detail | None] = {}

    def topics(self, top: int, search: str, *, authorities: bool) -> list[Topic]:
        """Return the first `top` topics (all, if it is 0), then any others that are pinned or tracked.

        With `search`, only topics whose name or alias holds that text are considered.
        """
        analysis, settings = self.analysis, self._settings
        rows = self._order[self._matching(fold(search))] if search else self._order
        kept = analysis.tracked[rows] | np.isin(analysis.topics.keys[rows], keys_meant(settings.pin))
        kept[: top or None] = True
        topics = [self.topic(row) for row in rows[kept].tolist()]
        for row, topic in zip(rows[kept].tolist(), topics, strict=True) if authorities else ():
            self.add_authorities(topic, analysis.topics, row)
        for rank, name in enumerate(self.silent_phrases(), len(self._order) + 1) if not search else ():
            topics.append(replace(unranked_topic(name), rank=rank, tracked=True))
        return topics

    def silent_phrases(self) -> list[str]:
        """Return the names of the tracked phrases that no post in the window has."""
        tracks = tracks_of(self._settings.track)
        return [track.name for key, track in tracks.items() if self.analysis.row_of(key) is None]

    def add_authorities(self, topic: Topic, among: Candidates, row: int) -> None:
        """Fill in the authorities of a topic, which is at `row` of `among`, unless it has them."""
        if self.shared and among is self.analysis.topics:
            self.shared.add_authorities(known := self.shared.topic(row), among, row)
            topic.authorities, topic.authority_note = known.authorities, known.authority_note
        elif not (topic.authorities or topic.authority_note):
            posts = self.gatherer.gather(among.rows(row))
            topic.authorities, topic.authority_note = find_authorities(posts, self._settings)

    def rising(self, most: int) -> list[TopicSummary]:
        """Return the topics that are clearly rising, the unmarked ones first."""
        measured, rows = self.analysis.measures, self.analysis.order("rising")
        rows = rows[measured.rise.surprise[rows] >= measures.THRESHOLDS.min_surprise]
        broad_first = rows[np.argsort(measured.breadth.narrow[rows], kind="stable")]
        return [self.analysis.summary_of(row) for row in broad_first[:most].tolist()]

    def topic_posts(self, name: str) -> TopicPosts | None:
        """Return the posts of any topic in the window, or None if no post has it."""
        found = self._find(name)
        return None if found is None else self.gatherer.gather(found[0].rows(found[1]))

    def rows_of(self, name: str) -> Indices:
        """Return the window's rows, ascending, of the posts of any topic."""
        found = self._find(name)
        return np.zeros(0, np.int64) if found is None else found[0].rows(found[1])

    def detail(self, name: str) -> Detail | None:
        """Return the detail of any topic in the window, or None if no post has it."""
        if name not in self._details:
            found = self._find(name)
            self._details[name] = found and self._detail(*found)
        return self._details[name]

    def _matching(self, text: str) -> list[bool]:
        """Tell for each row of `_order` whether its name or an alias holds this folded text."""
        names = ([self.analysis.name(row), *self.analysis.aliases(row)] for row in self._order.tolist())
        return [any(text in fold(name) for name in of_row) for of_row in names]

    def topic(self, row: int) -> Topic:
        """Return a row of the topic list. It has its authorities only if they were asked for earlier."""
        if row not in self._topics and self.shared:
            own = {"rank": int(self._ranks[row]), "score": float(f"{self._scores[row]:.6g}")}
            self._topics[row] = replace(self.shared.topic(row), aliases=self.analysis.aliases(row), **own)
        elif row not in self._topics:
            topic = self.analysis.topic(row, int(self._ranks[row]), float(self._scores[row]))
            self._topics[row] = replace(topic, marks=self.analysis.measures.breadth.marks(row))
        return self._topics[row]

    def _find(self, name: str) -> tuple[Candidates, int] | None:
        """Find the topic of that very name or, failing that, its tag. An alias stands for its row."""
        window, keys = self.analysis.window, keys_meant([name])
        for key, slot in zip(keys.tolist(), window.topics.find(keys).tolist(), strict=True):
            if (row := self.analysis.row_of(key)) is not None:
                return self.analysis.topics, row
            if slot != NO_SLOT:
                return self.analysis.topics.others(np.array([slot])), 0
        return None

    def _detail(self, among: Candidates, row: int) -> Detail:
        if among is self.analysis.topics:
            return self.describe(self.topic(row), among, row, self.analysis.findings.climb(row), [row])
        topic = unranked_topic(among.name(row), int(among.all_posts[row]), int(among.authors[row]))
        topic.ring_share = round(float(among.ring_share[row]), 4)
        return self.describe(topic, among, row, [], [])

    def describe(self, topic: Topic, among: Candidates, row: int, climb: list[str], own: list[int]) -> Detail:
        """Build the detail of a topic that is at `row` of `among`, and fill in its authorities.

        `own` are the rows of the topic list that it is made of, which are not listed as related to it.
        """
        analysis, slots = self.analysis, among.author_slots(row)
        is_unranked = not (topic.authorities or topic.authority_note)
        posts = self.gatherer.gather(among.rows(row), follows=is_unranked)
        if is_unranked:
            topic.authorities, topic.authority_note = find_authorities(posts, self._settings)
        spread = TopicSpread(posts)
        start, end = charted_span(posts.posts["time"], analysis.end)
        return Detail(
            topic=topic,
            spread=spread.spread(),
            latest=spread.latest(MAX_LATEST_POSTS),
            authority_posts=spread.posts_by(topic.authorities),
            volume=volume(posts.posts["time"], start, end, VOLUME_SPANS),
            start=moment(start),
            end=moment(end),
            climb=climb,
            places=analysis.locations(slots, MAX_LOCATIONS),
            related=self._related(slots, own),
            reach=analysis.reach(among, row),
        )

    def _related(self, slots: Indices, own: list[int]) -> list[TopicSummary]:
        """Rank other topics by the cosine of their authors and these, or the largest would relate to all."""
        topics = self.analysis.topics
        theirs = np.zeros(len(self.analysis.authors.keys), np.bool_)
        theirs[slots] = True
        shared = group_sums(theirs[topics.slots], topics.bounds) * (self._ranks > 0)
        shared[own] = 0
        nearest = np.argsort(-shared / np.sqrt(topics.authors), kind="stable")[:MAX_RELATED_TOPICS]
        rows = [row for row in nearest.tolist() if shared[row] > 1]
        return [replace(self.analysis.summary_of(row), authors=int(shared[row])) for row in rows]


def unranked_topic(name: str, posts: int = 0, authors: int = 0) -> Topic:
    """Return the row of a topic that is not a candidate."""
    return Topic(
        rank=0,
        topic=name,
        key=fold(name),
        aliases=[],
        posts=posts,
        authors=authors,
        score=0.0,
        communities=[],
    )
