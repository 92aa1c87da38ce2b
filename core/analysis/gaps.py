"""Finds the spans of a window from which posts are missing."""

from trendtop.core.common.arrays import Floats
from trendtop.core.model.events import Gap
from trendtop.core.window.sliding import Window


def gaps_in(window: Window, times: Floats) -> list[Gap]:
    """Return the window's gaps in order. `times` are those of its posts, of shape (posts,)."""
    return sorted(window.gaps, key=lambda gap: gap.start)
