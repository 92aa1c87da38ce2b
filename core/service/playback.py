"""The clock by which saved posts and saved snapshots are played. It loads no NumPy."""

import math
import time
from collections.abc import Callable

from trendtop.core.model.messages import Command, Pause, SetSpeed

MAX_BACKLOG_SECONDS = 2.0
"""Wall time that a slow machine may owe; beyond that, playing just runs slower."""


class Playback:
    """A position in stream time, which moves at `speed` stream seconds a second unless it is paused.

    A speed of None leaves the pace to the owner, who gets the wall time from `tick`.
    """

    def __init__(self, speed: float | None, wall: Callable[[], float] = time.monotonic) -> None:
        self.speed, self.paused, self.position = speed, False, -math.inf
        self._wall, self._last_tick = wall, wall()

    def handle(self, command: Command) -> None:
        """Apply a `Pause` or a `SetSpeed`, and ignore any other command."""
        if isinstance(command, Pause):
            self.paused, self._last_tick = command.paused, self._wall()
        elif isinstance(command, SetSpeed):
            self.speed = command.speed

    def tick(self) -> float:
        """Return the wall seconds of playing since the last call."""
        before, self._last_tick = self._last_tick, self._wall()
        return 0.0 if self.paused else min(self._last_tick - before, MAX_BACKLOG_SECONDS)
