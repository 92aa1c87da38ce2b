"""Saved snapshots as a session, so that days of stream can be browsed without being analysed again."""

import codecs
import io
import math
import os
import queue
import tempfile
import time
import zlib
from bisect import bisect_left, bisect_right, insort
from collections.abc import Generator, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec

from trendtop.core.common.errors import TrendtopError, no_room, unreadable
from trendtop.core.common.streams import Content, open_file
from trendtop.core.history.breakouts import Breakouts
from trendtop.core.model.messages import Command, Frame, Pause, Seek, SetSpeed, Status
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import SNAPSHOT_VERSION, Snapshot
from trendtop.core.wording.numerals import counted

LONGEST_LINE = 64 << 20
READING_SECONDS = 0.25
"""Of reading ahead, between frames."""
SHORTEST_TURN = 0.1
"""Seconds for which a snapshot stays on show, at any speed."""

_decode = msgspec.json.Decoder(Snapshot).decode


class _Signature(msgspec.Struct):
    """What the snapshots of every version have, and no post."""

    version: int
    window: msgspec.Raw
    input: msgspec.Raw
    topics: msgspec.Raw


class _Entry(NamedTuple):
    time: float
    offset: int
    size: int


def _signature(line: bytes) -> _Signature | None:
    try:
        return msgspec.json.decode(line, type=_Signature)
    except (ValueError, RecursionError):
        return None


def holds_snapshots(path: Path) -> bool:
    try:
        with open_file(path) as file:
            head = file.read(1024).removeprefix(codecs.BOM_UTF8).lstrip()
            if not head.startswith(b"{"):
                return False
            return _signature((head + file.readline(LONGEST_LINE)).partition(b"\n")[0]) is not None
    except OSError:
        return False  # The reader of posts says why.


