"""Turns fitted lines into what the terminal receives: colours, ASCII stand-ins, few bytes."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from rich.cells import cell_len
from rich.color import ColorSystem
from rich.console import COLOR_SYSTEMS, Console
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.content import Content
from textual.filter import LineFilter
from textual.strip import Strip
from textual.style import Style as ContentStyle

from trendtop.tui.console.draw.lines import SELECTED, Line, disputed_cells, shortened
from trendtop.tui.console.draw.themes import THEMES

_STAND_INS = str.maketrans(
    "╭╮╰╯─━│┃▁▂▃▄▅▆▇█▏▎▍▌▋▊▉▲▼▶◀‖■◆●•·↑↓←→…×εξ⊥–—‘’“”›╳▸▾",
    "++++-=||_.-=*###   ####^v><|#*Oo.^v<>~xex_--''\"\">x>v",
)
_BRAILLE_BLANK = "\u2800"
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@lru_cache(maxsize=4096)
def _ascii(character: str) -> str:
    """Return an ASCII stand-in of the same width."""
    if _BRAILLE_BLANK <= character <= "\u28ff":
        return " " if (ord(character) & 0xFF).bit_count() < 4 else "."
    letter = unicodedata.normalize("NFKD", character.translate(_STAND_INS))[0]
    return (letter if letter.isascii() else "?") * cell_len(character)


@cache
def _style(theme_name: str, role: str) -> Style:
    theme = THEMES[theme_name]
    style = theme.styles.get(role.removeprefix(SELECTED), "")
    if not role.startswith(SELECTED):
        return Style.parse(f"{style} {theme.background}")
    # Reversed colours would make a patchwork of the row.
    return Style.parse(f"{style} {theme.cursor}" if theme.background else theme.cursor)


@lru_cache(maxsize=1024)
def _switch(old: Style, new: Style, colours: ColorSystem) -> str:
    """Return the shortest escape sequence from one style to the next."""
    if old.color and new.color and old.bgcolor == new.bgcolor and old.without_color == new.without_color:
        return f"\x1b[{';'.join(new.color.downgrade(colours).get_ansi_codes())}m"
    return f"\x1b[0;{Strip.render_ansi(new, colours)}".rstrip(";") + "m"


class LeanStrip(Strip):
    """This strip sends only what changes between segments, where a `Strip` restates every style."""

    def crop(self, start: int, end: int | None = None) -> Strip:
        """Return the cells from `start` to `end`, as a strip of the same kind."""
        cropped = super().crop(start, end)
        return cropped if cropped is self else LeanStrip(list(cropped), cropped.cell_length)

    def divide(self, cuts: Iterable[int]) -> list[Strip]:
        """Split the strip at these cells, as Textual does around a dialog, into strips of the same kind."""
        return [part if part is self else LeanStrip(list(part)) for part in super().divide(cuts)]

    def render(self, console: Console) -> str:
        """Return the text and escape sequences to write to the terminal."""
        colours = COLOR_SYSTEMS.get(console.color_system or "", ColorSystem.EIGHT_BIT)
        output = []
        current = Style.null()
        for text, style, _ in self:
            if style is not None and style != current:
                output.append(_switch(current, style, colours))
                current = style
            if disputed_cells(text):
                # Erase, save the cursor, write, restore and step: the next column starts where it should.
                text = f"\x1b[{cell_len(text)}X\x1b7{text.rstrip(' ')}\x1b8\x1b[{cell_len(text)}C"
            output.append(text)
        return "".join(output) + "\x1b[0m"


def paint(line: Line, theme: str, *, ascii_only: bool) -> Strip:
    """Style a line that has been through `fit` in the named theme, with ASCII stand-ins if `ascii_only`."""
    runs: list[list[str]] = []
    for text, role in line:
        same_background = runs and runs[-1][1].startswith(SELECTED) == role.startswith(SELECTED)
        if same_background and (role == runs[-1][1] or not text.strip()):
            runs[-1][0] += text
        else:
            runs.append([text, role])

    segments = []
    for text, role in runs:
        text += " " * disputed_cells(text)
        if ascii_only and not text.isascii():
            text = "".join(map(_ascii, text))
        elif text.endswith(" ") and _RIGHT_TO_LEFT.search(text):
            # A blank that counts as a left-to-right letter: a terminal that reorders Arabic or Hebrew
            # would otherwise pull the numbers of the next column into it.
            text = text[:-1] + _BRAILLE_BLANK
        segments.append(Segment(text, _style(theme, role)))
    return LeanStrip(segments)


@cache
def _role_style(role: str) -> ContentStyle:
    return ContentStyle.from_meta({"role": role})


def to_content(line: Line) -> Content:
    """Convert a line for one of Textual's widgets. It is cleaned, and keeps its roles for `ThemeFilter`."""
    return Content.assemble(*((text, _role_style(role)) for text, role in shortened(line)))


class ThemeFilter(LineFilter):
    """This filter paints Textual's own widgets as `paint` does the panes.

    Text from `to_content` carries its role. For the rest, console.tcss sets the signs: bold is typed text,
    a background colour is the selection, reverse is the text cursor, and anything else is a border.
    """

    def __init__(self, theme: str, *, ascii_only: bool) -> None:
        super().__init__()
        self._theme, self._ascii_only = theme, ascii_only

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        """Return one line's segments in the theme's colours, keeping what Textual needs for the mouse."""
        return [_themed(segment, self._theme, self._ascii_only) for segment in segments]


@lru_cache(maxsize=1024)
def _themed(segment: Segment, theme: str, ascii_only: bool) -> Segment:
    style = segment.style or Style.null()
    role = style.meta.get("role", "strong" if style.bold else "accent")
    prefix = SELECTED if style.bgcolor and not style.bgcolor.is_default else ""
    themed = _style(theme, prefix + role) + Style(reverse=style.reverse or None, meta=style.meta or None)
    return Segment("".join(map(_ascii, segment.text)) if ascii_only else segment.text, themed)
