"""The widgets that everything is drawn with: they repaint only the lines that changed."""

from itertools import takewhile
from typing import TYPE_CHECKING, cast

from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from trendtop.tui.console.draw.lines import GAP, Line, fit, paragraph, selected, width_of
from trendtop.tui.console.draw.paint import paint

if TYPE_CHECKING:
    from trendtop.tui.console.app import ConsoleApp


def _same_ending(old: Strip, new: Strip) -> int:
    """In cells."""
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(reversed(old), reversed(new), strict=False))
    return sum(segment.cell_length for segment, _ in pairs)


class Pane(Widget):
    """Subclasses give `draw`. One with a `TITLE` has a box around it."""

    TITLE = ""
    ALLOW_SELECT = False

    def __init__(self, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.console = cast("ConsoleApp", self.app)
        self.view = self.console.view
        self.active = False
        """Whether it takes the arrow keys."""
        self._lines: list[Line] = []
        self._strips: list[Strip] = []
        self._painted_for: tuple[str, int] | None = None

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def heading(self) -> Line:
        """Follows the title."""
        return []

    def labels(self) -> list[tuple[int, str]]:
        """Column headings and where they start. They stand in the top edge, where the title leaves room."""
        return []

    def footing(self) -> Line:
        """Stands in the bottom edge."""
        return []

    def redraw(self) -> None:
        width, height = self.size
        if not (width and height):
            return
        lines = (self._boxed(width, height) if self.TITLE else self.draw(width, height))[:height]
        lines += [[]] * (height - len(lines))
        if self._painted_for != (self.console.colours, width) or len(self._lines) != height:
            self._painted_for = (self.console.colours, width)
            self._lines, self._strips = [[("", "")]] * height, [Strip.blank(width)] * height
        regions = []
        for y, line in enumerate(lines):
            if line != self._lines[y]:
                strip = paint(fit(line, width), self.console.colours, ascii_only=self.console.ascii_only)
                # Textual writes a line from its start, but can stop short of an end that is as it was.
                if changed := width - _same_ending(self._strips[y], strip):
                    regions.append(Region(0, y, changed, 1))
                self._strips[y] = strip
        self._lines = lines
        if regions:
            self.refresh(*regions)

    def render_lines(self, crop: Region) -> list[Strip]:
        if (self.console.colours, self.size.width) != self._painted_for or len(
            self._lines
        ) != self.size.height:
            self.redraw()
        blank = Strip.blank(crop.width)
        return [
            self._strips[y].crop(crop.x, crop.right) if y < len(self._strips) else blank
            for y in crop.line_range
        ]

    def _boxed(self, width: int, height: int) -> list[Line]:
        edge = "accent" if self.active else "faint"
        inner, rows = max(width - 4, 1), max(height - 2, 0)
        body = self.draw(inner, rows)[:rows]
        body += [[]] * (rows - len(body))
        heading, footing = self.heading(), self.footing()
        title = [GAP, (self.TITLE, "title"), GAP, *heading, *([GAP] if heading else [])]
        foot = [GAP, *footing, GAP] if footing else []
        title, foot = (fit(line, min(width_of(line), inner)) for line in (title, foot))
        for x, label in self.labels():
            if width_of(title) <= x < inner - len(label):
                gap = x - width_of(title)
                title += [(("─" * gap + " ")[1:], edge), (label + " ", "dim")]
        return [
            [("╭─", edge), *title, ("─" * (inner - width_of(title)) + "─╮", edge)],
            *([("│", edge), *self._padded(fit(line, inner), y), ("│", edge)] for y, line in enumerate(body)),
            [("╰─" + "─" * (inner - width_of(foot)), edge), *foot, ("─╯", edge)],
        ]

    def _padded(self, line: Line, y: int) -> Line:
        return [GAP, *line, GAP]


class ListPane(Pane):
    """Rows with a cursor, which stays on its item when the order changes."""

    def __init__(self, classes: str | None = None) -> None:
        super().__init__(classes)
        self._cursor: str | None = None
        self._top = 0
        self._moved = False
        self._items_at: dict[int, str] = {}
        """The item on each line, for the mouse."""

    def items(self) -> list[str]:
        raise NotImplementedError

    @property
    def cursor(self) -> str | None:
        items = self.items()
        return self._cursor if self._cursor in items else next(iter(items), None)

    def point_at(self, item: str) -> None:
        self._cursor = item

    def shows_cursor(self) -> bool:
        return self.active

    def open(self) -> None:
        """Enter, or a double click."""

    def mute(self) -> None:
        self.view.say("Nothing here can be muted")

    def link(self) -> str:
        """What `y` copies."""
        return ""

    def move(self, rows: int) -> None:
        if (cursor := self.cursor) is not None:
            items = self.items()
            self._moved = True
            self.point_at(items[min(max(items.index(cursor) + rows, 0), len(items) - 1)])

    def visible_rows(self, rows: int, *, first_line: int = 0) -> list[int]:
        """The positions of the items in sight.

        Only the user scrolls down: an item that sinks out of sight with the cursor takes the last line.
        """
        items, cursor = self.items(), self.cursor
        rows = max(rows, 1)
        at = 0 if cursor is None else items.index(cursor)
        self._top = max(min(self._top, at, len(items) - rows), (at - rows + 1) * self._moved, 0)
        self._moved = False
        shown = list(range(self._top, min(self._top + rows, len(items))))
        if shown and at > shown[-1]:
            shown[-1] = at
        self._items_at = {line: items[index] for line, index in enumerate(shown, start=first_line)}
        return shown

    def explain(self, text: str, width: int) -> list[Line]:
        """Why there are no rows."""
        self._items_at = {}
        return paragraph(text, width)

    def _padded(self, line: Line, y: int) -> Line:
        line = super()._padded(line, y)
        on_cursor = y in self._items_at and self.shows_cursor() and self._items_at[y] == self.cursor
        return selected(line) if on_cursor else line

    def on_click(self, event: events.Click) -> None:
        self.console.page.activate(self)
        if (item := self._items_at.get(event.y - 1)) is not None:
            self.point_at(item)
            if event.chain == 2:
                self.console.attempt(self.open)
        self.console.redraw()

    def on_mouse_scroll_down(self) -> None:
        self._roll(1)

    def on_mouse_scroll_up(self) -> None:
        self._roll(-1)

    def _roll(self, rows: int) -> None:
        self.console.page.activate(self)
        self.move(rows)
        self.console.redraw()
