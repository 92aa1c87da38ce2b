"""One topic in depth."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Grid

from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.screens.page import Page
from trendtop.tui.console.widgets.community import CommunityPane
from trendtop.tui.console.widgets.course import Drivers, Related, Volume
from trendtop.tui.console.widgets.footer import Hint
from trendtop.tui.console.widgets.places import Places
from trendtop.tui.console.widgets.posts import Posts
from trendtop.tui.console.widgets.reasons import Climb, Moved, Score, TopicTitle


class TopicPage(Page):
    """A short terminal shows the half that has the cursor."""

    def __init__(self) -> None:
        drivers, related = Drivers(), Related()
        self._halves = ((Volume(), drivers, CommunityPane(), Places()), (Climb(), Score(), related, Moved()))
        super().__init__(drivers, related)

    def body(self) -> ComposeResult:
        yield TopicTitle()
        yield Grid(*self._halves[0], Posts(), *self._halves[1])

    def fit_panes(self) -> None:
        super().fit_panes()
        self.set_class(self.active in self._halves[1], "-second-half")
        for half in self._halves:
            for pane in half:
                pane.display = self.active in half or not self.has_class("-short")

    def hints(self) -> Sequence[Hint]:
        on_drivers = self.active is self.lists[0]
        other_half = "climb, score, related" if on_drivers else "volume, drivers, map"
        return [
            (9, "esc", "back"),
            (8, "tab", other_half if self.has_class("-short") else "pane"),
            (6, "enter", "their post" if on_drivers else "go to topic"),
            (5, "←/→", "time"),
            (3, "space", "pause"),
            (2, "p", "pin"),
            (1, "e", "export"),
            (4, "q", "quit"),
            (7, "?", "help"),
        ]


def show(app: ConsoleApp) -> None:
    if app.view.selected is not None:
        app.view.choose(app.view.chosen or app.view.selected)
        app.open_page(TopicPage)
