"""A dictionary of bounded size."""

from collections import OrderedDict
from typing import Generic, TypeVar

from xxhash import xxh3_64_intdigest

Value = TypeVar("Value")


class LruCache(Generic[Value]):
    """Forgets what was used longest ago. Names are kept as 64-bit hashes, since URIs are long."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._values: OrderedDict[int, Value] = OrderedDict()

    def get(self, name: str) -> Value | None:
        key = xxh3_64_intdigest(name.encode())
        value = self._values.get(key)
        if value is not None:
            self._values.move_to_end(key)
        return value

    def put(self, name: str, value: Value) -> bool:
        """Returns whether the name is new."""
        key, size = xxh3_64_intdigest(name.encode()), len(self._values)
        self._values[key] = value
        if len(self._values) == size:
            self._values.move_to_end(key)
            return False
        if size == self._capacity:
            self._values.popitem(last=False)
        return True

    def pop(self, name: str) -> Value | None:
        return self._values.pop(xxh3_64_intdigest(name.encode()), None)
