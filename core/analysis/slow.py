"""Runs the two analyses that take seconds in a large window: interest groups and rings."""

from collections.abc import Callable
from typing import Any

from trendtop.core.analysis.interests import InterestTracker
from trendtop.core.analysis.interests.inputs import has_enough
from trendtop.core.analysis.periodic import Periodic
from trendtop.core.analysis.rings import RingTracker
from trendtop.core.model.settings import Settings
from trendtop.core.window.authors import AuthorAttributes
from trendtop.core.window.sliding import Window


class SlowAnalyses:
    """Brings a window's `interests` and `rings` up to date, either exactly or as of their last tick."""

    def __init__(self, window: Window, attributes: AuthorAttributes, settings: Settings) -> None:
        self.interests, self.rings = InterestTracker(window, attributes, settings), RingTracker(window)
        self._window = window
        self._both: list[Periodic[Any]] = [self.interests.periodic, self.rings.periodic]
        self._interests_found = 0, 0
        """The window's next sequence number when `apply_exact` last found the groups, and its size."""

    @property
    def is_exact(self) -> bool:
        """Tell whether both results are those of the window as it is."""
        return all(periodic.is_exact for periodic in self._both)

    @property
    def is_running(self) -> bool:
        """Tell whether either is under way."""
        return any(periodic.is_running for periodic in self._both)

    @property
    def is_ready(self) -> bool:
        """Tell whether either has a result that has not been applied."""
        return any(periodic.is_ready for periodic in self._both)

    def apply_exact(self, meanwhile: Callable[[], None], turnover: float) -> None:
        """Wait for both. The slower mostly leaves the interpreter free, and `meanwhile` may run beside it.

        The interest groups stay as they are until the window has gained `turnover` of its posts.
        """
        interests, rings, posts = self.interests.periodic, self.rings.periodic, self._window.posts
        found_at, size = self._interests_found
        if self.interests.grouping and posts.next - found_at < turnover * size:
            self.rings.apply(rings.exact(), keep_ids=False)
            return
        self._interests_found = posts.next, len(posts)
        slower = interests if has_enough(self._window) else rings
        slower.latest(final=True)
        if slower is interests:
            rings.exact()
        if slower.is_running:
            meanwhile()
        self.interests.apply(interests.exact())
        self.rings.apply(rings.exact(), keep_ids=False)

    def apply_latest(self, *, final: bool) -> None:
        """Apply the newest results without waiting. `final` says that the input has ended."""
        # Two jobs at once would need the memory of both.
        self.interests.apply(self.interests.periodic.latest(final=final, wait=self.is_running))
        self.rings.apply(self.rings.periodic.latest(final=final, wait=self.is_running), keep_ids=not final)
