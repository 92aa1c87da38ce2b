"""Decides when a running analysis is next refreshed, so that it keeps to its share of a processor."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

REFRESH_SECONDS = 1.0
MAX_ANALYSIS_SHARE = 0.25
"""Refreshes are spaced so that they take at most this much of the time; the rest is for taking posts in."""
MIN_SHARED_SECONDS = 0.05
"""A quicker analysis counts as taking this long, or one console would slow a nearly idle service."""
MAX_SLOWING = 3.0
"""How many times further apart consoles may push the refreshes."""


class RefreshPace:
    """Spaces refreshes by what the last one cost.

    Work that is done for one attached console alone, such as the detail of its row, lengthens the wait in
    proportion. So more consoles see slightly older figures, and the service uses no more of the processor.
    """

    def __init__(self, wall: Callable[[], float] = time.monotonic) -> None:
        self._wall = wall
        self._began = wall() - REFRESH_SECONDS / 2
        self._shared = self._own = 0.0

    @property
    def is_due(self) -> bool:
        """Whether it is time for the next refresh."""
        slowing = min(1 + self._own / max(self._shared, MIN_SHARED_SECONDS), MAX_SLOWING)
        return self._wall() >= self._began + max(REFRESH_SECONDS, self._shared / MAX_ANALYSIS_SHARE) * slowing

    def begin(self) -> float:
        """Note that a refresh begins, and return the time."""
        self._began, self._shared, self._own = self._wall(), 0.0, 0.0
        return self._began

    @contextmanager
    def timing(self, *, shared: bool) -> Iterator[None]:
        """Count a block towards the cost of this refresh: as work for all, or for one attached console."""
        began = self._wall()
        yield
        if shared:
            self._shared += self._wall() - began
        else:
            self._own += self._wall() - began
