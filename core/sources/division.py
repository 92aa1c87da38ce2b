"""Divides an uncompressed table or JSON array among jobs that each read their own range of its bytes.

Where a record starts can only be guessed from the middle of such a file. But a range that starts with a
record, and parses to its very end, proves that the next range does too.
"""

from collections.abc import Iterator
from functools import partial

from trendtop.core.common.streams import Content
from trendtop.core.formats.layout import Layout
from trendtop.core.formats.limits import MAX_RECORD_BYTES
from trendtop.core.model.settings import Settings
from trendtop.core.sources.executor import Executor
from trendtop.core.sources.files import File
from trendtop.core.sources.jobs import DecodedChunk, RawChunk, raw_chunks, read_chunk
from trendtop.core.sources.pipes import MAX_CHUNK_BYTES

_SEARCH_BYTES = 1 << 17
"""How far a record's start is looked for. If there is none, two ranges are one."""
_MAX_JOINED_RANGES = 4


def divided(
    file: File, layout: Layout, job_bytes: int, settings: Settings, executor: Executor
) -> Iterator[DecodedChunk]:
    """Yield a file's chunks in order. After damage or a wrong guess, this process cuts the rest itself."""
    done = 0
    ranges = _likely_ranges(file, layout, job_bytes)
    for chunk in executor.map(partial(_read_range, file, layout, *ends, settings) for ends in ranges):
        if chunk is None:
            break
        done += chunk.facts.stored_bytes
        yield chunk
    if done < file.size:
        with Content(file.slice(done, file.size)) as content:
            rest = layout.past_start() if done else layout
            chunks = raw_chunks(file.name, content, rest, min(job_bytes, MAX_CHUNK_BYTES))
            yield from executor.map(partial(read_chunk, each, settings) for each in chunks)


def _likely_ranges(file: File, layout: Layout, job_bytes: int) -> Iterator[tuple[int, int]]:
    """Yield consecutive ranges of about `job_bytes`, for as long as starts of records are found."""
    head, start = _bytes_between(file, 0, _SEARCH_BYTES), 0
    longest = min(_MAX_JOINED_RANGES * job_bytes, MAX_RECORD_BYTES)
    for offset in range(job_bytes // 4, file.size, job_bytes):
        if offset - start > longest:
            return
        block = _bytes_between(file, offset, offset + min(_SEARCH_BYTES, job_bytes))
        if at := layout.likely_start(block, head):
            yield start, offset + at
            start = offset + at
    yield start, file.size


def _read_range(file: File, layout: Layout, start: int, stop: int, settings: Settings) -> DecodedChunk | None:
    """Decode and enrich a range that starts with a record. Return None unless it is all whole records."""
    layout = layout.past_start() if start else layout
    block = layout.whole_records(_bytes_between(file, start, stop))
    return read_chunk(RawChunk(file.name, layout, [block], stop - start), settings) if block else None


def _bytes_between(file: File, start: int, stop: int) -> bytes:
    with file.slice(start, stop) as stream:
        return stream.take(stop - start)
