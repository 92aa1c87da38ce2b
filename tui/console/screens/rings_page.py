"""Lays out the page of rings: who acts together, and the evidence."""

from textual.app import ComposeResult
from textual.containers import Grid

from trendtop.core.model.messages import OpenRing
from trendtop.tui.console.screens.pages import SUBPAGE_HINTS, Page
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.footer import KeyHint
from trendtop.tui.console.widgets.rings import (
    EvidencePane,
    MembersPane,
    RingsPane,
    RingTextsPane,
    RingVolumePane,
)


class RingsPage(Page):
    """This page lists the rings, with the evidence, timeline, accounts and texts of the chosen one."""

    DEFAULT_CSS = """
    RingsPage Grid { grid-size: 2; grid-columns: 3fr 2fr; grid-rows: 9fr 9 10fr; }
    RingsPage.-short Grid { grid-rows: 1fr 7 1fr; }
    RingsPage RingsPane { column-span: 2; }
    RingsPage.-narrow Grid { grid-columns: 1fr 1fr; }
    RingsPage.-narrow EvidencePane { column-span: 2; }
    RingsPage.-narrow RingVolumePane { display: none; }
    """

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.rings = RingsPane(view)
        self.lists = [self.rings, RingTextsPane(self.rings), MembersPane(self.rings)]
        self._asked: str | None = None

    def body(self) -> ComposeResult:
        """Yield the list, and the panes of its chosen ring."""
        yield Grid(self.rings, EvidencePane(self.rings), RingVolumePane(self.rings), *self.lists[1:])

    def fit_panes(self) -> None:
        """Ask for the chosen ring's detail, which frames carry only while it is on show."""
        super().fit_panes()
        self._ask(self.rings.cursor)

    def on_screen_suspend(self) -> None:
        """Stop asking, unless it is only a dialog that covers the page."""
        if self not in self.app.screen_stack:
            self._ask(None)

    def _ask(self, ring_id: str | None) -> None:
        if ring_id != self._asked and not self.view.saved:
            self._asked = ring_id
            self.view.session.send(OpenRing(ring_id))

    def hints(self) -> list[KeyHint]:
        """Return the keys."""
        mute = (7, "m", "mute the ring" if self.active is self.rings else "mute the account")
        others = [(4, "enter", "read")] * isinstance(self.active, RingTextsPane)
        others += [(2, "y", "link")] * (self.active is not self.rings)
        return [(9, "esc", "back"), (8, "tab", "pane"), mute, (6, "e", "export"), *others, *SUBPAGE_HINTS]
