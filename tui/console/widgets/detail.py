"""Draws the selected topic's detail: its volume, its places, its community's climb, and related topics."""

from trendtop.core.model.snapshot import TopicSummary
from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import value_name
from trendtop.tui.console.draw.charts import columns, merged, share_row
from trendtop.tui.console.draw.lines import Line, apart, clipped, column_width, hanging, paragraph, squeezed
from trendtop.tui.console.draw.world import world_map
from trendtop.tui.console.widgets.pane import ListPane, Pane

MIN_VOLUME_BINS = 15


class VolumePane(Pane):
    """This pane charts the selected topic's posts over time."""

    TITLE = "Volume"

    def _series(self) -> tuple[list[int], float, float] | None:
        """Return the posts in equal bins of time, with the start and end in Unix seconds."""
        topic, detail, window = self.view.topic, self.view.detail, self.view.frame.snapshot.window
        if detail and detail is self.view.frame.detail and detail.volume:
            return self._coarsened(detail.volume), detail.start.timestamp(), detail.end.timestamp()
        if topic and topic.trend and window.start and window.end:
            return topic.trend, window.start.timestamp(), window.end.timestamp()
        return None

    def _coarsened(self, counts: list[int]) -> list[int]:
        """Merge bins, to have no more than columns, nor so many that a small topic is a row of spikes."""
        return merged(counts, min(self.size.width - 4, max(sum(counts) // 3, MIN_VOLUME_BINS)))

    def heading(self) -> Line:
        """Give the posts in the tallest column, and the time that a column covers."""
        if (series := self._series()) is None:
            return []
        counts, start, end = series
        each = f" in {numerals.length((end - start) / len(counts))}" if end - start >= len(counts) else ""
        return [(f"peak {numerals.counted(max(counts), 'post')}{each}", "dim")]

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the chart, with its first and last times below."""
        if (series := self._series()) is None:
            return paragraph(self.why_no_detail(), width)
        counts, start, end = series
        first, last = (numerals.stamp_within(time, end - start) for time in (start, end))
        chart: list[Line] = [[(row, "chart")] for row in columns(counts, width, max(height - 1, 1))]
        return [*chart, apart([(first, "dim")], [(last, "dim")], width)]


class PlacesPane(Pane):
    """This pane marks where the selected topic's people are on a map of the world."""

    TITLE = "Places"
    SHOWS_DETAIL = True

    def footing(self) -> Line:
        """Name the commonest places, with their numbers of people."""
        parts = [
            (0, [(value_name("location", place.path), "place"), (f" {numerals.short(place.authors)}", "dim")])
            for place in (self.view.detail.places[:5] if self.view.detail else [])
        ]
        return squeezed(parts, self.size.width - 6, " · ")

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the map, from the coordinates of the frame that has the detail."""
        view, detail = self.view, self.view.detail
        if not (detail and detail.places):
            return paragraph(self.why_no_detail() or "None of its people could be placed.", width)
        frame = view.frame if detail is view.frame.detail else view.live
        return world_map(frame.coordinates, width, height)


class ClimbPane(Pane):
    """This pane tells the steps by which the search went from a seed to the selected topic's community."""

    TITLE = "Climb"
    SUBTITLE = "from a seed to the community"
    SHOWS_DETAIL = True

    def draw(self, width: int, height: int) -> list[Line]:
        """Number the steps, shortening the longest until all fit."""
        detail = self.view.detail
        if not (detail and detail.climb):
            return paragraph(self.why_no_detail() or "No seed climbed to a community.", width)
        steps = [paragraph(step, width - 2, "text") for step in detail.climb]
        while sum(map(len, steps)) > height and len(longest := max(steps, key=len)) > 1:
            longest[:] = clipped(longest, len(longest) - 1)
        return [line for n, step in enumerate(steps, 1) for line in hanging([(f"{n} ", "accent")], step)]


class RelatedPane(ListPane[TopicSummary]):
    """This pane lists the topics that share the selected topic's people."""

    TITLE = "Related"
    SUBTITLE = "by shared people"
    SHOWS_DETAIL = True

    def items(self) -> dict[str, TopicSummary]:
        """Return the related topics by key."""
        return {topic.key: topic for topic in (self.view.detail.related if self.view.detail else [])}

    def why_empty(self) -> str:
        """Say that there are none, or why that is not known."""
        return self.why_no_detail() or "No other topic shares its people."

    def draw_rows(self, items: list[TopicSummary], width: int) -> list[Line]:
        """Draw the share of the selected topic's people that each topic has."""
        name_width = column_width((topic.topic for topic in self.items().values()), width // 2)
        people = max(self.view.detail.topic.authors if self.view.detail else 0, 1)
        return [share_row(one.topic, name_width, one.authors, one.authors / people, width) for one in items]
