"""Cutting bytes into runs of whole lines."""

import io
from collections.abc import Iterator

from trendtop.core.common.streams import BLOCK_BYTES, Reader, Slice
from trendtop.core.formats.limits import MAX_RECORD_BYTES
from trendtop.core.sources.files import File

_SEARCH_BYTES = 1 << 14


def line_chunks(stream: Reader, size: int = BLOCK_BYTES) -> Iterator[bytes | None]:
    """Runs of whole lines, each as soon as it is there. None stands for one line over the limit."""
    unfinished: list[bytes] = []
    length = 0
    while block := stream.take(size):
        first, last = block.find(b"\n") + 1, block.rfind(b"\n") + 1
        length += first or len(block)
        if length > MAX_RECORD_BYTES:
            unfinished = []
        elif not first:
            unfinished.append(block)
        if first:
            if length > MAX_RECORD_BYTES:
                yield None
                block, last = block[first:], last - first
            if 0 < last == len(block) and not any(unfinished):
                yield block
            elif last:
                yield b"".join([*unfinished, memoryview(block)[:last]])
            unfinished, length = [block[last:]], len(block) - last
    if length:
        yield b"".join(unfinished) if length <= MAX_RECORD_BYTES else None


def lines_between(file: File, start: int, stop: int) -> Iterator[bytes | None]:
    """The lines of an uncompressed file that begin within these bytes."""
    begin = line_start(file, start, stop)
    end = line_start(file, stop, file.size) if begin < stop else begin
    with _LineSlice(file.path, file.offset + begin, end - begin) as stream:
        yield from line_chunks(stream)


def line_start(file: File, offset: int, limit: int) -> int:
    """Where the first line at or after `offset` begins, or `limit` if none does before that."""
    if not 0 < offset < limit:
        return min(offset, limit)
    with file.slice(offset - 1, limit) as stream:
        while block := stream.take(_SEARCH_BYTES):
            if (at := block.find(b"\n")) >= 0:
                return offset + at
            offset += len(block)
    return limit


class _LineSlice(Slice):
    """Ends each block at a line's end where it can, which saves copying the block to mend its last line."""

    def take(self, size: int) -> bytes:
        if _SEARCH_BYTES < size < self._left:
            here = self._file.tell()
            self._file.seek(size - _SEARCH_BYTES, io.SEEK_CUR)
            size -= _SEARCH_BYTES - (self._file.read(_SEARCH_BYTES).rfind(b"\n") + 1)
            self._file.seek(here)
        return super().take(size)
