"""Each topic's course through a series of snapshots, for episodes, break-outs, trails, ranks and alerts."""

from collections import deque
from collections.abc import Hashable
from math import inf
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Courses(Generic[Value]):
    """The latest `length` values that were noted of each key, with their times.

    Time may be seconds or a count of snapshots. Past `max_keys`, the key that was noted longest ago goes.
    """

    def __init__(self, length: int = 1, max_keys: float = inf) -> None:
        self._length, self._max_keys = length, max_keys
        self._courses: dict[Hashable, deque[tuple[float, Value]]] = {}

    def add(self, key: Hashable, time: float, value: Value) -> None:
        """Note a value. It replaces those of the same time or later, which a rewind has undone."""
        course = self._courses[key] = self._courses.pop(key, deque(maxlen=self._length))
        while course and course[-1][0] >= time:
            course.pop()
        course.append((time, value))
        if len(self._courses) > self._max_keys:
            del self._courses[next(iter(self._courses))]

    def of(self, key: Hashable, start: float = -inf, end: float = inf) -> list[tuple[float, Value]]:
        """Return a key's times and values from `start` to `end`, both included, oldest first."""
        return [(time, value) for time, value in self._courses.get(key, ()) if start <= time <= end]
