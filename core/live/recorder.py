"""Writes a stream's lines so that the file is whole at every moment."""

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

_QUICK_LEVEL = 1


@dataclass(frozen=True)
class RecordingPlan:
    """Where a stream is recorded, and when its file is rotated."""

    path: Path
    rotate: int | timedelta | None = None
    """Bytes on disk, or time, after which the next part begins."""
    without: tuple[str, ...] = ()
    """Attributes that replays must not infer either."""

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
        plan.check()
        self.path = plan.path
        self._plan, self._service = plan, service
        self._file = _create_private(self.path)
        self._size, self._began = 0, time.monotonic()

    def write(self, lines: bytes) -> bytes:
        """Append whole lines, or none of them. Returns them with the heading, if they began a part."""
        if self._is_due():
            self._file.close()
            self.path = recording.next_part(self.path)
            self._file = _create_private(self.path)
            self._size, self._began = 0, time.monotonic()
        if not self._size:
            heading = {"service": self._service, "part": recording.part_number(self.path)}
            if self._plan.without:
                heading["without"] = self._plan.without
            lines = recording.encode("start", heading) + b"\n" + lines
        data = left = memoryview(compressed(lines, self.path))
        try:
            while left:
                left = left[self._file.write(left) :]
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self._size)
            raise TrendtopError(
                f"recording to {self.path} stopped: {error.strerror}; what was written is intact."
                " Free some space, or record to another disk"
            ) from None
        self._size += len(data)
        return lines

    def close(self) -> None:
        """Close the file. A part that holds nothing is removed, so that its name is free again."""
        self._file.close()
        if not self._size:
            self.path.unlink(missing_ok=True)

    def _is_due(self) -> bool:
        rotate = self._plan.rotate
        if rotate is None or not self._size:
            return False
        if isinstance(rotate, timedelta):
            return time.monotonic() - self._began >= rotate.total_seconds()
        return self._size >= rotate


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


def _create_private(path: Path) -> io.FileIO:
    """A new, unbuffered file that only its owner can read, locked for as long as it is open."""
    try:
        file = open(path, "xb", 0, opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    except OSError as error:
        raise TrendtopError(
            f"cannot create {path}: {error.strerror}; choose another name or folder"
        ) from None
    lock(file)
    return file


def lock(file: io.IOBase) -> bool:
    """Lock a file, or return False if another process has. Windows cannot replace an open file anyway."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)  # some file systems have no locks
    return True
