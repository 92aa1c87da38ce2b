"""Measures the storylines: their grouping, how soon and how falsely they break, and how steady they are."""

import time
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from itertools import combinations
from typing import NamedTuple

import networkx
import numpy as np

from benchmarks.storylines.streams import between, mixed, story
from trendtop.core import Engine, Settings
from trendtop.core.common.arrays import Floats
from trendtop.core.model.batch import Batch
from trendtop.core.model.snapshot import Storyline, storyline_key

STORY_SHARE = 0.003
QUICK = Settings(without=("interest",))
"""Interests take seconds at each snapshot, and have no part in grouping or breaking."""
EVENTS = {"Ferguson": "2014-08", "Ottawa": "2014-10", "Charlie Hebdo": "2015-01", "Germanwings": "2015-03"}
"""The month in which each story of the capture `events` begins."""


class Score(NamedTuple):
    """Holds B-cubed precision and recall, and their harmonic mean."""

    precision: float
    recall: float
    f: float


class Overlap:
    """Holds a stream in which crises overlap in time, its topics, and which crisis each is truly about."""

    def __init__(self, background: Batch, crises: dict[str, list[str]], rng: np.random.Generator) -> None:
        start, length = background.times[0], background.times[-1] - background.times[0]
        stories = {
            name: story(name, texts, start + length * rng.uniform(rng.uniform(0, 0.5), 1, len(texts)))
            for name, texts in crises.items()
        }
        crisis_of = {key: name for name, posts in stories.items() for key in posts.posts["key"].tolist()}
        self.engine = Engine(QUICK.changed(top=0)).add_all([mixed([background, *stories.values()])])
        topics = self.engine.snapshot(authorities=False).topics
        self.people = {topic.topic: topic.authors for topic in topics}
        self.posts = {name: self._post_keys(name) for name in self.people}
        self.truth: dict[str, str] = {}
        """The crisis of each topic that has most of its posts from one."""
        for name, keys in self.posts.items():
            crisis, count = Counter(map(crisis_of.get, keys)).most_common(1)[0]
            if crisis and 2 * count > len(keys):
                self.truth[name] = crisis

    def storylines(self) -> list[list[str]]:
        """Return the topics of each storyline."""
        storylines = self.engine.snapshot(authorities=False).storylines
        return [[name for name in each.topics if name in self.people] for each in storylines]

    def louvain(self, min_cosine: float, seed: int) -> list[list[str]]:
        """Cluster the topics by the cosine of their sets of posts, as Twitter's detector does."""
        graph = networkx.empty_graph(self.posts)
        for (one, ones), (other, others) in combinations(self.posts.items(), 2):
            if (cosine := len(ones & others) / (len(ones) * len(others)) ** 0.5) >= min_cosine:
                graph.add_edge(one, other, weight=cosine)
        return [sorted(group) for group in networkx.community.louvain_communities(graph, seed=seed)]

    def score(self, groups: list[list[str]], crises: Collection[str]) -> Score:
        """Score the topics of these crises, weighted by people. Any other topic in their row is an error."""
        totals = Counter[str]()
        for name, crisis in self.truth.items():
            totals[crisis] += self.people[name]
        precision = recall = 0.0
        for group in groups:
            for crisis in crises:
                right = sum(self.people[name] for name in group if self.truth.get(name) == crisis)
                if right:
                    precision += right * right / sum(map(self.people.__getitem__, group))
                    recall += right * right / totals[crisis]
        people = sum(totals[crisis] for crisis in crises)
        return Score(
            precision / people, recall / people, 2 * precision * recall / (precision + recall) / people
        )

    def _post_keys(self, name: str) -> set[int]:
        posts = self.engine.topic_posts(name)
        return set(posts.posts["key"].tolist()) if posts else set()


def seconds_to_break(
    background: Batch, texts: list[str], rng: np.random.Generator, share: float = STORY_SHARE
) -> int | None:
    """Mix a story into the last three minutes, and return how soon it is breaking; None if it never is."""
    start = background.times[-1] - 180
    engine, last = Engine(QUICK.changed(top=10)), between(background, start, np.inf)
    engine.add(between(background, 0, start))
    last = mixed([last, story("story", texts, rng.uniform(start, start + 180, int(share * len(last))))])
    for seconds in (60, 120, 180):
        engine.add(between(last, start + seconds - 60, start + seconds))
        for each in engine.snapshot(authorities=False).storylines:
            if each.breaking and (detail := engine.detail(storyline_key(each.id))):
                # A typed repost's original has no id.
                planted = [post.id.partition("/")[0] in ("story", "") for post in detail.latest]
                if 2 * sum(planted) > len(planted):
                    return seconds
    return None


