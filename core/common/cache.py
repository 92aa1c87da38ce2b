"""Provides a mapping of bounded size, for the ids in an endless stream."""

from itertools import islice
from typing import Generic, TypeVar

from trendtop.core.common.text import key_of

Value = TypeVar("Value")

_SPARE_SHARE = 1 / 64
"""A cache overfills by this much between evictions, since a dict is slow to find its oldest key."""


class LruCache(Generic[Value]):
    """Maps names to values other than None, and keeps the `capacity` that were used last.

    Names are kept as 64-bit hashes, since URIs are long. A name and its `key_of` are the same to it.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._values: dict[int, Value] = {}
        """In order of use. An `OrderedDict` would take twice the memory."""

    def get(self, name: str | int) -> Value | None:
        """Return a name's value, or None. This counts as a use."""
        if not self._values:
            return None
        key = key_of(name) if isinstance(name, str) else name
        value = self._values.pop(key, None)
        if value is not None:
            self._values[key] = value
        return value

    def put(self, name: str | int, value: Value) -> bool:
        """Store a value, and return whether the name is new."""
        key, values = key_of(name) if isinstance(name, str) else name, self._values
        is_new = values.pop(key, None) is None
        values[key] = value
        if (spare := len(values) - self._capacity) > _SPARE_SHARE * self._capacity:
            for old in [*islice(values, spare)]:
                del values[old]
        return is_new

    def peek(self, name: str) -> Value | None:
        """Return what `get` does, without counting as a use."""
        return self._values.get(key_of(name))

    def pop(self, name: str | int) -> Value | None:
        """Remove a name, and return its value or None."""
        return self._values.pop(key_of(name) if isinstance(name, str) else name, None)
