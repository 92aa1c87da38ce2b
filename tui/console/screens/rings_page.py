"""Lays out the page of rings: who acts together, and the evidence."""

import asyncio
import os
import time
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.messages import OpenRing
from trendtop.core.model.rings import RingDetail
from trendtop.tui.console.choices import next_after
from trendtop.tui.console.screens.dialog import Bindings, Prompt
from trendtop.tui.console.screens.pages import SUBPAGE_HINTS, Page
from trendtop.tui.console.screens.prompts import MAX_EXPORT_WAIT_SECONDS
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.footer import KeyHint
from trendtop.tui.console.widgets.rings import (
    EvidencePane,
    MembersPane,
    RingsPane,
    RingTextsPane,
    RingVolumePane,
)

_ENDINGS = (".posts.csv", ".graphml", ".json", ".csv")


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
        others = [(4, "enter", "read"), (2, "y", "link")] * (self.active is not self.rings)
        return [(9, "esc", "back"), (8, "tab", "pane"), mute, (6, "e", "export"), *others, *SUBPAGE_HINTS]


class RingExportPrompt(Prompt):
    """This prompt asks for a file's name, and writes one ring's accounts, posts or network to it."""

    LABEL = "export the ring to"
    HINT = "tab format · enter write · esc cancel"
    BINDINGS: ClassVar[Bindings] = [Binding("tab", "next_format")]

    def __init__(self, view: View, ring_id: str) -> None:
        super().__init__(view, f"ring-{ring_id}.csv")
        self._ring_id = ring_id

    def action_next_format(self) -> None:
        """Give the name the ending of the next format."""
        name = self.field.value
        ending = next((ending for ending in _ENDINGS if name.lower().endswith(ending)), "")
        self.field.replace(
            next_after(ending, _ENDINGS) if ending else ".csv", len(name) - len(ending), len(name)
        )

    async def action_accept(self) -> None:
        """Write the file and close, or stay open if that fails."""
        from trendtop.core.exports import AlreadyExists, Provenance
        from trendtop.core.exports.rings import export_rings

        detail, frame = await self._whole_ring(), self.view.live
        inputs = frame.status.inputs or [frame.status.source]
        path = Path(os.path.expanduser(self.field.value.strip()))  # noqa: PTH111 (Path's raises for ~nobody)
        try:
            export_rings(path, [detail], Provenance(frame.settings, inputs, frame.snapshot.synthetic))
        except AlreadyExists:
            raise TrendtopError(f"{path} already exists; choose another name") from None
        self.dismiss()
        left_out = detail.ring.accounts - len(detail.members)
        self.view.say(
            f"Wrote {path.absolute()}" + f" ({left_out:,} accounts not named)" * (left_out > 0), "good"
        )

    async def _whole_ring(self) -> RingDetail:
        session, until = self.view.session, time.monotonic() + MAX_EXPORT_WAIT_SECONDS
        session.send(OpenRing(self._ring_id, whole=True))
        try:
            while not ((detail := self.view.live.ring) and detail.posts):
                if time.monotonic() > until:
                    raise TrendtopError("The ring has left the window, or none of its accounts may be named")
                await asyncio.sleep(0.02)
            return detail
        finally:
            session.send(OpenRing(self._ring_id))
