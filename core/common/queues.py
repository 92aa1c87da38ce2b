"""The bounded queue through which one thread hands work to another."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, Self, TypeVar

Item = TypeVar("Item")

POLL_SECONDS = 0.1
"""How long a waiting reader may take to notice that it was asked to stop."""


class BoundedQueue(Generic[Item]):
    """A first-in, first-out queue whose items' weights add up to about `capacity` at most.

    The producer calls `put` or `put_evicting`, then `finish`; `fill_from` does that in a thread. The consumer
    calls `get` until `finished`, or `close` to give up. Items are never None.
    """

    def __init__(self, capacity: int, weigh: Callable[[Item], int] = lambda _: 1) -> None:
        self.capacity = capacity
        self.weight = 0
        """Of the items that are waiting."""
        self.finished = False
        """Whether the consumer has had every item."""
        self.closed = threading.Event()
        self._weigh = weigh
        self._items: deque[Item] = deque()
        self._changed = threading.Condition()
        self._ended = False
        self._error: BaseException | None = None
        self._thread: threading.Thread | None = None

    def put(self, item: Item) -> bool:
        """Add an item as soon as there is room. Return False if the consumer has closed the queue."""
        with self._changed:
            self._changed.wait_for(lambda: self.weight < self.capacity or self.closed.is_set())
            self._append(item)
        return not self.closed.is_set()

    def put_evicting(self, item: Item) -> list[Item]:
        """Add an item at once, and return the oldest ones, which were removed to make room for it."""
        with self._changed:
            evicted = []
            while self._items and self.weight + self._weigh(item) > self.capacity:
                evicted.append(self._pop())
            self._append(item)
            return evicted

    def finish(self, error: BaseException | None = None) -> None:
        """Say that no more items will come. The consumer gets `error` after the last one."""
        with self._changed:
            self._ended, self._error = True, error
            self._changed.notify_all()

    def fill_from(self, items: Iterable[Item]) -> Self:
        """Start a thread that puts these items, and passes on whatever their iterator raises."""

        def produce() -> None:
            try:
                all(map(self.put, items))
                self.finish()
            except BaseException as error:
                self.finish(error)

        self._thread = threading.Thread(target=produce, daemon=True)
        self._thread.start()
        return self

    def wait(self, timeout: float | None) -> bool:
        """Wait for an item or for the end, and return whether either came in time."""
        with self._changed:
            return self._changed.wait_for(lambda: bool(self._items) or self._ended, timeout)

    def get(self, timeout: float | None, only_if: Callable[[Item], bool] = lambda _: True) -> Item | None:
        """Take the oldest item. Return None if none comes in time, none is left, or it fails `only_if`."""
        with self._changed:
            self.wait(timeout)
            if self._items:
                return self._pop() if only_if(self._items[0]) else None
            self.finished = self._ended
            error, self._error = self._error, None
        if error:
            raise error
        return None

    def until(self, stopping: threading.Event) -> Iterator[Item]:
        """Yield items until there are no more or `stopping` is set, and then close the queue."""
        try:
            while not (self.finished or stopping.is_set()):
                if (item := self.get(POLL_SECONDS)) is not None:
                    yield item
        finally:
            self.close()

    def close(self, timeout: float | None = 0.5) -> None:
        """Tell the producer to stop, and wait up to `timeout` seconds for the thread of `fill_from`."""
        with self._changed:
            self.closed.set()
            self._changed.notify_all()
        if self._thread:
            self._thread.join(timeout)

    def _append(self, item: Item) -> None:
        self._items.append(item)
        self.weight += self._weigh(item)
        self._changed.notify_all()

    def _pop(self) -> Item:
        self.weight -= self._weigh(self._items[0])
        self._changed.notify_all()
        return self._items.popleft()
