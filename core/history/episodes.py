"""Episodes: the runs of time for which topics stayed listed, over a series of snapshots."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec import Struct, structs

from trendtop.core.history.courses import Courses
from trendtop.core.model.snapshot import Episode, Headline, Snapshot, Topic


class EpisodeThresholds(Struct, frozen=True):
    """How long a topic must be unlisted before its return is a new episode, and not a flicker."""

    min_break: timedelta = timedelta(minutes=15)
    """Live snapshots come every second, so a number of them alone would be too short."""
    min_break_intervals: int = 3
    """A topic at the foot of the list often misses an interval or two."""


THRESHOLDS = EpisodeThresholds()


class Interval(NamedTuple):
    """Holds the times of the posts that a snapshot is the first to tell of."""

    start: datetime
    end: datetime


class Episodes:
    """Takes snapshots in time order, and keeps one record for each episode.

    A topic at the foot of the list comes and goes, so it starts a new episode only after a break:
    longer than the window, three intervals of `every` seconds, and a quarter of an hour.
    """

    def __init__(self, every: float | None = None) -> None:
        self._min_break = max(
            THRESHOLDS.min_break, THRESHOLDS.min_break_intervals * timedelta(seconds=every or 0)
        )
        self._every = every
        self._all: list[Episode] = []
        self._indices: Courses[int] = Courses()

    def add(self, snapshot: Snapshot) -> None:
        """Take the next snapshot."""
        start, now, interval = snapshot.window.start, time_of(snapshot), interval_of(snapshot, self._every)
        if not (start and now and interval):
            return
        unbroken_since = min(start, now - self._min_break)
        for topic in shown_topics(snapshot).values():
            if topic.authors:  # A tracked phrase is listed even when nobody says it.
                self._note(_episode_of_a_moment(topic, interval), now, unbroken_since)

    def finish(self) -> list[Episode]:
        """Return the episodes in order of their rise, then the largest first."""
        return sorted(self._all, key=lambda episode: (episode.rise, -episode.authors, episode.key))

    def _note(self, moment: Episode, now: datetime, unbroken_since: datetime) -> None:
        unbroken = self._indices.of(moment.key, unbroken_since.timestamp())
        index = unbroken[0][1] if unbroken else len(self._all)
        self._indices.add(moment.key, now.timestamp(), index)
        if not unbroken:
            self._all.append(moment)
            return
        earlier = self._all[index]
        self._all[index] = structs.replace(
            moment if moment.authors > earlier.authors else earlier,
            rise=earlier.rise,
            end=moment.end,
            best_rank=min(filter(None, (earlier.best_rank, moment.best_rank)), default=None),
        )


def shown_topics(snapshot: Snapshot) -> dict[str, Topic | Headline]:
    """Return the listed and the largest topics by key, since the biggest news often has no community."""
    topics: list[Topic | Headline] = [*snapshot.largest, *snapshot.topics]
    return {topic.key: topic for topic in topics}


def time_of(snapshot: Snapshot) -> datetime | None:
    """Return the end of a snapshot's interval or, failing that, of its window."""
    return snapshot.time or snapshot.window.end


def interval_of(snapshot: Snapshot, every: float | None) -> Interval | None:
    """Return when a snapshot's news happened, or None if its window is empty.

    That is from its first post to its last or, in a window longer than `every` seconds, from the start of
    its interval.
    """
    start, end = snapshot.window.start, snapshot.window.end
    if not (start and end):
        return None
    if every and (end - start).total_seconds() > every:
        start = (snapshot.time or end) - timedelta(seconds=every)
    return Interval(min(start, end), end)


def episodes_of(snapshots: Iterable[Snapshot], every: float | None = None) -> list[Episode]:
    """Find the episodes in snapshots that are in time order, `every` seconds apart."""
    episodes = Episodes(every)
    for snapshot in snapshots:
        episodes.add(snapshot)
    return episodes.finish()


def _episode_of_a_moment(topic: Topic | Headline, interval: Interval) -> Episode:
    start, end = interval
    episode = Episode(
        topic=topic.topic,
        key=topic.key,
        rise=start,
        peak=start,
        end=end,
        best_rank=None,
        authors=topic.authors,
    )
    if isinstance(topic, Topic):
        episode.best_rank, episode.posts, episode.marks = topic.rank, topic.posts, topic.marks
        episode.community = next(iter(topic.communities), None)
        episode.authorities = [authority.handle or authority.id for authority in topic.authorities[:3]]
    return episode
