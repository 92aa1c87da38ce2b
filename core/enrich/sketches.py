"""Summarises each text in a few bytes, by which texts with nearly the same words can be told.

A text is taken as a set of *shingles*: the eight characters from the start of each word, ignoring case and
punctuation. Its sketch is one byte from each of 16 min-hashes of that set (Broder; Li and König). Two
sketches agree in about the share of their bytes that the texts have of their shingles in common.

A whole batch is handled as one array of characters, since this runs for every post.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import bounds_of
from trendtop.core.common.hashing import scramble
from trendtop.core.model.batch import SKETCH_BYTES

MIN_SHINGLES = 6
"""A shorter text has no sketch: many people type it alike by chance."""
MAX_SKETCHED_CHARS = 300

_SHINGLE_CHARS = 8
_END = " " * _SHINGLE_CHARS
"""Follows each text, so that no shingle reaches the next one."""
_SPACE, _FIRST_LETTER, _FIRST_SYLLABLE = 0, 1, 192
_UNSPACED = (range(0x0E00, 0x0F00), range(0x3040, 0xA000))
"""Thai, Lao, kana and Han have no spaces between words, so every character starts a shingle."""
_MULTIPLIERS = scramble(np.arange(1, SKETCH_BYTES + 1, dtype=np.uint64)).astype(np.uint32) | 1


def sketches_of(texts: Sequence[str]) -> NDArray[np.uint8]:
    """Return each text's sketch, shape (texts, `SKETCH_BYTES`). It is all zeros for a short text."""
    encoded = [text[:MAX_SKETCHED_CHARS].encode("utf-16-le", "replace") for text in texts]
    end = _END.encode("utf-16-le")
    codes = _codes().take(np.frombuffer(end.join([b"", *encoded, b""]), np.uint16))
    offsets = bounds_of((np.fromiter(map(len, encoded), np.int64, len(texts)) + len(end)) // 2)

    is_letter = codes >= _FIRST_LETTER
    starts = np.flatnonzero(is_letter[1:] & ~is_letter[:-1] | (codes[1:] >= _FIRST_SYLLABLE)) + 1
    windows = np.ndarray(len(codes) - _SHINGLE_CHARS + 1, "<u8", codes, strides=(1,))
    shingles = (scramble(windows[starts]) >> np.uint64(32)).astype(np.uint32)

    bounds = np.searchsorted(starts, offsets)
    sizes = np.diff(bounds)
    sketches, worded = np.zeros((len(texts), SKETCH_BYTES), np.uint8), np.flatnonzero(sizes)
    minimums = np.minimum.reduceat(_MULTIPLIERS[:, None] * shingles, bounds[worded], axis=1)
    sketches[worded] = (minimums >> 8).T
    sketches[sizes < MIN_SHINGLES] = 0
    return sketches


@cache
def _codes() -> NDArray[np.uint8]:
    """Return a byte for each UTF-16 unit. It is the same in either case, and `_SPACE` for any non-letter."""
    units = np.arange(0x10000, dtype=np.uint32)
    characters = units.view("U1")
    folded = np.strings.lower(characters[:0x600]).view(np.uint32)
    units = np.concatenate([folded, units[len(folded) :]])
    codes = _FIRST_LETTER + units % (_FIRST_SYLLABLE - _FIRST_LETTER)
    for block in _UNSPACED:
        codes[block] = _FIRST_SYLLABLE + units[block] % (256 - _FIRST_SYLLABLE)
    is_letter = np.strings.isalnum(characters)
    is_letter[0x0900:0x0E00] = True  # India's scripts write vowels as marks, which are not alphanumeric.
    codes[~is_letter] = _SPACE
    return codes.astype(np.uint8)
