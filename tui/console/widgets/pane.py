"""Defines the widgets that the pages are drawn with. They repaint only the lines that changed."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, islice, takewhile
from typing import Generic, TypeVar

from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from trendtop.core.wording import numerals
from trendtop.tui.console.draw.lines import GAP, Line, fit, paragraph, selected, shortened, width_of
from trendtop.tui.console.draw.paint import paint
from trendtop.tui.console.view import View

Item = TypeVar("Item")

NOTHING_SELECTED = "Appears when there is a topic."
NO_SAVED_POSTS = "Saved snapshots hold no posts: replay the capture itself for this."
STYLE_BYTES = 14
"""About how long the escape sequence is that changes a style, or moves to a line."""


def _same_ending_cells(old: Strip, new: Strip) -> int:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(reversed(old), reversed(new), strict=False))
    return sum(segment.cell_length for segment, _ in pairs)


class Pane(Widget):
    """A pane draws a part of the view as lines of text. Subclasses give `draw`."""

    TITLE = ""
    """A pane with a title has a box around it."""
    SUBTITLE = ""
    SHOWS_DETAIL = False
    """Whether it draws `View.detail`, which in a kept frame may be that of the present."""

    def __init__(self, view: View, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.view = view
        self.active = False
        """Whether it takes the arrow keys."""
        self._cursor_lines = range(0)
        self._painted: dict[int, tuple[Line, Strip]] = {}
        self._painted_for: tuple[str, Size] | None = None

    def draw(self, width: int, height: int) -> list[Line]:
        """Return the lines that fill a space, measured in cells. Whatever overflows it is cut."""
        raise NotImplementedError

    def title(self) -> Line:
        """Return the text that opens the top edge."""
        return [(self.TITLE, "title")]

    def edge_role(self) -> str:
        """Return the role that colours the box."""
        return "accent" if self.active else "faint"

    def corner(self) -> Line:
        """Return the text for the right end of the top edge."""
        return []

    def heading(self) -> Line:
        """Return the text that follows the title in the top edge."""
        view, now = self.view, self.view.live.status.clock
        if self.SHOWS_DETAIL and now is not None and view.detail is not view.frame.detail and view.detail:
            return [(f"as of now, {numerals.stamp(now)}", "warn")]
        fits = len(self.TITLE + self.SUBTITLE) + 7 <= self.size.width
        return [(self.SUBTITLE, "dim")] if self.SUBTITLE and fits else []

    def column_labels(self) -> list[tuple[int, str]]:
        """Return each column's first cell and label. They stand in the top edge, after the title."""
        return []

    def footing(self) -> Line:
        """Return the text for the bottom edge."""
        return []

    def why_no_detail(self) -> str:
        """Return a sentence that tells the user why `View.detail` is missing, or "" if it is not."""
        if self.view.detail:
            return ""
        if self.view.topic is None:
            return NOTHING_SELECTED
        if self.view.saved:
            return NO_SAVED_POSTS
        if self.view.held:
            return "This was kept only for the topic selected at the time."
        return "Looking…" if self.view.topic.authors else "It has no posts in the window."

    def redraw(self) -> None:
        """Draw the pane again, and have Textual write the parts that changed."""
        width, height = self.size
        if self._painted_for != (self.view.theme, self.size):
            self._painted_for, self._painted = (self.view.theme, self.size), {}
        if not (width and height):
            return
        lines = (self._boxed(width, height) if self.TITLE else self.draw(width, height))[:height]
        for y, line in enumerate(lines + [[]] * (height - len(lines))):
            old_line, old_strip = self._painted.get(y, (None, Strip([])))
            if line != old_line:
                strip = paint(fit(line, width), self.view.theme, ascii_only=self.view.ascii_only)
                self._painted[y] = line, strip
                # Textual writes a line from its start, but can stop short of an end that is as it was.
                if changed := width - _same_ending_cells(old_strip, strip):
                    self._write_again(Region(0, y, changed, 1))
                    sent = sum(len(part.text.encode()) + STYLE_BYTES for part in strip.crop(0, changed))
                    self.view.bytes_written += sent + STYLE_BYTES

    def _write_again(self, region: Region) -> None:
        """Refresh part of a line. Under a dialog Textual would write the whole screen, so ask the dialog."""
        if (top := self.app.screen) is self.screen:
            self.refresh(region)
            return
        x, y, width, _ = region.translate(self.region.offset)
        box = next((child.region for child in top.children if y in child.region.line_range), Region())
        for start, end in ((x, min(x + width, box.x)), (max(x, box.right), x + width)):
            if start < end:
                top.refresh(Region(start, y, end - start, 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        """Give Textual the painted lines within `crop`."""
        if self._painted_for != (self.view.theme, self.size):
            self.redraw()
        blank: tuple[Line, Strip] = ([], Strip.blank(crop.right))
        return [self._painted.get(y, blank)[1].crop(crop.x, crop.right) for y in crop.line_range]

    def _boxed(self, width: int, height: int) -> list[Line]:
        edge = self.edge_role()
        inner, rows = max(width - 4, 1), max(height - 2, 0)
        body = [[GAP, *fit(line, inner), GAP] for line in (self.draw(inner, rows) + [[]] * rows)[:rows]]
        body = [selected(line) if y in self._cursor_lines else line for y, line in enumerate(body)]
        heading, footing, corner = self.heading(), self.footing(), self.corner()
        title = [GAP, *self.title(), GAP, *heading, *([GAP] if heading else [])]
        foot = [GAP, *footing, GAP] if footing else []
        corner = shortened([GAP, *corner, GAP] if corner else [], inner // 2)
        title, foot = shortened(title, inner - width_of(corner)), shortened(foot, inner)
        for x, label in self.column_labels():
            if width_of(title) <= x < inner - len(label):
                title += [(("─" * (x - width_of(title)) + " ")[1:], edge), (label + " ", "dim")]
        return [
            [("╭─", edge), *title, ("─" * (inner - width_of(title + corner)), edge), *corner, ("─╮", edge)],
            *([("│", edge), *line, ("│", edge)] for line in body),
            [("╰─" + "─" * (inner - width_of(foot)), edge), *foot, ("─╯", edge)],
        ]


class ListPane(Pane, Generic[Item]):
    """A list pane has a row for each item, and a cursor that stays on its item when the order changes.

    Subclasses give `items` and `why_empty`, and either `draw_rows` or, for taller rows, `draw_item`.
    """

    HEADER_ROWS = 0
    """The lines that `draw_rows` puts above the items."""
    ALWAYS_SHOWS_CURSOR = False

    _wanted_key: str | None = None
    _first_shown = 0
    _moved = False
    _shown_keys: Sequence[str] = ()
    """The key of the item on each line."""

    def items(self) -> dict[str, Item]:
        """Return the items in order, each under a key that stays the same from frame to frame."""
        raise NotImplementedError

    def draw_rows(self, items: list[Item], width: int) -> list[Line]:
        """Return a line for each of the items in sight."""
        raise NotImplementedError

    def draw_item(self, item: Item, width: int, height: int) -> list[Line]:
        """Return the lines of one item in a pane of this size, or none to leave it to `draw_rows`."""
        return []

    def why_empty(self) -> str:
        """Return a sentence that tells the user why there are no items."""
        raise NotImplementedError

    @property
    def cursor(self) -> str | None:
        """Return the key of the item under the cursor, or None if there are no items."""
        items = self.items()
        return self._wanted_key if self._wanted_key in items else next(iter(items), None)

    @property
    def current(self) -> Item | None:
        """Return the item under the cursor."""
        return self.items().get(self.cursor or "")

    @property
    def items_in_sight(self) -> int:
        """Return how many items were last drawn."""
        return len({*self._shown_keys})

    def point_at(self, key: str) -> None:
        """Put the cursor on the item with this key."""
        self._wanted_key = key

    def move(self, rows: int) -> None:
        """Move the cursor down, or up if `rows` is negative, stopping at the ends."""
        if (cursor := self.cursor) is not None:
            keys = list(self.items())
            self._moved = True
            self.point_at(keys[min(max(keys.index(cursor) + rows, 0), len(keys) - 1)])

    def draw(self, width: int, height: int) -> list[Line]:
        """Draw the items in sight.

        Only the user scrolls down: an item that sinks out of sight with the cursor takes the last lines.
        """
        items, cursor = self.items(), self.cursor
        self._shown_keys, self._cursor_lines = (), range(0)
        if cursor is None:
            return paragraph(self.why_empty(), width)
        keys, rows = list(items), max(height - self.HEADER_ROWS, 1)
        at = keys.index(cursor)
        drawn = cache(lambda key: self.draw_item(items[key], width, height))

        def size(key: str) -> int:
            return min(len(drawn(key)) or 1, rows)

        def first_that_shows(last: int) -> int:
            totals = accumulate(map(size, keys[last::-1]))
            return last + 1 - len(list(takewhile(lambda total: total <= rows, totals)))

        first = min(self._first_shown, at, first_that_shows(len(keys) - 1)) if self._first_shown else 0
        first = max(first, first_that_shows(at)) if self._moved else first
        shown = list(islice((key for key in keys[first:] for _ in range(size(key))), rows))
        if shown.count(cursor) < size(cursor):
            shown[rows - size(cursor) :] = [cursor] * size(cursor)
        self._first_shown, self._moved, self._shown_keys = first, False, shown
        if self.active or self.ALWAYS_SHOWS_CURSOR:
            start = self.HEADER_ROWS + shown.index(cursor)
            # A blank line that ends an item only parts it from the next.
            self._cursor_lines = range(start, start + (sum(map(bool, drawn(cursor)[:rows])) or 1))
        if drawn(cursor):
            return [line for key, count in Counter(shown).items() for line in drawn(key)[:count]]
        return self.draw_rows([items[key] for key in shown], width)

    def on_click(self, event: events.Click) -> None:
        """Put the cursor on the clicked row. The page then redraws, and opens it on a double click."""
        if 0 <= (row := event.y - 1 - self.HEADER_ROWS) < len(self._shown_keys):
            self.point_at(self._shown_keys[row])
        elif event.chain == 2:
            event.stop()
