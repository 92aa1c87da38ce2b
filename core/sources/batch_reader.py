"""Divides each kind of input into jobs, and gives their results as batches in the input's own order."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby, pairwise

from trendtop.core.common.queues import POLL_SECONDS, BoundedQueue
from trendtop.core.common.streams import BLOCK_BYTES
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import Settings
from trendtop.core.sources.executor import Executor
from trendtop.core.sources.jobs import DecodedChunk, RawChunk, raw_chunks, read_chunk, read_range, read_whole
from trendtop.core.sources.notes import Notes
from trendtop.core.sources.parts import MissingParts
from trendtop.core.sources.pipes import MAX_CHUNK_BYTES, waiting_chunks
from trendtop.core.sources.probe import FileProbe

MIN_JOB_BYTES = 1 << 18
MAX_JOB_BYTES = 64 << 20
# Among several files, one worker decompresses and reads the whole of a file that is within both of these.
MAX_SMALL_FILE_BYTES = 6 << 20
MAX_SMALL_FILE_POSTS = 20_000


class BatchReader:
    """Reads files and pipes for one pass over the input, and tells `notes` of what is wrong in them."""

    def __init__(self, settings: Settings, executor: Executor, notes: Notes) -> None:
        self.stored_bytes = 0
        """How much has been read, before decompression."""
        self._settings, self._executor, self._notes = settings, executor, notes

    def files(self, probes: Sequence[FileProbe]) -> Iterator[tuple[FileProbe, Iterator[Batch]]]:
        """Yield each file with its batches. Files may be read side by side, but must be begun in order."""
        # The first file always comes in chunks, so that something is shown at once.
        small = {probe: self._job_bytes(probe) for probe in probes[1:] if _is_small(probe)}
        wholes = self._executor.map(
            partial(read_whole, probe.file, probe.layout, size, self._settings)
            for probe, size in small.items()
        )

        def chunks(probe: FileProbe) -> Iterator[DecodedChunk]:
            yield from (probe in small and next(wholes)) or self._file_chunks(probe)
            for part in probe.later_parts:
                yield from self._file_chunks(part)

        for probe in probes:
            yield probe, (batch for batch in self._batches(chunks(probe)) if batch is not None)

    def pipe(self, queue: BoundedQueue[RawChunk]) -> Iterator[Batch | None]:
        """Yield the batches of what arrives in `queue`, and None ten times a second while nothing does."""

        def announced(chunk: RawChunk) -> RawChunk:
            self._notes.layout(chunk.name, chunk.layout)
            for block in chunk.blocks if chunk.name not in self._notes.first_blocks else ():
                self._notes.first_blocks.setdefault(chunk.name, block)
            self._executor.expect(0 if chunk.layout.needs_resolver else chunk.stored_bytes)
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
        return Pipeline(self._settings, time_range=self._settings.time_range)

    def _batches(self, chunks: Iterable[DecodedChunk | None]) -> Iterator[Batch | None]:
        """Yield the batches of consecutive chunks, and name their problems by file and line."""
        lines: Counter[str] = Counter()
        parts = MissingParts(self._notes)
        for chunk in chunks:
            if chunk:
                for line, reason in chunk.problems:
                    self._notes.tell(f"{chunk.name}, line {lines[chunk.name] + line:,}: {reason}", "bad line")
                for remark in chunk.remarks:
                    self._notes.tell(f"{chunk.name}: {remark}", "remark")
                if chunk.damage:
                    self._notes.tell(
                        f"{chunk.name} {chunk.damage}; its posts up to there were read", "damaged"
                    )
                lines[chunk.name] += chunk.lines
                self.stored_bytes += chunk.stored_bytes
                if self._notes.layouts[chunk.name].keeps_order:
                    chunk.batch = parts.marked(chunk.name, chunk.batch)
            yield chunk.batch if chunk else None

    def _file_chunks(self, probe: FileProbe) -> Iterator[DecodedChunk]:
        file, layout, size = probe.file, probe.layout, self._job_bytes(probe)
        if probe.seekable and not layout.needs_resolver:
            ranges = pairwise([0, *range(size // 4, file.size, size), file.size])
            yield from self._executor.map(
                partial(read_range, file, layout, *ends, self._settings) for ends in ranges
            )
        else:
            with file.open() as content:
                yield from self._decoded(raw_chunks(file.name, content, layout, min(size, MAX_CHUNK_BYTES)))

    def _decoded(self, chunks: Iterable[RawChunk]) -> Iterator[DecodedChunk]:
        for needs_resolver, group in groupby(chunks, lambda chunk: chunk.layout.needs_resolver):
            if needs_resolver:
                for chunk in group:
                    yield self._executor.adopt(read_chunk(chunk, self._settings, self._pipeline))
            else:
                yield from self._executor.map(partial(read_chunk, chunk, self._settings) for chunk in group)

    def _job_bytes(self, probe: FileProbe) -> int:
        if probe.layout.needs_resolver:
            # Files that overlap take turns at the pipeline, and the turns must be the same on any executor.
            return BLOCK_BYTES
        return min(
            max(int(probe.bytes_per_post * self._executor.posts_per_job), MIN_JOB_BYTES), MAX_JOB_BYTES
        )


def _is_small(probe: FileProbe) -> bool:
    within_limits = probe.file.size <= MAX_SMALL_FILE_BYTES and probe.estimated_posts <= MAX_SMALL_FILE_POSTS
    return within_limits and not probe.layout.needs_resolver
