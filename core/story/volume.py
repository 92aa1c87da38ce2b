"""Posts over time, for a topic whose bursts may last hours in an archive of months."""

import numpy as np

from trendtop.core.analysis.timeline import moment
from trendtop.core.common.arrays import Floats, Indices
from trendtop.core.model.settings import SECONDS_IN
from trendtop.core.story.results import Bin, Stretch, Volume

FEWEST_BINS, MOST_BINS = 16, 72
POSTS_PER_BIN = 3
MOST_STRETCHES = 4
CHARTED = 0.95
"""The least share of the posts that the stretches hold."""

_ROUND_NUMBERS = {
    "s": (1, 2, 5, 10, 15, 30),
    "m": (1, 2, 5, 10, 15, 20, 30),
    "h": (1, 2, 3, 6, 12),
    "d": (1, 2, 7, 14, 30, 90, 365, 3650),
}
_STEPS = [number * SECONDS_IN[unit] for unit, numbers in _ROUND_NUMBERS.items() for number in numbers]


def volume_of(times: Floats, brought_by: Indices, drivers: int) -> Volume:
    """Bins of the shortest round length at which the busy times fit one chart.

    `brought_by` is each post's driver, or -1.
    """
    room = min(max(len(times) // POSTS_PER_BIN, FEWEST_BINS), MOST_BINS)
    in_order = np.sort(times)
    for step in _STEPS:
        stretches = _busy_stretches((in_order // step).astype(np.int64), room)
        if stretches:
            break
    numbers, places = np.unique((times // step).astype(np.int64), return_inverse=True)
    counts = np.zeros((len(numbers), drivers + 1), np.int64)
    np.add.at(counts, (places, brought_by), 1)
    charted = sum(int(counts[(first <= numbers) & (numbers <= last)].sum()) for first, last in stretches)
    return Volume(
        seconds=step,
        bins=[
            Bin(start=moment(number * step), posts=sum(row), by_driver=row)
            for number, row in zip(numbers.tolist(), counts.tolist(), strict=True)
        ],
        stretches=[Stretch(start=moment(a * step), end=moment((b + 1) * step)) for a, b in stretches],
        elsewhere=len(times) - charted,
    )


def _busy_stretches(bins: Indices, room: int) -> list[tuple[int, int]]:
    """The first and last bins of a few runs that hold nearly all posts; none if they need more room.

    `bins` has each post's, ascending.
    """
    if bins[-1] - bins[0] < room:
        return [(int(bins[0]), int(bins[-1]))]
    runs = np.split(bins, np.flatnonzero(np.diff(bins) > room // 3) + 1)
    spare = int(len(bins) * (1 - CHARTED))
    runs.sort(key=len, reverse=True)
    while len(runs) > 1 and len(runs[-1]) <= spare:
        spare -= len(runs.pop())
    if len(runs) > MOST_STRETCHES:
        return []
    # What is still spare goes to cut tails short, the thinnest first; a rise is always kept.
    while sum(int(run[-1] - run[0]) + 1 for run in runs) > room:
        tails = [(len(run) - int(np.searchsorted(run, run[-1])), place) for place, run in enumerate(runs)]
        posts, place = min(tails)
        if posts > spare or posts == len(runs[place]):
            return []
        spare -= posts
        runs[place] = runs[place][:-posts]
    return sorted((int(run[0]), int(run[-1])) for run in runs)
