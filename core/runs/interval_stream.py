"""Readies a stream of batches to be cut into intervals, in the same way for one machine and for a cluster."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from math import inf

import numpy as np

from trendtop.core.analysis.gaps import THRESHOLDS, merged_gaps, silence, silences_in
from trendtop.core.common.arrays import Floats, run_starts
from trendtop.core.model.batch import Batch
from trendtop.core.model.clock import Clock, plausible_range
from trendtop.core.model.events import Gap
from trendtop.core.model.snapshot import Snapshot
from trendtop.core.sources.corrected import corrected
from trendtop.core.sources.keyed import is_empty

MAX_OPENING_POSTS = 20_000
"""How many posts are read ahead, to tell whether the first few are dated far behind the rest."""


def ticks_of(times: Floats, every: float) -> Floats:
    """Return the end of each time's interval: the next multiple of `every` seconds since the epoch."""
    return (times // every + 1) * every


class IntervalStream:
    """Passes batches on, once, with no time that is absurdly far ahead, and keeps their gaps aside.

    A window cannot see a gap that lies before it, so the gaps are given to the snapshots by `with_gaps`.
    `span` is the time window's length, if there is one, and `every` the interval's. Both are in seconds.
    """

    def __init__(self, batches: Iterable[Batch], span: float | None, every: float) -> None:
        self._span, self._every = span, every
        heard = (None if is_empty(batch) else batch for batch in batches)
        self._batches = (each and each.batch for each in corrected(heard, Clock(span), patient=True))
        self._gaps: list[Gap] = []
        self._recent = np.zeros(0)
        """The latest few distinct times that the clock has shown."""
        self._last_tick = -inf

    @cached_property
    def first(self) -> float:
        """The first time that is not absurd. Posts before it belong to its interval. Asking reads ahead."""
        times = np.concatenate([np.zeros(0), *(batch.times for batch in self._opening)])[:MAX_OPENING_POSTS]
        start = plausible_range(times)[0]
        return float(times[times >= start][0]) if len(times) else -inf

    def __iter__(self) -> Iterator[Batch]:
        first, opening = self.first, self._opening
        for batch in chain((opening.pop(0) for _ in range(len(opening))), self._batches):
            if batch is not None:
                self._gaps += [*batch.gaps, *self._silences(batch.times.clip(min=first))]
                yield replace(batch, gaps=[])

    def with_gaps(self, snapshot: Snapshot) -> Snapshot:
        """Add to the next snapshot the gaps that end in its window, or since the snapshot before it."""
        tick = snapshot.time.timestamp() if snapshot.time else inf
        if self._span:
            start = tick - self._span
        else:
            start = snapshot.window.start.timestamp() if snapshot.window.start else tick
        self._gaps = [gap for gap in self._gaps if gap.end.timestamp() >= min(start, self._last_tick)]
        is_last = tick > self._recent.max(initial=-inf)
        ended = [gap for gap in self._gaps if is_last or gap.end.timestamp() < tick]
        # The window judges the silences inside it by itself, and knows more of the pace after them.
        own_start = snapshot.window.start
        unseen = [gap for gap in ended if gap.cause != "silence" or not own_start or gap.start < own_start]
        snapshot.window.gaps = merged_gaps([*snapshot.window.gaps, *unseen])
        self._last_tick = tick
        return snapshot

    @cached_property
    def _opening(self) -> list[Batch]:
        """Read the first batches: up to `MAX_OPENING_POSTS`, or until a pipe that has spoken falls silent."""
        opening, posts = [], 0
        for batch in self._batches:
            if batch is not None:
                opening.append(batch)
                posts += len(batch)
            if posts >= MAX_OPENING_POSTS or (posts and batch is None):
                break
        return opening

    def _silences(self, times: Floats) -> list[Gap]:
        """Take the next posts' times, of shape (posts,), and return the silences between two intervals."""
        known = len(self._recent)
        clocks = np.maximum.accumulate(np.append(self._recent, times))
        clocks = clocks[run_starts(clocks)]
        self._recent = clocks[-THRESHOLDS.pace_steps - 1 :]
        found = silences_in(clocks)
        crosses = ticks_of(clocks[found], self._every) <= clocks[found + 1]
        return [silence(clocks, index) for index in found[crosses & (found >= known - 1)].tolist()]
