"""Draws the lines at the top of a page: the source, its connection's health, and the largest topics."""

from pathlib import PurePath

from textual import events

from trendtop.core.model.messages import Status
from trendtop.core.model.settings import format_duration
from trendtop.core.wording import numerals
from trendtop.core.wording.gaps import gaps_in_brief
from trendtop.core.wording.zones import zone_label
from trendtop.tui.console.draw.charts import bar
from trendtop.tui.console.draw.lines import (
    GAP,
    Line,
    apart,
    clipped,
    fit,
    joined,
    most_needed,
    part_at,
    shortened,
    squeezed,
    width_of,
    wrap,
)
from trendtop.tui.console.widgets.pane import Pane

MIN_SOURCE_COLUMNS = 24


def _figure(label: str, value: str, role: str = "text") -> Line:
    return [(f"{label} ", "dim"), (value, role)]


def _problem_count(label: str, count: int, role: str = "warn") -> Line:
    return _figure(label, numerals.short(count), role if count else "dim")


class StatusLine(Pane):
    """This line shows the source, the stream's time and state, and the window's size."""

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the parts that fit, the source's at the left and the counts at the right."""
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
            (8, shortened(source, max(MIN_SOURCE_COLUMNS, width // 5))),
            (10, [] if clock is None else [(numerals.stamp(clock, "%Y-%m-%d %H:%M:%S"), "strong")]),
            (0, [] if clock is None else [(zone_label(clock), "dim")]),
            (11, self._state(status)),
            (1, [] if progress is None else bar(progress, 10, "accent")[:-1]),
            (6, [] if progress is None else [(f"{int(progress * 100)}%", "text")]),
        ]
        moving = status.state in ("playing", "seeking", "sorting") and not self.view.saved
        right: list[tuple[int, Line]] = [
            (4, [(numerals.short(status.rate), "text"), (" posts/s", "dim")] if moving else []),
            (5, _figure("window", size)),
            (9, [(gaps_in_brief(window.gaps), "bad")] if window.gaps else []),
            (3, _figure("unresolved", numerals.percent(window.unresolved)) if window.unresolved else []),
            (3, _problem_count("late", counts.late) if counts.late else []),
            (7 if counts.bad else 2, _problem_count("bad", counts.bad)),
        ]
        kept = most_needed(left + right, width - 2)
        return [[GAP, *apart(joined(kept[: len(left)]), joined(kept[len(left) :]), width - 2)]]

    def _state(self, status: Status) -> Line:
        if self.view.held:
            behind = (status.clock or 0) - self.view.clock
            return [("‖ frozen" if behind < 1 else f"◀ {numerals.length(behind)} ago", "warn")]
        if status.stopped_growing and status.state == "playing":
            return [(f"■ not grown for {numerals.length(status.stopped_growing)}", "warn")]
        pace = "" if status.speed is None else f" {numerals.speed(status.speed)}"
        states: dict[str, Line] = {
            "playing": [] if status.health else [(f"▶{pace or ' playing'}", "good")],
            "paused": [("‖ paused", "warn"), (pace, "dim")],
            "ended": [("■ ended", "accent")],
            "failed": [("■ failed", "alarm")],
        }
        return states.get(status.state, [(f"{status.state}…", "warn")])


class HealthLine(Pane):
    """This line shows the state of a live source's connection."""

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the parts that fit, keeping those that show a problem."""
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
            (4 if health.reconnects else 0, _problem_count("reconnects", health.reconnects)),
            (7 if health.dropped else 1, _problem_count("dropped", health.dropped, "bad")),
            (6, _figure("gap", numerals.length(health.gap), "bad") if health.gap else []),
            (8 if health.budget else 2, _figure("posts", received, "warn" if nearly_spent else "text")),
            (8, [] if health.cost is None else _figure("cost", f"~${health.cost:,.2f}", "warn")),
            (3, [("● rec", "bad")] if health.recording else []),
            (-1, [(PurePath(health.recording).name, "dim")] if health.recording else []),
        ]
        return [[GAP, *squeezed(parts, width - 2)]]


def _named_topics(label: str, figures: list[tuple[str, str, str]], width: int) -> list[Line]:
    """Give a line for each (name, figure, role), empty for those that do not fit in `width`."""
    lines = [[GAP, *shortened([(name, "text")], 24), (f" {figure} ", role)] for name, figure, role in figures]
    parts = [(0, line if index else [(f" {label} ", "dim"), *line]) for index, line in enumerate(lines)]
    return most_needed(parts, width, "")


class LargestLine(Pane):
    """This line names the largest and rising topics, which rank low when they have no community."""

    def _parts(self) -> list[Line]:
        """Return a line for each of the largest topics, a gap, and a line for each rising one."""
        snapshot, width = self.view.frame.snapshot, self.size.width
        largest = [(topic.topic, numerals.short(topic.authors), "dim") for topic in snapshot.largest]
        rising = [(topic.topic, numerals.risen(topic.rise), "good") for topic in snapshot.rising]
        right = _named_topics("rising", rising, width * 9 // 20 + 1)
        left = _named_topics("largest", largest, width - sum(map(width_of, right)))
        return [*left, fit([], width - sum(map(width_of, left + right))), *right]

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the largest topics at the left and the rising ones at the right."""
        return [joined(self._parts(), "")]

    def on_click(self, event: events.Click) -> None:
        """Select the clicked topic."""
        topics = [*self.view.frame.snapshot.largest, None, *self.view.frame.snapshot.rising]
        if topic := topics[part_at(self._parts(), event.x) or 0]:
            self.view.choose(topic.key)


class CaptionLine(Pane):
    """This line tells what the demo's chapter shows."""

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the chapter's number, title and caption."""
        chapter, chapters = self.view.chapter, self.view.frame.status.chapters
        if chapter is None:
            return []
        title = f"{chapters.index(chapter) + 1}/{len(chapters)} {chapter.title}"
        words = [(title, "title"), (f" {chapter.caption}", "text")]
        return [[GAP, *line] for line in clipped(wrap(words, width - 2), height)]
