"""Finds episodes: the runs of time for which storylines, or topics, stayed listed in snapshots."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple, TypeAlias

from msgspec import Struct, structs

from trendtop.core.common.text import fold
from trendtop.core.model.snapshot import Episode, Snapshot, Storyline, Topic, TopicSummary

Listed: TypeAlias = Storyline | Topic | TopicSummary
Weights: TypeAlias = dict[str, float]
"""The keys of a story's topics, each with its part in the story. The parts add up to 1 at most."""


class EpisodeThresholds(Struct, frozen=True):
    """Decides when something that is listed continues an episode, and when it starts one."""

    min_break: timedelta = timedelta(minutes=15)
    """Live snapshots come every second, so a number of them alone would be too short."""
    min_break_intervals: int = 3
    """A topic at the foot of the list often misses an interval or two."""
    min_overlap: float = 0.4
    """The part of a storyline, or of an episode, that their shared topics must make. A largest topic is
    about that much of one with six, and a tag such as #news that two stories share is less."""
    memory: float = 0.5
    """The part that an episode's earlier topics keep at each snapshot, so that it follows a story's names."""
    min_weight: float = 0.005
    """A topic with a smaller part in an episode is forgotten."""
    max_absorbed_snapshots: int = 2
    """An episode as short as this was only a passing piece of the storyline that it merges into."""


THRESHOLDS = EpisodeThresholds()


class Interval(NamedTuple):
    """Holds the times of the posts that a snapshot is the first to tell of."""

    start: datetime
    end: datetime


@dataclass(eq=False)
class EpisodeCourse:
    """Holds an episode so far, and its people in each snapshot that showed it, by the snapshot's index."""

    episode: Episode
    authors: dict[int, int]
    weights: Weights
    last_seen: datetime
    storyline_id: str = ""
    absorbed_by: "EpisodeCourse | None" = None

    @property
    def whole(self) -> Episode:
        """Return its episode or, if that proved to be part of another, the other."""
        return self.absorbed_by.whole if self.absorbed_by else self.episode

    def take(self, episode: Episode, authors: Mapping[int, int]) -> None:
        """Add a part of the same story. Parts share people, so at one time the larger stands for both."""
        self.episode = _joined(self.episode, episode)
        self.authors |= {index: max(size, self.authors.get(index, 0)) for index, size in authors.items()}


class _Overlap(NamedTuple):
    """Pairs a listed row's index with an episode, and says how much of the episode's topics it has."""

    row: int
    course: EpisodeCourse
    of_course: float


