"""The past of a session in bounded memory: whole frames, and how each topic's community moved."""

import zlib
from bisect import bisect_left, bisect_right
from collections import OrderedDict, deque
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from trendtop.core.model.events import ValuePath
from trendtop.core.model.messages import Frame
from trendtop.core.model.snapshot import Topic

MOST_BYTES = 32_000_000
MOST_FRAMES = 2000
MOST_TRAILS = 1000
TRAIL_LENGTH = 20

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Frame).decode


class History:
    """Compressed frames in order of stream time.

    When it is full, the frame that will be missed least goes: the past stays covered from end to end,
    and more finely near the present.
    """

    def __init__(self, most_bytes: int = MOST_BYTES, most_frames: int = MOST_FRAMES) -> None:
        self.times: list[float] = []
        self.size = 0
        """Compressed bytes held."""
        self._packed: list[bytes] = []
        self._landmarks: set[float] = set()
        self._most_bytes = most_bytes
        self._most_frames = most_frames

    def add(self, time: float, frame: Frame, *, landmark: bool = False) -> None:
        """Replaces a frame of the same time. A landmark outlasts its neighbours."""
        index = bisect_left(self.times, time)
        if self.times[index : index + 1] == [time]:
            landmark = landmark or time in self._landmarks
            self._remove(index)
        packed = zlib.compress(_encode(frame), 1)
        self.times.insert(index, time)
        self._packed.insert(index, packed)
        self.size += len(packed)
        if landmark:
            self._landmarks.add(time)
        while len(self.times) > 2 and (self.size > self._most_bytes or len(self.times) > self._most_frames):
            self._remove(min(range(1, len(self.times) - 1), key=self._loss))

    def at(self, time: float) -> Frame:
        """The last frame at or before a time, or else the first."""
        return _decode(zlib.decompress(self._packed[max(bisect_right(self.times, time) - 1, 0)]))

    def step(self, time: float, steps: int) -> float | None:
        """The time of the frame so many before or after, as far as they go; None if there is none."""
        if steps < 0:
            earlier = bisect_left(self.times, time)
            return self.times[max(earlier + steps, 0)] if earlier else None
        later = bisect_right(self.times, time)
        return self.times[min(later + steps, len(self.times)) - 1] if later < len(self.times) else None

    def _loss(self, index: int) -> float:
        times = self.times
        gap = (times[index + 1] - times[index - 1]) / (times[-1] - times[index]) ** 0.5
        return float(gap * (8 if times[index] in self._landmarks else 1))

    def _remove(self, index: int) -> None:
        self._landmarks.discard(self.times.pop(index))
        self.size -= len(self._packed.pop(index))


class CommunityChange(NamedTuple):
    """A topic's best community from one time on."""

    time: float
    values: dict[str, list[ValuePath]]
    """Empty when it had none."""
    authors: int


class Trails:
    """How the best community changed, for the topics most recently listed."""

    def __init__(self) -> None:
        self._stages: OrderedDict[str, deque[CommunityChange]] = OrderedDict()

    def add(self, time: float, topics: Iterable[Topic]) -> None:
        for topic in topics:
            stages = self._stages.setdefault(topic.key, deque(maxlen=TRAIL_LENGTH))
            self._stages.move_to_end(topic.key)
            while stages and stages[-1].time >= time:
                stages.pop()
            values = topic.communities[0].values if topic.communities else {}
            if not stages or stages[-1].values != values:
                stages.append(CommunityChange(time, values, topic.authors))
        while len(self._stages) > MOST_TRAILS:
            self._stages.popitem(last=False)

    def of(self, key: str, until: float) -> list[CommunityChange]:
        return [stage for stage in self._stages.get(key, ()) if stage.time <= until]
