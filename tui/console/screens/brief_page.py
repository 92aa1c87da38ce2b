"""Lays out the page that tells what has happened: from a store's results, or else from the kept frames."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.binding import Binding

from trendtop.core.common.errors import TrendtopError
from trendtop.core.history.briefs.stored import brief_of_history, brief_of_store
from trendtop.core.model.brief import Brief, BriefEntry
from trendtop.core.model.snapshot import HeadlinePost
from trendtop.core.wording.briefs import TITLE, BriefRow, rows_of, summary_of
from trendtop.core.wording.storylines import headline_text, writer_of
from trendtop.tui.console import playback
from trendtop.tui.console.draw.lines import GAP, Line, cell, hanging, joined, paragraph, width_of, wrap
from trendtop.tui.console.screens.dialog import Bindings
from trendtop.tui.console.screens.pages import Page
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.footer import KeyHint
from trendtop.tui.console.widgets.pane import ListPane

SPANS = tuple(hours * 3600 for hours in (1, 2, 4, 8, 24, 72, 168))
USUAL_SPAN = 8 * 3600
_ROLES = {"broke": "alarm", "developed": "text", "faded": "dim", "gap": "warn"}


class BriefPane(ListPane[BriefRow]):
    """This pane lists a brief's entries, which were true at the stream time `made`."""

    TITLE = TITLE

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.brief: Brief | None = None
        self.made, self.problem = 0.0, ""

    def items(self) -> dict[str, BriefRow]:
        """Return the rows, without the posts that have gone since the brief was made."""
        if self.brief is None:
            return {}
        brief = replace(self.brief, entries=[*map(self._remaining, self.brief.entries)])
        return {str(number): row for number, row in enumerate(rows_of(brief))}

    def _remaining(self, entry: BriefEntry) -> BriefEntry:
        post = HeadlinePost(
            text="", handle="", link="", time=entry.time, id=entry.id, author_id=entry.author_id
        )
        is_gone = not entry.gap and self.view.history.removals.covers(post, self.made)
        return replace(entry, text="", handle="", link="") if is_gone else entry

    def heading(self) -> Line:
        """Say which span the brief covers."""
        return [(summary_of(self.brief), "dim")] if self.brief and self.brief.entries else []

    def why_empty(self) -> str:
        """Say that nothing happened, or why that cannot be told."""
        return self.problem or (summary_of(self.brief) + "." if self.brief else "Looking…")

    def draw_item(self, item: BriefRow, width: int, height: int) -> list[Line]:
        """Draw an entry's time, storyline, size and community, and under them its post."""
        entry, post = item.entry, item.post
        facts = [(entry.event, _ROLES[entry.event]), (entry.storyline, "strong"), (item.size, "text")]
        facts.append((", ".join(entry.marks), "warn"))
        opening = cell(item.time, 5, "dim") + joined([fact] for fact in facts if fact[0])
        whole = joined([opening, [(item.community, "place")] * bool(item.community)])
        fits = width_of(whole) <= width
        said = wrap([(headline_text(post), "text"), GAP, (writer_of(post), "dim")], width - 6) if post else []
        said += paragraph(item.note, width - 6)
        said += [] if fits else paragraph(item.community, width - 6, "place")
        lines = [whole if fits else opening, *hanging(cell("", 5), said)]
        return [[(item.day, "title")], *lines] if item.day else lines


class BriefPage(Page):
    """This page shows a brief of the time since the user last looked, or else of the last shift."""

    BINDINGS: ClassVar[Bindings] = [
        Binding("enter", "go_to_entry"),
        Binding("+,=", "change_span(1)"),
        Binding("-,_", "change_span(-1)"),
        Binding("b", "app.back"),
    ]

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._pane, self._span = BriefPane(view), float(USUAL_SPAN)
        self.lists, self._history = [self._pane], view.history

    def begin(self) -> None:
        """Make the brief afresh."""
        away_since = self.view.briefing.away_since
        self._load((self.view.live.status.clock or 0.0) - away_since if away_since else USUAL_SPAN)

    def body(self) -> ComposeResult:
        """Yield the list."""
        yield self._pane

    def fit_panes(self) -> None:
        """Make the brief again if the console has missed some deletes, and so has forgotten its past."""
        super().fit_panes()
        if self._history is not self.view.history:
            self._load(self._span)

    def hints(self) -> list[KeyHint]:
        """Return the keys."""
        own = [(9, "esc", "back"), (7, "enter", "go to that time"), (6, "+/-", "longer, shorter")]
        return [*own, (3, "y", "link"), (4, "q", "quit"), (5, "?", "help")]

    def action_change_span(self, direction: int) -> None:
        """Reach further back, or with -1 less far."""
        beyond = (span for span in SPANS[::direction] if (span - self._span) * direction > 0)
        self._load(next(beyond, self._span))

    def action_go_to_entry(self) -> None:
        """Close the page, and show the list as it was when the entry's post led its storyline."""
        if row := self._pane.current:
            playback.go_to(self.view, (row.entry.listed or row.entry.time).timestamp())
            self.app.pop_screen()

    def _load(self, span: float) -> None:
        view, pane = self.view, self._pane
        pane.brief, pane.problem, pane.made, self._span = None, "", view.live.status.clock or 0.0, span
        self._history = view.history
        pane.point_at("")
        start = datetime.fromtimestamp(max(pane.made - span, 0), UTC)
        muted = (*view.settings.mute, *view.storylines.muted_topics())
        settings = replace(view.settings, start=start, end=None, mute=muted)

        async def load(store: str) -> None:
            try:
                if store:
                    pane.brief = await asyncio.to_thread(brief_of_store, Path(store), settings)
                else:
                    pane.brief = brief_of_history(view.history, settings, pane.made)
                view.briefing.show(pane.brief)
            except TrendtopError as error:
                pane.problem = str(error)
            self.redraw()

        self.app.run_worker(load(view.live.status.store), group="brief", exclusive=True)
