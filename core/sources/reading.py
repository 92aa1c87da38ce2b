"""Reads any mix of files, folders, archives and pipes as one stream of batches in time order."""

import heapq
import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cached_property, partial
from itertools import count
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any, Self

import numpy as np

from trendtop.core.common.callbacks import OnNote, OnProgress, Paths, Stage, ignore, log_note
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.layout import Layout
from trendtop.core.model.batch import Batch, empty_batch
from trendtop.core.model.clock import plausible_range
from trendtop.core.model.settings import Settings
from trendtop.core.sources.batch_reader import BatchReader
from trendtop.core.sources.ending import last_time_of
from trendtop.core.sources.estimates import Extent, estimate
from trendtop.core.sources.executor import Executor
from trendtop.core.sources.files import File, InputFiles, Pipe
from trendtop.core.sources.jobs import blocks_of, warm_up
from trendtop.core.sources.keyed import SERIALS_PER_FILE, KeyedBatch, SortKey, is_empty
from trendtop.core.sources.merge import SortedRun, merged
from trendtop.core.sources.notes import Notes
from trendtop.core.sources.order import Disordered, Order, keyed_for_sorting, keyed_in_order
from trendtop.core.sources.pipes import read_in_thread, recording_in
from trendtop.core.sources.pool import Pool
from trendtop.core.sources.probe import FileProbe, probe_files
from trendtop.core.sources.sorting import ExternalSort
from trendtop.core.sources.wild_runs import RunCorrector
from trendtop.core.store.folder import is_store

__all__ = ["Disordered", "Paths", "Reading", "read_batches"]

_SMALL_BATCH_POSTS = 100
"""Smaller batches, as small files give, are joined: any batch costs the window as much as so many posts."""
_MAX_JOINED_BATCHES = 64


