"""Input that arrives in its own time: pipes, and recordings that are still being written."""

import io
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from time import monotonic

from trendtop.core.common.errors import SettingsError, TrendtopError, unreadable
from trendtop.core.common.streams import BLOCK_BYTES, Content, Prefixed, Reader
from trendtop.core.common.text import clean
from trendtop.core.formats import NoPosts, recognise
from trendtop.core.formats.layout import Layout
from trendtop.core.formats.networks.recording import first_part, next_part, part_number
from trendtop.core.model.settings import Settings
from trendtop.core.sources.files import File, Pipe, archive_kind
from trendtop.core.sources.jobs import RawChunk, chunks_of
from trendtop.core.sources.probe import probe_file
from trendtop.core.sources.worker import enlarge_pipe

POLL_SECONDS = 0.1
_HEAD_BYTES = 8 << 20
"""What may arrive before the format must be known."""
_TABLE_HEAD_SECONDS = 1.0
_LOAD_BYTES = 4 << 20
_WAITING_BYTES = 24 << 20
"""Several loads, or the workers would idle whenever this process is busy with one of its own."""


class Arrivals:
    """Reads in a thread, so that its owner never blocks on a silent source."""

    def __init__(self, loads: Callable[[threading.Event], Iterable[RawChunk]]) -> None:
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._waiting: deque[RawChunk] = deque()
        self._size = 0
        self._ended = False
        self._error: Exception | None = None
        threading.Thread(target=self._pump, args=(loads(self._closed),), daemon=True).start()

    def __iter__(self) -> Iterator[RawChunk | None]:
        """What has arrived from one file, gathered into loads, or at once None if nothing has."""
        while True:
            with self._changed:
                load = self._waiting.popleft() if self._waiting else None
                while load and self._waiting and _has_room(load, self._waiting[0]):
                    more = self._waiting.popleft()
                    load = replace(
                        more, chunks=[*load.chunks, *more.chunks], stored=load.stored + more.stored
                    )
                self._size = sum(map(_weight, self._waiting))
                ended = self._ended
                self._changed.notify_all()
            if load is None and ended:
                break
            yield load
        if self._error:
            raise self._error

    def wait(self) -> bool:
        """Whether something arrives soon."""
        with self._changed:
            return self._changed.wait_for(lambda: bool(self._waiting) or self._ended, POLL_SECONDS)

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            self._changed.notify_all()

    def _pump(self, loads: Iterable[RawChunk]) -> None:
        try:
            for load in loads:
                with self._changed:
                    self._waiting.append(load)
                    self._size += _weight(load)
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: self._size < _WAITING_BYTES or self._closed.is_set())
                if self._closed.is_set():
                    break
        except Exception as error:
            self._error = error
        with self._changed:
            self._ended = True
            self._changed.notify_all()


def _has_room(load: RawChunk, more: RawChunk) -> bool:
    return load.layout.by_line and more.name == load.name and _weight(load) < _LOAD_BYTES


def _weight(load: RawChunk) -> int:
    return sum(len(chunk) if isinstance(chunk, bytes) else BLOCK_BYTES for chunk in load.chunks)


def piped(pipe: Pipe, settings: Settings, closed: threading.Event) -> Iterator[RawChunk]:
    try:
        source = io.FileIO(pipe.path or 0, closefd=pipe.path is not None)
    except OSError as error:
        raise unreadable(pipe.name, error) from None
    if pipe.path is None and source.isatty():
        raise TrendtopError("standard input is a terminal; pipe posts into it, or name a file")
    if os.name == "posix":
        # Some programs hand over a pipe that does not wait, where a pause would look like the end.
        os.set_blocking(source.fileno(), True)
    enlarge_pipe(source)
    yield from _loads(pipe.name, source, settings)


def recording_in(files: Sequence[File], settings: Settings) -> File:
    """The earliest part of the one recording among these files."""
    earliest: dict[Path, File] = {}
    for file in sorted(files, key=lambda file: part_number(file.path)):
        if file.offset or file.zip_entry is not None:
            raise SettingsError(f"{file.name} is in an archive, which cannot grow; leave out --follow")
        earliest.setdefault(first_part(file.path), file)
    # A file that has only just been made may yet hold posts.
    surveys = {file: file.size and probe_file(file, settings) for file in earliest.values()}
    recordings = [file for file, found in surveys.items() if not isinstance(found, NoPosts)]
    if len(recordings) > 1:
        raise SettingsError(f"--follow watches one recording, not {len(recordings)}; name its file")
    if not recordings:
        raise NoPosts(str(next(iter(surveys.values()))))
    return recordings[0]


def followed(path: Path, settings: Settings, closed: threading.Event) -> Iterator[RawChunk]:
    """A recording from this part on, for ever."""
    while not closed.is_set():
        yield from _loads(clean(str(path)), _Growing(path, closed), settings)
        path = next_part(path)


class _Growing(Reader):
    """A file that ends only once its recording has moved on to the next part."""

    def __init__(self, path: Path, closed: threading.Event) -> None:
        self._path, self._closed = path, closed
        try:
            self._file = path.open("rb", buffering=0)
        except OSError as error:
            raise unreadable(str(path), error) from None

    def take(self, size: int) -> bytes:
        while True:
            complete = next_part(self._path).exists()
            if (data := self._file.read(size)) or complete or self._closed.wait(POLL_SECONDS):
                return data
            if self._path.stat().st_size < self._file.tell():
                raise TrendtopError(f"{clean(str(self._path))} shrank while it was followed; start again")

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()


def _loads(name: str, source: io.RawIOBase, settings: Settings) -> Iterator[RawChunk]:
    with Content(source) as content:
        head, layout = _recognised(name, content, settings)
        accounted = 0
        for chunk in chunks_of(name, Prefixed(head, content), layout):
            yield RawChunk(name, layout, [chunk], content.consumed - accounted)
            accounted = content.consumed
        if content.damage:
            yield RawChunk(name, layout, [], damage=content.damage)


def _recognised(name: str, content: Content, settings: Settings) -> tuple[bytes, Layout]:
    """Try as the head arrives: a live stream may open with minutes of notices, or with half a line."""
    head, began = b"", None
    while True:
        more = content.take(BLOCK_BYTES)
        head += more
        began = began or monotonic()
        if kind := archive_kind(head):
            raise TrendtopError(
                f"{name} is a {kind} archive, which cannot be read as it comes; name its file"
            )
        final = not more or len(head) >= _HEAD_BYTES
        if not final and b"\n" not in more:
            continue
        try:
            layout = recognise(lambda: io.BytesIO(head), name, settings, once=True)  # noqa: B023
        except TrendtopError:
            if final:
                raise
        else:
            if layout.by_line:
                sure = layout.keeps_order or bool(layout.decode(head[: head.rfind(b"\n") + 1] or head).events)
            else:
                # A table's encoding and date order are surer with more rows.
                sure = monotonic() - began > _TABLE_HEAD_SECONDS
            if sure or final:
                return head, layout
