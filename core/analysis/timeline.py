"""Prepares post times for charts. Times are seconds since the epoch."""

from datetime import UTC, datetime

import numpy as np

from trendtop.core.common.arrays import Floats
from trendtop.core.model.clock import chart_start


def moment(time: float) -> datetime:
    """Convert a time to a `datetime` in UTC."""
    return datetime.fromtimestamp(time, UTC)


def charted_span(times: Floats, clock: float) -> tuple[float, float]:
    """Return where a chart of these times, of shape (posts,), starts and ends. It never passes `clock`."""
    if not len(times):
        return 0.0, 0.0
    end = min(clock, float(times.max()))
    return chart_start(times, end), end


def volume(times: Floats, start: float, end: float, spans: int) -> list[int]:
    """Count the times in each of `spans` equal spans from `start` to `end`; others count in the nearest."""
    indices = ((times - start) * (spans / (end - start or 1))).clip(0, spans - 1)
    counts: list[int] = np.bincount(indices.astype(np.int64), minlength=spans).tolist()
    return counts
