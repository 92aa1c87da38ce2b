"""Draws why the selected topic has its rank, and how its community has moved."""

from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import describe_briefly
from trendtop.tui.console.draw.lines import GAP, Line, cell, paragraph, squeezed
from trendtop.tui.console.widgets.community import numbers_of
from trendtop.tui.console.widgets.pane import NOTHING_SELECTED, Pane
from trendtop.tui.console.widgets.rows import MIN_RISE


class TitleLine(Pane):
    """This line names the selected topic at the top of its page."""

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw its name, rank, size, rise and aliases, as far as they fit."""
        if (topic := self.view.topic) is None:
            return []
        ranking, rise = self.view.frame.settings.rank, numerals.risen(topic.rise, " its earlier rate")
        parts: list[tuple[int, Line]] = [
            (9, [(topic.topic[: width // 3], "strong")]),
            (8, [(f"number {topic.rank} by {ranking}" if topic.rank else "not ranked", "text")]),
            (7, [(numerals.people(topic.authors), "text")]),
            (6, [(numerals.counted(topic.posts, "post"), "text")]),
            (5, [(rise, "good")] if topic.rise >= MIN_RISE else []),
            (4, [("also " + ", ".join(topic.aliases[:4]), "dim")] if topic.aliases else []),
        ]
        return [[GAP, *squeezed(parts, width - 2, " · ")]]


class TrailPane(Pane):
    """This pane lists the communities that the selected topic has had since it was first listed."""

    TITLE = "How it moved"
    SUBTITLE = "newest first"

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw each change with its time and the topic's people then."""
        topic, clock = self.view.topic, self.view.clock
        stages = self.view.trails.of(topic.key, clock) if topic else []
        if not stages:
            return paragraph("Its community is followed from when it is first listed.", width)
        lines: list[Line] = []
        for stage in reversed(stages):
            when = numerals.stamp_within(stage.time, clock - stages[0].time)
            community = (describe_briefly(stage.values) or "no community", "text" if lines else "strong")
            lines.append([(f"{when} ", "dim"), (f"{numerals.short(stage.authors):>5} ", "text"), community])
        return lines


class ScorePane(Pane):
    """This pane shows the factors of the selected topic's score."""

    TITLE = "Score"

    def heading(self) -> Line:
        """Give the score."""
        topic = self.view.topic
        return [(f"{topic.score:,.1f}", "text")] if topic else []

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw a row for each factor, and then the community's focus, p-value and size."""
        topic, settings = self.view.topic, self.view.frame.settings
        if topic is None:
            return paragraph(NOTHING_SELECTED, width)
        if not topic.communities:
            return paragraph("With no community, it is ranked by its size or its rise alone.", width)
        best = topic.communities[0]
        size = topic.posts if settings.count == "posts" else topic.authors
        parts = [
            ("size", numerals.short(size), "its posts" if settings.count == "posts" else "its people"),
            ("× rp", f"{best.rp:.3f}", "share of that group"),
            ("× icf", f"{best.icf:.3g}", "that group's rarity"),
        ]
        if settings.rank == "community":
            parts.append(("× breadth", f"{topic.breadth:.2f}", "voices and apps"))
            product = size * best.rp * best.icf * topic.breadth
            if topic.score < 0.99 * product:
                parts.append(("× weight", f"{topic.score / product:.2f}", "how much it says"))
        lines = [
            [*cell(name, 9, "dim"), *cell(value, 6, "strong", right=True), (meaning * (width >= 36), "dim")]
            for name, value, meaning in parts
        ]
        if settings.rank not in ("community", "paper"):
            lines.insert(0, [(f"Ranked by {settings.rank}, not by these:", "dim")])
        focus, _, _, chance = numbers_of(best)
        members: Line = [(f"{best.members:,} of {best.known:,} known", "dim")]
        return [*lines, squeezed([(2, focus), (1, chance), (0, members)], width, " · ")]
