"""What every screen has: the status line above, the timeline and keys below, and at times a dialog on top."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from textual.app import ComposeResult
from textual.screen import Screen

from trendtop.tui.console.widgets.footer import Hint, KeyBar, Timeline
from trendtop.tui.console.widgets.pane import ListPane, Pane
from trendtop.tui.console.widgets.status import HealthLine, StatusLine

if TYPE_CHECKING:
    from trendtop.tui.console.app import ConsoleApp
    from trendtop.tui.console.screens.dialog import Dialog

NARROW = 112
SHORT = 36
ROOMY = (160, 48)


class Page(Screen[None]):
    """Subclasses give `body`, `hints` and their `lists`, the first of which starts with the cursor."""

    AUTO_FOCUS = ""
    BLANK = True  # The panes cover it.

    def __init__(self, *lists: ListPane) -> None:
        super().__init__()
        self.console = cast("ConsoleApp", self.app)
        self.view = self.console.view
        self.lists = lists
        self.dialog: Dialog | None = None
        self._drawn: Dialog | None = None
        self._health = HealthLine()
        self.activate(lists[0])

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def hints(self) -> Sequence[Hint]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        self.fit_panes()
        yield StatusLine()
        yield self._health
        yield from self.body()
        yield Timeline()
        yield KeyBar(self.hints)

    def fit_panes(self) -> None:
        """Show the panes that suit the terminal and the source."""
        width, height = self.app.size
        self.set_class(width < NARROW, "-narrow")
        self.set_class(height < SHORT, "-short")
        self.set_class(width >= ROOMY[0] and height >= ROOMY[1], "-roomy")
        self._health.display = self.view.live.status.health is not None

    def activate(self, pane: ListPane) -> None:
        if pane in self.lists:
            self.active: ListPane = pane
            for other in self.lists:
                other.active = other is pane

    def cycle(self, direction: int) -> None:
        # The topic must not change under someone who has gone to read about it.
        self.view.choose(self.view.selected)
        self.activate(self.lists[(self.lists.index(self.active) + direction) % len(self.lists)])

    def set_dialog(self, dialog: "Dialog | None") -> None:
        """A widget on a layer, since a screen of its own would repaint all that lies under it."""
        if self.dialog is not None:
            self.dialog.display = False
        self.dialog = dialog
        self.call_later(self._swap_dialog)

    async def _swap_dialog(self) -> None:
        """Keys typed ahead may since have opened and closed others, or quit."""
        if self._drawn is not self.dialog and self.is_attached:
            old, self._drawn = self._drawn, self.dialog
            if old is not None:
                await old.remove()
            if self._drawn is not None and self.is_attached:
                await self.mount(self._drawn)

    def redraw(self) -> None:
        self.fit_panes()
        if self.dialog is not None:
            self.dialog.place(self.app.size)
        for pane in self.walk_children(Pane):
            pane.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()