def replayed(stream: Batch, ticks: Floats, settings: Settings) -> Iterator[Engine]:
    """Feed a stream to an engine, and yield it at each of these times."""
    engine, fed = Engine(settings), 0.0
    for tick in ticks.tolist():
        engine.add(between(stream, fed, tick))
        engine.advance(tick)
        fed = tick
        yield engine


def ever_breaking(stream: Batch, step: float) -> dict[str, Storyline]:
    """Return the storylines that are breaking at any refresh, `step` seconds apart, by id."""
    found: dict[str, Storyline] = {}
    for engine in replayed(stream, np.arange(stream.times[-1], stream.times[0], -step)[::-1], QUICK):
        found = {
            each.id: each for each in engine.snapshot(authorities=False).storylines if each.breaking
        } | found
    return found


class EventResult(NamedTuple):
    """Says how one story of `events` is listed."""

    name: str
    minutes: int | None
    """From its fiftieth person until it is first; None if that takes over ten."""
    first: Storyline | None
    """The first row ten minutes after its fiftieth person, if that is its row."""
    rows: list[Storyline]
    """Its rows when it ends."""


def event_results(stream: Batch, settings: Settings) -> Iterator[EventResult]:
    """Replay `events`. A row is a story's if most of its posts are from that story's weeks."""
    starts = [datetime.strptime(month, "%Y-%m").replace(tzinfo=UTC).timestamp() for month in EVENTS.values()]
    for name, start, end in zip(EVENTS, starts, [*starts[1:], np.inf], strict=True):
        own = between(stream, start, end)
        fiftieth = own.times[np.sort(np.unique(own.posts["author"], return_index=True)[1])[49]]
        ticks = np.append(fiftieth + 60 * np.arange(11), own.times[-1] + 1)
        listed = [_rows_since(engine, start) for engine in replayed(stream, ticks, settings.changed(top=0))]
        first = [rows[0] if rows and rows[0].rank == 1 else None for rows in listed[:-1]]
        yield EventResult(
            name, next((at for at, row in enumerate(first) if row), None), first[-1], listed[-1]
        )


def _rows_since(engine: Engine, start: float) -> list[Storyline]:
    def is_recent(row: Storyline) -> bool:
        times = [posts.posts["time"] for posts in map(engine.topic_posts, row.topics) if posts]
        return bool(np.median(np.concatenate(times)) >= start)

    return list(filter(is_recent, engine.snapshot(authorities=False).storylines))


class Steadiness(NamedTuple):
    """Holds the shares of the top ten rows that change from one refresh to the next, and the time taken."""

    ids: float
    """Of the rows that neither merged nor split."""
    ids_with_merges: float
    """Of all rows, each compared with the one that had its largest topic."""
    headlines: float
    milliseconds: float
    """Processor time for a refresh, with the first storyline's detail, at the 95th percentile."""


def steadiness(stream: Batch, refreshes: int) -> Steadiness:
    """Refresh once a second through the end of a stream."""
    ticks, counts, seconds = stream.times[-1] - np.arange(refreshes + 1)[::-1], Counter[str](), []
    earlier: dict[str, Storyline] = {}
    for engine in replayed(stream, ticks, Settings()):
        began = time.thread_time()
        engine.detail(storyline_key(engine.snapshot(authorities=False).storylines[0].id))
        seconds.append(time.thread_time() - began)
        engine.background = True  # As in the console, once the slow analyses have a first result.
        rows = engine.snapshot(authorities=False, top=40).storylines
        now = {name: row for row in rows for name in row.topics}
        for row in rows[:10]:
            if before := earlier.get(row.topics[0]):
                parents = {earlier[name].id for name in row.topics if name in earlier}
                children = {now[name].id for name in before.topics if name in now}
                plain, changed = len(parents) == len(children) == 1, before.id != row.id
                counts.update(rows=1, plain=plain, plain_ids=plain and changed, ids=changed)
                counts.update(headlines=before.headline != row.headline)
        earlier = now
    return Steadiness(
        counts["plain_ids"] / counts["plain"],
        counts["ids"] / counts["rows"],
        counts["headlines"] / counts["rows"],
        float(np.percentile(seconds[1:], 95) * 1000),
    )
