"""How long and how large an input is, told cheaply, so that a replay can choose its speed and window."""

from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from trendtop.core.common.arrays import Floats
from trendtop.core.model.clock import HALF_YEAR
from trendtop.core.sources.catalogue import Catalogue
from trendtop.core.sources.jobs import chunks_of
from trendtop.core.sources.order import Order
from trendtop.core.sources.probe import FileProbe, times_in
from trendtop.core.sources.sorting import Sorted

_MOST_SKIMMED = 8
_EFFORT = 400 << 20
"""Skimming stops after as much work as unpacking this much gzip."""
_SLOWNESS = {"bzip2": 25, "xz": 8, "": 3}
"""Of unpacking, beside gzip. What is skimmed without being compressed is mostly in a zip."""
_CUTTING_SLOWNESS = 10


class Extent(NamedTuple):
    first: float
    last: float
    posts: float

    def within(self, start: float, end: float) -> "Extent | None":
        first, last = max(self.first, start), min(self.last, end)
        if first > last:
            return None
        share = (last - first) / (self.last - self.first) if self.last > self.first else 1
        return Extent(first, last, self.posts * share)


def estimate(catalogue: Catalogue, store: Sorted | None) -> Extent:
    """`store` holds the files that had to be sorted."""
    ordered = [found for found in catalogue.known() if found.order is Order.IN_TIME]
    ordered.sort(key=lambda found: found.first)
    ordered += catalogue.surveyed([later[-1] for later in catalogue.later_parts.values()])
    skimmed = ordered if len(ordered) <= _MOST_SKIMMED else ordered[-1:]
    size = sum(found.file.size for found in skimmed)
    extents = [_skim(found, _EFFORT * found.file.size / size) for found in skimmed]
    ordered_size = catalogue.stored() - sum(found.file.size for found in catalogue.unordered())
    posts = sum(extent.posts for extent in extents) * ordered_size / max(size, 1)
    spans = [extent[:2] for extent in extents] + [_believed(found.extremes) for found in ordered]
    if store:
        spans.append(_believed(store.extremes))
        posts += store.posts
    ends = [time for span in spans for time in span if isfinite(time)]
    return Extent(min(ends, default=inf), max(ends, default=-inf), posts)


def _skim(found: FileProbe, effort: float) -> Extent:
    if found.ranged:
        return Extent(*_believed(found.extremes), found.rough_posts)
    with found.file.open() as content:
        slowness = _SLOWNESS.get(content.compression, 1) + (0 if found.layout.by_line else _CUTTING_SLOWNESS)
        latest: list[Any] = []
        for chunk in chunks_of(found.file.name, content, found.layout):
            latest = [*latest[-1:], chunk]
            if content.produced * slowness > effort:
                break
    share = max(content.consumed, 1) / found.file.size
    first, last = _believed(np.append(found.extremes, times_in(found.layout, latest)))
    last = first + (last - first) / share if last > first else last
    return Extent(first, last, content.produced / found.bytes_a_post / share)


def _believed(times: Floats) -> tuple[float, float]:
    """The least and the greatest, but for one at either end that dwarfs the span of the rest."""
    ordered = np.sort(times).tolist()
    if len(ordered) > 2:
        rest = max(HALF_YEAR, ordered[-2] - ordered[1])
        ordered = ordered[ordered[1] - ordered[0] > rest : -1 if ordered[-1] - ordered[-2] > rest else None]
    return (ordered[0], ordered[-1]) if ordered else (inf, -inf)
