"""Holds the jobs that any process can run: each turns some of a file's bytes into a `Batch`."""

import gc
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.streams import BLOCK_BYTES, Content, Reader
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.layout import MAX_PROBLEMS, Decoded, Layout
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import Settings
from trendtop.core.sources.files import File
from trendtop.core.sources.lines import line_chunks, lines_between
from trendtop.core.sources.numbering import prefix_row_numbers

Result = TypeVar("Result")

# A job that reads a whole file holds all its batches at once, so it gives up beyond these.
_MAX_WHOLE_FILE_BYTES = 96 << 20
_MAX_WHOLE_FILE_POSTS = 80_000


@dataclass
class RawChunk:
    """A stretch of the file or pipe called `name`, cut at the ends of records and not yet decoded."""

    name: str
    layout: Layout
    blocks: Iterable[Any]
    """What `layout.decode` takes, one at a time. None stands for a line over the limit."""
    stored_bytes: int = 0
    """Its size in the file, before decompression."""
    damage: str = ""
    """Why the file ends here, if it ends early."""


@dataclass
class DecodedChunk:
    """A `RawChunk` with its blocks turned into a batch."""

    name: str
    batch: Batch
    lines: int
    problems: list[tuple[int, str]]
    """The first few bad lines: each one's number within this chunk, and what is wrong with it."""
    stored_bytes: int
    damage: str
    remarks: set[str] = field(default_factory=set)


def run_job(job: Callable[[], Result]) -> Result:
    """Call `job` with the garbage collector off: decoding makes millions of objects and next to no cycles."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        return job()
    finally:
        if collecting:
            gc.enable()


@lru_cache(maxsize=1)
def shared_pipeline(settings: Settings) -> Pipeline:
    """Return this process's pipeline for the formats whose events never refer to earlier ones."""
    return Pipeline(settings, remember=False, time_range=settings.time_range)


def warm_up(settings: Settings) -> None:
    """Load the tables that enrichment needs, so that a worker's first job is as quick as the rest."""
    shared_pipeline(settings)


def read_chunk(chunk: RawChunk, settings: Settings, pipeline: Pipeline | None = None) -> DecodedChunk:
    """Decode and enrich a chunk, by default with this process's shared pipeline."""
    decoded = decode(chunk.layout, chunk.blocks)
    # Damage counts once, and what a cut leaves of a record has been counted already.
    decoded.bad = decoded.bad or int(bool(chunk.damage))
    batch = (pipeline or shared_pipeline(settings)).from_decoded(decoded)
    return DecodedChunk(
        chunk.name, batch, decoded.lines, decoded.problems, chunk.stored_bytes, chunk.damage, decoded.remarks
    )


def read_range(file: File, layout: Layout, start: int, stop: int, settings: Settings) -> DecodedChunk:
    """Decode and enrich the lines that begin between two offsets of an uncompressed file."""
    return read_chunk(RawChunk(file.name, layout, lines_between(file, start, stop), stop - start), settings)


def read_whole(file: File, layout: Layout, chunk_bytes: int, settings: Settings) -> list[DecodedChunk] | None:
    """Decode and enrich all of a file. Return None if it unpacks to too much to be held at once."""
    chunks, posts = [], 0
    with file.open() as content:
        for chunk in raw_chunks(file.name, content, layout, chunk_bytes):
            chunks.append(read_chunk(chunk, settings))
            posts += len(chunks[-1].batch)
            if posts > _MAX_WHOLE_FILE_POSTS or content.produced > _MAX_WHOLE_FILE_BYTES:
                return None
    return chunks


def raw_chunks(name: str, content: Content, layout: Layout, chunk_bytes: int) -> Iterator[RawChunk]:
    """Cut a stream into chunks of about `chunk_bytes`. The first is small, so that results start at once."""
    held: list[Any] = []
    accounted, enough = 0, 0
    for block in blocks_of(name, content, layout):
        if held and (content.produced > enough or not layout.by_line):
            yield RawChunk(name, layout, held, content.consumed - accounted)
            held, accounted, enough = [], content.consumed, content.produced + chunk_bytes - BLOCK_BYTES // 2
        held.append(block)
    yield RawChunk(name, layout, held, content.consumed - accounted, content.damage)


def blocks_of(name: str, stream: Reader, layout: Layout, size: int = BLOCK_BYTES) -> Iterator[Any]:
    """Cut a stream into blocks of whole records, of about `size` bytes if it has a record to a line."""
    try:
        yield from line_chunks(stream, size) if layout.by_line else layout.chunks(io.BufferedReader(stream))
    except TrendtopError as error:
        raise TrendtopError(f"{name}: {error}") from None


def decode(layout: Layout, blocks: Iterable[Any]) -> Decoded:
    """Decode consecutive blocks as one, numbering their lines from the first block's start."""
    whole = Decoded()
    for block in blocks:
        decoded = layout.decode(block)
        whole.events += decoded.events
        whole.other += decoded.other
        whole.remarks |= decoded.remarks
        whole.bad += decoded.bad
        whole.problems += [(whole.lines + line, reason) for line, reason in decoded.problems]
        whole.lines += decoded.lines
    if layout.id_prefix:
        prefix_row_numbers(whole.events, layout.id_prefix)
    del whole.problems[MAX_PROBLEMS:]
    return whole
