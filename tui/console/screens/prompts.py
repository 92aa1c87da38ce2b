"""Defines the prompts that ask for a search, a time and a file's name."""

import asyncio
import os
import time
from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace
from textual.binding import Binding

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.messages import Complete, Frame
from trendtop.core.model.query import has_operators, parse_query
from trendtop.core.wording import numerals
from trendtop.tui.console import playback
from trendtop.tui.console.choices import next_after
from trendtop.tui.console.screens.dialog import Bindings, Prompt
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.topics import TopicsPane

MAX_EXPORT_WAIT_SECONDS = 5
"""An analysis that is busy for longer has its last complete frame exported."""


class SearchPrompt(Prompt):
    """This prompt narrows the topics and searches the posts as the user types. Arrows move among topics."""

    LABEL = "search"
    HINT = "tab all posts · enter keep · esc clear"
    BINDINGS: ClassVar[Bindings] = [Binding("tab", "list_posts")]

    def action_move(self, rows: int) -> None:
        """Move among the topics that match."""
        self.app.screen_stack[0].query_one(TopicsPane).move(rows)

    def redraw(self) -> None:
        """Search for the typed text, if it has changed."""
        if self.field.value.strip() != self.view.search:
            self.view.set_search(self.field.value)
        super().redraw()

    async def action_accept(self) -> None:
        """Keep the search and close. A query with operators, which names no topic, opens its posts."""
        if has_operators(self.view.search) and not (self.view.rows or self.view.saved):
            await self.action_list_posts()
        else:
            self.dismiss()

    async def action_list_posts(self) -> None:
        """Open the posts that match, or stay open if the query is malformed."""
        parse_query(self.view.search)
        self.dismiss()
        await self.app.run_action("list_posts")
        if not (self.view.rows or self.view.saved):
            self.view.set_search("")  # Nobody wants to come back to an empty list.

    def action_close(self) -> None:
        """Clear the search, and close."""
        self.view.set_search("")
        self.dismiss()


class TimePrompt(Prompt):
    """This prompt asks for a time to go to."""

    LABEL = "go to"
    HINT = "14:30 · 2014-10-22 14:30 · -15m · 50% · in the zone shown"

    async def action_accept(self) -> None:
        """Go to the typed time and close, or stay open if it cannot be read."""
        if self.field.value.strip():
            playback.go_to(self.view, playback.read_time(self.view, self.field.value))
        self.dismiss()


class ExportPrompt(Prompt):
    """This prompt asks for a file's name, and writes what is on show to it.

    It imports the exporters only when it needs them, so that they do not delay the first screen.
    """

    LABEL = "export to"
    HINT = "tab format · enter write · esc cancel"
    BINDINGS: ClassVar[Bindings] = [Binding("tab", "next_format")]

    def __init__(self, view: View) -> None:
        super().__init__(view, numerals.stamp(view.clock, "trendtop-%Y%m%d-%H%M%S.html"))
        # Every topic's authorities arrive while the name is being typed.
        view.session.send(Complete())
        self._outdated = view.last_complete.status

    async def _frame(self) -> Frame:
        """Return the frame to export. Enter can come before the complete frame that was asked for."""
        view, until = self.view, time.monotonic() + MAX_EXPORT_WAIT_SECONDS
        while not (view.held or view.live.complete) and time.monotonic() < until:
            if view.last_complete.status is not self._outdated:
                break
            await asyncio.sleep(0.02)
        return view.held or view.last_complete

    def action_next_format(self) -> None:
        """Give the name the suffix of the next format."""
        from trendtop.core.exports import FORMATS

        name = self.field.value
        suffix = next((suffix for suffix in FORMATS if name.lower().endswith(suffix)), "")
        following = next_after(suffix, FORMATS) if suffix else next(iter(FORMATS))
        self.field.replace(following, len(name) - len(suffix), len(name))

    async def action_accept(self) -> None:
        """Write the file and close, or stay open if that fails."""
        from trendtop.core.exports import AlreadyExists, Provenance, export

        frame = await self._frame()
        if not frame.snapshot.window.posts:
            raise TrendtopError("There is nothing to export yet")
        status, choices = frame.status, self.view.storylines
        provenance = Provenance(
            frame.settings,
            status.inputs or [status.source],
            frame.snapshot.synthetic,
            by_topic=not choices.wanted,
        )
        path = Path(os.path.expanduser(self.field.value.strip()))  # noqa: PTH111 (Path's raises for ~nobody)
        storylines = [each for each in frame.snapshot.storylines if not choices.is_muted(each)]
        try:
            export(path, [replace(frame.snapshot, storylines=storylines)], provenance)
        except AlreadyExists:
            raise TrendtopError(f"{path} already exists; choose another name") from None
        self.dismiss()
        self.view.say(f"Wrote {path.absolute()}", "good")
