"""Builds and measures lines of styled text, in terminal cells.

A line is a list of (text, role), where a role such as "dim" or "warn" names one of a theme's styles. It is
never parsed, so markup in it is only text. Whatever is drawn goes through `fit`, which cleans it.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TypeAlias

from rich.cells import cell_len, chop_cells, set_cell_size

from trendtop.core.common.text import clean

StyledText: TypeAlias = tuple[str, str]
Line: TypeAlias = list[StyledText]

GAP: StyledText = (" ", "text")
SELECTED = "selected "
"""This prefix of a role puts the text on the background of the row under the cursor."""
MAX_TEXT_CHARACTERS = 2000

# Terminals disagree on the width of joined emoji, skin tones and flags, but agree on their parts.
_MODIFIERS = re.compile(
    r"[\xad\u200b-\u200d\u2060-\u2064\u20e3\ufe00-\ufe0f\ufeff\U0001f3fb-\U0001f3ff\U000e0000-\U000e01ef]"
)
_FLAG_LETTERS = {0x1F1E6 + index: ord("A") + index for index in range(26)}


@lru_cache(maxsize=4096)
def disputed_cells(text: str) -> int:
    """Count the spacing vowel signs, as in Hindi. Rich gives them no cell, and most terminals one."""
    return 0 if text.isascii() else sum(unicodedata.category(character) == "Mc" for character in text)


def _cells(text: str) -> int:
    return cell_len(text) + disputed_cells(text)


@lru_cache(maxsize=4096)
def _measured(text: str) -> tuple[str, int]:
    text = clean(text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _MODIFIERS.sub("", text).translate(_FLAG_LETTERS))
    return text, _cells(text)


def _cut(text: str, width: int) -> str:
    """Cut text to exactly `width` cells, ending in an ellipsis."""
    kept = set_cell_size(text, width - 1)
    while (cells := _cells(kept)) >= width:
        kept = kept[:-1]
    return kept + "…" + " " * (width - 1 - cells)


def width_of(line: Iterable[StyledText]) -> int:
    """Return the cells that a line takes once it is cleaned."""
    return sum(_measured(text[:MAX_TEXT_CHARACTERS])[1] for text, _ in line)


def fit(line: Sequence[StyledText], width: int, *, right: bool = False) -> Line:
    """Clean a line and make it `width` cells: cut with an ellipsis, or padded, on the left if `right`."""
    fitted: Line = []
    room = max(width, 0)
    too_long = width_of(line) > room
    for raw, role in line:
        text, cells = _measured(raw[:MAX_TEXT_CHARACTERS])
        if too_long and cells >= room:
            return [*fitted, (_cut(text, room), role)] if room else fitted
        fitted.append((text, role))
        room -= cells
    padding = [(" " * room, "text")] if room else []
    return padding + fitted if right else fitted + padding


def shortened(line: Line, width: int = MAX_TEXT_CHARACTERS) -> Line:
    """Clean a line, and cut it with an ellipsis if it is wider than `width` cells."""
    return fit(line, min(width_of(line), width))


def cell(text: str, width: int, role: str = "text", *, right: bool = False) -> Line:
    """Return a table's cell and the gap that follows it, or nothing for a column with no width."""
    return [*fit([(text, role)], width, right=right), GAP] if width > 0 else []


def column_width(texts: Iterable[str], most: int) -> int:
    """Return the cells that the widest of the texts takes, up to `most`."""
    return min(most, max((width_of([(text, "")]) for text in texts), default=0))


def apart(left: Line, right: Line, width: int) -> Line:
    """Put one line at each end of `width` cells. The left one is cut if both do not fit."""
    return fit(left, width - width_of(right)) + right


def joined(parts: Iterable[Line], separator: str = "  ") -> Line:
    """Join the lines that are not empty, with a dim separator between them."""
    return [span for part in parts if part for span in ((separator, "dim"), *part)][1:]


def most_needed(parts: Sequence[tuple[int, Line]], width: int, separator: str = "  ") -> list[Line]:
    """Return the lines of (priority, line) parts, emptying the lowest until the rest fit in `width`."""
    lines = [line for _, line in parts]
    excess = width_of(joined(lines, separator)) - width
    for index in sorted(range(len(parts)), key=lambda index: (parts[index][0], -index)):
        if excess <= 0 or sum(map(bool, lines)) <= 1:
            break
        excess -= width_of(lines[index]) + len(separator) * bool(lines[index])
        lines[index] = []
    return lines


def squeezed(parts: Sequence[tuple[int, Line]], width: int, separator: str = "  ") -> Line:
    """Join those of the (priority, line) parts that fit in `width`, dropping the lowest first."""
    return joined(most_needed(parts, width, separator), separator)


def part_at(parts: Sequence[Line], x: int) -> int | None:
    """Return the index of the part that covers cell `x` when the parts stand side by side, if one does."""
    return next((index for index, end in enumerate(accumulate(map(width_of, parts))) if x < end), None)


def wrap(line: Sequence[StyledText], width: int) -> list[Line]:
    """Break a line into lines of at most `width` cells: at spaces, or anywhere in a word that is too wide."""
    width = max(width, 2)
    lines: list[Line] = [[]]
    used = 0
    for raw, role in line:
        for word in re.findall(r" ?[^ ]+| $", _measured(raw[:MAX_TEXT_CHARACTERS])[0]):
            for piece in chop_cells(word, width) if cell_len(word) > width else [word]:
                if used + _cells(piece) > width:
                    lines.append([])
                    used = 0
                text = piece if used else piece.lstrip(" ")
                lines[-1].append((text, role))
                used += _cells(text)
    return lines


def paragraph(text: str, width: int, role: str = "dim") -> list[Line]:
    """Wrap text of one role into lines of at most `width` cells. Empty text gives no lines."""
    return wrap([(text, role)], width) if text else []


def hanging(label: Line, lines: list[Line]) -> list[Line]:
    """Put a label before the first line, and indent the others to match."""
    return [[*fit([] if index else label, width_of(label)), *line] for index, line in enumerate(lines)]


def clipped(lines: list[Line], height: int) -> list[Line]:
    """Keep `height` wrapped lines. If some had to go, the last runs on, for `fit` to end in an ellipsis."""
    if len(lines) <= height or height < 1:
        return lines[:height]
    return [*lines[: height - 1], [*lines[height - 1], GAP, *lines[height]]]


def selected(line: Line) -> Line:
    """Put a line on the background of the row under the cursor."""
    return [(text, SELECTED + role) for text, role in line]
