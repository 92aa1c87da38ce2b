"""Holds the jobs that any process can run: each turns some of a file's bytes into a `Batch`."""

import gc
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.streams import BLOCK_BYTES, Content, Reader
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.enrich.references.pending import PendingBatch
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
class ChunkFacts:
    """What decoding a `RawChunk` told of its file."""

    name: str
    lines: int
    problems: list[tuple[int, str]]
    """The first few bad lines: each one's number within this chunk, and what is wrong with it."""
    stored_bytes: int
    damage: str
    remarks: set[str]


@dataclass
class DecodedChunk:
    """A `RawChunk` with its blocks turned into a batch."""

    facts: ChunkFacts
    batch: Batch


class PendingChunk(NamedTuple):
    """A `RawChunk` that has been enriched, and whose references have yet to be resolved."""

    facts: ChunkFacts
    pending: PendingBatch

    @property
    def batch(self) -> Batch:
        """The batch as it is so far."""
        return self.pending.batch


def run_job(job: Callable[[], Result]) -> Result:
    """Call `job` with the garbage collector off: decoding makes millions of objects and next to no cycles."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        return job()
    finally:
        if collecting:
            gc.enable()


@lru_cache(maxsize=2)
def shared_pipeline(settings: Settings) -> Pipeline:
    """Return this process's pipeline that remembers nothing, which any job can therefore use."""
    return Pipeline(settings, remember=False, time_range=settings.time_range)


def warm_up(settings: Settings) -> None:
    """Load the tables that enrichment needs, so that a worker's first job is as quick as the rest."""
    shared_pipeline(settings)


def chunk_between(file: File, layout: Layout, start: int, stop: int) -> RawChunk:
    """Return the lines that begin between two offsets of an uncompressed file, to be read by a job."""
    return RawChunk(file.name, layout, _LinesBetween(file, start, stop), stop - start)


@dataclass
class _LinesBetween:
    file: File
    start: int
    stop: int

    def __iter__(self) -> Iterator[bytes | None]:
        return lines_between(self.file, self.start, self.stop)


def read_chunk(chunk: RawChunk, settings: Settings) -> DecodedChunk:
    """Decode and enrich a chunk whose events never refer to earlier ones."""
    facts, decoded = _decoded(chunk)
    return DecodedChunk(facts, shared_pipeline(settings).from_decoded(decoded))


def read_pending(chunk: RawChunk, settings: Settings, withheld: tuple[str, ...]) -> PendingChunk:
    """Decode and enrich a chunk whose events refer to earlier ones, without the `withheld` attributes."""
    facts, decoded = _decoded(chunk)
    return PendingChunk(facts, shared_pipeline(settings).pending(decoded, withheld))


def _decoded(chunk: RawChunk) -> tuple[ChunkFacts, Decoded]:
    decoded = decode(chunk.layout, chunk.blocks)
    # Damage counts once, and what a cut leaves of a record has been counted already.
    decoded.bad = decoded.bad or int(bool(chunk.damage))
    found = decoded.lines, decoded.problems, chunk.stored_bytes, chunk.damage, decoded.remarks
    return ChunkFacts(chunk.name, *found), decoded


def read_whole(
    file: File, layout: Layout, chunk_bytes: int, read: Callable[[RawChunk], DecodedChunk | PendingChunk]
) -> list[DecodedChunk | PendingChunk] | None:
    """Decode and enrich all of a file. Return None if it unpacks to too much to be held at once."""
    chunks, posts = [], 0
    with file.open() as content:
        for chunk in raw_chunks(file.name, content, layout, chunk_bytes):
            chunks.append(read(chunk))
            posts += len(chunks[-1].batch)
            if posts > _MAX_WHOLE_FILE_POSTS or content.produced > _MAX_WHOLE_FILE_BYTES:
                return None
    return chunks


def read_tiny(files: Iterable[tuple[File, Layout]], settings: Settings) -> list[DecodedChunk]:
    """Make one chunk of each of some tiny files. Enriching a batch has a fixed cost, which they share."""
    all_facts, parts = [], []
    for file, layout in files:
        with file.open() as content:
            blocks = [*blocks_of(file.name, content, layout)]
        facts, decoded = _decoded(RawChunk(file.name, layout, blocks, content.consumed, content.damage))
        all_facts.append(facts)
        parts.append(decoded)
    return [*map(DecodedChunk, all_facts, shared_pipeline(settings).from_each(parts))]


def raw_chunks(name: str, content: Content, layout: Layout, chunk_bytes: int) -> Iterator[RawChunk]:
    """Cut a stream into chunks of about `chunk_bytes`. The first is small, so that results start at once."""
    held: list[Any] = []
    accounted, start, enough = 0, 0, 0
    for block in blocks_of(name, content, layout):
        # Other layouts do not all read through `content`, but their blocks are of about the usual size.
        is_full = content.produced > enough if layout.by_line else len(held) * BLOCK_BYTES > enough - start
        if held and is_full:
            yield RawChunk(name, layout, held, content.consumed - accounted)
            held, accounted, start = [], content.consumed, content.produced
            enough = start + chunk_bytes - BLOCK_BYTES // 2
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
