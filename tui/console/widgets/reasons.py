"""Why a topic has its community and its rank."""

from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import brief
from trendtop.tui.console.draw.lines import GAP, Line, cell, clipped, paragraph, squeezed
from trendtop.tui.console.widgets.community import NOTHING_SELECTED, numbers_of
from trendtop.tui.console.widgets.pane import Pane
from trendtop.tui.console.widgets.posts import as_of, why_no_detail
from trendtop.tui.console.widgets.topics import RISING


class TopicTitle(Pane):
    def draw(self, width: int, height: int) -> list[Line]:
        if (topic := self.view.topic) is None:
            return []
        ranking = self.view.frame.settings.rank
        parts: list[tuple[int, Line]] = [
            (9, [(topic.topic[: width // 3], "strong")]),
            (8, [(f"number {topic.rank} by {ranking}" if topic.rank else "not ranked", "text")]),
            (7, [(numerals.counted(topic.authors, "person", "people"), "text")]),
            (6, [(numerals.counted(topic.posts, "post"), "text")]),
            (
                5,
                [(f"↑{numerals.times(topic.rise)} its earlier rate", "good")] if topic.rise >= RISING else [],
            ),
            (4, [("also " + ", ".join(topic.aliases[:4]), "dim")] if topic.aliases else []),
        ]
        return [[GAP, *squeezed(parts, width - 2, " · ")]]


class Moved(Pane):
    TITLE = "How it moved"

    def heading(self) -> Line:
        return [("newest first", "dim")]

    def draw(self, width: int, height: int) -> list[Line]:
        topic, clock = self.view.topic, self.view.frame.status.clock or 0.0
        stages = self.view.trails.of(topic.key, clock) if topic else []
        if not stages:
            return paragraph("Its community is followed from when it is first listed.", width)
        return [
            [
                (numerals.stamp_within(stage.time, clock - stages[0].time) + " ", "dim"),
                *cell(numerals.short(stage.authors), 5, right=True),
                (brief(stage.values) or "no community", "strong" if stage is stages[-1] else "text"),
            ]
            for stage in reversed(stages)
        ]


class Climb(Pane):
    TITLE = "Climb"

    def heading(self) -> Line:
        return as_of(self.view) or [("from a seed to the community", "dim")]

    def draw(self, width: int, height: int) -> list[Line]:
        detail = self.view.detail
        if not (detail and detail.climb):
            return paragraph("No seed climbed to a community." if detail else why_no_detail(self.view), width)
        steps = [paragraph(step, width - 2, "text") for step in detail.climb]
        while sum(map(len, steps)) > height and len(longest := max(steps, key=len)) > 1:
            longest[:] = clipped(longest, len(longest) - 1)
        return [
            [("  " if index else f"{number} ", "accent"), *line]
            for number, lines in enumerate(steps, start=1)
            for index, line in enumerate(lines)
        ]


class Score(Pane):
    TITLE = "Score"

    def heading(self) -> Line:
        topic = self.view.topic
        return [(f"{topic.score:,.1f}", "text")] if topic else []

    def draw(self, width: int, height: int) -> list[Line]:
        topic, settings = self.view.topic, self.view.frame.settings
        if topic is None:
            return paragraph(NOTHING_SELECTED, width)
        if not topic.communities:
            return paragraph("With no community, it is placed by its size or its rise alone.", width)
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
            [
                *cell(name, 9, "dim"),
                *cell(value, 6, "strong", right=True),
                (meaning if width >= 36 else "", "dim"),
            ]
            for name, value, meaning in parts
        ]
        if settings.rank not in ("community", "paper"):
            lines.insert(0, [(f"Ranked by {settings.rank}, not by these:", "dim")])
        focus, _, _, chance = numbers_of(best)
        members: Line = [(f"{best.members:,} of {best.known:,} known", "dim")]
        return [*lines, squeezed([(2, focus), (1, chance), (0, members)], width, " · ")]
