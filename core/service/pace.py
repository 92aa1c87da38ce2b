"""Decides when a running analysis is next refreshed, so that it keeps to its share of a processor."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

REFRESH_SECONDS = 1.0
MAX_ANALYSIS_SHARE = 0.25
"""Refreshes are spaced so that they take at most this much of the time; the rest is for taking posts in."""
MAX_SHARE_WITH_CONSOLES = 0.5
"""The same with the work for each attached console, so that no number of them holds the stream up."""
BEHIND_SLOWING = 2.5
"""How many times less of the time they get while a live stream is ahead of its analysis."""
MAX_UNWATCHED_SHARE = 0.02
"""Of the analyses that only alerts need."""
MAX_UNWATCHED_SECONDS = 15.0
"""Between those all the same. A story takes minutes to break."""


class RefreshPace:
    """Spaces refreshes by what the last one cost."""

    def __init__(self, wall: Callable[[], float] = time.monotonic) -> None:
        self._wall = wall
        self._began = self._alerts_due = wall() - REFRESH_SECONDS / 2
        self._shared = self._own = 0.0

    def is_due(self, *, behind: bool = False) -> bool:
        """Tell whether it is time for the next refresh. `behind` says that live posts are waiting."""
        rests = self._shared / MAX_ANALYSIS_SHARE, (self._shared + self._own) / MAX_SHARE_WITH_CONSOLES
        return self._wall() >= self._began + max(
            REFRESH_SECONDS, max(rests) * (BEHIND_SLOWING if behind else 1)
        )

    @property
    def are_alerts_due(self) -> bool:
        """Whether it is time to analyse the window for the alerts alone, with nobody watching."""
        return self._wall() >= self._alerts_due

    def begin(self) -> float:
        """Note that a refresh begins, and return the time."""
        self._began, self._shared, self._own = self._wall(), 0.0, 0.0
        return self._began

    def note_analysis(self) -> None:
        """Note that this refresh has analysed the window."""
        self._alerts_due = self._began + min(self._shared / MAX_UNWATCHED_SHARE, MAX_UNWATCHED_SECONDS)

    @contextmanager
    def timing(self, *, shared: bool) -> Iterator[None]:
        """Count a block towards the cost of this refresh: as work for all, or for one attached console."""
        began = self._wall()
        yield
        if shared:
            self._shared += self._wall() - began
        else:
            self._own += self._wall() - began
