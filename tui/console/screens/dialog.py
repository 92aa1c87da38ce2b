"""What opens over a page: text to read, a line to type in, or a list to pick from."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from textual.geometry import Size

from trendtop.core.common.text import clean, fold
from trendtop.tui.console.actions import FAR
from trendtop.tui.console.draw.lines import GAP, SELECTED, Line, apart, fit, width_of
from trendtop.tui.console.widgets.pane import ListPane

LONGEST_ENTRY = 1000

_ROWS = {
    "down": 1,
    "up": -1,
    "ctrl+n": 1,
    "ctrl+p": -1,
    "pagedown": 10,
    "pageup": -10,
    "end": FAR,
    "home": -FAR,
}
_VIM_ROWS = {"j": 1, "k": -1, "G": FAR, "g": -FAR}


class Dialog(ListPane):
    WIDTH = 76
    KEYS = "esc close"

    def __init__(self) -> None:
        super().__init__()
        self.active = True

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        """Given the terminal's."""
        raise NotImplementedError

    def place(self, terminal: Size) -> None:
        width, height = map(min, self.wanted_size(*terminal), terminal)
        self.styles.width, self.styles.height = width, max(height, 1)
        top = (terminal.height - height) // 2 if self.TITLE else terminal.height - height
        self.styles.offset = ((terminal.width - width) // 2, top)

    def pop_up(self) -> None:
        self.console.page.set_dialog(self)

    def close(self) -> None:
        self.console.page.set_dialog(None)

    def footing(self) -> Line:
        return [(self.KEYS, "dim")]

    def items(self) -> list[str]:
        return []

    def type_in(self, text: str) -> None:
        """Pasted text."""

    def press(self, key: str) -> None:
        if key in ("escape", "q"):
            self.close()
        elif key == "enter":
            self.open()
        elif rows := _ROWS.get(key) or _VIM_ROWS.get(key):
            self.move(rows)


class Reader(Dialog):
    """Text that scrolls when the terminal is too short for it."""

    def __init__(self) -> None:
        super().__init__()
        self._offset = 0
        self._laid_out = lru_cache(maxsize=2)(self.text)

    def text(self, width: int) -> list[Line]:
        """Asked for once for each width."""
        raise NotImplementedError

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        width = min(width, self.WIDTH)
        return width, min(len(self._laid_out(width - 4)) + 2, height - 2)

    def open(self) -> None:
        self.close()

    def move(self, rows: int) -> None:
        self._offset = max(min(self._offset + rows, self._hidden()), 0)

    def _hidden(self) -> int:
        return len(self._laid_out(self.size.width - 4)) - (self.size.height - 2)

    def footing(self) -> Line:
        more: Line = [("↓ more", "warn"), (" · ", "faint")] if self._offset < self._hidden() else []
        return more + super().footing()

    def draw(self, width: int, height: int) -> list[Line]:
        self.move(0)
        return self._laid_out(width)[self._offset :]


class Entry(Dialog):
    """Takes typed text."""

    typed = ""

    def changed(self) -> None:
        """After each edit."""

    def type_in(self, text: str) -> None:
        self._edit(self.typed + clean(text))

    def press(self, key: str) -> None:
        if len(key) == 1:
            self.type_in(key)
        elif key == "backspace":
            self._edit(self.typed[:-1])
        elif key == "ctrl+w":
            self._edit(self.typed.rstrip()[: self.typed.rstrip().rfind(" ") + 1])
        elif key == "ctrl+u":
            self._edit("")
        else:
            super().press(key)

    def _edit(self, text: str) -> None:
        self.typed = text[:LONGEST_ENTRY]
        self.changed()

    def field(self, label: str, width: int) -> Line:
        """The end of the text, where the typing is, stays in sight."""
        room = max(width - len(label) - 2, 1)
        tail = self.typed[-room:]
        while width_of([(tail, "")]) > room:
            tail = tail[1:]
        return [(f"{label} ", "title"), (tail, "strong"), ("▁", SELECTED + "accent")]


class Prompt(Entry):
    """One line to type in, over the key bar."""

    LABEL = ""

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return width, 1

    def draw(self, width: int, height: int) -> list[Line]:
        field = [GAP, *self.field(self.LABEL, width - 2)]
        hint: Line = [(self.KEYS + " ", "dim")]
        return [apart(field, hint, width) if width_of(field + hint) < width else field]


class Choice(NamedTuple):
    name: str
    role: str
    note: str
    pick: Callable[[], object]


class Picker(Entry):
    """A list that typing narrows."""

    WIDTH = 60
    KEYS = "type to narrow · enter pick · esc close"
    EMPTY = "Nothing matches."

    def __init__(self, choices: Sequence[Choice]) -> None:
        super().__init__()
        self.choices = choices

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return self.WIDTH, min(max(len(self.choices), 2) + 3, height - 4, 26)

    def items(self) -> list[str]:
        words = fold(self.typed).split()
        return [
            str(index)
            for index, choice in enumerate(self.choices)
            if all(word in fold(f"{choice.name} {choice.note}") for word in words)
        ]

    def changed(self) -> None:
        self.point_at("")

    def open(self) -> None:
        if self.cursor is not None:
            self.close()
            self.choices[int(self.cursor)].pick()

    def draw(self, width: int, height: int) -> list[Line]:
        field, items = self.field("›", width), self.items()
        if not items:
            return [field, *self.explain(Picker.EMPTY if self.choices else self.EMPTY, width)]
        shown = [self.choices[int(items[index])] for index in self.visible_rows(height - 1, first_line=1)]
        notes = [fit([(f" {choice.note}", "dim")], min(len(choice.note) + 1, width // 2)) for choice in shown]
        rows = zip(shown, notes, strict=True)
        return [field, *(apart([(choice.name, choice.role)], note, width) for choice, note in rows)]
