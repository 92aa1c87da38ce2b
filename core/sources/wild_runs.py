"""Finds the long runs of wrong dates in a file that is being sorted, and corrects them on a second reading.

Once sorted, such a run looks like a stream that came back after an outage. Only the file's own order
shows that the stream went on from where it was, and only its end shows that the run was a small part of it.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from trendtop.core.model.batch import Batch
from trendtop.core.model.clock import THRESHOLDS, Step, WildRun, wild_runs

_MAX_STEPS = 10_000
"""A file that leaps more often than this is sparse or shuffled, and is not judged."""


class RunCorrector:
    """Watches one file's times. If `found_runs` after a reading, they are corrected in later ones."""

    def __init__(self, on_correction: Callable[[float, float], None]) -> None:
        self._on_correction = on_correction
        self._runs: list[WildRun] = []

    @property
    def found_runs(self) -> bool:
        """Whether a whole reading has shown any wild runs."""
        return bool(self._runs)

    def batches(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Pass all of the file's batches on, in its own order."""
        steps: list[Step] = []
        posts, last = 0, np.zeros(0)
        for batch in batches:
            times, first = np.append(last, batch.times), posts - len(last) + 1
            for at in np.flatnonzero(abs(np.diff(times)) > THRESHOLDS.min_absurd_leap).tolist():
                if len(steps) < _MAX_STEPS:
                    steps.append(Step(first + at, times[at], times[at + 1]))
            for start, stop, time in self._runs:
                if len(wild := batch.times[max(start - posts, 0) : max(stop - posts, 0)]):
                    if start >= posts:
                        self._on_correction(wild[0], time)
                    wild[:] = time
            posts, last = posts + len(batch), times[-1:]
            yield batch
        self._runs = wild_runs(steps, posts) if len(steps) < _MAX_STEPS else []
