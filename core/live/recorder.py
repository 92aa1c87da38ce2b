"""Writes a stream's lines so that the file is whole at every moment."""

import errno
import io
import os
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.formats.networks import recording
from trendtop.core.store.folder import MAX_PART_AGE, StorePlan

_QUICK_LEVEL = 1


@dataclass(frozen=True)
class RecordingPlan:
    """Where a stream is recorded, and when its file is rotated."""

    path: Path
    rotate: int | timedelta | None = None
    """Bytes on disk, or time, after which the next part begins."""
    without: tuple[str, ...] = ()
    """Attributes that replays must not infer either."""
    store: StorePlan | None = None
    """The store whose recording this is. It then goes on after the parts that are there."""

    def check(self) -> None:
        """Refuse a name that cannot be used, before anything is received."""
        if self.path.is_dir():
            raise SettingsError(f"{self.path} is a folder; name a file to record to, such as stream.jsonl.gz")
        if not self.path.parent.is_dir():
            raise SettingsError(f"cannot record to {self.path}: there is no folder {self.path.parent}")
        if self.path.suffix.lower() in (".zip", ".tar", ".tgz", ".7z"):
            raise SettingsError("cannot record to an archive; end the name in .jsonl, .gz or .zst")
        if recording.first_part(self.path) != self.path:
            raise SettingsError(f"{self.path} is named like a recording's later part; choose another name")
        # Parts left from an earlier recording would be read as this one's.
        if taken := recording.parts_of(self.path):
            raise TrendtopError(f"{taken[0]} exists, and a recording never overwrites; choose another name")


class Recorder:
    """Appends a stream's lines to a new private file, compressed as its name says, and rotates it."""

    def __init__(self, plan: RecordingPlan, service: str) -> None:
        self.path = plan.path
        if not plan.store:
            plan.check()
        elif earlier := recording.parts_of(plan.path):
            self.path = recording.next_part(earlier[-1])
        self._plan, self._service = plan, service
        self._limits: list[int | timedelta] = [plan.store.part_bytes, MAX_PART_AGE] if plan.store else []
        self._limits += [] if plan.rotate is None else [plan.rotate]
        self._file = self._create()
        self._size, self._began = 0, time.monotonic()

    def write(self, lines: bytes) -> bytes:
        """Append whole lines, or none of them. Returns them with the heading, if they began a part."""
        self.rotate_if_due()
        if not self._size:
            heading = {"service": self._service, "part": recording.part_number(self.path)}
            if self._plan.without:
                heading["without"] = self._plan.without
            lines = recording.encode("start", heading) + b"\n" + lines
        data = compressed(lines, self.path)
        while error := self._append(data):
            if not self._made_room(error):
                raise TrendtopError(
                    f"recording to {self.path} stopped: {error.strerror}; what was written is intact."
                    " Free some space, or record to another disk"
                )
        return lines

    def rotate_if_due(self) -> None:
        """Begin the next part, if this one is full or old enough."""
        if self._size and any(map(self._has_reached, self._limits)):
            if self._plan.store:
                os.fsync(self._file.fileno())  # Only the last part can then be torn by a power cut.
            self._file.close()
            self.path = recording.next_part(self.path)
            self._file = self._create()
            self._size, self._began = 0, time.monotonic()

    def close(self) -> None:
        """Close the file. A part that holds nothing is removed, so that its name is free again."""
        self._file.close()
        if not self._size:
            self.path.unlink(missing_ok=True)

    def _has_reached(self, limit: int | timedelta) -> bool:
        if isinstance(limit, timedelta):
            return time.monotonic() - self._began >= limit.total_seconds()
        return self._size >= limit

    def _append(self, data: bytes) -> OSError | None:
        """Write all of the data, or else none of it and return why."""
        left = memoryview(data)
        try:
            while left:
                left = left[self._file.write(left) :]
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self._size)
                self._file.seek(self._size)
            return error
        self._size += len(data)
        return None

    def _made_room(self, error: OSError) -> bool:
        store = self._plan.store
        return store is not None and error.errno in (errno.ENOSPC, errno.EDQUOT) and store.remove_oldest()

    def _create(self) -> io.FileIO:
        """A new, unbuffered file that only its owner can read, locked for as long as it is open."""
        while True:
            try:
                file = open(self.path, "xb", 0, opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
            except OSError as error:
                if not self._made_room(error):
                    raise TrendtopError(
                        f"cannot create {self.path}: {error.strerror}; choose another name or folder"
                    ) from None
            else:
                lock(file)
                return file


def compressed(lines: bytes, path: Path) -> bytes:
    """Compress lines as a path's suffix says, into a whole file. Such files can be joined end to end."""
    compression: Any = path.suffix.lower()[1:]
    if compression not in ("gz", "bz2", "xz", "zst"):
        return lines
    from xopen import xopen

    buffer = io.BytesIO()
    with xopen(buffer, "wb", compresslevel=_QUICK_LEVEL, threads=0, format=compression) as stream:
        stream.write(lines)
    return buffer.getvalue()


def lock(file: io.IOBase) -> bool:
    """Lock a file, or return False if another process has. Windows cannot replace an open file anyway."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)  # some file systems have no locks
    return True
