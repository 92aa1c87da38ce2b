"""Groups texts that are the same or nearly so, by locality-sensitive hashing of their sketches."""

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.rings.graph import components
from trendtop.core.analysis.rings.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Indices, run_starts
from trendtop.core.common.hashing import Keys

_BAND_BYTES = 3
_NEIGHBOURS = (1, 2)


def text_groups(keys: Keys, sketches: NDArray[np.uint8]) -> Indices:
    """Number texts, given by their keys (posts,) and sketches (posts, bytes), so that like ones are equal.

    Texts that agree in a band of their sketches lie together once sorted by it, and only neighbours are
    compared. So the time is linear however many are alike.
    """
    first, inverse = np.unique(keys, return_index=True, return_inverse=True)[1:]
    long = np.flatnonzero(is_long(sketches)[first])
    sketches, groups = sketches.take(first[long], axis=0), np.arange(len(first))
    for start in range(sketches.shape[1]):
        # The band is in the high bytes, and the next byte puts the likest texts next to each other.
        bands = sketches.take(range(start, start + 4), axis=1, mode="wrap").view("<u4")
        pairs = np.column_stack([np.arange(len(long), dtype="<u4"), bands])
        pairs.view("<u8").ravel().sort()
        texts, later = pairs[:, 0], np.flatnonzero(~run_starts(pairs[:, 1] >> 32 - 8 * _BAND_BYTES))
        one = np.tile(texts[later], len(_NEIGHBOURS))
        other = np.concatenate([texts[later - step] for step in _NEIGHBOURS])
        # Most pairs were joined by an earlier band. Keeping them all would take hundreds of megabytes.
        of_long = groups[long]
        apart = of_long[one] != of_long[other]
        one, other = one[apart], other[apart]
        agree = np.bitwise_count((sketches.take(one, 0) == sketches.take(other, 0)).view(np.uint64))
        alike = agree[:, 0] + agree[:, 1] >= THRESHOLDS.min_agreeing_bytes
        groups = components(groups.max(initial=-1) + 1, of_long[one[alike]], of_long[other[alike]])[groups]
    return groups[inverse]


def is_long(sketches: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Tell which texts have enough words for a sketch; shape (texts,)."""
    words = np.ascontiguousarray(sketches).view(np.uint64)
    return np.asarray(words[:, 0] | words[:, 1] != 0)
