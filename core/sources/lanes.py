"""How each kind of input is divided into jobs, and their results made a lane of the merge."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cached_property, partial
from itertools import chain, count, tee
from math import inf

from trendtop.core.common.streams import BLOCK_BYTES
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import Settings
from trendtop.core.sources.catalogue import Catalogue
from trendtop.core.sources.jobs import Part, RawChunk, loads, read_load, read_range, read_whole
from trendtop.core.sources.keyed import SERIALS_A_FILE, KeyedBatch, SortKey
from trendtop.core.sources.merge import SortedRun
from trendtop.core.sources.notes import Notes
from trendtop.core.sources.order import first_time, placed
from trendtop.core.sources.pipes import Arrivals
from trendtop.core.sources.pool import Executor, Ready
from trendtop.core.sources.probe import FileProbe
from trendtop.core.sources.sorting import Sorted, unsorted_pieces

SMALLEST_JOB_BYTES = 1 << 18
LARGEST_JOB_BYTES = 64 << 20
LARGEST_LOAD_BYTES = 4 << 20
"""Of a job whose bytes are handed over with it."""
SMALL_FILE_POSTS = 20_000
SMALL_FILE_BYTES = 6 << 20
"""As stored. Among several files, one worker unpacks and reads the whole of one this small."""


class Lanes:
    """One pass over the input."""

    def __init__(self, catalogue: Catalogue, settings: Settings, runner: Executor, notes: Notes) -> None:
        self.stored = 0
        """The bytes read so far."""
        self._catalogue, self._settings, self._runner, self._notes = catalogue, settings, runner, notes
        self._spare_serials = count((len(catalogue.numbers) + 1) * SERIALS_A_FILE, SERIALS_A_FILE)

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self._settings, time_range=self._settings.time_range)

    def of_ordered_files(self) -> Iterator[SortedRun]:
        for found, batches in self._of_files(self._catalogue.ordered()):
            start = found.first, self._catalogue.numbers[found.file] * SERIALS_A_FILE
            on_disorder = None if found.layout.keeps_order else partial(self._catalogue.disordered, found)
            yield self._lane(found.file.name, start, batches, on_disorder)

    def of_arrivals(self, name: str, arrivals: Arrivals) -> SortedRun:
        return self._lane(name, (-inf, next(self._spare_serials)), self._batches(self._arriving(arrivals)))

    def of_sorted(self, store: Sorted) -> SortedRun:
        """`store` holds the `unsorted_pieces`."""
        files = [found.file for found in self._catalogue.unordered()]
        size = sum(file.size for file in files)

        def batches() -> Iterator[Batch]:
            for batch in store.batches():
                self.stored += size * len(batch) // max(store.posts, 1)
                yield batch

        start = first_time(store.extremes, self._settings), next(self._spare_serials)
        return self._lane(files[0].name if len(files) == 1 else "the sorted files", start, batches())

    def unsorted_pieces(self) -> Iterator[KeyedBatch]:
        for found, batches in self._of_files(self._catalogue.unordered()):
            yield from unsorted_pieces(batches, self._catalogue.numbers[found.file], found.order, found.first)

    def _lane(
        self,
        name: str,
        start: SortKey,
        batches: Iterable[Batch | None],
        on_disorder: Callable[[], None] | None = None,
    ) -> SortedRun:
        on_disorder = on_disorder or partial(self._notes.unsorted, name)
        on_repair = partial(self._notes.repaired, name)
        return SortedRun(start, placed(batches, start, self._settings, on_disorder, on_repair))

    def _of_files(self, surveys: Iterable[FileProbe]) -> Iterator[tuple[FileProbe, Iterator[Batch]]]:
        """Each file's batches, which must be begun in this order."""
        listed, coming = tee(surveys)
        wholes = self._runner.ahead(self._whole_job(found, index) for index, found in enumerate(coming))
        for found in listed:
            yield found, (batch for batch in self._batches(self._parts(found, wholes)) if batch is not None)

    def _batches(self, parts: Iterable[Part | None]) -> Iterator[Batch | None]:
        for part in self._notes.watch(parts):
            self.stored += part.stored if part else 0
            yield part.batch if part else None

    def _whole_job(self, found: FileProbe, index: int) -> Callable[[], list[Part] | None] | Ready[None]:
        # The first file comes in pieces, so that something is shown at once.
        small = found.file.size <= SMALL_FILE_BYTES and found.rough_posts <= SMALL_FILE_POSTS
        if not index or not small or found.layout.needs_memory:
            return Ready(None, pause=False)
        return partial(read_whole, found.file, found.layout, self._job_bytes(found), self._settings)

    def _parts(self, found: FileProbe, wholes: Iterator[list[Part] | None]) -> Iterator[Part]:
        whole = next(wholes)
        later = self._catalogue.surveyed(self._catalogue.later_parts.get(found.file, []))
        while whole:
            yield whole.pop(0)
        for part in chain([found] if whole is None else [], later):
            yield from self._runner.ahead(self._jobs(part))

    def _jobs(self, found: FileProbe) -> Iterator[Callable[[], Part] | Ready[Part]]:
        file, layout, size = found.file, found.layout, self._job_bytes(found)
        if found.ranged and not layout.needs_memory:
            start = 0
            while start < file.size:
                stop = min(start + (size if start else size // 4), file.size)
                yield partial(read_range, file, layout, start, stop, self._settings)
                start = stop
        else:
            with file.open() as content:
                yield from map(self._job, loads(file.name, content, layout, min(size, LARGEST_LOAD_BYTES)))

    def _job(self, load: RawChunk) -> Callable[[], Part] | Ready[Part]:
        if load.layout.needs_memory:
            return Ready(read_load(load, self._settings, self._pipeline))
        return partial(read_load, load, self._settings)

    def _arriving(self, arrivals: Arrivals) -> Iterator[Part | None]:
        def jobs() -> Iterator[Callable[[], Part | None] | Ready[Part | None]]:
            for load in arrivals:
                if load:
                    self._notes.layout(load.name, load.layout)
                    self._runner.expect(0 if load.layout.needs_memory else load.stored)
                yield self._job(load) if load else Ready(None)

        with closing(arrivals):
            for part in self._runner.ahead(jobs()):
                if part or not arrivals.wait():
                    yield part

    def _job_bytes(self, found: FileProbe) -> int:
        if found.layout.needs_memory:
            # Files that overlap take turns at the resolver, and the turns must be the same everywhere.
            return BLOCK_BYTES
        wanted = int(found.bytes_a_post * self._runner.posts_a_job)
        return min(max(wanted, SMALLEST_JOB_BYTES), LARGEST_JOB_BYTES)
