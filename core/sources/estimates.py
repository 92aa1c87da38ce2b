"""Estimates cheaply how long and how large an input is, so that a replay can choose its speed and window."""

from collections.abc import Sequence
from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from trendtop.core.model.clock import plausible_range
from trendtop.core.sources.jobs import blocks_of
from trendtop.core.sources.probe import FileProbe, times_in
from trendtop.core.sources.sorting import ExternalSort

_MAX_SKIMMED_FILES = 8
"""Of more files than this, only the one that begins last is skimmed."""
_MAX_SKIM_COST = 400 << 20
"""Skimming stops after as much work as decompressing this many bytes of gzip."""
_COST_PER_BYTE = {"bzip2": 25, "xz": 8, "": 3}
"""The work of decompressing, where gzip's is 1. What is skimmed and not compressed is mostly in a zip."""
_CUTTING_COST_PER_BYTE = 10
"""The further work of finding where records end, if it is not at the ends of lines."""


class Extent(NamedTuple):
    """The times of an input's first and last posts, and the number of its posts."""

    first: float
    last: float
    posts: float


def estimate(
    ordered: Sequence[FileProbe], rest: ExternalSort | None, start: float, end: float
) -> Extent | None:
    """Estimate the extent of the input from `start` to `end`, or return None if it has nothing there.

    `ordered` are the files that are in time order, by their first times. `rest` holds the others, sorted.
    """
    files = [*ordered, *(probe.later_parts[-1] for probe in ordered if probe.later_parts)]
    skimmed = files if len(files) <= _MAX_SKIMMED_FILES else files[-1:]
    size = sum(probe.file.size for probe in skimmed)
    extents = [_skim(probe, _MAX_SKIM_COST * probe.file.size / size) for probe in skimmed]
    posts = (
        sum(extent.posts for extent in extents) * sum(probe.stored_bytes for probe in ordered) / max(size, 1)
    )
    ranges = [extent[:2] for extent in extents] + [plausible_range(probe.extremes) for probe in files]
    if rest:
        ranges.append(plausible_range(rest.extremes, rest.posts))
        posts += rest.posts
    times = [time for pair in ranges for time in pair if isfinite(time)]
    earliest, latest = min(times, default=inf), max(times, default=-inf)
    first, last = max(earliest, start), min(latest, end)
    share = (last - first) / (latest - earliest) if latest > earliest else 1
    return Extent(first, last, posts * share) if first <= last else None


def _skim(probe: FileProbe, max_cost: float) -> Extent:
    """Decompress as much of a file as `max_cost` allows, decode only the end of that, and extrapolate."""
    if probe.seekable:
        return Extent(*plausible_range(probe.extremes), probe.estimated_posts)
    with probe.file.open() as content:
        cost = _COST_PER_BYTE.get(content.compression, 1) + (
            0 if probe.layout.by_line else _CUTTING_COST_PER_BYTE
        )
        latest: list[Any] = []
        for block in blocks_of(probe.file.name, content, probe.layout):
            latest = [*latest[-1:], block]
            if content.produced * cost > max_cost:
                break
    share = max(content.consumed, 1) / probe.file.size
    first, last = plausible_range(np.append(probe.extremes, times_in(probe.layout, latest)))
    last = first + (last - first) / share if last > first else last
    return Extent(first, last, content.produced / probe.bytes_per_post / share)
