"""Reads many packed `Strings` at once with NumPy: their bytes as numbers, and where their fields lie."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Bounds, Indices, Mask
from trendtop.core.model.batch import Strings

Bytes = NDArray[np.uint8]

LOOKAHEAD_BYTES = 4
EMPTY_LIST = 0x90
_SLICE_BYTES = 1 << 17
"""Every byte is compared in slices that stay in the processor's cache."""
_TEXT_FIELD = Strings.__struct_fields__.index("text")


def number_of(encoded: bytes) -> int:
    """Return up to four bytes as one number, the first of them lowest."""
    return int.from_bytes(encoded, "little")


class PackedBlock:
    """Joins `parts` into one array of bytes, which `bounds` cuts into posts. Each is a MessagePack array."""

    def __init__(self, parts: Sequence[bytes], bounds: Bounds) -> None:
        packed = b"".join([*parts, bytes(2 * LOOKAHEAD_BYTES)])
        self.data, self.bounds = np.frombuffer(packed, np.uint8), bounds
        self.quads = np.ndarray(len(packed) - 3, "<u4", packed, strides=1)
        """The four bytes from each offset on, as `number_of` would give them."""

    def offsets_where(self, test: Callable[[Bytes], Mask]) -> Indices:
        """Return the offsets that pass a test, which is given their bytes and `LOOKAHEAD_BYTES` more."""
        found, end = [np.zeros(0, np.int64)], int(self.bounds[-1])
        for start in range(0, end, _SLICE_BYTES):
            stop = min(start + _SLICE_BYTES, end)
            found.append(test(self.data[start : stop + LOOKAHEAD_BYTES]).nonzero()[0] + start)
        return np.concatenate(found)

    def posts_at(self, offsets: Indices) -> Indices:
        """Return the post in which each offset lies."""
        return np.searchsorted(self.bounds, offsets, "right") - 1

    def starts_link(self, offsets: Indices) -> Mask:
        """Tell where a link may start. One that is glued to a word is still taken out of the prose."""
        codes = self.quads[offsets]
        starts: Mask = (codes == number_of(b"http")) | (codes == number_of(b"pic."))
        return starts

    def text_spans(self, posts: Indices) -> tuple[Indices, Indices]:
        """Return where each post's text starts and stops. Its topics come next."""
        stops = self.bounds[posts] + 1
        for _ in range(_TEXT_FIELD + 1):
            starts, stops = self._string_at(stops)
        return starts, stops

    def topics_stops(self, offsets: Indices) -> Indices:
        """Return where the lists of strings that begin at these offsets stop."""
        offsets, counts = self._header_at(offsets, short=EMPTY_LIST, longer=0xDB)
        left = np.flatnonzero(counts)
        while len(left):
            offsets[left] = self._string_at(offsets[left])[1]
            counts[left] -= 1
            left = left[counts[left] > 0]
        return offsets

    def _string_at(self, offsets: Indices) -> tuple[Indices, Indices]:
        starts, lengths = self._header_at(offsets, short=0xA0, longer=0xD9)
        return starts, starts + lengths

    def _header_at(self, offsets: Indices, *, short: int, longer: int) -> tuple[Indices, Indices]:
        """Return where headers end, and the sizes that they give.

        A marker below 0xC0 is `short` plus the size. After `longer` + n, the size follows in 2**n bytes.
        """
        markers = self.data[offsets].astype(np.int64)
        widths = (1 << np.maximum(markers - longer, 0)) * (markers >= 0xC0)
        stated = self.quads[offsets + 1].byteswap() >> 32 - 8 * widths
        return offsets + 1 + widths, np.where(widths, stated, markers - short)
