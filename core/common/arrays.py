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


def among(keys: NDArray[np.uint64], wanted: NDArray[np.uint64]) -> Indices:
    """Where hashed keys are among the wanted ones; far quicker than `np.isin` when few are."""
    if not len(wanted):
        return np.zeros(0, np.int64)
    mask = np.uint64((1 << min((32 * len(wanted)).bit_length(), 23)) - 1)
    sieve = np.zeros(int(mask) + 1, np.bool_)
    sieve[(wanted & mask).view(np.int64)] = True
    likely = np.flatnonzero(sieve[(keys & mask).view(np.int64)])
    return likely[locate(np.sort(wanted), keys[likely]) >= 0]


def group_sums(values: NDArray[Any], bounds: Indices) -> NDArray[Any]:
    """Each group's sum; 0 for an empty one. Unsigned keys wrap around."""
    running = np.cumsum(values, dtype=np.int64 if values.dtype == np.bool_ else values.dtype)
    sums: NDArray[Any] = np.diff(np.concatenate([np.zeros(1, running.dtype), running])[bounds])
    return sums


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Ascending. Asked for values alone, `np.unique` hashes them, which is many times slower."""
    ordered = np.sort(values)
    return np.compress(run_starts(ordered), ordered)
