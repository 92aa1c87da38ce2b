"""First-in, first-out storage whose rows keep their sequence number for life."""

from bisect import bisect_right
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from trendtop.core.common.arrays import Indices, bounds_of

_SLACK = 1024


class Ring:
    """Named columns. Rather than wrap around, they slide back now and then, so a column is one view."""

    def __init__(self, types: Mapping[str, DTypeLike]) -> None:
        self.first = 0
        """The oldest row's sequence number."""
        self._columns = {name: np.zeros(0, dtype) for name, dtype in types.items()}
        self._start = self._stop = self._capacity = 0

    def __len__(self) -> int:
        return self._stop - self._start

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A writable view, good until the next `append`."""
        return self._columns[name][self._start : self._stop]

    @property
    def next(self) -> int:
        """The sequence number that the next row will get."""
        return self.first + len(self)

    def add_column(self, name: str, dtype: DTypeLike) -> None:
        self._columns[name] = np.zeros(self._capacity, dtype)

    def append(self, count: int, values: Mapping[str, ArrayLike]) -> None:
        """Columns that are not given get zeros."""
        # Sliding early keeps the spare room from ever being written, and so from costing memory.
        if self._stop + count > self._capacity or self._start > len(self) // 8 + _SLACK:
            self._make_room(count)
        for name, column in self._columns.items():
            column[self._stop : self._stop + count] = values.get(name, 0)
        self._stop += count

    def drop(self, count: int) -> None:
        self._start += count
        self.first += count

    def _make_room(self, count: int) -> None:
        size = len(self)
        needed = size + count
        if not needed * 9 // 8 <= self._capacity <= needed * 4:
            self._capacity = needed * 2
        for name, column in self._columns.items():
            moved = (
                column
                if len(column) == self._capacity
                else np.zeros((self._capacity, *column.shape[1:]), column.dtype)
            )
            moved[:size] = column[self._start : self._stop]
            self._columns[name] = moved
        self._start, self._stop = 0, size


class BlobRing:
    """Byte strings, joined as they came so that no Python object is kept for each."""

    def __init__(self) -> None:
        self._firsts: list[int] = []
        self._chunks: list[tuple[bytes, Indices]] = []
        self._next = 0

    def __getitem__(self, sequence: int) -> bytes:
        chunk = bisect_right(self._firsts, sequence) - 1
        joined, bounds = self._chunks[chunk]
        at = sequence - self._firsts[chunk]
        return joined[bounds[at] : bounds[at + 1]]

    def append(self, blobs: list[bytes]) -> None:
        if blobs:
            self._firsts.append(self._next)
            self._chunks.append((b"".join(blobs), bounds_of(list(map(len, blobs)))))
            self._next += len(blobs)

    def drop_before(self, sequence: int) -> None:
        whole = max(bisect_right(self._firsts, sequence) - 1, 0)
        del self._firsts[:whole], self._chunks[:whole]
