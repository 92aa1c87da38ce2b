"""The work that is handed to other processes: from some of a file to a `Batch`."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.streams import BLOCK_BYTES, Content, Reader
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.layout import Decoded, Layout
from trendtop.core.formats.limits import TOO_LONG
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import Settings
from trendtop.core.sources.files import File
from trendtop.core.sources.lines import line_chunks, lines_between

NAMED_PROBLEMS = 5
_MOST_BYTES_AT_ONCE = 96 << 20
"""Decompressed, of a file that one job reads whole."""
_MOST_POSTS_AT_ONCE = 80_000


@dataclass
class Part:
    """A stretch of one file, read."""

    name: str
    batch: Batch
    lines: int = 0
    problems: list[tuple[int, str]] = field(default_factory=list)
    """Lines within this part, and what is wrong with them."""
    stored: int = 0
    """The bytes of the file that it accounts for."""
    damage: str = ""
    """Why the file ends here."""


@dataclass
class RawChunk:
    """Chunks that were cut from a stream, and are yet to be decoded."""

    name: str
    layout: Layout
    chunks: Iterable[Any]
    stored: int = 0
    damage: str = ""


@lru_cache(maxsize=1)
def shared_pipeline(settings: Settings) -> Pipeline:
    """This process's pipeline for the formats whose events never refer to earlier ones."""
    return Pipeline(settings, remember=False, time_range=settings.time_range)


def warm_up(settings: Settings) -> None:
    shared_pipeline(settings)


def read_load(load: RawChunk, settings: Settings, pipeline: Pipeline | None = None) -> Part:
    decoded = decode(load.layout, load.chunks)
    # What a cut leaves of a record is bad already.
    decoded.bad = decoded.bad or int(bool(load.damage))
    batch = (pipeline or shared_pipeline(settings)).from_decoded(decoded)
    return Part(load.name, batch, decoded.lines, decoded.problems, load.stored, load.damage)


def read_range(file: File, layout: Layout, start: int, stop: int, settings: Settings) -> Part:
    return read_load(RawChunk(file.name, layout, lines_between(file, start, stop), stop - start), settings)


def read_whole(file: File, layout: Layout, job_bytes: int, settings: Settings) -> list[Part] | None:
    """None if it unpacks to too much to be held at once."""
    parts, posts = [], 0
    with file.open() as content:
        for load in loads(file.name, content, layout, job_bytes):
            parts.append(read_load(load, settings))
            posts += len(parts[-1].batch)
            if posts > _MOST_POSTS_AT_ONCE or content.produced > _MOST_BYTES_AT_ONCE:
                return None
    return parts


def loads(name: str, content: Content, layout: Layout, job_bytes: int) -> Iterator[RawChunk]:
    """A stream in pieces of about a job each. The first is small, so that results start at once."""
    held: list[Any] = []
    accounted, enough = 0, 0
    for chunk in chunks_of(name, content, layout):
        if held and (content.produced > enough or not layout.by_line):
            yield RawChunk(name, layout, held, content.consumed - accounted)
            held, accounted, enough = [], content.consumed, content.produced + job_bytes - BLOCK_BYTES // 2
        held.append(chunk)
    yield RawChunk(name, layout, held, content.consumed - accounted, content.damage)


def chunks_of(name: str, stream: Reader, layout: Layout, size: int = BLOCK_BYTES) -> Iterator[Any]:
    try:
        yield from line_chunks(stream, size) if layout.by_line else layout.chunks(io.BufferedReader(stream))
    except TrendtopError as error:
        raise TrendtopError(f"{name}: {error}") from None


def decode(layout: Layout, chunks: Iterable[Any]) -> Decoded:
    whole = Decoded()
    for chunk in chunks:
        overlong = Decoded(bad=1, problems=[(1, f"the line {TOO_LONG}")], lines=1)
        decoded = overlong if chunk is None else layout.decode(chunk)
        whole.events += decoded.events
        whole.other += decoded.other
        whole.bad += decoded.bad
        whole.problems += [(whole.lines + line, reason) for line, reason in decoded.problems]
        whole.lines += decoded.lines
    del whole.problems[NAMED_PROBLEMS:]
    return whole
