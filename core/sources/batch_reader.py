"""Divides each kind of input into jobs, and gives their results as batches in the input's own order."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, filterfalse, pairwise

from trendtop.core.common.queues import POLL_SECONDS, BoundedQueue
from trendtop.core.common.streams import BLOCK_BYTES
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.layout import Layout
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import Settings
from trendtop.core.sources.division import divided
from trendtop.core.sources.executor import Executor
from trendtop.core.sources.jobs import (
    DecodedChunk,
    PendingChunk,
    RawChunk,
    chunk_between,
    raw_chunks,
    read_chunk,
    read_pending,
    read_tiny,
    read_whole,
    run_job,
)
from trendtop.core.sources.notes import Notes
from trendtop.core.sources.parts import MissingParts
from trendtop.core.sources.pipes import MAX_CHUNK_BYTES, waiting_chunks
from trendtop.core.sources.probe import FileProbe

MIN_JOB_BYTES = 1 << 18
MAX_JOB_BYTES = 64 << 20
MAX_RANGE_BYTES = 6 << 20
"""A range of a table or an array is read in one piece, and a larger one would need fresh pages each time."""
# Among several files, one worker decompresses and reads the whole of a file that is within both of these.
MAX_SMALL_FILE_BYTES = 6 << 20
MAX_SMALL_FILE_POSTS = 20_000
TINY_FILES_PER_JOB = 96


class BatchReader:
    """Reads files and pipes for one pass over the input, and tells `notes` of what is wrong in them."""

    def __init__(self, settings: Settings, executor: Executor, notes: Notes) -> None:
        self.stored_bytes = 0
        """How much has been read, before decompression."""
        self._settings, self._executor, self._notes = settings, executor, notes
        self._has_turns = False
        """Whether files that share the pipeline could overlap."""

    def files(
        self, probes: Sequence[FileProbe], *, side_by_side: bool = False
    ) -> Iterator[tuple[FileProbe, Iterator[Batch]]]:
        """Yield each file with its batches. They must be begun in order, and may be read `side_by_side`."""
        self._has_turns = side_by_side and sum(probe.layout.needs_resolver for probe in probes) > 1
        # The first file always comes in chunks, so that something is shown at once.
        small = dict.fromkeys(filter(_is_small, probes[1:]))
        tiny = [probe for probe in small if probe.is_tiny and not probe.layout.needs_resolver]
        groups = (tiny[at : at + TINY_FILES_PER_JOB] for at in range(0, len(tiny), TINY_FILES_PER_JOB))
        tiny_chunks = chain.from_iterable(
            self._executor.map(
                partial(read_tiny, [(probe.file, probe.layout) for probe in group], self._settings)
                for group in groups
            )
        )
        is_tiny = set(tiny).__contains__
        wholes = self._executor.map(
            partial(read_whole, probe.file, probe.layout, self._job_bytes(probe), self._reader(probe.layout))
            for probe in filterfalse(is_tiny, small)
        )

        def chunks(probe: FileProbe) -> Iterator[DecodedChunk]:
            if is_tiny(probe):
                yield next(tiny_chunks)
            elif probe in small and (whole := next(wholes)) and not self._inferred_too_much(whole):
                yield from map(self._finished, whole)
            else:
                yield from self._in_chunks(probe)

        for probe in probes:
            yield probe, (batch for batch in self._batches(chunks(probe)) if batch is not None)

    def pipe(self, queue: BoundedQueue[RawChunk]) -> Iterator[Batch | None]:
        """Yield the batches of what arrives in `queue`, and None ten times a second while nothing does."""

        def announced(chunk: RawChunk) -> RawChunk:
            self._notes.layout(chunk.name, chunk.layout)
            for block in chunk.blocks if chunk.name not in self._notes.first_blocks else ():
                self._notes.first_blocks.setdefault(chunk.name, block)
            self._executor.expect(chunk.stored_bytes)
            return chunk

        def chunks() -> Iterator[DecodedChunk | None]:
            while not queue.finished:
                if first := queue.get(POLL_SECONDS):
                    yield from self._decoded(map(announced, waiting_chunks(first, queue)))
                elif not queue.finished:
                    yield None

        return self._batches(chunks())

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self._settings)

    def _batches(self, chunks: Iterable[DecodedChunk | None]) -> Iterator[Batch | None]:
        """Yield the batches of consecutive chunks, and name their problems by file and line."""
        lines: Counter[str] = Counter()
        parts = MissingParts(self._notes)
        for chunk in chunks:
            if chunk:
                facts, name = chunk.facts, chunk.facts.name
                for line, reason in facts.problems:
                    self._notes.tell(f"{name}, line {lines[name] + line:,}: {reason}", "bad line")
                for remark in facts.remarks:
                    self._notes.tell(f"{name}: {remark}", "remark")
                if facts.damage:
                    self._notes.tell(f"{name} {facts.damage}; its posts up to there were read", "damaged")
                lines[name] += facts.lines
                self.stored_bytes += facts.stored_bytes
                if self._notes.layouts[name].keeps_order:
                    chunk.batch = parts.marked(name, chunk.batch)
            yield chunk.batch if chunk else None

    def _in_chunks(self, probe: FileProbe) -> Iterator[DecodedChunk]:
        if probe.divisible:
            size = min(self._job_bytes(probe), MAX_RANGE_BYTES)
            return divided(probe.file, probe.layout, size, self._settings, self._executor)
        return self._decoded(
            chunk for part in (probe, *probe.later_parts) for chunk in self._raw_chunks(part)
        )

    def _raw_chunks(self, probe: FileProbe) -> Iterator[RawChunk]:
        file, layout, size = probe.file, probe.layout, self._job_bytes(probe)
        # Where recordings take turns, their cuts must not depend on whether they are compressed.
        if probe.seekable and not (layout.keeps_order and self._has_turns):
            for ends in pairwise([0, *range(size // 4, file.size, size), file.size]):
                yield chunk_between(file, layout, *ends)
        else:
            with file.open() as content:
                yield from raw_chunks(file.name, content, layout, min(size, MAX_CHUNK_BYTES))

    def _decoded(self, chunks: Iterable[RawChunk]) -> Iterator[DecodedChunk]:
        under_way: deque[RawChunk] = deque()

        def job(chunk: RawChunk) -> Callable[[], DecodedChunk | PendingChunk]:
            under_way.append(chunk)
            return partial(self._reader(chunk.layout), chunk)

        for result in self._executor.map(map(job, chunks)):
            chunk = under_way.popleft()
            if self._inferred_too_much([result]):
                result = self._reader(chunk.layout)(chunk)
            yield self._finished(result)

    def _reader(self, layout: Layout) -> Callable[[RawChunk], DecodedChunk | PendingChunk]:
        if layout.needs_resolver:
            return partial(read_pending, settings=self._settings, withheld=self._pipeline.withheld)
        return partial(read_chunk, settings=self._settings)

    def _inferred_too_much(self, chunks: Iterable[DecodedChunk | PendingChunk]) -> bool:
        """Tell whether any of the next chunks was enriched unaware that an attribute had been withheld."""
        each = [set(chunk.batch.withheld) for chunk in chunks if isinstance(chunk, PendingChunk)]
        return bool(each) and any(
            before - own for before, own in pairwise([{*self._pipeline.withheld}, *each])
        )

    def _finished(self, chunk: DecodedChunk | PendingChunk) -> DecodedChunk:
        """Resolve a chunk's references, if it has any. Only this step needs the stream's order."""
        if isinstance(chunk, DecodedChunk):
            return chunk
        batch = run_job(partial(self._pipeline.resolved, chunk.pending))
        return DecodedChunk(chunk.facts, self._executor.held(batch))

    def _job_bytes(self, probe: FileProbe) -> int:
        if probe.layout.needs_resolver:
            return BLOCK_BYTES if self._has_turns else MAX_CHUNK_BYTES
        return min(
            max(int(probe.bytes_per_post * self._executor.posts_per_job), MIN_JOB_BYTES), MAX_JOB_BYTES
        )


def _is_small(probe: FileProbe) -> bool:
    within_limits = probe.file.size <= MAX_SMALL_FILE_BYTES and probe.estimated_posts <= MAX_SMALL_FILE_POSTS
    return within_limits and not probe.later_parts
