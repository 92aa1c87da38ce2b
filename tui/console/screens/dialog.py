"""Defines the kinds of dialog: a line to type in, text to read, and a list to pick from."""

from collections.abc import Callable
from functools import lru_cache
from typing import ClassVar, NamedTuple, TypeAlias

from rich.segment import Segment
from textual import events
from textual.actions import ActionParseResult
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.geometry import Region, Size
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList

from trendtop.core.common.text import fold
from trendtop.tui.console.draw.lines import GAP, Line, apart, paragraph
from trendtop.tui.console.draw.paint import LeanStrip, to_content
from trendtop.tui.console.keys import CURSOR_BINDINGS
from trendtop.tui.console.view import View
from trendtop.tui.console.widgets.pane import Pane

MAX_TYPED_CHARACTERS = 1000

Bindings: TypeAlias = list[BindingType]


class Dialog(ModalScreen[None], inherit_bindings=False):
    """A dialog takes all keys until it closes, while the page under it goes on moving.

    A text field in it keeps the keys that type and edit, and leaves the others to these bindings.
    """

    BINDINGS: ClassVar[Bindings] = [
        *CURSOR_BINDINGS,
        Binding("ctrl+n", "move(1)"),
        Binding("ctrl+p", "move(-1)"),
        Binding("escape,q", "close"),
        Binding("enter", "accept", priority=True),
        Binding("ctrl+c,ctrl+q", "app.quit", priority=True),
        Binding("ctrl+z", "app.suspend_process"),
    ]
    AUTO_FOCUS = "Input"

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view

    def redraw(self) -> None:
        """Catch up with the view and the typed text. The app calls this after each key and each frame."""

    def action_move(self, rows: int) -> None:
        """Move down, or up if `rows` is negative, in a dialog that has rows."""

    def action_move_pages(self, pages: int) -> None:
        """Move by ten rows for each page."""
        self.action_move(pages * 10)

    def action_close(self) -> None:
        """Close the dialog."""
        self.dismiss()

    async def action_accept(self) -> None:
        """Answer Enter, which closes the dialog unless a subclass has more to do."""
        self.dismiss()

    async def on_click(self, event: events.Click) -> None:
        """Close on a click outside the dialog."""
        if self.is_active and self.get_widget_at(*event.screen_offset)[0] is self:
            await self.app.run_action("close", self)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Show the page's panes around the dialog. Textual's own backdrop costs more time and bytes."""
        rows: list[list[Segment]] = [[] for _ in range(crop.bottom)]
        for pane in sorted(self.app.screen_stack[-2].walk_children(Pane), key=lambda pane: pane.region.x):
            for row, strip in zip(rows[pane.region.y :], pane.render_lines(pane.size.region), strict=False):
                row += strip
        return [LeanStrip(rows[y]).crop_extend(crop.x, crop.right, None) for y in crop.line_range]


class TextField(Input, inherit_bindings=False):
    """This is Textual's input without the scrolling keys that it inherits, which its dialog has a use for."""

    BINDINGS = Input.BINDINGS

    def __init__(self, text: str = "") -> None:
        super().__init__(text, max_length=MAX_TYPED_CHARACTERS, select_on_focus=False, compact=True)
        self.cursor_blink = False


class Prompt(Dialog):
    """A prompt is one line to type in, over the key bar. It starts with `text`."""

    LABEL = ""
    HINT = ""
    """The keys that it takes, or the forms of text."""

    def __init__(self, view: View, text: str = "") -> None:
        super().__init__(view)
        self.field, self._hint = TextField(text), Label(to_content([(self.HINT, "dim")]))

    def compose(self) -> ComposeResult:
        """Lay out the label, the text field and the keys."""
        yield Horizontal(Label(to_content([(self.LABEL, "title"), GAP])), self.field, self._hint)

    def redraw(self) -> None:
        """Hide the keys when the text needs their room."""
        self._hint.display = len(self.LABEL + self.HINT) + self.field.content_width + 4 <= self.app.size.width


