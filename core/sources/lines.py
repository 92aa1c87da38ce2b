"""Reads whole lines from a stream, or from a range of a file's bytes."""

import io
from collections.abc import Iterator

from trendtop.core.common.streams import BLOCK_BYTES, Reader, Slice
from trendtop.core.formats.limits import MAX_RECORD_BYTES
from trendtop.core.formats.lines import whole_lines
from trendtop.core.sources.files import File

_SEARCH_BYTES = 1 << 14


def line_chunks(stream: Reader, size: int = BLOCK_BYTES) -> Iterator[bytes | None]:
    """Yield runs of whole lines, each as soon as it has arrived. None stands for one line over the limit."""
    return whole_lines(stream.take, size, MAX_RECORD_BYTES)


def lines_between(file: File, start: int, stop: int) -> Iterator[bytes | None]:
    """Yield, as `line_chunks` does, the lines of an uncompressed file that begin between these offsets."""
    begin = line_start(file, start, stop)
    end = line_start(file, stop, file.size) if begin < stop else begin
    with _LineSlice(file.path, file.offset + begin, end - begin) as stream:
        yield from line_chunks(stream)


def line_start(file: File, offset: int, limit: int) -> int:
    """Return where the first line at or after `offset` begins, or `limit` if none does before that."""
    if not 0 < offset < limit:
        return min(offset, limit)
    with file.slice(offset - 1, limit) as stream:
        while block := stream.take(_SEARCH_BYTES):
            if (at := block.find(b"\n")) >= 0:
                return offset + at
            offset += len(block)
    return limit


class _LineSlice(Slice):
    """Ends each block with a whole line where it can, which saves copying the block to join its last line."""

    def take(self, size: int) -> bytes:
        if _SEARCH_BYTES < size < self._left:
            here = self._file.tell()
            self._file.seek(size - _SEARCH_BYTES, io.SEEK_CUR)
            size -= _SEARCH_BYTES - (self._file.read(_SEARCH_BYTES).rfind(b"\n") + 1)
            self._file.seek(here)
        return super().take(size)
