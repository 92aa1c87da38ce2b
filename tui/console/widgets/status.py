"""The lines at the top: the source and its state, a connection's health, the largest and rising topics."""

from pathlib import PurePath

from textual import events

from trendtop.core.model.messages import Status
from trendtop.core.model.settings import format_duration
from trendtop.core.model.snapshot import Headline
from trendtop.core.wording import numerals
from trendtop.tui.console.draw.charts import bar
from trendtop.tui.console.draw.lines import (
    GAP,
    Line,
    apart,
    clipped,
    column_width,
    fit,
    joined,
    most_needed,
    squeezed,
    width_of,
    wrap,
)
from trendtop.tui.console.widgets.pane import Pane

SOURCE_WIDTH = 24


def _figure(label: str, value: str, role: str = "text") -> Line:
    return [(f"{label} ", "dim"), (value, role)]


def _mishap(label: str, count: int, role: str = "warn") -> Line:
    return _figure(label, numerals.short(count), role if count else "dim")


class StatusLine(Pane):
    def draw(self, width: int, height: int) -> list[Line]:
        name: Line = [("trendtop", "title")]
        if not self.view.started:
            return [[GAP, *name, ("  starting…", "dim")]]
        frame, status = self.view.frame, self.view.live.status
        window, counts, clock = frame.snapshot.window, frame.snapshot.input, frame.status.clock
        source: Line = [(f"{status.mode} ", "dim"), (status.source, "text")]
        if status.mode == "demo" or frame.snapshot.synthetic:
            source = [("synthetic", "warn"), (f" {status.mode}", "dim")]
        size, span = numerals.short(window.posts), frame.settings.span
        if span and width >= 100:
            size += f" in {format_duration(span)}"
        progress = status.progress
        left: list[tuple[int, Line]] = [
            (9, name),
            (8, fit(source, min(width_of(source), max(SOURCE_WIDTH, width // 5)))),
            (10, [] if clock is None else [(numerals.stamp(clock, "%Y-%m-%d %H:%M:%S"), "strong")]),
            (0, [] if clock is None else [("UTC", "dim")]),
            (11, self._state(status)),
            (1, [] if progress is None else bar(progress, 10, "accent")[:-1]),
            (6, [] if progress is None else [(f"{int(progress * 100)}%", "text")]),
        ]
        moving = status.state in ("playing", "seeking", "sorting") and status.mode != "saved"
        right: list[tuple[int, Line]] = [
            (4, [(numerals.short(status.rate), "text"), (" posts/s", "dim")] if moving else []),
            (5, _figure("window", size)),
            (3, _figure("unresolved", numerals.percent(window.unresolved)) if window.unresolved else []),
            (3, _mishap("late", counts.late) if counts.late else []),
            (7 if counts.bad else 2, _mishap("bad", counts.bad)),
        ]
        parts = left + right
        kept = most_needed(parts, width - 2)
        ends = [joined(parts[i][1] for i in kept if (i < len(left)) == first) for first in (True, False)]
        return [[GAP, *apart(ends[0], ends[1], width - 2)]]

    def _state(self, status: Status) -> Line:
        if held := self.view.held:
            behind = (status.clock or 0) - (held.status.clock or 0)
            return [("‖ frozen" if behind < 1 else f"◀ {numerals.length(behind)} ago", "warn")]
        pace = "" if status.speed is None else f" {numerals.speed(status.speed)}"
        match status.state:
            case "playing":
                return [] if status.health else [(f"▶{pace or ' playing'}", "good")]
            case "paused":
                return [("‖ paused", "warn"), (pace, "dim")]
            case "ended":
                return [("■ ended", "accent")]
            case "failed":
                return [("■ failed", "alarm")]
            case _:
                return [(f"{status.state}…", "warn")]


class HealthLine(Pane):
    """Shown only for a live source."""

    def draw(self, width: int, height: int) -> list[Line]:
        health = self.view.live.status.health
        if health is None:
            return []
        role = {"live": "good", "stopped": "alarm", "stalled": "bad"}.get(health.state, "warn")
        received = numerals.short(health.received)
        if health.budget:
            received += f" of {numerals.short(health.budget)}"
        nearly_spent = health.budget is not None and health.received > 0.8 * health.budget
        parts: list[tuple[int, Line]] = [
            (9, [(f"● {health.state}", role)]),
            (5, _figure("lag", f"{health.lag:.1f}s", "warn" if health.lag >= 2 else "text")),
            (4 if health.reconnects else 0, _mishap("reconnects", health.reconnects)),
            (7 if health.dropped else 1, _mishap("dropped", health.dropped, "bad")),
            (6, _figure("gap", numerals.length(health.gap), "bad") if health.gap else []),
            (8 if health.budget else 2, _figure("posts", received, "warn" if nearly_spent else "text")),
            (8, [] if health.cost is None else _figure("cost", f"~${health.cost:,.2f}", "warn")),
            (3, [("● rec", "bad")] if health.recording else []),
            (-1, [(PurePath(health.recording).name, "dim")] if health.recording else []),
        ]
        return [[GAP, *squeezed(parts, width - 2)]]


class Headlines(Pane):
    """The biggest news often has no community, and would otherwise be far down the list."""

    def draw(self, width: int, height: int) -> list[Line]:
        snapshot = self.view.frame.snapshot
        self._targets: list[tuple[range, str]] = []
        largest = [(topic, numerals.short(topic.authors), "dim") for topic in snapshot.largest]
        rising = [(topic, f"↑{numerals.times(topic.rise)}", "good") for topic in snapshot.rising]
        right = self._strip("rising", rising, width * 9 // 20)
        start = width - sum(width_of(entry) for entry, _ in right) - 1
        line: Line = []
        for x, strip in ((0, self._strip("largest", largest, start - 1)), (start, right)):
            line = fit(line, x)
            for entry, key in strip:
                self._targets.append((range(width_of(line), width_of(line + entry)), key))
                line += entry
        return [line]

    @staticmethod
    def _strip(label: str, topics: list[tuple[Headline, str, str]], width: int) -> list[tuple[Line, str]]:
        """As many as fit, each with its topic's key."""
        entries: list[tuple[Line, str]] = []
        for topic, figure, role in topics:
            name = fit([(topic.topic, "text")], column_width([topic.topic], 24))
            entry = [("  " if entries else f" {label}  ", "dim"), *name, (f" {figure}", role)]
            width -= width_of(entry)
            if width < 0 and entries:
                break
            entries.append((entry, topic.key))
        return entries

    def on_click(self, event: events.Click) -> None:
        for cells, key in self._targets:
            if event.x in cells:
                self.view.choose(key)
        self.console.redraw()


class Caption(Pane):
    """The demo's story."""

    def draw(self, width: int, height: int) -> list[Line]:
        chapter, chapters = self.view.chapter, self.view.frame.status.chapters
        if chapter is None:
            return []
        words = [
            (f"{chapters.index(chapter) + 1}/{len(chapters)} {chapter.title}", "title"),
            (f" {chapter.caption}", "text"),
        ]
        return [[GAP, *line] for line in clipped(wrap(words, width - 2), height)]
