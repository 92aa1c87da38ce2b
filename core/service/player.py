"""Lets saved posts through at a chosen pace."""

import math
import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from trendtop.core.common.arrays import Floats
from trendtop.core.model.batch import Batch
from trendtop.core.runs.saved_input import read_ahead
from trendtop.core.service.playback import Playback

MAX_WAIT_SECONDS = 1.5
"""Wall time without a post, beyond which a gap in the stream is skipped."""
_ROUND_SPEEDS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 21_600, 86_400)


class Player(Playback):
    """Plays batches by stream time at `speed` or, while that is None, at `post_rate` posts a second.

    `batches` reads the input from its start. The first `opening_posts`, and those before `opening_time`,
    are let through at once, so that the first screen is not empty.
    """

    def __init__(
        self,
        batches: Callable[[], Iterable[Batch]],
        *,
        speed: float | None,
        post_rate: float = 0,
        opening_posts: int = 0,
        opening_time: float | None = None,
        wall: Callable[[], float] = time.monotonic,
    ) -> None:
        super().__init__(speed, wall)
        self._batches, self._post_rate = batches, post_rate
        self._opening_posts, self._opening_time = opening_posts, opening_time
        self._typical_gap = 0.0
        self._start()

    def _start(self) -> None:
        self.position = -math.inf
        self._target = self._opening_time
        self._read_posts = self._played_posts = 0
        self._all_read = False
        self._queue = read_ahead(self._counted(self._batches()))
        self._held: Batch | None = None
        self._owed_posts = float(self._opening_posts)
        self._opening = self._opening_posts > 0
        self._waited = 0.0

    def _counted(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self._read_posts += len(batch)
            yield batch
        self._all_read = True

    def progress(self, estimated_posts: int, share_read: float | None) -> float:
        """Return the share of the posts that has been let through.

        The estimate, of all the posts, stands in for those not yet read. `share_read` is given if known.
        """
        if self.finished:
            return 1.0
        unread = (
            estimated_posts - self._read_posts if share_read is None else estimated_posts * (1 - share_read)
        )
        return self._played_posts / (self._read_posts + (0 if self._all_read else max(unread, 0)) + 1)

    @property
    def finished(self) -> bool:
        """Whether every post has been let through."""
        return self._queue.finished and self._held is None

    @property
    def waiting(self) -> bool:
        """Whether the next post has been read, and is not yet due."""
        return self._held is not None and self.speed != math.inf and not self.seeking

    @property
    def seeking(self) -> bool:
        """Whether it is on its way, at full speed, to the point from which to play."""
        return (self._opening or self._target is not None) and not self.finished

    @property
    def apparent_speed(self) -> float:
        """The speed, or the round one that is nearest to the rate of posts."""
        actual = max(self._typical_gap * self._post_rate, 1)
        return self.speed or min(_ROUND_SPEEDS, key=lambda speed: abs(math.log(speed / actual)))

    def seek(self, time: float) -> None:
        """Go forward to a stream time."""
        self._target = max(time, self._opening_time or time)

    def rewind(self) -> None:
        """Go back to the start of the input."""
        self._queue.close(timeout=None)
        self._start()

    def close(self) -> None:
        """Stop reading."""
        self._queue.close()

    def poll(self, timeout: float) -> Batch | None:
        """Return the posts that are due, if any, waiting up to `timeout` seconds for them to be read."""
        batch = self._queue.get(timeout) if self._held is None else self._held
        if batch is None or not len(batch):
            return batch
        times = np.maximum.accumulate(batch.times)
        due, self._held = self._due(times), None
        if due == 0:
            self._held = batch
            return None
        if due < len(batch):
            batch, self._held = batch.split(due)
        self._played_posts += due
        self.position, self._waited = max(self.position, float(times[due - 1])), 0.0
        gap = float(np.diff(times[:due]).mean()) if due > 1 else self._typical_gap
        # A lull of days would otherwise set the figure for long after.
        self._typical_gap += (min(gap, 10 * self._typical_gap or gap) - self._typical_gap) * min(1, due / 500)
        return batch

    def _due(self, times: Floats) -> int:
        """Count the posts, of these ascending times, that may be let through now."""
        elapsed = self.tick()
        self._waited += elapsed
        if self._target is not None:
            due = int(np.searchsorted(times, self._target, side="right"))
            if due < len(times):
                self.position, self._target = max(self.position, self._target), None
                self._owed_posts, self._opening = 0, False
            return due
        if self.speed == math.inf:
            self._opening = False
            return len(times)
        if self.speed is None or self._opening:
            self._owed_posts += 0 if self._opening else elapsed * self._post_rate
            due = min(int(self._owed_posts), len(times))
            self._owed_posts -= due
            self._opening = self._opening and self._owed_posts >= 1
            return due
        self.position += elapsed * self.speed
        if times[0] - self.position > (MAX_WAIT_SECONDS - self._waited) * self.speed:
            self.position = max(self.position, float(times[0]))
        return int(np.searchsorted(times, self.position, side="right"))
