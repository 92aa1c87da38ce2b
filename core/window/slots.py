"""Gives each 64-bit key in the window a small number, its slot, by which plain arrays can be indexed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import CACHED_KEYS, Indices, distinct
from trendtop.core.common.hashing import Keys

NO_SLOT = 0
"""Stands for a key that is absent. No key ever gets this slot."""


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """Return the array if it has at least `size` rows, or else a copy padded with zeros to that many."""
    if len(array) >= size:
        return array
    longer = np.zeros((size, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


class Slots:
    """Maps keys to slots and counts their uses, a whole array at a time.

    A key keeps its slot until every use is released; then another key may get it. The index is an
    open-addressing hash table with linear probing.
    A freed slot's old index entry needs no tombstone: it no longer matches `keys`, so probes pass it.
    """

    def __init__(self) -> None:
        self.keys: Keys = np.zeros(1, np.uint64)
        """The key in each slot, or 0 where it is free."""
        self.counts = np.zeros(1, np.int32)
        """The uses of each slot."""
        self._free = np.zeros(0, np.int32)
        self._index = np.zeros(16, np.int32)
        self._entries = 0

    def __len__(self) -> int:
        return len(self.keys) - 1 - len(self._free)

    def find(self, keys: Keys) -> NDArray[np.int32]:
        """Return each key's slot, or `NO_SLOT`. Both arrays have shape (n,)."""
        found = np.empty(len(keys), np.int32)
        for start in range(0, len(keys), CACHED_KEYS):
            found[start : start + CACHED_KEYS] = self._probe(keys[start : start + CACHED_KEYS])
        return found

    def slot_of(self, key: int) -> int:
        """Return one key's slot, or `NO_SLOT`, in a twentieth of the time that `find` would take."""
        mask = len(self._index) - 1
        bucket = key & mask
        while (slot := self._index.item(bucket)) != NO_SLOT and self.keys.item(slot) != key:
            bucket = (bucket + 1) & mask
        return int(slot)

    def acquire(self, keys: Keys) -> NDArray[np.int32]:
        """Count one use of each key, shape (n,), and return their slots. Keys may repeat, but not be 0."""
        slots = self.find(keys)
        missing = np.flatnonzero(slots == NO_SLOT)
        if len(missing):
            new_keys, inverse = np.unique(keys[missing], return_inverse=True)
            slots[missing] = self._allocate(new_keys)[inverse]
        np.add.at(self.counts, slots, np.int32(1))
        return slots

    def release(self, slots: NDArray[np.int32]) -> None:
        """Give up one use of each slot, and free those that have no use left. `NO_SLOT` is ignored."""
        slots = slots[slots != NO_SLOT]
        np.subtract.at(self.counts, slots, np.int32(1))
        freed = distinct(slots[self.counts[slots] == 0])
        self.keys[freed] = 0
        self._free = np.concatenate([self._free, freed])

    def _probe(self, keys: Keys) -> NDArray[np.int32]:
        buckets, step = self._first_buckets(keys), 0
        slots = found = self._index.take(buckets)
        pending = np.flatnonzero((self.keys.take(slots) != keys) & (slots != NO_SLOT))
        while len(pending):
            step += 1
            slots = found[pending] = self._index.take(buckets.take(pending) + step, mode="wrap")
            pending = pending.compress((self.keys.take(slots) != keys.take(pending)) & (slots != NO_SLOT))
        return found

    def _allocate(self, keys: Keys) -> NDArray[np.int32]:
        if len(keys) > len(self._free):
            size = len(self.keys)
            new_size = size + max(len(keys), size // 4)
            self.keys, self.counts = grown(self.keys, new_size), grown(self.counts, new_size)
            self._free = np.concatenate([np.arange(new_size - 1, size - 1, -1, dtype=np.int32), self._free])
        slots, self._free = self._free[-len(keys) :], self._free[: -len(keys)]
        self.keys[slots] = keys
        if 2 * (self._entries + len(keys)) <= len(self._index):
            self._insert(slots)
        else:
            self._index = np.zeros(1 << (3 * len(self)).bit_length(), np.int32)
            self._entries = 0
            self._insert(np.flatnonzero(self.keys).astype(np.int32))
        return slots

    def _insert(self, slots: NDArray[np.int32]) -> None:
        self._entries += len(slots)
        buckets = self._first_buckets(self.keys[slots])
        while len(slots):
            empty = self._index[buckets] == NO_SLOT
            self._index[buckets[empty]] = slots[empty]
            # Of several that wanted one bucket, one got it.
            lost = np.flatnonzero(self._index[buckets] != slots)
            slots, buckets = slots[lost], (buckets[lost] + 1) & (len(self._index) - 1)

    def _first_buckets(self, keys: Keys) -> Indices:
        return (keys & np.uint64(len(self._index) - 1)).view(np.int64)
