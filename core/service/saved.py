"""Saved snapshots as a session, so that days of stream can be browsed without being analysed again."""

import queue
import time
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Generator, Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf, nextafter
from pathlib import Path

from trendtop.core.common.errors import TrendtopError
from trendtop.core.history.breakouts import Breakouts
from trendtop.core.history.episodes import time_of
from trendtop.core.history.snapshot_files import read_snapshots
from trendtop.core.history.store import ResultStore
from trendtop.core.model.messages import Command, Frame, Seek, Status
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import Snapshot
from trendtop.core.service.playback import Playback

READING_SECONDS = 0.25
"""Of reading ahead, between frames."""
STEP_SECONDS = 0.1
"""The least time for which a snapshot stays on show, at any speed."""
MAX_STRIDE = 100
"""Snapshots passed in one step."""


class SnapshotPlayer(ABC):
    """Plays snapshots, one a second unless a speed is set. It starts paused. A subclass fills `_times`."""

    def __init__(self, source: str, settings: Settings) -> None:
        self._source, self._settings = source, settings
        self._commands: queue.SimpleQueue[Command] = queue.SimpleQueue()
        self._times: list[float] = []
        self._playback = Playback(None)
        self._playback.paused, self._playback.position = True, 0.0
        """Its position counts snapshots, so that a gap between two takes no time."""
        self._unshown = True

    def send(self, command: Command) -> None:
        """Send a command, which a frame will answer. Only pausing, speed and seeking have an effect."""
        self._commands.put(command)

    def show_again(self) -> None:
        """Make the next call of `receive` give a frame at once."""
        self._unshown = True

    def receive(self, timeout: float) -> Frame | None:
        """Wait up to `timeout` seconds for the next frame."""
        playback, changed = self._playback, self._unshown
        self._unshown, shown, last = False, int(playback.position), len(self._times) - 1
        wait = 0 if changed else timeout if playback.paused or shown == last else min(timeout, STEP_SECONDS)
        with suppress(queue.Empty):
            while True:
                self._handle(self._commands.get(timeout=wait))
                changed, wait = True, 0
        if elapsed := playback.tick():
            playback.position += min(
                elapsed * (playback.speed or self._interval) / self._interval, MAX_STRIDE
            )
        playback.position = min(max(playback.position, 0), last)
        return self._frame() if changed or int(playback.position) != shown else None

    @abstractmethod
    def _snapshot(self, index: int) -> Snapshot:
        """Return the snapshot at an index of `_times`."""

    @property
    def _interval(self) -> float:
        return min(
            filter(None, (later - earlier for earlier, later in pairwise(self._times[:20]))), default=1.0
        )

    def _handle(self, command: Command) -> None:
        playback, times = self._playback, self._times
        playback.handle(command)
        if isinstance(command, Seek):
            # Rounded away from the snapshot on show, so that any step reaches its neighbour.
            forward = command.time > times[int(playback.position)]
            index = bisect_left(times, command.time) if forward else bisect_right(times, command.time) - 1
            playback.position = min(max(index, 0), len(times) - 1)

    def _frame(self) -> Frame:
        playback, times, index = self._playback, self._times, int(self._playback.position)
        ended = index == len(times) - 1
        status = Status(
            mode="saved",
            source=self._source,
            state="ended" if ended else "paused" if playback.paused else "playing",
            clock=times[index],
            first=times[0],
            last=times[-1],
            speed=playback.speed or self._interval,
            progress=(index + 1) / len(times),
            seekable=True,
        )
        return Frame(status=status, settings=self._settings, snapshot=self._snapshot(index), complete=True)


class SavedSession(SnapshotPlayer):
    """A `Session` that plays files of snapshots, starting while they are still being read."""

    def __init__(self, paths: Sequence[Path], settings: Settings) -> None:
        super().__init__(paths[0].name if len(paths) == 1 else f"{len(paths)} files", settings)
        self._notes: list[str] = []
        self._breakouts = Breakouts()
        self._snapshots = ResultStore(Snapshot, on_disk=True)
        self._times = self._snapshots.times
        self._reader = self._read(paths)
        self._reading = next(self._reader, False)
        if not self._times:
            reason = self._notes[0] if self._notes else "none has posts in the span asked for"
            raise TrendtopError(f"{self._source} gave no snapshot to show: {reason}")

    def receive(self, timeout: float) -> Frame | None:
        """Wait up to `timeout` seconds for the next frame."""
        if self._reading and not self._unshown:
            self._reading = next(self._reader, False)
            self.show_again()
        if frame := super().receive(timeout):
            if self._reading and frame.status.state == "ended":
                frame.status.state = "paused" if self._playback.paused else "playing"
            frame.status.breakouts = list(self._breakouts.moments)
            frame.notes, self._notes[:] = self._notes[:], []
        return frame

    def close(self) -> None:
        """Stop reading."""
        self._reader.close()

    def _snapshot(self, index: int) -> Snapshot:
        return self._snapshots[index]

    def _read(self, paths: Sequence[Path]) -> Generator[bool, None, None]:
        """Store the wanted snapshots, yielding True whenever it is time for a frame."""
        (start, end), until = self._settings.time_range, time.monotonic() + READING_SECONDS
        for snapshot in (each for path in paths for each in read_snapshots(path, self._notes.append)):
            if (moment := time_of(snapshot)) is None:
                continue
            at = moment.timestamp()
            # An interval's time is its end, which its posts stop short of.
            if start <= (nextafter(at, -inf) if snapshot.time else at) < end:
                self._breakouts.add(at, snapshot, comparable=bool(self._times))
                if self._times and at < self._times[int(self._playback.position)]:
                    self._playback.position += not self._unshown  # The same snapshot stays on show.
                self._snapshots.add(at, snapshot)
                if time.monotonic() > until:
                    yield True
                    until = time.monotonic() + READING_SECONDS
