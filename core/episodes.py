"""Episodes: the runs of time for which topics stayed listed, over a series of snapshots."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from msgspec import Struct

from trendtop.core.snapshot import Community, Snapshot, Topic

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
    best_rank: int
    # The rest are as at the peak.
    authors: int
    posts: int
    community: Community | None
    marks: list[str]
    authorities: list[str]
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
        for topic in snapshot.topics:
            if topic.authors:  # A tracked phrase is listed even when nobody says it.
                self._note(topic, now, unbroken_since)

    def finish(self) -> list[Episode]:
        """In order of their rise, then the largest first."""
        return sorted(self._all, key=lambda episode: (episode.rise, -episode.authors, episode.key))

    def _note(self, topic: Topic, now: datetime, unbroken_since: datetime) -> None:
        place = self._latest.get(topic.key)
        if place is None or self._all[place].end < unbroken_since:
            self._latest[topic.key] = len(self._all)
            self._all.append(_peaking(topic, now, rise=now, best_rank=topic.rank))
            return
        episode = self._all[place]
        episode.end, episode.best_rank = now, min(episode.best_rank, topic.rank)
        if topic.authors > episode.authors:
            self._all[place] = _peaking(topic, now, rise=episode.rise, best_rank=episode.best_rank)


def time_of(snapshot: Snapshot) -> datetime | None:
    """The end of its interval or, failing that, of its window."""
    return snapshot.time or snapshot.window.end


def episodes_of(snapshots: Iterable[Snapshot], every: float | None = None) -> list[Episode]:
    episodes = Episodes(every)
    for snapshot in snapshots:
        episodes.add(snapshot)
    return episodes.finish()


def _peaking(topic: Topic, now: datetime, *, rise: datetime, best_rank: int) -> Episode:
    return Episode(
        topic=topic.topic,
        key=topic.key,
        rise=rise,
        peak=now,
        end=now,
        best_rank=best_rank,
        authors=topic.authors,
        posts=topic.posts,
        community=topic.communities[0] if topic.communities else None,
        marks=topic.marks,
        authorities=[authority.handle or authority.id for authority in topic.authorities[:3]],
    )
