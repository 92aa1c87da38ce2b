"""The community and popularity rankings side by side, as in the paper's Table 4."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.snapshot import Headline
from trendtop.core.wording import numerals
from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.draw.lines import GAP, Line, cell
from trendtop.tui.console.screens.page import Page
from trendtop.tui.console.widgets.footer import Hint
from trendtop.tui.console.widgets.pane import ListPane
from trendtop.tui.console.widgets.topics import community_in_brief, why_no_topics

DEPTH = 10


class RankedList(ListPane):
    OTHER = ""

    def lists(self) -> tuple[list[Headline], list[Headline]]:
        """Its own, and the other's."""
        raise NotImplementedError

    def items(self) -> list[str]:
        return [topic.key for topic in self.lists()[0]]

    def open(self) -> None:
        self.view.choose(self.cursor)
        self.console.show("topic")

    def footing(self) -> Line:
        own, other = ({topic.key for topic in topics[:DEPTH]} for topics in self.lists())
        return [(f"{len(own - other)} of its top {len(own)} only here", "warn")] if own else []

    def draw(self, width: int, height: int) -> list[Line]:
        own, other = self.lists()
        if not own:
            return self.explain(why_no_topics(self.view), width)
        elsewhere = {topic.key: rank for rank, topic in enumerate(other, start=1)}
        name_width = min(max(width * 3 // 10, 14), 24)
        who_width = width - name_width - 17
        lines = [
            [
                *cell("#", 2, "dim", right=True),
                *cell("topic", name_width - 1, "dim"),
                *cell("people", 6, "dim", right=True),
                *cell(self.OTHER, 5, "dim", right=True),
                *([GAP, ("who", "dim")] if who_width > 8 else []),
            ]
        ]
        for index in self.visible_rows(height - 1, first_line=1):
            topic, there = own[index], elsewhere.get(own[index].key)
            only_here = index < DEPTH and (there is None or there > DEPTH)
            lines.append(
                [
                    *cell(str(index + 1), 2, "dim", right=True),
                    *cell(topic.topic, name_width, "warn" if only_here else "text"),
                    *cell(numerals.short(topic.authors), 5, right=True),
                    *cell(f"#{there}" if there else "-", 5, "dim", right=True),
                    *([GAP, *community_in_brief(topic.community or {}, who_width)] if who_width > 8 else []),
                ]
            )
        return lines


class ByCommunity(RankedList):
    TITLE = "By community"
    OTHER = "pop."

    def lists(self) -> tuple[list[Headline], list[Headline]]:
        return self.view.frame.by_community, self.view.frame.by_popularity


class ByPopularity(RankedList):
    TITLE = "By popularity"
    OTHER = "comm."

    def lists(self) -> tuple[list[Headline], list[Headline]]:
        return self.view.frame.by_popularity, self.view.frame.by_community


class ComparePage(Page):
    def __init__(self) -> None:
        super().__init__(ByCommunity(), ByPopularity())

    def body(self) -> ComposeResult:
        yield Horizontal(*self.lists)

    def hints(self) -> Sequence[Hint]:
        return [
            (9, "esc", "back"),
            (6, "tab", "other list"),
            (7, "enter", "detail"),
            (5, "←/→", "time"),
            (3, "space", "pause"),
            (4, "q", "quit"),
            (8, "?", "help"),
        ]


def show(app: ConsoleApp) -> None:
    if app.view.live.status.mode == "saved":
        raise TrendtopError("Saved snapshots hold one ranking only: replay the capture itself for this")
    if isinstance(app.screen, ComparePage):
        app.pop_screen()
    else:
        app.open_page(ComparePage)
