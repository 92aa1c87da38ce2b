"""A counted set of 64-bit keys that gives each a small number, working on whole arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Indices, distinct
from trendtop.core.common.hashing import Keys

NO_SLOT = 0


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """The array, or a copy padded with zeros if it is shorter than `size`."""
    if len(array) >= size:
        return array
    longer = np.zeros((size, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


class Slots:
    """An open-addressing hash table. A key keeps its slot until every use of it is released.

    A freed slot's old index entry needs no tombstone: it no longer matches `keys`, so probes pass it.
    """

    def __init__(self) -> None:
        self.keys: Keys = np.zeros(1, np.uint64)
        """By slot; 0 where free."""
        self.counts = np.zeros(1, np.int32)
        self._free = np.zeros(0, np.int32)
        self._index = np.zeros(16, np.int32)
        self._entries = 0

    def __len__(self) -> int:
        return len(self.keys) - 1 - len(self._free)

    def find(self, keys: Keys) -> NDArray[np.int32]:
        """Each key's slot, or `NO_SLOT`."""
        found = np.zeros(len(keys), np.int32)
        pending, places = np.arange(len(keys)), self._home(keys)
        while len(pending):
            slots = self._index[places]
            hit = self.keys[slots] == keys
            found[pending[hit]] = slots[hit]
            probing = np.flatnonzero(~hit & (slots != NO_SLOT))
            pending, keys = pending[probing], keys[probing]
            places = (places[probing] + 1) & (len(self._index) - 1)
        return found

    def acquire(self, keys: Keys) -> NDArray[np.int32]:
        """Count one use of each key, none of which may be 0."""
        slots = self.find(keys)
        missing = np.flatnonzero(slots == NO_SLOT)
        if len(missing):
            new_keys, inverse = np.unique(keys[missing], return_inverse=True)
            slots[missing] = self._allot(new_keys)[inverse]
        np.add.at(self.counts, slots, np.int32(1))
        return slots

    def release(self, slots: NDArray[np.int32]) -> None:
        slots = slots[slots != NO_SLOT]
        np.subtract.at(self.counts, slots, np.int32(1))
        freed = distinct(slots[self.counts[slots] == 0])
        self.keys[freed] = 0
        self._free = np.concatenate([self._free, freed])

    def _allot(self, keys: Keys) -> NDArray[np.int32]:
        if len(keys) > len(self._free):
            size = len(self.keys)
            new_size = size + max(len(keys), size // 4)
            self.keys, self.counts = grown(self.keys, new_size), grown(self.counts, new_size)
            self._free = np.concatenate([np.arange(new_size - 1, size - 1, -1, dtype=np.int32), self._free])
        slots, self._free = self._free[-len(keys) :], self._free[: -len(keys)]
        self.keys[slots] = keys
        if 2 * (self._entries + len(keys)) <= len(self._index):
            self._enter(slots)
        else:
            self._index = np.zeros(1 << (3 * len(self)).bit_length(), np.int32)
            self._entries = 0
            self._enter(np.flatnonzero(self.keys).astype(np.int32))
        return slots

    def _enter(self, slots: NDArray[np.int32]) -> None:
        self._entries += len(slots)
        places = self._home(self.keys[slots])
        while len(slots):
            empty = self._index[places] == NO_SLOT
            self._index[places[empty]] = slots[empty]
            # Of several that wanted one place, one got it.
            lost = np.flatnonzero(self._index[places] != slots)
            slots, places = slots[lost], (places[lost] + 1) & (len(self._index) - 1)

    def _home(self, keys: Keys) -> Indices:
        return (keys & np.uint64(len(self._index) - 1)).view(np.int64)
