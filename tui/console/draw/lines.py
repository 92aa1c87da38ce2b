"""Lines of styled text, measured in terminal cells.

A line is a list of (text, role) and is never parsed, so markup in it is only text. Whatever is drawn
goes through `fit`, which cleans it.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from rich.cells import cell_len, chop_cells, set_cell_size

from trendtop.core.common.text import clean

Span: TypeAlias = tuple[str, str]
Line: TypeAlias = list[Span]

GAP: Span = (" ", "text")
SELECTED = "selected "
"""Before a role, puts it on the cursor's background."""
LONGEST_TEXT = 2000

# Terminals disagree on the width of joined emoji, skin tones and flags, but agree on their parts.
_MODIFIERS = re.compile(
    r"[\xad\u200b-\u200d\u2060-\u2064\u20e3\ufe00-\ufe0f\ufeff\U0001f3fb-\U0001f3ff\U000e0000-\U000e01ef]"
)
_FLAG_LETTERS = {0x1F1E6 + index: ord("A") + index for index in range(26)}


def disputed_cells(text: str) -> int:
    """Spacing vowel signs, as in Hindi or Tamil. Rich gives them no cell, and most terminals one."""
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
    """Ends in an ellipsis, at exactly `width` cells."""
    kept = set_cell_size(text, width - 1)
    while (cells := _cells(kept)) >= width:
        kept = kept[:-1]
    return kept + "…" + " " * (width - 1 - cells)


def width_of(line: Iterable[Span]) -> int:
    return sum(_measured(text[:LONGEST_TEXT])[1] for text, _ in line)


def fit(line: Sequence[Span], width: int, *, right: bool = False) -> Line:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    fitted: Line = []
    room = max(width, 0)
    too_long = width_of(line) > room
    for raw, role in line:
        text, cells = _measured(raw[:LONGEST_TEXT])
        if too_long and cells >= room:
            return [*fitted, (_cut(text, room), role)] if room else fitted
        fitted.append((text, role))
        room -= cells
    padding = [(" " * room, "text")] if room else []
    return padding + fitted if right else fitted + padding


def cell(text: str, width: int, role: str = "text", *, right: bool = False) -> Line:
    """A table's cell, with the gap that follows it; nothing for a column with no width."""
    return [*fit([(text, role)], width, right=right), GAP] if width > 0 else []


def column_width(texts: Iterable[str], most: int) -> int:
    return min(most, max((width_of([(text, "")]) for text in texts), default=0))


def apart(left: Line, right: Line, width: int) -> Line:
    """One line at each end; the left one gives way."""
    return fit(left, width - width_of(right)) + right


def joined(parts: Iterable[Line], separator: str = "  ") -> Line:
    return [span for part in parts if part for span in ((separator, "dim"), *part)][1:]


def most_needed(parts: Sequence[tuple[int, Line]], width: int, separator: str = "  ") -> list[int]:
    """The positions of the parts that fit, dropping those with the lowest numbers first."""
    kept: list[int] = []
    room = width + len(separator)
    for index in sorted(range(len(parts)), key=lambda index: -parts[index][0]):
        if line := parts[index][1]:
            room -= width_of(line) + len(separator)
            if room < 0 and kept:
                break
            kept.append(index)
    return sorted(kept)


def squeezed(parts: Sequence[tuple[int, Line]], width: int, separator: str = "  ") -> Line:
    return joined((parts[index][1] for index in most_needed(parts, width, separator)), separator)


def wrap(line: Sequence[Span], width: int) -> list[Line]:
    """Break at spaces, or anywhere in a word that is wider than a line."""
    width = max(width, 2)
    lines: list[Line] = [[]]
    used = 0
    for raw, role in line:
        for word in re.findall(r" ?[^ ]+| $", _measured(raw[:LONGEST_TEXT])[0]):
            for piece in chop_cells(word, width) if cell_len(word) > width else [word]:
                if used + _cells(piece) > width:
                    lines.append([])
                    used = 0
                text = piece if used else piece.lstrip(" ")
                lines[-1].append((text, role))
                used += _cells(text)
    return lines


def paragraph(text: str, width: int, role: str = "dim") -> list[Line]:
    return wrap([(text, role)], width)


def clipped(lines: list[Line], height: int) -> list[Line]:
    """Wrapped lines, the last of which runs on, and so ends in an ellipsis, if some had to go."""
    if len(lines) <= height or height < 1:
        return lines[:height]
    return [*lines[: height - 1], [*lines[height - 1], GAP, *lines[height]]]


def selected(line: Line) -> Line:
    return [(text, SELECTED + role) for text, role in line]
