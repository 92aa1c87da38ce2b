"""Lets stream time pass while a live stream is connected but has no posts."""

import math
import time
from collections.abc import Callable

MIN_SILENT_SECONDS = 2.0
"""A shorter pause is only the time between two deliveries."""
CATCH_UP_SECONDS = 10.0
"""After a reconnect, the time that a service has to begin sending what was missed."""


class Silence:
    """Works out stream time from the last post's time and the wall time that has passed since it came.

    The wall clock's date is never used, so a backfill of old posts is not late. Nor does time pass while the
    connection is down, since the posts that are missed then may yet come.
    """

    def __init__(self, wall: Callable[[], float] = time.monotonic) -> None:
        self._wall = wall
        self._stream_time = self._arrived = self._disconnected = -math.inf

    def heard(self, stream_time: float) -> None:
        """Note that posts have just come, and left the clock at `stream_time`."""
        self._stream_time, self._arrived, self._disconnected = stream_time, self._wall(), -math.inf

    def stream_time(self, *, connected: bool) -> float | None:
        """Return the time to advance to, or None unless the stream is silent."""
        now = self._wall()
        if not connected:
            self._disconnected = now
        due = max(self._arrived + MIN_SILENT_SECONDS, self._disconnected + CATCH_UP_SECONDS)
        return (
            self._stream_time + now - self._arrived if now >= due and self._stream_time > -math.inf else None
        )
