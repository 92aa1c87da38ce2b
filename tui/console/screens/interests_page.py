"""Lays out the page of interest groups: who is there, what each group talks of, and whom it reads."""

from textual.app import ComposeResult

from trendtop.core.common.text import clean
from trendtop.core.model.attributes import INTEREST
from trendtop.core.model.messages import ListInterests
from trendtop.core.model.snapshot import InterestGroup
from trendtop.core.wording import numerals
from trendtop.core.wording.attributes import value_name
from trendtop.tui.console.draw.charts import bar
from trendtop.tui.console.draw.lines import Line, cell, shortened, squeezed
from trendtop.tui.console.draw.themes import role_of
from trendtop.tui.console.screens.pages import SUBPAGE_HINTS, Page
from trendtop.tui.console.view import View, name_of
from trendtop.tui.console.widgets.footer import KeyHint
from trendtop.tui.console.widgets.pane import ListPane

NAME_CELLS, ID_CELLS, BAR_CELLS = 34, 17, 10


class InterestsPane(ListPane[InterestGroup]):
    """This pane lists the present's interest groups, each followed by its subgroups."""

    TITLE = "Interest groups"
    SUBTITLE = "accounts that like, repost and follow alike"

    def items(self) -> dict[str, InterestGroup]:
        """Return the groups by path."""
        return {"\n".join(group.path): group for group in self.view.live.interests or ()}

    def why_empty(self) -> str:
        """Say whether the groups are yet to come, or have no names."""
        return (
            "Looking…" if self.view.live.interests is None else "No group has enough posts to be named yet."
        )

    def footing(self) -> Line:
        """Say how many of the window's authors the groups cover."""
        known = self.view.live.snapshot.window.coverage.get(INTEREST, 0)
        return [
            (f"{numerals.percent(known)} of people are in a group · no account's own is ever shown", "dim")
        ]

    def draw_item(self, item: InterestGroup, width: int, height: int) -> list[Line]:
        """Draw a group's name and size, its storylines, and the accounts that it attends to most."""
        largest = max(group.authors for group in self.view.live.interests or [item])
        is_top, role = len(item.path) == 1, role_of(INTEREST)
        name = value_name(INTEREST, item.path) if is_top else f"  {clean(item.path[-1])}"
        line = cell(name, min(NAME_CELLS, width // 3), role if is_top else "text")
        line += cell(numerals.short(item.authors), 5, "strong" if is_top else "dim", right=True)
        line += bar(item.authors / largest, BAR_CELLS if width >= 100 else 4, role if is_top else "dim")
        used = min(NAME_CELLS, width // 3) + (BAR_CELLS if width >= 100 else 4) + 8
        stories = [
            (0, [(each.topic, "text"), (f" {numerals.short(each.authors)}", "dim")])
            for each in item.storylines
        ]
        accounts = self.view.unmuted(item.accounts).values()
        # An id says nothing to a reader, so those whose handles are known come first.
        readings = [
            (0, shortened([(name_of(each), "dim")], NAME_CELLS if each.handle else ID_CELLS))
            for each in sorted(accounts, key=lambda each: not each.handle)
        ]
        lines = [line + _fitted(stories, width - used)]
        if is_top and readings:
            lines.append([(" " * used + "reads ", "faint"), *_fitted(readings, width - used - 6)])
        return lines


def _fitted(parts: list[tuple[int, Line]], width: int) -> Line:
    """Join as many parts as fit, or else cut the first."""
    return squeezed(parts, width, " · ") or (shortened(parts[0][1], width) if parts else [])


class InterestsPage(Page):
    """This page lists the interest groups. Opening one narrows the main page to its storylines."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.lists = [InterestsPane(view)]

    def body(self) -> ComposeResult:
        """Yield the one pane."""
        yield self.lists[0]

    def on_screen_resume(self) -> None:
        """Ask for the groups, which frames carry only while they are on show."""
        self.view.session.send(ListInterests(wanted=True))
        self.redraw()

    def on_screen_suspend(self) -> None:
        """Stop asking for them, unless it is only a dialog that covers the page."""
        if self not in self.app.screen_stack:
            self.view.session.send(ListInterests(wanted=False))

    def hints(self) -> list[KeyHint]:
        """Return the keys."""
        others = (7, "w", "places, languages and other groups")
        return [(9, "esc", "back"), (8, "enter", "its storylines"), others, *SUBPAGE_HINTS[1:]]
