"""Turns fitted lines into what the terminal receives: colours, ASCII stand-ins, few bytes."""

import re
import unicodedata
from functools import cache, lru_cache

from rich.cells import cell_len
from rich.color import ColorSystem
from rich.console import COLOR_SYSTEMS, Console
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from trendtop.tui.console.draw.lines import SELECTED, Line, disputed_cells
from trendtop.tui.console.draw.themes import THEMES

_STAND_INS = dict(
    zip(
        "╭╮╰╯─━│┃▁▂▃▄▅▆▇█▏▎▍▌▋▊▉▲▼▶◀‖■◆●•·↑↓←→…×εξ⊥–—‘’“”›",
        "++++-=||_.-=*###   ####^v><|#*Oo.^v<>~xex_--''\"\">",
        strict=True,
    )
)
_BRAILLE_BLANK = "\u2800"
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@lru_cache(maxsize=4096)
def _ascii(character: str) -> str:
    """A stand-in of the same width."""
    if character in _STAND_INS:
        return _STAND_INS[character]
    if _BRAILLE_BLANK <= character <= "\u28ff":
        return " " if (ord(character) & 0xFF).bit_count() < 4 else "."
    letter = unicodedata.normalize("NFKD", character)[0]
    return (letter if letter.isascii() else "?") * cell_len(character)


@cache
def _style(theme_name: str, role: str) -> Style:
    theme = THEMES[theme_name]
    ink = theme.inks.get(role.removeprefix(SELECTED), "")
    if not role.startswith(SELECTED):
        return Style.parse(f"{ink} {theme.paper}")
    # Reversed colours would make a patchwork of the row.
    return Style.parse(f"{ink} {theme.cursor}" if theme.paper else theme.cursor)


@lru_cache(maxsize=1024)
def _switch(old: Style, new: Style, colours: ColorSystem) -> str:
    """The shortest escape sequence from one style to the next."""
    if old.color and new.color and old.bgcolor == new.bgcolor and old.without_color == new.without_color:
        return f"\x1b[{';'.join(new.color.downgrade(colours).get_ansi_codes())}m"
    return f"\x1b[0;{Strip.render_ansi(new, colours)}".rstrip(";") + "m"


class LeanStrip(Strip):
    """Sends only what changes from one segment to the next, where a `Strip` restates every style."""

    def crop(self, start: int, end: int | None = None) -> Strip:
        cropped = super().crop(start, end)
        return cropped if cropped is self else LeanStrip(list(cropped), cropped.cell_length)

    def render(self, console: Console) -> str:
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
    """`line` must have been through `fit`."""
    runs: list[list[str]] = []
    for text, role in line:
        same_paper = runs and runs[-1][1].startswith(SELECTED) == role.startswith(SELECTED)
        if same_paper and (role == runs[-1][1] or not text.strip()):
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
