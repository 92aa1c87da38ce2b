"""Draws the two lines at the bottom of a page: the timeline, over which messages appear, and the keys."""

from collections.abc import Callable
from typing import TypeAlias

from textual import events

from trendtop.core.wording import numerals
from trendtop.tui.console import playback
from trendtop.tui.console.draw.lines import GAP, Line, joined, most_needed, part_at
from trendtop.tui.console.keys import CHAPTER_KEYS
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.pane import Pane

KeyHint: TypeAlias = tuple[int, str, str]
"""A priority, the keys as shown, and what they do. The lowest priorities go first when room is short."""

_CLICKED_KEYS = {"←/→": "left", "+/-": "+", "[/]": "]", "esc": "escape"}


class TimelineBar(Pane):
    """The timeline marks the break-outs, or the demo's chapters, any gaps, and where the view stands."""

    _track = range(0)

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the status message or the source's problem if there is one, and else the timeline."""
        view, status = self.view, self.view.live.status
        self._track = range(0)
        if view.message:
            return [[(" ● " if view.message.role == "alarm" else " ", "alarm"), view.message[:2]]]
        if problem := status.error or (status.health and status.health.message):
            return [[GAP, (problem, "bad" if status.error else "warn")]]
        if view.frame.status.clock is None:
            return []
        first, last = playback.time_range(view)
        left, right = (f" {numerals.stamp_within(time, last - first)} " for time in (first, last))
        self._track = range(len(left), max(width - len(right), len(left) + 1))
        cells = len(self._track)

        def column(time: float) -> int:
            return round(min(max((time - first) / (last - first), 0), 1) * (cells - 1)) if last > first else 0

        track: Line = [("━", "dim")] * column(view.clock) + [("─", "faint")] * (cells - column(view.clock))
        for gap in view.gaps:
            if first <= gap.end.timestamp() and gap.start.timestamp() <= last:
                start, end = column(gap.start.timestamp()), column(gap.end.timestamp()) + 1
                track[start:end] = [("╳", "bad")] * (end - start)
        for moment in [] if status.chapters else view.moments:
            track[column(moment.time)] = ("◆", "warn")
        for key, chapter in zip(CHAPTER_KEYS, status.chapters, strict=False):
            track[column(chapter.time)] = (key, "title")
        track[column(view.clock)] = ("●", "warn" if view.held else "good")
        return [[(left, "dim"), *track, (right, "dim")]]

    def on_click(self, event: events.Click) -> None:
        """Go to the clicked time, or dismiss the status message."""
        if event.x in self._track:
            first, last = playback.time_range(self.view)
            share = (event.x - self._track.start) / max(len(self._track) - 1, 1)
            playback.go_to(self.view, first + share * (last - first))
        self.view.message = None


class KeyBar(Pane):
    """The key bar shows as many as fit of the keys that `hints` returns."""

    def __init__(self, view: View, hints: Callable[[], list[KeyHint]]) -> None:
        super().__init__(view)
        self._hints = hints

    def _shown(self) -> list[Line]:
        parts = [
            (need, [GAP, (keys, "accent"), (f" {label} ", "dim")]) for need, keys, label in self._hints()
        ]
        return most_needed(parts, self.size.width, "")

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw each key with what it does."""
        return [joined(self._shown(), "")]

    def on_click(self, event: events.Click) -> None:
        """Press the clicked key."""
        if (index := part_at(self._shown(), event.x)) is not None:
            keys = self._hints()[index][1]
            self.app.simulate_key(_CLICKED_KEYS.get(keys, keys))
