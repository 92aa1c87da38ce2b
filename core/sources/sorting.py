"""Sorts more events than fit in memory: sorted runs go to a temporary file, and are merged from there."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

import numpy as np

from trendtop.core.common.errors import no_room
from trendtop.core.model.batch import Batch, ControlEvent
from trendtop.core.sources.keyed import SERIALS_A_FILE, KeyedBatch, SortKey, of_events
from trendtop.core.sources.merge import MOST_OPEN, SortedRun, merged
from trendtop.core.sources.order import Order, extremes

RUN_EVENTS = 64_000
PIECE_EVENTS = 1500


class _Run(NamedTuple):
    start: SortKey
    offset: int
    pieces: int


class Sorted:
    """Events in the order of their places, to be read any number of times."""

    def __init__(self, pieces: Iterable[KeyedBatch]) -> None:
        self.posts = 0
        self.extremes = np.zeros(0)
        try:
            # It has no name, so it goes when the process does, however that ends.
            self._file = tempfile.TemporaryFile(prefix="trendtop-")  # noqa: SIM115
        except OSError as error:
            raise no_room("sort", error) from None
        try:
            self._runs = [self._write(_cut(run)) for run in self._gathered(pieces)]
            while len(self._runs) > MOST_OPEN:
                groups = [self._runs[at : at + MOST_OPEN] for at in range(0, len(self._runs), MOST_OPEN)]
                self._runs = [
                    self._write(cut for part in self._merged(runs) for cut in _cut(part)) for runs in groups
                ]
        except BaseException:
            self.close()
            raise

    def lane(self) -> SortedRun:
        return SortedRun(min((run.start for run in self._runs), default=(-inf, 0)), self._merged(self._runs))

    def batches(self) -> Iterator[Batch]:
        return (piece.batch for piece in self._merged(self._runs))

    def close(self) -> None:
        self._file.raw.close()

    def _gathered(self, pieces: Iterable[KeyedBatch]) -> Iterator[KeyedBatch]:
        held, size = [], 0
        for piece in pieces:
            held.append(piece)
            size += max(len(piece), 100)
            self.posts += len(piece.batch)
            self.extremes = extremes(np.append(self.extremes, piece.batch.times))
            if size >= RUN_EVENTS:
                run, held, size = KeyedBatch.join(held), [], 0
                yield run
        if held:
            yield KeyedBatch.join(held)

    def _write(self, pieces: Iterable[KeyedBatch]) -> _Run:
        start, count = None, 0
        offset = self._file.seek(0, os.SEEK_END)
        for piece in pieces:
            start = start or (piece.place(0) if piece else None)
            count += 1
            try:
                self._file.seek(0, os.SEEK_END)
                pickle.dump(piece, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
            except OSError as error:
                raise no_room("sort", error) from None
        return _Run(start or (inf, 0), offset, count)

    def _read(self, run: _Run) -> Iterator[KeyedBatch]:
        offset = run.offset
        for _ in range(run.pieces):
            self._file.seek(offset)
            piece = pickle.load(self._file)
            offset = self._file.tell()
            yield piece

    def _merged(self, runs: list[_Run]) -> Iterator[KeyedBatch]:
        lanes = [SortedRun(run.start, self._read(run)) for run in sorted(runs)]
        return (piece for piece in merged(lanes) if piece is not None)


def unsorted_pieces(
    batches: Iterable[Batch], number: int, order: Order, first: float
) -> Iterator[KeyedBatch]:
    """Give places to the events of a file that is out of order, whose first post has the time `first`.

    A notice has no time of its own, and must not end up ahead of the post that it withdraws.
    """
    backwards = order is Order.NEWEST_FIRST
    serial, previous = 0, first
    held: Batch | None = None
    for batch, last in _marking_last(batches):
        # Notices at the end wait for the post after them.
        if held is not None:
            batch = Batch.join([held, batch])
        held = None
        if not last and len(batch.controls) and batch.controls["post"][-1] == len(batch):
            batch, held = batch.split(len(batch))
        before = np.append(previous, batch.times)
        after = np.append(batch.times, before[-1])
        previous, at, kinds = before[-1], batch.controls["post"], batch.controls["kind"]
        of_controls = np.where(backwards | (kinds == ControlEvent.SUPERSEDE), after[at], before[at])
        if order is Order.SHUFFLED:
            of_controls[(kinds == ControlEvent.DELETE) | (kinds == ControlEvent.ACCOUNT_GONE)] = inf
        times = of_events(batch, batch.times, of_controls)
        serials = serial + 1 + np.arange(len(times))
        serial += len(times)
        yield KeyedBatch(
            batch, times, number * SERIALS_A_FILE + (SERIALS_A_FILE - serials if backwards else serials)
        )


def _marking_last(batches: Iterable[Batch]) -> Iterator[tuple[Batch, bool]]:
    remaining = iter(batches)
    batch = next(remaining, None)
    while batch is not None:
        following = next(remaining, None)
        yield batch, following is None
        batch = following


def _cut(piece: KeyedBatch) -> Iterator[KeyedBatch]:
    order = piece.order()
    for at in range(0, len(order) or 1, PIECE_EVENTS):
        yield piece.take(order[at : at + PIECE_EVENTS], counts=at == 0)
