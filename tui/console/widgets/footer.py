"""The lines at the bottom: the timeline, over which notices appear, and the keys."""

from collections.abc import Callable, Sequence

from textual import events

from trendtop.core.wording import numerals
from trendtop.tui.console import playback
from trendtop.tui.console.draw.lines import GAP, Line, joined, most_needed, width_of
from trendtop.tui.console.widgets.pane import Pane

Hint = tuple[int, str, str]
"""How much it is needed, the keys as shown, and what they do."""

_KEY_NAMES = {"←/→": "left", "+/-": "+", "↑/↓": "down", "[/]": "]", "esc": "escape"}


class Timeline(Pane):
    """Marks the break-outs, or the demo's chapters, and where the view stands."""

    _track = range(0)

    def draw(self, width: int, height: int) -> list[Line]:
        view, status = self.view, self.view.live.status
        self._track = range(0)
        if view.notice:
            return [[(" ● " if view.notice.role == "alarm" else " ", "alarm"), view.notice[:2]]]
        if problem := status.error or (status.health and status.health.message):
            return [[GAP, (problem, "bad" if status.error else "warn")]]
        reach, shown = playback.span(view), view.frame.status.clock
        if reach is None or shown is None:
            return []
        first, last = reach
        left, right = (f" {numerals.stamp_within(time, last - first)} " for time in reach)
        self._track = range(len(left), max(width - len(right), len(left) + 1))
        cells = len(self._track)

        def place(time: float) -> int:
            return round(min(max((time - first) / (last - first), 0), 1) * (cells - 1)) if last > first else 0

        track: Line = [("━", "dim")] * place(shown) + [("─", "faint")] * (cells - place(shown))
        for moment in [] if status.chapters else view.moments:
            track[place(moment.time)] = ("◆", "warn")
        for key, chapter in zip(playback.CHAPTER_KEYS, status.chapters, strict=False):
            track[place(chapter.time)] = (key, "title")
        track[place(shown)] = ("●", "warn" if view.held else "good")
        return [[(left, "dim"), *track, (right, "dim")]]

    def on_click(self, event: events.Click) -> None:
        reach = playback.span(self.view)
        if reach and event.x in self._track:
            share = (event.x - self._track.start) / max(len(self._track) - 1, 1)
            playback.go_to(self.view, reach[0] + share * (reach[1] - reach[0]))
        self.view.notice = None
        self.console.redraw()


class KeyBar(Pane):
    def __init__(self, hints: Callable[[], Sequence[Hint]]) -> None:
        super().__init__()
        self._hints = hints
        self._targets: list[tuple[int, str]] = []

    def draw(self, width: int, height: int) -> list[Line]:
        hints = self._hints()
        parts = [(need, [(keys, "accent"), (f" {label}", "dim")]) for need, keys, label in hints]
        kept = most_needed(parts, width - 1)
        self._targets, x = [], 0
        for index in kept:
            x += width_of(parts[index][1]) + 2
            self._targets.append((x, _KEY_NAMES.get(hints[index][1], hints[index][1])))
        return [[GAP, *joined(parts[index][1] for index in kept)]]

    def on_click(self, event: events.Click) -> None:
        if key := next((key for end, key in self._targets if event.x < end), None):
            self.console.press(key)
