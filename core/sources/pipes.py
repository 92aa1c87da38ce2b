"""Reads input that arrives in its own time: pipes, and recordings that are still being written."""

import io
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from time import monotonic

from trendtop.core.common.errors import SettingsError, TrendtopError, unreadable
from trendtop.core.common.queues import POLL_SECONDS, BoundedQueue
from trendtop.core.common.streams import BLOCK_BYTES, Content, Prefixed, Reader
from trendtop.core.common.text import clean
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.layout import Layout
from trendtop.core.formats.networks.recording import first_part, part_number, parts_of
from trendtop.core.formats.recognition import recognise
from trendtop.core.model.settings import Settings
from trendtop.core.sources.files import File, Pipe, archive_kind
from trendtop.core.sources.jobs import RawChunk, blocks_of
from trendtop.core.sources.probe import probe_file
from trendtop.core.sources.processes import enlarge_pipe

MAX_CHUNK_BYTES = 4 << 20
"""The size of a job whose bytes are sent to the worker along with it."""
_MAX_WAITING_BYTES = 24 << 20
"""Several chunks, or the workers would idle whenever this process is busy with one of its own."""
_MAX_HEAD_BYTES = 8 << 20
"""What may arrive before the format must be known."""
_TABLE_HEAD_SECONDS = 1.0


def read_in_thread(
    source: Pipe | File, settings: Settings, on_growth: Callable[[], None]
) -> BoundedQueue[RawChunk]:
    """Start reading a pipe, or following a recording from this part on. Close the queue to stop.

    `on_growth` is called, in the reading thread, whenever a followed file gives more bytes.
    """
    queue = BoundedQueue(_MAX_WAITING_BYTES, _weight)
    if isinstance(source, Pipe):
        return queue.fill_from(_piped(source, settings))
    return queue.fill_from(_followed(source.path, settings, queue.closed, on_growth))


def waiting_chunks(chunk: RawChunk, queue: BoundedQueue[RawChunk]) -> Iterator[RawChunk]:
    """Yield `chunk` and those that wait behind it in `queue`, with small ones joined, until none waits."""
    while queue.weight and (more := queue.get(0)):
        if chunk.layout.by_line and more.name == chunk.name and _weight(chunk) < MAX_CHUNK_BYTES:
            more.blocks = [*chunk.blocks, *more.blocks]
            more.stored_bytes += chunk.stored_bytes
        else:
            yield chunk
        chunk = more
    yield chunk


def _weight(chunk: RawChunk) -> int:
    return sum(len(block) if isinstance(block, bytes) else BLOCK_BYTES for block in chunk.blocks)


def _piped(pipe: Pipe, settings: Settings) -> Iterator[RawChunk]:
    try:
        source = io.FileIO(pipe.path or 0, closefd=pipe.path is not None)
    except OSError as error:
        raise unreadable(pipe.name, error) from None
    if pipe.path is None and source.isatty():
        raise TrendtopError("standard input is a terminal; pipe posts into it, or name a file")
    if os.name == "posix":
        # Some programs hand over a pipe that does not wait, where a pause would look like the end.
        os.set_blocking(source.fileno(), True)
    enlarge_pipe(source.fileno())
    yield from _chunks(pipe.name, source, settings)


def recording_in(files: Sequence[File], settings: Settings) -> File:
    """Return the earliest part of the one recording among these files, or raise `TrendtopError`."""
    earliest: dict[Path, File] = {}
    for file in sorted(files, key=lambda file: part_number(file.path)):
        if file.offset or file.zip_entry is not None:
            raise SettingsError(f"{file.name} is in an archive, which cannot grow; leave out --follow")
        earliest.setdefault(first_part(file.path), file)
    # A file that has only just been made may yet hold posts.
    probes = {file: file.size and probe_file(file, settings) for file in earliest.values()}
    recordings = [file for file, probe in probes.items() if not isinstance(probe, NoPosts)]
    if len(recordings) > 1:
        raise SettingsError(f"--follow watches one recording, not {len(recordings)}; name its file")
    if not recordings:
        raise NoPosts(str(next(iter(probes.values()))))
    return recordings[0]


def _followed(
    path: Path, settings: Settings, closed: threading.Event, on_growth: Callable[[], None]
) -> Iterator[RawChunk]:
    while not closed.is_set():
        yield from _chunks(clean(str(path)), _GrowingFile(path, closed, on_growth), settings)
        path = _following_part(path) or path


def _following_part(path: Path) -> Path | None:
    """Return the next part of a recording that is on disk, even if some before it are missing."""
    return next((part for part in parts_of(path) if part_number(part) > part_number(path)), None)


class _GrowingFile(Reader):
    """A file that ends only once its recording has moved on to the next part."""

    def __init__(self, path: Path, closed: threading.Event, on_growth: Callable[[], None]) -> None:
        self._path, self._closed, self._on_growth = path, closed, on_growth
        try:
            self._file = path.open("rb", buffering=0)
        except OSError as error:
            raise unreadable(str(path), error) from None

    def take(self, size: int) -> bytes:
        while True:
            data = self._file.read(size)
            if complete := not data and _following_part(self._path):
                # Its last bytes may have come just before the next part did.
                data = self._file.read(size)
            if data:
                self._on_growth()
            if data or complete or self._closed.wait(POLL_SECONDS):
                return data
            if self._path.stat().st_size < self._file.tell():
                raise TrendtopError(f"{clean(str(self._path))} shrank while it was followed; start again")

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()


def _chunks(name: str, source: io.RawIOBase, settings: Settings) -> Iterator[RawChunk]:
    with Content(source) as content:
        head, layout = _recognised(name, content, settings)
        accounted = 0
        for block in blocks_of(name, Prefixed(head, content), layout):
            yield RawChunk(name, layout, [block], content.consumed - accounted)
            accounted = content.consumed
        if content.damage:
            yield RawChunk(name, layout, [], damage=content.damage)


def _recognised(name: str, content: Content, settings: Settings) -> tuple[bytes, Layout]:
    """Read until the format is known: a live stream may open with minutes of deletes, or with half a line."""
    head, began = b"", None
    while True:
        more = content.take(BLOCK_BYTES)
        head += more
        began = began or monotonic()
        if kind := archive_kind(head):
            what = "a zip archive or a workbook" if kind == "zip" else f"a {kind} archive"
            raise TrendtopError(f"{name} is {what}, which cannot be read as it comes; name its file")
        final = not more or len(head) >= _MAX_HEAD_BYTES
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
