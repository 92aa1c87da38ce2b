"""Lays out the page that shows one storyline in depth."""

from textual.app import ComposeResult
from textual.containers import Grid

from trendtop.tui.console.screens.pages import SUBPAGE_HINTS, Page
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.accounts import AuthoritiesPane, DriversPane, PostsPane
from trendtop.tui.console.widgets.community import CommunityPane
from trendtop.tui.console.widgets.detail import ClimbPane, PlacesPane, RelatedPane
from trendtop.tui.console.widgets.footer import KeyHint
from trendtop.tui.console.widgets.pane import ListPane, Pane
from trendtop.tui.console.widgets.reasons import TrailPane
from trendtop.tui.console.widgets.storyline import CoursePane, HeadlinesPane, LeadPane, PhrasesPane

_PANES = (
    CoursePane, PhrasesPane, HeadlinesPane, CommunityPane, AuthoritiesPane, DriversPane,
    RelatedPane, PostsPane, PlacesPane, TrailPane, ClimbPane,
)  # fmt: skip
_PARTS = {
    "small": {"story": slice(0, 3), "people": slice(3, 7), "posts": slice(7, None)},
    "medium": {"story": slice(0, 6), "posts": slice(6, None)},
    "large": {"story": slice(None)},
}
"""For each size of terminal, the panes that show together. console.tcss lays out each part."""


class StorylinePage(Page):
    """This page keeps a storyline's headline at the top. Under it is the part that has the cursor."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._panes: list[Pane] = [kind(view) for kind in _PANES]
        self.lists = [pane for pane in self._panes if isinstance(pane, ListPane)]
        self._grid = Grid(*self._panes)

    def body(self) -> ComposeResult:
        """Yield the headline's pane and the grid of the others."""
        yield from (LeadPane(self.view), self._grid)

    def fit_panes(self) -> None:
        """Show the part of the page that has the cursor."""
        super().fit_panes()
        small = self.has_class("-short") or self.has_class("-narrow")
        size = "small" if small else "large" if self.has_class("-roomy") else "medium"
        name, part = next(each for each in _PARTS[size].items() if self.active in self._panes[each[1]])
        if self._grid.classes != (classes := {f"-{size}", f"-{name}"}):
            self._grid.set_classes(classes)
        for pane in self._panes:
            unwanted = isinstance(pane, PlacesPane) and self.has_class("-unlocated")
            pane.display = pane in self._panes[part] and not unwanted

    def hints(self) -> list[KeyHint]:
        """Return the keys."""
        tab = (8, "tab", "pane" if self.has_class("-roomy") else "more panes")
        enter = (6, "enter", "go to topic" if isinstance(self.active, RelatedPane) else "read")
        others = [(7, "P", "all posts"), (2, "y", "link"), (2, "p", "pin"), (1, "e", "export")]
        return [(9, "esc", "back"), tab, enter, *others, *SUBPAGE_HINTS]
