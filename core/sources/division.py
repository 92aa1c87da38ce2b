"""Divides an uncompressed table or JSON array among jobs that each read their own range of its bytes.

Where a record starts can only be guessed from the middle of such a file. But a range that starts with a
record, and parses to its very end, proves that the next range does too.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise, tee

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


def divided(
    file: File, layout: Layout, job_bytes: int, settings: Settings, executor: Executor
) -> Iterator[DecodedChunk]:
    """Yield a file's chunks in order. After damage or a wrong guess, this process cuts the rest itself."""
    ranges, again = tee(pairwise(_likely_starts(file, layout, job_bytes)))
    jobs = (partial(_read_range, file, layout, *ends, settings) for ends in ranges)
    for chunk, (start, _) in zip(executor.map(jobs), again, strict=True):
        if chunk is None:
            with Content(file.slice(start, file.size)) as content:
                rest = layout.past_start() if start else layout
                chunks = raw_chunks(file.name, content, rest, min(job_bytes, MAX_CHUNK_BYTES))
                yield from executor.map(partial(read_chunk, each, settings) for each in chunks)
            return
        yield chunk


def _likely_starts(file: File, layout: Layout, job_bytes: int) -> Iterator[int]:
    """Yield 0, then an offset about every `job_bytes`, and lastly the file's size."""
    yield 0
    head = _bytes_between(file, 0, _SEARCH_BYTES)
    for offset in range(job_bytes // 4, file.size, job_bytes):
        block = _bytes_between(file, offset, offset + min(_SEARCH_BYTES, job_bytes))
        if at := layout.likely_start(block, head):
            yield offset + at
    yield file.size


def _read_range(file: File, layout: Layout, start: int, stop: int, settings: Settings) -> DecodedChunk | None:
    """Decode and enrich a range that starts with a record. Return None unless it is all whole records."""
    layout = layout.past_start() if start else layout
    if stop - start > MAX_RECORD_BYTES or not (
        block := layout.whole_records(_bytes_between(file, start, stop))
    ):
        return None
    return read_chunk(RawChunk(file.name, layout, [block], stop - start), settings)


def _bytes_between(file: File, start: int, stop: int) -> bytes:
    with file.slice(start, stop) as stream:
        return stream.take(stop - start)
