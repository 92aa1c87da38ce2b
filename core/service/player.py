"""Lets saved posts through at a chosen pace."""

import math
import time
from collections.abc import Callable, Iterable

import numpy as np

from trendtop.core.common.arrays import Floats
from trendtop.core.model.batch import Batch
from trendtop.core.runs.saved_input import read_ahead

LONGEST_WAIT = 1.5
"""Wall seconds without a post, after which a gap is skipped."""
_BACKLOG = 2.0
"""Wall seconds that a slow machine may owe; beyond that, the replay just runs slower."""
_NICE_SPEEDS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 21_600, 86_400)


class Player:
    """Paced by stream time at `speed` or, while that is None, at a steady `post_rate`."""

    def __init__(
        self,
        batches: Callable[[], Iterable[Batch]],
        *,
        speed: float | None,
        post_rate: float = 0,
        opening_posts: int = 0,
        wall: Callable[[], float] = time.monotonic,
    ) -> None:
        self.speed = speed
        self._batches, self._post_rate, self._wall = batches, post_rate, wall
        self._opening_posts = opening_posts
        self._typical_gap = 0.0
        self._start()

    def _start(self) -> None:
        self.position = -math.inf
        """Stream time: every post up to here has been let through."""
        self.target: float | None = None
        """The time being sought."""
        self._source = read_ahead(self._batches())
        self._held: Batch | None = None
        self._owed_posts = float(self._opening_posts)
        self._opening = self._opening_posts > 0
        self._last_step = self._last_post = self._wall()

    @property
    def finished(self) -> bool:
        return self._source.finished and self._held is None

    @property
    def waiting(self) -> bool:
        """Whether the next post has been read, and is not yet due."""
        return self._held is not None and self.speed != math.inf and not self.rushing

    @property
    def rushing(self) -> bool:
        """Whether it is on its way to the point from which to play."""
        return (self._opening or self.target is not None) and not self.finished

    @property
    def apparent_speed(self) -> float:
        if self.speed is not None:
            return self.speed
        actual = max(self._typical_gap * self._post_rate, 1)
        return min(_NICE_SPEEDS, key=lambda nice: abs(math.log(nice / actual)))

    def rewind(self) -> None:
        self._source.close(timeout=None)
        self._start()

    def close(self) -> None:
        self._source.close(timeout=0.5)

    def resume(self) -> None:
        """Forget the wall time that passed while paused."""
        self._last_step = self._last_post = self._wall()

    def poll(self, timeout: float) -> Batch | None:
        """The posts that are due, if any."""
        batch = self._source.get(timeout) if self._held is None else self._held
        if batch is None or not len(batch):
            return batch
        times = np.maximum.accumulate(batch.times)
        due = self._due(times)
        self._held = None
        if due == 0:
            self._held = batch
            return None
        if due < len(batch):
            batch, self._held = batch.split(due)
        self.position = max(self.position, float(times[due - 1]))
        self._last_post = self._wall()
        gap = float(np.diff(times[:due]).mean()) if due > 1 else self._typical_gap
        # A lull of days would otherwise set the figure for long after.
        self._typical_gap += (min(gap, 10 * self._typical_gap or gap) - self._typical_gap) * min(1, due / 500)
        return batch

    def _due(self, times: Floats) -> int:
        now = self._wall()
        elapsed, self._last_step = min(now - self._last_step, _BACKLOG), now
        if self.target is not None:
            due = int(np.searchsorted(times, self.target, side="right"))
            if due < len(times):
                self.position, self.target = max(self.position, self.target), None
                self._owed_posts, self._opening = 0, False
            return due
        if self.speed == math.inf:
            self._opening = False
            return len(times)
        if self.speed is None or self._opening:
            if not self._opening:
                self._owed_posts += elapsed * self._post_rate
            due = min(int(self._owed_posts), len(times))
            self._owed_posts -= due
            self._opening = self._opening and self._owed_posts >= 1
            return due
        self.position += elapsed * self.speed
        if (
            self.position == -math.inf
            or times[0] - self.position > (LONGEST_WAIT - now + self._last_post) * self.speed
        ):
            self.position = max(self.position, float(times[0]))
        return int(np.searchsorted(times, self.position, side="right"))