class BoxedDialog(Dialog):
    """This dialog is a box `width` cells wide in the middle of the page, with its keys in the bottom edge."""

    def __init__(self, view: View, title: Line, hint: str, width: int, *content: Widget) -> None:
        super().__init__(view)
        self._hint = hint
        self._more: Line | None = None
        self.box = Vertical(*content, classes="box")
        self.box.border_title, self.box.styles.width = to_content(title), width

    def compose(self) -> ComposeResult:
        """Lay out the box."""
        yield self.box
        self.screen_layout_refresh_signal.subscribe(self, lambda _: self.redraw(), immediate=True)

    def redraw(self) -> None:
        """Say in the bottom edge whether there is more to scroll to."""
        more: Line = [("↓ more", "warn"), (" · ", "faint")] * (self.box.scroll_y < self.box.max_scroll_y)
        if more != self._more:
            self._more, self.box.border_subtitle = more, to_content([*more, (self._hint, "dim")])


class _TextPane(Pane):
    """This pane is as tall as its text, which it lays out once for each width."""

    def __init__(self, view: View, text: Callable[[int], list[Line]]) -> None:
        super().__init__(view)
        self._text = lru_cache(maxsize=2)(text)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._text(width))

    def draw(self, width: int, height: int) -> list[Line]:
        return self._text(width)

    def reload(self) -> None:
        self._text.cache_clear()
        self.redraw()
        self.refresh(layout=True)


class TextDialog(BoxedDialog):
    """A text dialog shows the lines that `text` gives for a width, and scrolls if they do not fit."""

    BINDINGS: ClassVar[Bindings] = [Binding("?", "close")]
    HINT = "esc close"

    def __init__(self, view: View, title: Line, width: int, text: Callable[[int], list[Line]]) -> None:
        super().__init__(view, title, self.HINT, width, _TextPane(view, text))

    def reload(self) -> None:
        """Ask for the text again, as it has changed."""
        for pane in self.query(_TextPane):
            pane.reload()

    def action_move(self, rows: int) -> None:
        """Scroll the text."""
        self.box.scroll_relative(y=rows, animate=False, immediate=True, force=True)


class MenuItem(NamedTuple):
    """A menu's row has a name in a role's colour, a note at its right end, and an action of the app's."""

    name: str
    role: str
    note: str
    action: "str | ActionParseResult"


class Menu(BoxedDialog):
    """A menu is a box of `height` rows around an option list, which subclasses fill through `show`."""

    WIDTH = 60

    def __init__(self, view: View, title: str, hint: str, height: int, *above: Widget) -> None:
        self.options = OptionList(compact=True)
        super().__init__(view, [(title, "title")], hint, self.WIDTH, *above, self.options)
        self.options.can_focus, self.box.styles.height = False, height
        self._lines: list[Line] = []

    def show(self, lines: list[Line], cursor: int | None) -> None:
        """Replace the rows if they have changed, and then put the cursor on row `cursor`, if any."""
        super().redraw()
        if lines != self._lines:
            self._lines = lines
            self.options.set_options(map(to_content, lines)).highlighted = cursor

    def action_move(self, rows: int) -> None:
        """Move the cursor, stopping at the ends."""
        if self.options.highlighted is not None:
            self.options.highlighted += rows


class Picker(Menu):
    """A picker is a menu that typing narrows. It shows `empty` if there are no items at all."""

    MAX_HEIGHT = 26

    def __init__(self, view: View, title: str, verb: str, items: list[MenuItem], empty: str = "") -> None:
        self._field, self._items, self._empty = TextField(), items, "Nothing matches." if items else empty
        hint = f"type to narrow · enter {verb} · esc close"
        entry = Horizontal(Label(to_content([("› ", "title")])), self._field)
        super().__init__(view, title, hint, min(max(len(items), 2) + 3, self.MAX_HEIGHT), entry)

    def _matches(self) -> list[MenuItem]:
        words = fold(self._field.value).split()
        return [item for item in self._items if all(w in fold(f"{item.name} {item.note}") for w in words)]

    def redraw(self) -> None:
        """List the items whose name or note holds every typed word."""
        width = min(self.WIDTH, self.app.size.width) - 4
        rows = [apart([(one.name, one.role)], [(f" {one.note}", "dim")], width) for one in self._matches()]
        self.show(rows or paragraph(self._empty, width), 0 if rows else None)

    async def action_accept(self) -> None:
        """Close, and run the action of the item under the cursor."""
        if matches := self._matches():
            self.dismiss()
            await self.app.run_action(matches[self.options.highlighted or 0].action)

    async def on_option_list_option_selected(self) -> None:
        """Treat a click on an item as Enter."""
        if self.is_active:
            await self.app.run_action("accept", self)
