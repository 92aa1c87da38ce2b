"""Plays a store's snapshots to one console, which reads them itself and so costs the service nothing."""

import time
from bisect import bisect_right
from math import inf
from pathlib import Path

from trendtop.core.model.messages import Chapter, Seek, Status
from trendtop.core.model.snapshot import Snapshot
from trendtop.core.service.saved import SnapshotPlayer
from trendtop.core.store.folder import read_manifest
from trendtop.core.store.results import Results

REREAD_SECONDS = 10.0


class StoredPast(SnapshotPlayer):
    """Plays the snapshots that a store has, while more are added and the oldest are removed."""

    def __init__(self, store: Path) -> None:
        super().__init__(store.absolute().name, read_manifest(store).settings)
        self._store, self._results = store, Results(store)
        self._moments: list[Chapter] = []
        self._read_at = -inf
        self.has_snapshots()

    @property
    def end(self) -> float:
        """The time of the newest snapshot that is known."""
        return max(self._times[-1:], default=-inf)

    def has_snapshots(self) -> bool:
        """Tell whether there is anything to play, looking at the store again if that is due."""
        if time.monotonic() >= self._read_at + REREAD_SECONDS:
            shown = self._times[int(self._playback.position)] if self._times else inf
            # A new connection, since `rebuild` replaces the file.
            self._results.close()
            self._results = Results(self._store)
            self._times, self._moments = self._results.times(), self._results.breakouts()
            self._playback.position = max(bisect_right(self._times, shown) - 1, 0)
            self._read_at = time.monotonic()
        return bool(self._times)

    def go_to_end(self) -> None:
        """Show the newest snapshot."""
        self._read_at = -inf
        self.has_snapshots()
        self.send(Seek(inf))

    def describe(self, status: Status) -> None:
        """Add to a status how far back one can go, and the break-outs on the way."""
        status.store = str(self._store.absolute())
        if self.has_snapshots():
            status.first, status.last = self._times[0], max(self._times[-1], status.clock or 0)
            status.seekable, status.breakouts = True, self._moments

    def close(self) -> None:
        """Close the results."""
        self._results.close()

    def _snapshot(self, index: int) -> Snapshot:
        # The next one, if it has just been removed for its age.
        return next(self._results.snapshots(self._times[index], whole=True))