class Reading:
    """Opens saved input, and reads it in time order. Use it in a `with`, since it owns processes and files.

    `paths` are files, folders, archives or pipes; "-" is standard input. `on_note(text)` hears of skipped
    files and bad lines. `on_progress(stage, fraction)` hears of "Unpacking", "Opening", "Sorting" and
    "Reading". With `follow`, the input is a recording that may grow. Unless `restartable`, every file is
    sorted first, so that `Disordered` is never raised. `executor` takes the place of the local workers.
    Raises `TrendtopError` if the input cannot be read or holds no posts.
    """

    def __init__(
        self,
        paths: Paths,
        settings: Settings | None = None,
        *,
        on_note: OnNote = ignore,
        on_progress: OnProgress = ignore,
        follow: bool = False,
        restartable: bool = True,
        executor: Executor | None = None,
    ) -> None:
        names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        self.progress: float | None = None
        """The share of the input that the latest `batches()` has read; None for pipes and followed files."""
        self._settings = settings = settings or Settings()
        self.notes, self._on_progress = Notes(on_note), on_progress
        self._pass: ExitStack | None = None
        self._stepping = threading.RLock()
        self._interrupted = False
        self._last_growth: float | None = None
        self._sorted: ExternalSort | None = None
        if not names:
            raise SettingsError("no input; name a file, a folder, or - for standard input")
        if settings.time_range[0] >= settings.time_range[1]:
            raise SettingsError("the span is empty; --from must come before --to")
        with ExitStack() as owned:
            listing = owned.enter_context(closing(InputFiles(self.notes.tell, on_progress)))
            stores = [name for name in dict.fromkeys(names) if is_store(Path(name))]
            listing.add([name for name in names if name not in stores])
            files = listing.files
            for store in stores:
                from trendtop.core.sources.stored import files_of_store

                files += files_of_store(Path(store), *settings.time_range)
            self.rereadable = not listing.pipes
            """Whether `batches()` may be called again."""
            if not files and self.rereadable:
                raise NoPosts(f"{', '.join(names)} holds no files; name a folder or an archive that does")
            self._streams: list[Pipe | File] = [*listing.pipes]
            if follow and files:
                self._streams.append(recording_in(files, settings))
                files = []
                self._note_growth()
            self._executor = executor or owned.enter_context(
                closing(Pool(settings.workers, partial(warm_up, settings)))
            )
            self._executor.expect(sum(file.estimated_bytes for file in files))
            probes, damaged = probe_files(files, settings, self._executor, self.notes, on_progress)
            self._damaged = listing.cut_archives + damaged
            self._numbers = {probe: number for number, probe in enumerate(probes)}
            self._choose_files_to_sort(every=not (restartable and self.rereadable))
            self._owned = owned.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """End the workers and delete the temporary files. Another thread may be waiting for a batch."""
        self._end_pass()
        self._owned.close()

    @property
    def layouts(self) -> dict[str, Layout]:
        """The layout of each file or pipe that holds posts, by name. A pipe's is known once it is read."""
        return self.notes.layouts

    def first_block(self, name: str) -> Any:
        """Return the first records of one of the files in `layouts`, as its layout's `decode` takes them."""
        for probe in self._numbers:
            if probe.file.name == name:
                with probe.file.open() as content:
                    return next(blocks_of(name, content, probe.layout), None)
        return self.notes.first_blocks.get(name)

    @property
    def last_growth(self) -> float | None:
        """When the followed file last gave more bytes, by `time.monotonic`; None if nothing is followed."""
        return self._last_growth

    @property
    def first_time(self) -> float | None:
        """An estimate of the first post's time, or None for a pipe. Asking sorts what needs sorting."""
        return self._extent and self._extent.first

    @property
    def last_time(self) -> float | None:
        """An estimate of the last post's time, as for `first_time`."""
        return self._extent and self._extent.last

    @property
    def estimated_posts(self) -> int | None:
        """An estimate of the number of posts, as for `first_time`."""
        return self._extent and round(self._extent.posts)

    def find_last_time(self) -> float | None:
        """Return the time of the files' last post, in any span. This decompresses them all."""
        with self._stepping:
            return last_time_of(self._ordered, self._sorted_files())

    def batches(self) -> Iterator[Batch]:
        """Read all the input from its start. The iterator from an earlier call ends.

        While a pipe or a followed file is silent, an empty batch comes ten times a second, and only then.
        Raises `Disordered`, at most once, if a file proves to need sorting: call again, with a new engine.
        """
        if self._pass and not self.rereadable:
            raise SettingsError("a pipe cannot be read again; save it to a file, and name that")
        self._end_pass()
        self._pass = owned = ExitStack()
        steps = owned.enter_context(closing(self._batches(owned)))

        def step() -> Batch | None:
            with self._stepping:
                return next(steps, None)

        return (batch for batch in iter(step, None) if batch is not None)

    def _choose_files_to_sort(self, *, every: bool) -> None:
        """Divide the files into those that are sorted first and those that are merged as they are."""
        self._unordered: list[FileProbe] = []
        self._ordered: list[FileProbe] = []
        for probe in self._numbers:
            trusted = probe.layout.keeps_order or (probe.order is Order.IN_TIME and not every)
            (self._ordered if trusted else self._unordered).append(probe)
        self._ordered.sort(key=lambda probe: probe.first)

    def _note_growth(self) -> None:
        self._last_growth = monotonic()

    def _end_pass(self) -> None:
        self._interrupted = True
        with self._stepping:
            self._interrupted = False
            if self._pass:
                self._pass.close()

    def _batches(self, owned: ExitStack) -> Generator[Batch, None, None]:
        reader = BatchReader(self._settings, self._executor, self.notes)
        total = sum(probe.stored_bytes for probe in self._numbers)
        self.progress = None if self._streams else 0.0
        held: list[Batch] = []
        for keyed in merged(
            self._runs(reader, owned), lambda rest: self._sort(rest, owned, lambda: None).batches()
        ):
            self.progress = None if self._streams else min(reader.stored_bytes / total, 1.0)
            self._report(Stage.READING, self.progress)
            if keyed is None:
                yield empty_batch()
            elif not is_empty(batch := keyed.batch):
                is_small = len(batch) < _SMALL_BATCH_POSTS and not (self._streams or batch.gaps)
                if held and (not is_small or len(held) == _MAX_JOINED_BATCHES):
                    yield Batch.join(held)
                    held = []
                if is_small:
                    held.append(batch)
                else:
                    yield batch
        if held:
            yield Batch.join(held)
        if self._damaged:
            yield empty_batch(bad=self._damaged)
        self.progress = None if self._streams else 1.0
        self.notes.sum_up()

    def _runs(self, reader: BatchReader, owned: ExitStack) -> Iterator[SortedRun]:
        """Return a run for each pipe, each ordered file and the sorted files together, by their starts."""

        def sorted_batches(name: str, sorter: ExternalSort, last: float) -> Iterator[Batch]:
            size = sum(probe.stored_bytes for probe in self._unordered)
            for keyed in sorter.batches():
                reader.stored_bytes += size * len(keyed.batch) // max(sorter.posts, 1)
                # Sorting gathers the posts that are dated far ahead, where no later post contradicts them.
                for stated in keyed.batch.times[keyed.batch.times > last][:1]:
                    self.notes.corrected(name, stated, last)
                    np.minimum(keyed.batch.times, last, out=keyed.batch.times)
                yield keyed.batch

        sorter, others = self._sorted_files(), []
        # At equal times, the files that are merged as they are come first.
        serials = count((len(self._numbers) + 1) * SERIALS_PER_FILE, SERIALS_PER_FILE)
        for source in self._streams:
            queue = read_in_thread(source, self._settings, self._note_growth)
            owned.callback(queue.close, timeout=0)
            others.append(self._run(source.name, (-inf, next(serials)), reader.pipe(queue)))
        if sorter:
            name = self._unordered[0].file.name if len(self._unordered) == 1 else "the sorted files"
            first, last = plausible_range(sorter.extremes, sorter.posts)
            others.append(
                self._run(name, (min(first, last), next(serials)), sorted_batches(name, sorter, last))
            )
        ordered = (
            self._run(
                probe.file.name,
                (probe.first, self._numbers[probe] * SERIALS_PER_FILE),
                batches,
                sortable=not probe.layout.keeps_order,
            )
            for probe, batches in reader.files(self._ordered, side_by_side=True)
        )
        return heapq.merge(others, ordered, key=lambda run: run.start)

    def _run(
        self, name: str, start: SortKey, batches: Iterable[Batch | None], *, sortable: bool = False
    ) -> SortedRun:
        def on_disorder() -> None:
            if sortable:
                # One file that hid its disorder suggests that others do, and each would cost a new start.
                self._choose_files_to_sort(every=True)
                self._sorted = None
                raise Disordered(f"{name} is not in time order; starting again, to sort it first")
            self.notes.tell(f"{name} goes back in time; a pipe or a recording is read as it comes")

        on_correction = partial(self.notes.corrected, name)
        return SortedRun(start, keyed_in_order(batches, start, self._settings, on_disorder, on_correction))

    def _sorted_files(self) -> ExternalSort | None:
        """Sort the files that need it, unless an earlier pass has."""
        if self._unordered and not self._sorted:
            correctors = {
                probe: RunCorrector(partial(self.notes.corrected, probe.file.name))
                for probe in self._unordered
            }
            sorter = self._sort_files(correctors)
            if any(corrector.found_runs for corrector in correctors.values()):
                sorter.close()
                sorter = self._sort_files(correctors)
            self._sorted = sorter
        return self._sorted

    def _sort_files(self, correctors: dict[FileProbe, RunCorrector]) -> ExternalSort:
        reader = BatchReader(self._settings, self._executor, self.notes)
        total = sum(probe.stored_bytes for probe in self._unordered)
        batches = (
            keyed
            for probe, batches in reader.files(self._unordered)
            for keyed in keyed_for_sorting(
                correctors[probe].batches(batches), self._numbers[probe], probe.order, probe.first
            )
        )
        return self._sort(batches, self._owned, lambda: min(reader.stored_bytes / total, 1.0))

    def _sort(
        self, batches: Iterable[KeyedBatch], owner: ExitStack, progress: Callable[[], float | None]
    ) -> ExternalSort:
        sorter = owner.enter_context(closing(ExternalSort()))
        for keyed in batches:
            self._report(Stage.SORTING, progress())
            sorter.add(keyed)
        sorter.finish()
        return sorter

    def _report(self, stage: Stage, fraction: float | None) -> None:
        if self._interrupted:
            raise TrendtopError("reading was interrupted")
        self._on_progress(stage, fraction)

    @cached_property
    def _extent(self) -> Extent | None:
        with self._stepping:
            if self._streams:
                return None
            return estimate(self._ordered, self._sorted_files(), *self._settings.time_range)


def read_batches(
    paths: Paths, settings: Settings | None = None, *, on_note: OnNote = log_note
) -> Iterator[Batch]:
    """Yield the posts in `paths` as batches in time order, for `Engine.add`.

    The arguments are those of `Reading`. Every file is sorted first, so no batch is ever taken back.
    """
    with Reading(paths, settings, on_note=on_note, restartable=False) as reading:
        yield from reading.batches()
