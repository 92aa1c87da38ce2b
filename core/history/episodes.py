"""Episodes: the runs of time for which topics stayed listed, over a series of snapshots."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from msgspec import Struct, structs

from trendtop.core.model.snapshot import Community, Headline, Snapshot, Topic

SHORTEST_BREAK = timedelta(minutes=15)
INTERVALS_IN_A_BREAK = 3


class Episode(Struct, kw_only=True):
    """Its times are those of snapshots."""

    topic: str
    key: str
    rise: datetime
    """When it was first listed."""
    peak: datetime
    """When it first had its most authors."""
    end: datetime
    """When it was last listed."""
    best_rank: int | None
    """None if it was only ever among the largest topics, and never in the list."""
    # The rest are as at the peak.
    authors: int
    posts: int | None = None
    """None if it was then among the largest but not in the list, and so nothing more is known."""
    community: Community | None = None
    marks: list[str] = []
    authorities: list[str] = []
    """The first three, by handle where they have one."""


class Episodes:
    """Takes snapshots in time order, and keeps one record for each episode.

    A topic at the foot of the list comes and goes, so it starts a new episode only after a break:
    longer than the window, three intervals of `every` seconds, and a quarter of an hour.
    """

    def __init__(self, every: float | None = None) -> None:
        self._shortest_break = max(SHORTEST_BREAK, timedelta(seconds=INTERVALS_IN_A_BREAK * (every or 0)))
        self._all: list[Episode] = []
        self._latest: dict[str, int] = {}

    def add(self, snapshot: Snapshot) -> None:
        start, now = snapshot.window.start, time_of(snapshot)
        if start is None or now is None:
            return
        unbroken_since = min(start, now - self._shortest_break)
        for topic in shown_topics(snapshot).values():
            if topic.authors:  # A tracked phrase is listed even when nobody says it.
                self._note(topic, now, unbroken_since)

    def finish(self) -> list[Episode]:
        """In order of their rise, then the largest first."""
        return sorted(self._all, key=lambda episode: (episode.rise, -episode.authors, episode.key))

    def _note(self, topic: Topic | Headline, now: datetime, unbroken_since: datetime) -> None:
        moment = _episode_of_a_moment(topic, now)
        place = self._latest.get(topic.key)
        if place is None or self._all[place].end < unbroken_since:
            self._latest[topic.key] = len(self._all)
            self._all.append(moment)
            return
        earlier = self._all[place]
        self._all[place] = structs.replace(
            moment if moment.authors > earlier.authors else earlier,
            rise=earlier.rise,
            end=now,
            best_rank=min(filter(None, (earlier.best_rank, moment.best_rank)), default=None),
        )


def shown_topics(snapshot: Snapshot) -> dict[str, Topic | Headline]:
    """By key: the list, and the largest topics, since the biggest news often has no community."""
    topics: list[Topic | Headline] = [*snapshot.largest, *snapshot.topics]
    return {topic.key: topic for topic in topics}


def time_of(snapshot: Snapshot) -> datetime | None:
    """The end of its interval or, failing that, of its window."""
    return snapshot.time or snapshot.window.end


def episodes_of(snapshots: Iterable[Snapshot], every: float | None = None) -> list[Episode]:
    episodes = Episodes(every)
    for snapshot in snapshots:
        episodes.add(snapshot)
    return episodes.finish()


def _episode_of_a_moment(topic: Topic | Headline, now: datetime) -> Episode:
    episode = Episode(
        topic=topic.topic, key=topic.key, rise=now, peak=now, end=now, best_rank=None, authors=topic.authors
    )
    if isinstance(topic, Topic):
        episode.best_rank, episode.posts, episode.marks = topic.rank, topic.posts, topic.marks
        episode.community = next(iter(topic.communities), None)
        episode.authorities = [authority.handle or authority.id for authority in topic.authorities[:3]]
    return episode
