"""From paths to batches in time order."""

import heapq
import os
import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from trendtop.core.common.callbacks import OnNote, OnProgress, Paths, Stage, ignore
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.formats import NoPosts
from trendtop.core.formats.layout import Layout
from trendtop.core.model.batch import Batch, empty_batch
from trendtop.core.model.settings import Settings
from trendtop.core.sources.catalogue import Catalogue
from trendtop.core.sources.estimates import Extent, estimate
from trendtop.core.sources.files import USUAL_EXPANSION, File, InputFiles
from trendtop.core.sources.jobs import warm_up
from trendtop.core.sources.keyed import KeyedBatch
from trendtop.core.sources.lanes import Lanes
from trendtop.core.sources.merge import SortedRun, merged
from trendtop.core.sources.notes import Notes
from trendtop.core.sources.order import Disordered
from trendtop.core.sources.pipes import Arrivals, followed, piped, recording_in
from trendtop.core.sources.pool import Executor, Pool
from trendtop.core.sources.sorting import Sorted

__all__ = ["Disordered", "Paths", "Reading", "read_batches"]


class Reading:
    """Files, folders, archives and pipes, as one stream. Use it in a `with`: it owns processes and files.

    `on_note(text)` hears of skipped files and bad lines. `on_progress(stage, fraction)` hears of
    "Unpacking", "Opening", "Sorting" and "Reading". With `follow`, the input is a recording that may grow.
    A caller that cannot start again says so with `restartable`, and then every file is sorted first.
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
        runner: Executor | None = None,
    ) -> None:
        self.names = [
            os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
        ]
        self.progress: float | None = None
        """The share read, in the latest `batches()`; None for pipes and followed files."""
        self._settings = settings = settings or Settings()
        self._notes, self._on_progress = Notes(on_note), on_progress
        self._sorted: tuple[list[File], Sorted] | None = None
        self._pass: ExitStack | None = None
        self._stepping = threading.RLock()
        self._interrupted = False
        if not self.names:
            raise SettingsError("no input; name a file, a folder, or - for standard input")
        if (span := settings.time_range)[0] >= span[1]:
            raise SettingsError("the span is empty; --from must come before --to")
        with ExitStack() as owned:
            self._listing = owned.enter_context(closing(InputFiles(self._notes.tell, on_progress)))
            self._listing.add(self.names)
            files = self._listing.files
            if not files and self.rereadable:
                raise NoPosts(
                    f"{', '.join(self.names)} holds no files; name a folder or an archive that does"
                )
            self._followed = [recording_in(files, settings)] if follow and files else []
            files = [] if follow else files
            self._runner = runner or owned.enter_context(
                closing(Pool(settings.workers, partial(warm_up, settings)))
            )
            self._runner.expect(sum(map(_unpacked_size, files)))
            trusting = restartable and self.rereadable
            self._catalogue = Catalogue(
                files, settings, self._runner, self._notes, on_progress, trusting=trusting
            )
            self._owned = owned.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Safe while another thread is waiting for a batch."""
        self._end_pass()
        if self._sorted:
            self._sorted[1].close()
        self._owned.close()

    @property
    def rereadable(self) -> bool:
        return not self._listing.pipes

    @property
    def layouts(self) -> dict[str, Layout]:
        """By the name of each file or pipe that holds posts; complete once the input has been read."""
        return self._notes.layouts

    @property
    def first_time(self) -> float | None:
        """An estimate, like the next two, and None for pipes. Asking for one sorts what needs sorting."""
        return self._extent and self._extent.first

    @property
    def last_time(self) -> float | None:
        return self._extent and self._extent.last

    @property
    def estimated_posts(self) -> int | None:
        return self._extent and round(self._extent.posts)

    def batches(self) -> Iterator[Batch]:
        """All the input from its start. The iterator from an earlier call ends.

        While a pipe or a followed file is silent, an empty batch comes ten times a second.
        Raises `Disordered` if a file proves to need sorting: call again, and feed a new engine.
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

    def _end_pass(self) -> None:
        self._interrupted = True
        with self._stepping:
            self._interrupted = False
            if self._pass:
                self._pass.close()

    def _batches(self, owned: ExitStack) -> Generator[Batch, None, None]:
        store = self._sort()
        lanes = Lanes(self._catalogue, self._settings, self._runner, self._notes)
        arriving = [(pipe.name, partial(piped, pipe, self._settings)) for pipe in self._listing.pipes]
        arriving += [(file.name, partial(followed, file.path, self._settings)) for file in self._followed]
        early = [
            lanes.of_arrivals(name, owned.enter_context(closing(Arrivals(loads)))) for name, loads in arriving
        ]
        early += [lanes.of_sorted(store)] if store else []
        every = heapq.merge(early, lanes.of_ordered_files(), key=lambda lane: lane.start)
        self.progress = None if arriving else 0.0
        total = self._catalogue.stored()
        for piece in merged(every, lambda rest: [owned.enter_context(closing(self._gathered(rest))).lane()]):
            self.progress = None if arriving else min(lanes.stored / total, 1.0)
            self._report(Stage.READING, self.progress)
            yield empty_batch() if piece is None else piece.batch
        if damaged := self._listing.cut_archives + self._catalogue.damaged():
            yield empty_batch(bad=damaged)
        self.progress = None if arriving else 1.0
        self._notes.sum_up()

    def _sort(self) -> Sorted | None:
        """The files that are out of order, sorted; they stay so for later passes."""
        self._catalogue.complete()
        files = [found.file for found in self._catalogue.unordered()]
        if files and (not self._sorted or self._sorted[0] != files):
            lanes = Lanes(self._catalogue, self._settings, self._runner, self._notes)
            total = sum(file.size for file in files)

            def pieces() -> Iterator[KeyedBatch]:
                for piece in lanes.unsorted_pieces():
                    self._report(Stage.SORTING, min(lanes.stored / total, 1.0))
                    yield piece

            if self._sorted:
                self._sorted[1].close()
            self._sorted = files, Sorted(pieces())
        return self._sorted and self._sorted[1]

    def _gathered(self, lanes: Iterator[SortedRun]) -> Sorted:
        def pieces() -> Iterator[KeyedBatch]:
            for piece in (piece for lane in lanes for piece in lane.pieces if piece is not None):
                self._report(Stage.SORTING, None)
                yield piece

        return Sorted(pieces())

    def _report(self, stage: Stage, fraction: float | None) -> None:
        if self._interrupted:
            raise TrendtopError("reading was interrupted")
        self._on_progress(stage, fraction)

    @cached_property
    def _extent(self) -> Extent | None:
        if self._listing.pipes or self._followed:
            return None
        with self._stepping:
            return estimate(self._catalogue, self._sort()).within(*self._settings.time_range)


def read_batches(
    paths: Paths, settings: Settings | None = None, *, on_note: OnNote = ignore
) -> Iterator[Batch]:
    """The input in time order, for `Engine.add`. Files are sorted first, so no batch is ever taken back."""
    with Reading(paths, settings, on_note=on_note, restartable=False) as reading:
        yield from reading.batches()


def _unpacked_size(file: File) -> int:
    packed = Path(file.name).suffix.lower() in (".gz", ".bz2", ".xz", ".zst")
    return file.size * (USUAL_EXPANSION if packed else 1)
