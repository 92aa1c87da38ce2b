"""Defines the prompts that ask for a search and a time."""

from typing import ClassVar

from textual.binding import Binding

from trendtop.core.model.query import has_operators, parse_query
from trendtop.tui.console import playback
from trendtop.tui.console.screens.dialog import Bindings, Prompt
from trendtop.tui.console.widgets.topics import TopicsPane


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
