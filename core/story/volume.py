"""Counts a topic's posts over time, where its bursts may last hours in an archive of months."""

import numpy as np
from msgspec import Struct

from trendtop.core.analysis.timeline import moment
from trendtop.core.common.arrays import Floats, Indices
from trendtop.core.model.settings import SECONDS_IN
from trendtop.core.story.results import BusyPeriod, PostVolume, VolumeBin


class VolumeLimits(Struct, frozen=True):
    """Decides the length of a histogram's bins, and which of them are charted."""

    max_bins: int = 72
    """The text chart has a character for each, and must fit a terminal of 80 columns."""
    min_bins: int = 16
    """However few the posts, the chart may have this many bins, so that it still shows a shape."""
    posts_per_bin: int = 3
    """Between those limits, the chart may have a bin for this many posts; with more, it shows only noise."""
    max_periods: int = 4
    """A figure sets the busy periods side by side, and more would leave no room for their time axes."""
    min_charted: float = 0.95
    """The share of the posts that the busy periods hold. The rest may be left out, to shorten the bins."""
    gap_divisor: int = 3
    """A gap ends a busy period if it is longer than the chart's width over this, since it would waste it."""


LIMITS = VolumeLimits()

_ROUND_NUMBERS = {
    "s": (1, 2, 5, 10, 15, 30),
    "m": (1, 2, 5, 10, 15, 20, 30),
    "h": (1, 2, 3, 6, 12),
    "d": (1, 2, 7, 14, 30, 90, 365, 3650),
}
_STEPS = [number * SECONDS_IN[unit] for unit, numbers in _ROUND_NUMBERS.items() for number in numbers]


def volume_of(times: Floats, brought_by: Indices, drivers: int) -> PostVolume:
    """Count posts in bins of the shortest round length at which the busy periods fit one chart.

    `times` (posts,) are Unix times, in any order; there is at least one. `brought_by` (posts,) is the index
    of the driver who brought each post's author, below `drivers`, or -1 for anybody else.
    """
    room = min(max(len(times) // LIMITS.posts_per_bin, LIMITS.min_bins), LIMITS.max_bins)
    in_order = np.sort(times)
    for step in _STEPS:
        if periods := _busy_periods((in_order // step).astype(np.int64), room):
            break
    numbers, inverse = np.unique((times // step).astype(np.int64), return_inverse=True)
    counts = np.zeros((len(numbers), drivers + 1), np.int64)
    np.add.at(counts, (inverse, brought_by), 1)
    charted = sum(int(counts[(first <= numbers) & (numbers <= last)].sum()) for first, last in periods)
    return PostVolume(
        seconds=step,
        bins=[
            VolumeBin(start=moment(number * step), posts=sum(row), by_driver=row)
            for number, row in zip(numbers.tolist(), counts.tolist(), strict=True)
        ],
        stretches=[BusyPeriod(start=moment(a * step), end=moment((b + 1) * step)) for a, b in periods],
        elsewhere=len(times) - charted,
    )


def _busy_periods(bins: Indices, room: int) -> list[tuple[int, int]]:
    """Find the first and last bins of a few periods that hold nearly all posts in at most `room` bins.

    `bins` (posts,) has each post's bin, ascending. The result is empty if there are no such periods.
    """
    if bins[-1] - bins[0] < room:
        return [(int(bins[0]), int(bins[-1]))]
    runs = np.split(bins, np.flatnonzero(np.diff(bins) > room // LIMITS.gap_divisor) + 1)
    spare = int(len(bins) * (1 - LIMITS.min_charted))
    runs.sort(key=len, reverse=True)
    while len(runs) > 1 and len(runs[-1]) <= spare:
        spare -= len(runs.pop())
    if len(runs) > LIMITS.max_periods:
        return []
    # What is still spare goes to cut tails short, the thinnest first; a rise is always kept.
    while sum(int(run[-1] - run[0]) + 1 for run in runs) > room:
        tails = [(len(run) - int(np.searchsorted(run, run[-1])), index) for index, run in enumerate(runs)]
        posts, index = min(tails)
        if posts > spare or posts == len(runs[index]):
            return []
        spare -= posts
        runs[index] = runs[index][:-posts]
    return sorted((int(run[0]), int(run[-1])) for run in runs)