class Episodes:
    """Takes snapshots in time order, and keeps one record for each episode.

    Episodes are of storylines, unless `by_topic` is set or a snapshot has none. A storyline continues the
    episode whose topics it shares most, since its id does not outlast an empty window or pass between a
    cluster's engines. What is at the foot of the list comes and goes, so it starts a new episode only after
    a break: longer than the window, three intervals of `every` seconds, and a quarter of an hour.
    """

    def __init__(self, every: float | None = None, *, by_topic: bool = False) -> None:
        self._min_break = max(
            THRESHOLDS.min_break, THRESHOLDS.min_break_intervals * timedelta(seconds=every or 0)
        )
        self._every, self._by_topic = every, by_topic
        self._all: list[EpisodeCourse] = []
        self._open: list[EpisodeCourse] = []
        self._index = -1

    def add(self, snapshot: Snapshot) -> dict[str, EpisodeCourse]:
        """Take the next snapshot. Return the episode of each storyline by its id, or of each topic by key."""
        self._index += 1
        start, now, interval = snapshot.window.start, time_of(snapshot), interval_of(snapshot, self._every)
        if not (start and now and interval):
            return {}
        self._open = [each for each in self._open if each.last_seen >= min(start, now - self._min_break)]
        rows = _rows(snapshot, self._by_topic)
        weights = [_weights(row) for row in rows]
        overlaps = self._overlaps(rows, weights)
        heirs, found = _heirs(rows, overlaps), {}
        for number, row in enumerate(rows):
            moment, course = _episode_of_a_moment(row, interval), heirs.get(number)
            if course is None:
                course = EpisodeCourse(moment, {}, weights[number], now)
                self._all.append(course)
                self._open.append(course)
            course.take(moment, {self._index: row.authors})
            course.last_seen = now
            if isinstance(row, Storyline):
                course.weights, course.storyline_id = _blended(course.weights, weights[number]), row.id
            found[row.id if isinstance(row, Storyline) else row.key] = course
        for overlap in overlaps:
            if (heir := heirs.get(overlap.row)) and overlap.of_course > 0.5:
                self._absorb(overlap.course, heir)
        return found

    def courses(self) -> list[EpisodeCourse]:
        """Return the episodes with their courses, in the order of `finish`."""
        return sorted(
            (each for each in self._all if not each.absorbed_by), key=lambda each: _order(each.episode)
        )

    def finish(self) -> list[Episode]:
        """Return the episodes in order of their rise, then those that broke and the largest first."""
        return [course.episode for course in self.courses()]

    def _absorb(self, piece: EpisodeCourse, whole: EpisodeCourse) -> None:
        """Make an episode part of the one that it has merged into, unless it lasted or was the news."""
        goes_on = self._index in piece.authors or len(piece.authors) > THRESHOLDS.max_absorbed_snapshots
        if not (goes_on or piece.absorbed_by or piece.episode.breaking > whole.episode.breaking):
            piece.absorbed_by = whole
            whole.take(piece.episode, piece.authors)
            self._open.remove(piece)

    def _overlaps(self, rows: Sequence[Listed], weights: Sequence[Weights]) -> list[_Overlap]:
        """Pair rows with the open episodes that they could continue, the closest and largest first."""
        having: dict[str, list[EpisodeCourse]] = defaultdict(list)
        for course in self._open:
            for key in course.weights:
                having[key].append(course)
        ranked = []
        for number, (row, own) in enumerate(zip(rows, weights, strict=True)):
            for course in dict.fromkeys(course for key in own for course in having[key]):
                shared = [key for key in own if key in course.weights]
                of_row, of_course = (sum(side[key] for key in shared) for side in (own, course.weights))
                same_id = isinstance(row, Storyline) and row.id == course.storyline_id
                if same_id or max(of_row, of_course) >= THRESHOLDS.min_overlap:
                    size = min(row.authors, course.episode.authors) * (of_row + of_course)
                    closeness = (isinstance(row, Storyline), size, same_id)
                    ranked.append((closeness, _Overlap(number, course, of_course)))
        return [overlap for _, overlap in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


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


def _order(episode: Episode) -> tuple[datetime, bool, int, str]:
    return episode.rise, not episode.breaking, -episode.authors, episode.key


def _rows(snapshot: Snapshot, by_topic: bool) -> list[Listed]:
    """Return what is listed, and the other largest topics, since the biggest news often has no community."""
    listed: Sequence[Listed] = snapshot.topics if by_topic else snapshot.storylines or snapshot.topics
    keys = {key for row in listed for key in _weights(row)}
    rows = [*listed, *(topic for topic in snapshot.largest if topic.key not in keys)]
    return [row for row in rows if row.authors]  # A tracked phrase is listed even when nobody says it.


def _heirs(rows: Sequence[Listed], overlaps: Iterable[_Overlap]) -> dict[int, EpisodeCourse]:
    """Give each episode to the closest row, by index, that has none yet."""
    heirs: dict[int, EpisodeCourse] = {}
    taken: set[EpisodeCourse] = set()
    for row, course, *_ in overlaps:
        # Several of the largest topics may be of one storyline that is below the list.
        if row not in heirs and (course not in taken or isinstance(rows[row], TopicSummary)):
            heirs[row] = course
            taken.add(course)
    return heirs


def _weights(row: Listed) -> Weights:
    """Weigh a storyline's topics by their order, which is that of their size."""
    keys = list(dict.fromkeys(map(fold, row.topics))) if isinstance(row, Storyline) else [row.key]
    total = sum(1 / rank for rank in range(1, len(keys) + 1))
    return {key: 1 / rank / total for rank, key in enumerate(keys, 1)}


def _blended(earlier: Weights, latest: Weights) -> Weights:
    kept = THRESHOLDS.memory
    blend = {key: kept * earlier.get(key, 0) + (1 - kept) * latest.get(key, 0) for key in earlier | latest}
    return {key: weight for key, weight in blend.items() if weight >= THRESHOLDS.min_weight or key in latest}


def _episode_of_a_moment(row: Listed, interval: Interval) -> Episode:
    start, end = interval
    topic = next(iter(row.topics), row.title) if isinstance(row, Storyline) else row.topic
    key = fold(topic) if isinstance(row, Storyline) else row.key
    episode = Episode(
        topic=topic, key=key, rise=start, peak=start, end=end, best_rank=None, authors=row.authors
    )
    if not isinstance(row, TopicSummary):
        episode.best_rank, episode.posts, episode.marks = row.rank, row.posts, row.marks
        episode.community = next(iter(row.communities), None)
        episode.authorities = [authority.handle or authority.id for authority in row.authorities[:3]]
    if isinstance(row, Storyline):
        episode.storyline, episode.topics = row.title, row.topics
        episode.headline, episode.breaking = row.headline, row.breaking
    return episode


def _joined(earlier: Episode, moment: Episode) -> Episode:
    peak, other = (moment, earlier) if moment.authors > earlier.authors else (earlier, moment)
    return structs.replace(
        peak,
        rise=min(earlier.rise, moment.rise),
        end=max(earlier.end, moment.end),
        best_rank=min(filter(None, (earlier.best_rank, moment.best_rank)), default=None),
        breaking=earlier.breaking or moment.breaking,
        storyline=peak.storyline or other.storyline,
        topics=peak.topics or other.topics,
        headline=peak.headline or other.headline,
    )
