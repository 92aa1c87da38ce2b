"""What passes between the receiver and the feed, and the bounded queue in which it waits."""

import threading
from collections import deque
from collections.abc import Sequence
from multiprocessing.connection import Connection

from msgspec import Struct

from trendtop.core.model.messages import Health

QUEUE_BYTES = 32 << 20
"""About ten seconds of a stream at 5,000 events a second."""
_HEALTH_EVERY = 0.25


class Delivery(Struct):
    health: Health
    lines: bytes = b""
    arrived: float = 0.0
    """When the first of the lines did, by the monotonic clock."""
    last: bool = False
    error: str = ""


class Wanted(Struct):
    """What the feed would like looked up."""

    shown: Sequence[str] = ()
    sampled: Sequence[str] = ()
    subjects: Sequence[str] = ()
    """A URI for each repost or quote of an unknown post."""


class Outbox:
    """Filled by the event loop, which it never blocks, and emptied by a thread that may wait for analysis."""

    def __init__(self, health: Health, capacity: int = QUEUE_BYTES) -> None:
        self._health, self._capacity = health, capacity
        self._waiting: deque[Delivery] = deque()
        self._size = 0
        self._changed = threading.Condition()

    @property
    def is_crowded(self) -> bool:
        return self._size > self._capacity // 2

    def put(self, lines: bytes, arrived: float) -> None:
        """The oldest lines make room, so that what is on screen stays recent."""
        with self._changed:
            while self._waiting and self._size + len(lines) > self._capacity:
                self._health.dropped += self._take().lines.count(b"\n")
            self._waiting.append(Delivery(self._health, lines, arrived))
            self._size += len(lines)
            self._changed.notify()

    def finish(self, error: str) -> None:
        with self._changed:
            self._waiting.append(Delivery(self._health, last=True, error=error))
            self._changed.notify()

    def send_all(self, pipe: Connection) -> None:
        """Returns after the last delivery, or when nobody is left to read."""
        delivery = Delivery(self._health)
        while not delivery.last:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting, _HEALTH_EVERY)
                delivery = self._take() if self._waiting else Delivery(self._health)
            try:
                pipe.send(delivery)
            except OSError:
                return

    def _take(self) -> Delivery:
        delivery = self._waiting.popleft()
        self._size -= len(delivery.lines)
        return delivery
