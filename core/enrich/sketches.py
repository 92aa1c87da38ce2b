"""Summarises each text in a few bytes, by which texts with nearly the same words can be told.

A text is taken as a set of *shingles*: the eight characters from the start of each word, ignoring case and
punctuation. Its sketch is one byte from each of 16 min-hashes of that set (Broder; Li and König). Two
sketches agree in about the share of their bytes that the texts have of their shingles in common.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import bounds_of, ranges
from trendtop.core.common.hashing import scramble
from trendtop.core.common.words import CharKind, WordSpans, folded_units, unit_kinds
from trendtop.core.model.batch import SKETCH_BYTES

MIN_SHINGLES = 6
"""A shorter text has no sketch: many people type it alike by chance."""
MAX_SKETCHED_CHARS = 300

_SHINGLE_CHARS = 8
"""It is no more than the `MARGIN` between texts, so no shingle reaches the next one."""
_MULTIPLIERS = scramble(np.arange(1, SKETCH_BYTES + 1, dtype=np.uint64)).astype(np.uint32) | 1


def sketches_of(words: WordSpans) -> NDArray[np.uint8]:
    """Return each text's sketch, shape (texts, `SKETCH_BYTES`). It is all zeros for a short text."""
    kinds, codes = words.kinds, words.looked_up(_codes())
    # In a script with no spaces between words, every character starts a shingle.
    lengths = np.where(
        kinds > CharKind.LETTER.value, words.stops - words.starts, kinds != CharKind.SIGN.value
    )
    starts = ranges(words.starts, words.starts + lengths)
    bounds = np.searchsorted(starts, words.offsets)
    ends = np.searchsorted(starts, words.offsets[:-1] + MAX_SKETCHED_CHARS).clip(max=bounds[1:])
    starts, sizes = starts.take(ranges(bounds[:-1], ends)), ends - bounds[:-1]
    windows = np.ndarray(len(codes) - _SHINGLE_CHARS + 1, "<u8", codes, strides=(1,))
    shingles = (scramble(windows[starts]) >> np.uint64(32)).astype(np.uint32)

    sketches, worded = np.zeros((len(words), SKETCH_BYTES), np.uint8), np.flatnonzero(sizes)
    firsts = bounds_of(sizes)[worded]
    # One hash at a time stays in the processor's cache.
    minimums = np.array([np.minimum.reduceat(multiplier * shingles, firsts) for multiplier in _MULTIPLIERS])
    sketches[worded] = (minimums >> 8).T
    sketches[sizes < MIN_SHINGLES] = 0
    return sketches


@cache
def _codes() -> NDArray[np.uint8]:
    """Return a byte for each UTF-16 unit. It is the same in either case, and 0 for any non-letter."""
    is_letter = (unit_kinds() >= CharKind.HAN) & (unit_kinds() != CharKind.JOINER)
    return np.asarray((1 + folded_units() % 255) * is_letter, np.uint8)
