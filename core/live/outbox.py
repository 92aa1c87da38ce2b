"""What passes between the receiving process and the analysis, and the queue in which it waits."""

from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from trendtop.core.common.queues import BoundedQueue
from trendtop.core.model.messages import Health

SAMPLE_ONE_IN = 2
KILLED = "the process that receives the stream was killed; start trendtop again"
_HEALTH_SECONDS = 0.25


class Delivery(Struct):
    """One message from the receiver: the connection's health, and any lines that have come."""

    health: Health
    lines: bytes = b""
    arrived: float = 0.0
    """When the first of the lines came, by the monotonic clock."""
    last: bool = False
    error: str = ""


class LookupRequest(Struct):
    """What the analysis would like the receiver to look up on Bluesky."""

    shown: Sequence[str] = ()
    """Accounts that are on screen."""
    sampled: Sequence[str] = ()
    """New authors for whom `is_sampled` holds."""
    subjects: Sequence[str] = ()
    """A URI for each repost of an unknown post."""
    quoted: Sequence[str] = ()
    """A URI for each quote of one."""


def is_sampled(did: str) -> bool:
    """Tell whether an author is among those whose profiles stand for all, whatever they post about."""
    return xxh3_64_intdigest(did.encode(), seed=1) % SAMPLE_ONE_IN == 0


class Outbox:
    """Holds up to `capacity` bytes of lines for the analysis, without blocking the event loop."""

    def __init__(self, health: Health, capacity: int) -> None:
        self._health, self._error = health, ""
        self._queue: BoundedQueue[Delivery] = BoundedQueue(capacity, lambda delivery: len(delivery.lines))

    @property
    def is_crowded(self) -> bool:
        """Whether events that the service can hold for us had better wait there."""
        return self._queue.weight > self._queue.capacity // 2

    def put(self, lines: bytes, arrived: float) -> None:
        """Queue lines. The oldest are dropped to make room, so that what is on screen stays recent."""
        for evicted in self._queue.put_evicting(Delivery(self._health, lines, arrived)):
            self._health.dropped += evicted.lines.count(b"\n")

    def finish(self, error: str) -> None:
        """Say that the stream has ended, and why, if it failed."""
        self._error = error
        self._queue.finish()

    def send_all(self, pipe: Connection) -> None:
        """Send deliveries, and health between them, until the last has gone or nobody is left to read."""
        with suppress(OSError):
            while not self._queue.finished:
                pipe.send(self._queue.get(_HEALTH_SECONDS) or Delivery(self._health))
            pipe.send(Delivery(self._health, last=True, error=self._error))
