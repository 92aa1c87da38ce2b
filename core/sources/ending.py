"""Finds when an input ends, by decompressing all of it and decoding only each file's end."""

from collections import deque
from collections.abc import Sequence
from math import inf

import numpy as np

from trendtop.core.model.clock import plausible_range
from trendtop.core.sources.jobs import blocks_of
from trendtop.core.sources.probe import FileProbe, times_in
from trendtop.core.sources.sorting import ExternalSort

_MIN_LAST_POSTS = 300
"""These are enough to tell an absurd time from the end."""
_MAX_LAST_BLOCKS = 16
"""A file may end in notices, such as deletes. Its last posts are looked for in so many blocks."""


def last_time_of(ordered: Sequence[FileProbe], rest: ExternalSort | None) -> float | None:
    """Return the time of the last post that is not absurd, or None if there is none.

    `ordered` are the files that are in time order, and `rest` holds the others, sorted.
    """
    ends = [_last_time([probe, *probe.later_parts][-1]) for probe in ordered]
    last = max([*ends, plausible_range(rest.extremes, rest.posts)[1] if rest else -inf])
    return last if last > -inf else None


def _last_time(probe: FileProbe) -> float:
    times: list[float] = []
    if not probe.seekable:  # Otherwise its sample has its end.
        with probe.file.open() as content:
            blocks = deque(blocks_of(probe.file.name, content, probe.layout), _MAX_LAST_BLOCKS)
        while blocks and len(times) < _MIN_LAST_POSTS:
            times += times_in(probe.layout, [blocks.pop()])
    return plausible_range(np.append(probe.extremes, times))[1]
