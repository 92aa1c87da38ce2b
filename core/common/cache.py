"""Provides a mapping of bounded size, for the ids in an endless stream."""

from collections import OrderedDict
from typing import Generic, TypeVar

from xxhash import xxh3_64_intdigest

Value = TypeVar("Value")


class LruCache(Generic[Value]):
    """Maps up to `capacity` names to values other than None, and forgets the least recently used.

    Names are kept as 64-bit hashes, since URIs are long.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._values: OrderedDict[int, Value] = OrderedDict()

    def get(self, name: str) -> Value | None:
        """Return a name's value, or None. This counts as a use."""
        if not self._values:
            return None
        key = xxh3_64_intdigest(name.encode())
        value = self._values.get(key)
        if value is not None:
            self._values.move_to_end(key)
        return value

    def put(self, name: str, value: Value) -> bool:
        """Store a value, and return whether the name is new."""
        key, size = xxh3_64_intdigest(name.encode()), len(self._values)
        self._values[key] = value
        if len(self._values) == size:
            self._values.move_to_end(key)
            return False
        if size == self._capacity:
            self._values.popitem(last=False)
        return True

    def pop(self, name: str) -> Value | None:
        """Remove a name, and return its value or None."""
        return self._values.pop(xxh3_64_intdigest(name.encode()), None) if self._values else None
