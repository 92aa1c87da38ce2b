"""Prepares post times for charts. Times are seconds since the epoch."""

from datetime import UTC, datetime

import numpy as np

from trendtop.core.common.arrays import Floats, ascending
from trendtop.core.model.clock import THRESHOLDS, plausible_range

MAX_IDLE_SHARE = 1 / 24
"""A trend skips any silence that would take more than this share of it, which is half a bar."""
MAX_SKIPPED_SILENCES = 50
MIN_POSTS_PER_SILENCE = 20
"""Among fewer posts for each, long silences are the stream's own pace."""


def moment(time: float) -> datetime:
    """Convert a time to a `datetime` in UTC."""
    return datetime.fromtimestamp(time, UTC)


def charted_span(times: Floats, clock: float) -> tuple[float, float]:
    """Return where a chart of these times, of shape (posts,), starts and ends. It never passes `clock`.

    The few times that lie far beyond the rest are left out.
    """
    if not len(times):
        return 0.0, 0.0
    start, end = plausible_range(np.minimum(times, clock), min_distance=THRESHOLDS.min_leap)
    return start, float(times.max(initial=start, where=times <= end))


def long_silences(times: Floats, start: float, end: float) -> Floats:
    """Find the silences among a window's times, shape (posts,), that would flatten its trends.

    Returns the start and end of each, in order, with the shape (silences, 2).
    """
    times = ascending(times.clip(start, end))
    steps = np.diff(times)
    if steps.max(initial=0) * (1 / MAX_IDLE_SHARE + MAX_SKIPPED_SILENCES) < end - start:
        return np.zeros((0, 2))
    moves = np.flatnonzero(steps)
    # Where times are whole days, say, the steps between them are no silences.
    if not (most := min(MAX_SKIPPED_SILENCES, len(moves) // MIN_POSTS_PER_SILENCE)):
        return np.zeros((0, 2))
    longest = moves[np.argpartition(steps[moves], -most)[-most:]]
    longest = longest[np.lexsort((longest, -steps[longest]))]
    # Each is measured against what is left once the longer ones are gone.
    left = end - start - np.cumsum(steps[longest]) + steps[longest]
    count = np.flatnonzero(steps[longest] > MAX_IDLE_SHARE * left).max(initial=-1) + 1
    chosen = np.sort(longest[:count])
    return np.column_stack([times[chosen], times[chosen + 1]])


def volume(times: Floats, start: float, end: float, spans: int, skipped: Floats | None = None) -> list[int]:
    """Count the times in each of `spans` equal spans from `start` to `end`; others count in the nearest.

    The silences in `skipped`, as `long_silences` gives them, take no room.
    """
    if skipped is not None and len(skipped):
        lost = np.append(0, np.cumsum(skipped[:, 1] - skipped[:, 0]))
        times, end = times - lost[np.searchsorted(skipped[:, 1], times, side="right")], end - lost[-1]
    indices = ((times - start) * (spans / (end - start or 1))).clip(0, spans - 1)
    counts: list[int] = np.bincount(indices.astype(np.int64), minlength=spans).tolist()
    return counts
