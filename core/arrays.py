"""Small array idioms for data in groups laid end to end."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]


def bounds_of(sizes: ArrayLike) -> Indices:
    """Where each group starts, then where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def ranges(starts: Indices, stops: Indices) -> Indices:
    """`arange(start, stop)` for each pair, end to end."""
    sizes = stops - starts
    bounds = bounds_of(sizes)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], sizes)


def run_starts(ordered: NDArray[Any]) -> Mask:
    """True at the first of each run of equal values."""
    starts = np.ones(len(ordered), np.bool_)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def locate(ordered: NDArray[Any], wanted: NDArray[Any]) -> Indices:
    """Each wanted value's index in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    at = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[at] == wanted, at, -1)