class SavedSession:
    """A `Session`. The snapshots wait compressed in a temporary file; memory holds their times."""

    def __init__(self, paths: Sequence[Path], settings: Settings) -> None:
        self._settings = settings
        self._source = paths[0].name if len(paths) == 1 else f"{len(paths)} files"
        self._commands: queue.SimpleQueue[Command] = queue.SimpleQueue()
        self._notes: list[str] = []
        self._breakouts = Breakouts()
        self._entries: list[_Entry] = []
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._unread = self._read(paths)
        self._reading = True
        self._shown: _Entry | None = None
        self._paused = True
        self._speed: float | None = None
        self._turn_due = 0.0
        try:
            self._read_ahead()
        except BaseException:
            self.close()
            raise

    def send(self, command: Command) -> None:
        self._commands.put(command)

    def receive(self, timeout: float) -> Frame | None:
        changed = self._reading or self._shown is None
        if self._reading and self._shown is not None:
            self._read_ahead()
        self._shown = self._shown or self._entries[0]
        playing = not self._paused and self._shown != self._entries[-1]
        wait = 0 if changed else min(timeout, self._turn_due - time.monotonic()) if playing else timeout
        try:
            while True:
                self._obey(self._commands.get(timeout=max(wait, 0)), self._shown)
                changed, wait = True, 0
        except queue.Empty:
            pass
        if playing and not self._paused and time.monotonic() >= self._turn_due:
            stride = max(round(min(SHORTEST_TURN / self._turn(), 100)), 1)
            self._show(bisect_left(self._entries, self._shown) + stride)
            changed = True
        return self._frame(self._shown) if changed else None

    def close(self) -> None:
        self._unread.close()
        self._spool.close()

    def _obey(self, command: Command, shown: _Entry) -> None:
        match command:
            case Pause(paused):
                self._paused = paused
            case SetSpeed(speed):
                self._speed = speed
                self._turn_due = time.monotonic()
            # Rounded away from the snapshot on show, so that any step reaches its neighbour.
            case Seek(target) if target > shown.time:
                self._show(bisect_left(self._entries, target, key=_time))
            case Seek(target):
                self._show(bisect_right(self._entries, target, key=_time) - 1)

    def _show(self, index: int) -> None:
        self._shown = self._entries[min(max(index, 0), len(self._entries) - 1)]
        self._turn_due = time.monotonic() + max(self._turn(), SHORTEST_TURN)

    def _interval(self) -> float:
        first = self._entries[:20]
        gaps = [later.time - earlier.time for earlier, later in pairwise(first)]
        return min(filter(None, gaps), default=1.0)

    def _turn(self) -> float:
        """Seconds a snapshot; one unless a speed was asked for."""
        return max(self._interval() / self._speed, 1e-6) if self._speed else 1.0

    def _frame(self, shown: _Entry) -> Frame:
        self._spool.seek(shown.offset)
        snapshot = _decode(zlib.decompress(self._spool.read(shown.size)))
        at_end = shown == self._entries[-1] and not self._reading
        status = Status(
            mode="saved",
            source=self._source,
            state="ended" if at_end else "paused" if self._paused else "playing",
            clock=shown.time,
            first=self._entries[0].time,
            last=self._entries[-1].time,
            speed=self._speed or self._interval(),
            progress=(bisect_left(self._entries, shown) + 1) / len(self._entries),
            seekable=True,
            breakouts=list(self._breakouts.moments),
        )
        notes, self._notes = self._notes, []
        return Frame(status=status, settings=self._settings, snapshot=snapshot, complete=True, notes=notes)

    def _read_ahead(self) -> None:
        until = time.monotonic() + READING_SECONDS
        for moment, snapshot, line in self._unread:
            packed = zlib.compress(line, 1)
            try:
                offset = self._spool.seek(0, os.SEEK_END)
                self._spool.write(packed)
                self._spool.flush()
            except OSError as error:
                raise no_room("keep the snapshots", error) from None
            self._breakouts.add(moment, snapshot, comparable=bool(self._entries))
            insort(self._entries, _Entry(moment, offset, len(packed)))
            if time.monotonic() > until:
                return
        self._reading = False
        if not self._entries:
            reason = self._notes[0] if self._notes else "none has posts in the span asked for"
            raise TrendtopError(f"{self._source} gave no snapshot to show: {reason}")

    def _read(self, paths: Sequence[Path]) -> Generator[tuple[float, Snapshot, bytes], None, None]:
        start = self._settings.start.timestamp() if self._settings.start else -math.inf
        end = self._settings.end.timestamp() if self._settings.end else math.inf
        for path in paths:
            bad = 0
            for line in self._lines(path):
                try:
                    snapshot = _decode(line)
                except (ValueError, RecursionError):
                    _refuse_newer(path, line)
                    bad += 1
                    continue
                if snapshot.version > SNAPSHOT_VERSION:
                    _refuse_newer(path, line)
                moment = snapshot.time or snapshot.window.end
                if moment is not None and start <= moment.timestamp() <= end:
                    yield moment.timestamp(), snapshot, line
            if bad:
                self._notes.append(f"{path.name}: skipped {counted(bad, 'line')} that held no whole snapshot")

    def _lines(self, path: Path) -> Iterator[bytes]:
        try:
            with Content(path.open("rb", buffering=0)) as content, io.BufferedReader(content) as file:
                while line := file.readline(LONGEST_LINE):
                    if line := line.removeprefix(codecs.BOM_UTF8).strip():
                        yield line
        except OSError as error:
            raise unreadable(str(path), error) from None
        if content.damage:
            self._notes.append(f"{path.name} {content.damage}; what came before is shown")


def _refuse_newer(path: Path, line: bytes) -> None:
    if (found := _signature(line)) and found.version > SNAPSHOT_VERSION:
        raise TrendtopError(f"{path.name} holds snapshots of version {found.version}; upgrade trendtop")


def _time(entry: _Entry) -> float:
    return entry.time
