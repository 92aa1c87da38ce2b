"""A topic's course: its volume, who drove it, and what else its people post about."""

from trendtop.core.model.snapshot import Driver, Headline
from trendtop.core.wording import numerals
from trendtop.tui.console import choices
from trendtop.tui.console.draw.charts import bar, columns
from trendtop.tui.console.draw.lines import Line, apart, cell, column_width, paragraph
from trendtop.tui.console.widgets.authorities import account_name, is_muted
from trendtop.tui.console.widgets.pane import ListPane, Pane
from trendtop.tui.console.widgets.posts import as_of, why_no_detail

FEWEST_SPANS = 15


def _share_row(name: str, name_width: int, people: int, share: float, width: int) -> Line:
    return [
        *cell(name, name_width, "strong"),
        *bar(share, width - name_width - 12, "accent"),
        *cell(numerals.percent(share), 4, right=True),
        *cell(numerals.short(people), 5, "dim", right=True)[:-1],
    ]


class Volume(Pane):
    TITLE = "Volume"

    def _series(self) -> tuple[list[int], float, float] | None:
        topic, detail, window = self.view.topic, self.view.detail, self.view.frame.snapshot.window
        if detail and detail is self.view.frame.detail and detail.volume:
            return self._coarsened(detail.volume), detail.start.timestamp(), detail.end.timestamp()
        if topic and topic.trend and window.start and window.end:
            return topic.trend, window.start.timestamp(), window.end.timestamp()
        return None

    def _coarsened(self, counts: list[int]) -> list[int]:
        """No more spans than columns, nor so many that a small topic is a row of lone spikes."""
        most = min(self.size.width - 4, max(sum(counts) // 3, FEWEST_SPANS))
        sizes = range(1, len(counts) + 1)
        size = next((size for size in sizes if len(counts) % size == 0 and len(counts) <= most * size), 1)
        return [sum(counts[start : start + size]) for start in range(0, len(counts), size)]

    def heading(self) -> Line:
        if (series := self._series()) is None:
            return []
        counts, start, end = series
        each = f" in {numerals.length((end - start) / len(counts))}" if end - start >= len(counts) else ""
        return [(f"peak {numerals.counted(max(counts), 'post')}{each}", "dim")]

    def draw(self, width: int, height: int) -> list[Line]:
        if (series := self._series()) is None:
            return paragraph(why_no_detail(self.view), width)
        counts, start, end = series
        first, last = (numerals.stamp_within(time, end - start) for time in (start, end))
        chart: list[Line] = [[(row, "chart")] for row in columns(counts, width, max(height - 1, 1))]
        return [*chart, apart([(first, "dim")], [(last, "dim")], width)]


class Drivers(ListPane):
    TITLE = "Drivers"

    def _drivers(self) -> list[Driver]:
        detail = self.view.detail
        drivers = detail.spread.drivers if detail else []
        return [driver for driver in drivers if not is_muted(self.view, driver.id, driver.handle)]

    def items(self) -> list[str]:
        return [driver.id for driver in self._drivers()]

    def open(self) -> None:
        detail = self.view.detail
        for post in (
            [post for post in detail.spread.posts if post.author_id == self.cursor][:1] if detail else []
        ):
            self.console.show("post", post)

    def mute(self) -> None:
        for driver in self._drivers():
            if driver.id == self.cursor:
                return choices.mute_account(self.view, driver.id, driver.handle)
        return None

    def heading(self) -> Line:
        return as_of(self.view) or [("who brought its people", "dim")]

    def footing(self) -> Line:
        if (detail := self.view.detail) is None:
            return []
        originals: Line = [(numerals.counted(detail.spread.originals, "original post"), "dim")]
        return [("one post", "bad"), (" · ", "faint"), *originals] if detail.spread.one_post else originals

    def draw(self, width: int, height: int) -> list[Line]:
        drivers = self._drivers()
        if not drivers:
            unaided = "Nobody was reposted: its people came by themselves."
            return self.explain(unaided if self.view.detail else why_no_detail(self.view), width)
        names = [account_name(driver.id, driver.handle) for driver in drivers]
        name_width = column_width(names, width // 2)
        return [
            _share_row(names[index], name_width, drivers[index].authors, drivers[index].share, width)
            for index in self.visible_rows(height)
        ]


class Related(ListPane):
    TITLE = "Related"

    def _related(self) -> list[Headline]:
        detail = self.view.detail
        return detail.related if detail else []

    def items(self) -> list[str]:
        return [topic.key for topic in self._related()]

    def open(self) -> None:
        if self.cursor is not None:
            self.view.choose(self.cursor)

    def heading(self) -> Line:
        return as_of(self.view) or [("by shared people", "dim")]

    def draw(self, width: int, height: int) -> list[Line]:
        detail, related = self.view.detail, self._related()
        if not (detail and related):
            return self.explain(
                "No other topic shares its people." if detail else why_no_detail(self.view), width
            )
        name_width = column_width((topic.topic for topic in related), width // 2)
        people = max(detail.topic.authors, 1)
        return [
            _share_row(topic.topic, name_width, topic.authors, topic.authors / people, width)
            for topic in (related[index] for index in self.visible_rows(height))
        ]
