"""Sorts more events than fit in memory: sorted runs go to a temporary file, and are merged from there."""

import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from math import inf
from typing import TypeAlias

import numpy as np

from trendtop.core.common.errors import no_room
from trendtop.core.model.clock import extremes
from trendtop.core.sources.keyed import KeyedBatch, SortKey
from trendtop.core.sources.merge import MAX_OPEN_RUNS, SortedRun, merged

EVENTS_PER_RUN = 64_000
"""How many are sorted in memory at once."""
EVENTS_PER_BATCH = 1500
"""How many of a run's are read back at once."""
_MIN_BATCH_WEIGHT = 100
"""Even an empty batch takes the memory of this many events."""

_StoredRun: TypeAlias = list[tuple[SortKey, int]]
"""For each batch of a run: its first key, and its offset in the file."""


class ExternalSort:
    """Sorts events by their keys, on disk. After `add` and `finish`, they can be read any number of times."""

    def __init__(self) -> None:
        self.posts = 0
        self.extremes = np.zeros(0)
        """The earliest and latest of the posts' times, as `clock.extremes` gives them."""
        self._held: list[KeyedBatch] = []
        self._runs: list[_StoredRun] = []
        try:
            # It has no name, so it goes when the process does, however that ends.
            self._file = tempfile.TemporaryFile(prefix="trendtop-")  # noqa: SIM115
        except OSError as error:
            raise no_room("sort", error) from None

    def add(self, keyed: KeyedBatch) -> None:
        """Take more events, in any order. Raises `TrendtopError` if the temporary folder has no room."""
        self._held.append(keyed)
        self.posts += len(keyed.batch)
        self.extremes = extremes(np.append(self.extremes, keyed.batch.times))
        if sum(max(len(held), _MIN_BATCH_WEIGHT) for held in self._held) >= EVENTS_PER_RUN:
            self._store([KeyedBatch.join(self._held)])
            self._held = []

    def finish(self) -> None:
        """Store the last events, and merge runs until few enough are left to be read side by side."""
        if self._held:
            self._store([KeyedBatch.join(self._held)])
            self._held = []
        while (excess := len(self._runs) - MAX_OPEN_RUNS) > 0:
            count = min(excess + 1, MAX_OPEN_RUNS)
            group, self._runs = self._runs[:count], self._runs[count:]
            self._store(self._merged(group))

    def batches(self) -> Iterator[KeyedBatch]:
        """Yield all the events in order."""
        return self._merged(self._runs)

    def close(self) -> None:
        """Delete the temporary file."""
        self._file.raw.close()

    def _store(self, batches: Iterable[KeyedBatch]) -> None:
        """Write one run. Each batch is sorted here, but must come wholly after the batch before it."""
        run: _StoredRun = []
        for keyed in batches:
            order = keyed.order()
            for at in range(0, len(order) or 1, EVENTS_PER_BATCH):
                stored = keyed.take(order[at : at + EVENTS_PER_BATCH], counts=at == 0)
                try:
                    run.append((stored.key(0) if stored else (-inf, 0), self._file.seek(0, os.SEEK_END)))
                    pickle.dump(stored, self._file, pickle.HIGHEST_PROTOCOL)
                    self._file.flush()
                except OSError as error:
                    raise no_room("sort", error) from None
        self._runs.append(run)

    def _read(self, run: _StoredRun) -> Iterator[KeyedBatch]:
        for _, offset in run:
            self._file.seek(offset)
            yield pickle.load(self._file)

    def _merged(self, runs: list[_StoredRun]) -> Iterator[KeyedBatch]:
        opened = [SortedRun(run[0][0], self._read(run)) for run in sorted(runs)]
        return (keyed for keyed in merged(opened) if keyed is not None)
