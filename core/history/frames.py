"""The past of a session, in bounded memory: whole frames, and how each topic's community moved."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from math import inf, nextafter
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from trendtop.core.history.courses import Courses
from trendtop.core.history.removals import Removals, keys_in
from trendtop.core.history.store import ResultStore
from trendtop.core.model.events import ValuePath
from trendtop.core.model.messages import Frame, Removed
from trendtop.core.model.snapshot import Storyline, Topic, storyline_key

Listed = TypeVar("Listed", Topic, Storyline)

MAX_BYTES = 32_000_000
MAX_FRAMES = 2000
MAX_TRAILS = 1000
TRAIL_LENGTH = 20
LANDMARK_WEIGHT = 8
"""How many times wider a gap may be left elsewhere before a landmark is given up."""


class History:
    """The frames that the console can look back at, in order of stream time.

    When it is full, the frame that will be missed least goes: the past stays covered from end to end,
    and more finely near the present.
    """

    def __init__(self, max_bytes: int = MAX_BYTES, max_frames: int = MAX_FRAMES) -> None:
        self.frames = ResultStore(Frame, on_disk=False)
        self.times = self.frames.times
        self.keys: Counter[int] = Counter()
        """How many of the frames hold each post and account, by `keys_in`."""
        self.removals = Removals()
        """Applied to each frame as it is read, since writing thousands again would stall the screen."""
        self._keys_by_time: dict[float, Iterable[int]] = {}
        self._landmarks: set[float] = set()
        self._max_bytes, self._max_frames = max_bytes, max_frames

    def add(self, time: float, frame: Frame, *, landmark: bool = False) -> None:
        """Keep a frame, in place of any of the same time. A landmark outlasts its neighbours."""
        times = self.times
        if time in times:
            self._remove(times.index(time))
        self.frames.add(time, frame)
        self._keys_by_time[time] = array("Q", keys_in(frame))
        self.keys.update(self._keys_by_time[time])
        if landmark:
            self._landmarks.add(time)
        while len(times) > 2 and (self.frames.size > self._max_bytes or len(times) > self._max_frames):
            index = min(range(1, len(times) - 1), key=self._loss)
            self._landmarks.discard(times[index])
            self._remove(index)

    def at(self, time: float) -> Frame:
        """Return the last frame at or before a time, or else the first."""
        return self.removals.applied(self.frames[max(bisect_right(self.times, time) - 1, 0)])

    def step(self, time: float, steps: int) -> float | None:
        """Return the time of the frame so many before or after, as far as they go; None if there is none."""
        if steps < 0:
            earlier = bisect_left(self.times, time)
            return self.times[max(earlier + steps, 0)] if earlier else None
        later = bisect_right(self.times, time)
        return self.times[min(later + steps, len(self.times)) - 1] if later < len(self.times) else None

    def _remove(self, index: int) -> None:
        for key in self._keys_by_time.pop(self.times[index]):
            self.keys[key] -= 1
            if not self.keys[key]:
                del self.keys[key]
        self.frames.remove(index)

    def _loss(self, index: int) -> float:
        times = self.times
        gap = (times[index + 1] - times[index - 1]) / (times[-1] - times[index]) ** 0.5
        return float(gap * (LANDMARK_WEIGHT if times[index] in self._landmarks else 1))


def with_authorities(listed: Listed, other: Topic | None) -> Listed:
    """Give a topic or a storyline the authorities of `other`, unless it has its own."""
    if other is None or listed.authorities or listed.authority_note:
        return listed
    return replace(listed, authorities=other.authorities, authority_note=other.authority_note)


def self_contained(frame: Frame, known: Mapping[str, Topic]) -> Frame:
    """Prepare a frame to be kept: its rows get the authorities `known` by key, and its news is left out."""
    topics, storylines = frame.snapshot.topics, frame.snapshot.storylines
    snapshot = replace(
        frame.snapshot,
        topics=[with_authorities(topic, known.get(topic.key)) for topic in topics],
        storylines=[with_authorities(each, known.get(storyline_key(each.id))) for each in storylines],
    )
    return replace(
        frame,
        snapshot=snapshot,
        groups=[],
        interests=None,
        ring=None,
        notes=[],
        alerts=[],
        answers=[],
        removed=Removed(),
    )


class CommunityChange(NamedTuple):
    """A topic's best community from one time on. `values` is empty when it had none."""

    time: float
    values: dict[str, list[ValuePath]]
    authors: int


class Trails:
    """How the best community changed, for the topics that were most recently listed."""

    def __init__(self) -> None:
        self._changes: Courses[CommunityChange] = Courses(TRAIL_LENGTH, MAX_TRAILS)

    def add(self, time: float, topics: Iterable[Topic]) -> None:
        """Note the communities of the topics listed at a time."""
        for topic in topics:
            values = topic.communities[0].values if topic.communities else {}
            earlier = self.of(topic.key, nextafter(time, -inf))
            same = earlier and earlier[-1].values == values
            change = earlier[-1] if same else CommunityChange(time, values, topic.authors)
            self._changes.add(topic.key, change.time, change)

    def of(self, key: str, until: float) -> list[CommunityChange]:
        """Return one topic's changes of community up to a time, oldest first."""
        return [change for _, change in self._changes.of(key, end=until)]
