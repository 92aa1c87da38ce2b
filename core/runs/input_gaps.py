"""Finds the gaps of a whole input, which may be far longer than a window."""

from collections.abc import Iterable, Iterator

import numpy as np

from trendtop.core.analysis.gaps import gaps_in
from trendtop.core.common.arrays import Floats
from trendtop.core.engine import Engine
from trendtop.core.model.batch import Batch
from trendtop.core.model.events import Gap
from trendtop.core.model.gaps import joined_gaps

MAX_HELD_TIMES = 500_000
"""As many as a default window has, so that an input which fits one gets the same verdict as in `report`."""
OVERLAP_TIMES = 10_000
"""The times that are kept for the next part, to show the stream's pace before a silence at its start."""


class InputGaps:
    """Passes batches on, and meanwhile looks for gaps in them, a window's worth of posts at a time."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self._batches = batches
        self._times: list[Floats] = [np.zeros(0)]
        self._gaps: list[Gap] = []

    def __iter__(self) -> Iterator[Batch]:
        held = 0
        for batch in self._batches:
            self._times.append(batch.times.copy())
            self._gaps += batch.gaps
            if (held := held + len(batch)) > MAX_HELD_TIMES:
                self._gaps = self.found()
                self._times, held = [np.concatenate(self._times)[-OVERLAP_TIMES:]], 0
            yield batch

    def found(self) -> list[Gap]:
        """Return the gaps of the batches so far, in order."""
        window, times = Engine().window, np.concatenate(self._times)
        window.gaps = self._gaps
        window.clock.observe(times)
        return joined_gaps(gaps_in(window, times))
