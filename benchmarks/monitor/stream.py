"""Plays the real Bluesky capture through a loopback Jetstream, as if it were happening now."""

import threading
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from trendtop.fixtures.loopback.bluesky import JetstreamServer
from trendtop.fixtures.loopback.capture import looped
from trendtop.fixtures.loopback.traffic import Item

CAPTURE = "streams/bluesky-2025-03/firehose.jsonl.zst"
EVENTS_A_SECOND = 625


def capture_from(corpus: Path, start: float) -> Iterator[Item]:
    """Yield the capture's events again and again from a Unix time, each time with other ids for the posts."""
    return looped(corpus / CAPTURE, start)


class Player:
    """Publishes events at `speed` times their pace until they reach the present, and then at their own."""

    def __init__(self, server: JetstreamServer, items: Iterator[Item], speed: float = 1) -> None:
        self._server, self._items, self._speed = server, items, speed
        self._first, self._began = next(items).time, time.time()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._publish, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Stop publishing. Call it before the server closes."""
        self._closed.set()
        self._thread.join()

    def due(self, stamp: float) -> float:
        """Return when the event of this time is to be published."""
        return max(self._began + (stamp - self._first) / self._speed, stamp) if self._speed > 1 else stamp

    def _publish(self) -> None:
        stamp = self._first
        # A fiftieth of a second's at a time.
        while block := list(
            islice(self._items, int(EVENTS_A_SECOND / 50 * (self._speed if self.due(stamp) > stamp else 1)))
        ):
            stamp = block[-1].time
            if self._closed.wait(max(self.due(stamp) - time.time(), 0)):
                return
            self._server.publish(block)
