"""Runs an analysis of the whole window that is too slow for every refresh."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

from trendtop.core.common.memory import release_memory
from trendtop.core.window.sliding import Window

Result = TypeVar("Result")
Job: TypeAlias = Callable[[], Result]


@dataclass(frozen=True)
class TickThresholds:
    """Sets when a background analysis is run again."""

    seconds: float = 120.0
    """Of stream time between ticks."""
    min_growth: float = 0.5
    """A tick also comes once the window has gained this share of its posts, as it does at the start."""
    max_busy_share: float = 0.25
    """A fast replay reaches tick after tick. Those that would use more of the time than this are skipped."""
    delay: float = 0.25
    """Seconds before a tick's job begins. The refresh that started it would share the interpreter with it."""
    max_inline_posts: int = 2000
    """A smaller window is analysed at once, which takes a few milliseconds."""


THRESHOLDS = TickThresholds()


class Periodic(Generic[Result]):
    """Keeps the result of a slow analysis, either exactly or as of the last tick.

    `prepare` copies what the analysis needs from the evicted window, and returns a job that does the rest
    without touching the window. It is given the last result to start from, or None to start afresh. `empty`
    is the result until the first job ends, and `seconds` the stream time between ticks.
    """

    def __init__(
        self,
        window: Window,
        prepare: Callable[[Result | None], Job[Result]],
        empty: Result,
        seconds: float = THRESHOLDS.seconds,
    ) -> None:
        self._seconds = seconds
        self._window, self._prepare, self._result = window, prepare, empty
        self._running: Future[Result] | None = None
        self._afresh_at: tuple[int, ...] | None = None
        """The state of the window for which the latest job started afresh."""
        self._due_time, self._due_posts, self._rested = -math.inf, 0.0, 0.0

    @property
    def is_ready(self) -> bool:
        """Tell whether a job has ended whose result has not been taken yet."""
        return self._running is not None and self._running.done()

    @property
    def is_running(self) -> bool:
        """Tell whether a job is under way."""
        return self._running is not None and not self._running.done()

    @property
    def is_exact(self) -> bool:
        """Tell whether the result in hand is the one that `exact` gives."""
        return self._running is None and self._afresh_at == self._window.state

    def exact(self) -> Result:
        """Return the result for the window as it is, which depends on nothing earlier. This may take long."""
        if self._afresh_at != self._window.state:
            self._running, self._result = None, self._prepare(None)()
            self._afresh_at = self._window.state
        elif self._running:
            self._result, self._running = self._running.result(), None
        return self._result

    def latest(self, *, final: bool = False, wait: bool = False) -> Result:
        """Return the newest result at once, and start a job in a thread if a tick has passed.

        With `final`, the input has ended, and the job is the one that `exact` would run. With `wait`, a tick
        is put off until a later call.
        """
        window = self._window
        if len(window.posts) <= THRESHOLDS.max_inline_posts:
            return self.exact()
        if self._running and self._running.done():
            self._result, self._running = self._running.result(), None
        if not self._running:
            ticked = window.clock.now >= self._due_time or window.posts.next >= self._due_posts
            if final and self._afresh_at != window.state:
                self._afresh_at = window.state
                self._start(self._prepare(None))
            elif ticked and not (final or wait) and time.monotonic() >= self._rested:
                self._afresh_at = None
                self._start(self._prepare(self._result), THRESHOLDS.delay)
        return self._result

    def _start(self, job: Job[Result], delay: float = 0.0) -> None:
        window, began = self._window, time.monotonic() + delay
        self._due_time = window.clock.now + self._seconds
        self._due_posts = window.posts.next + THRESHOLDS.min_growth * len(window.posts)
        future = self._running = Future()

        def run() -> None:
            time.sleep(delay)
            try:
                result = job()
                release_memory()
                self._rested = began + (time.monotonic() - began) / THRESHOLDS.max_busy_share
                future.set_result(result)
            except Exception as error:
                future.set_exception(error)

        # A daemon, unlike an executor's thread, so that quitting never waits for it.
        threading.Thread(target=run, daemon=True).start()
