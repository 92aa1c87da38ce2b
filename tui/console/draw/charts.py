"""Draws bars, sparklines and column charts in block characters."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

from trendtop.core.wording import numerals
from trendtop.tui.console.draw.lines import GAP, Line, cell

_BLOCKS = " ▁▂▃▄▅▆▇█"


def _resampled(values: Sequence[float], width: int) -> list[float]:
    """Return the mean of the values under each of `width` equal cells."""
    if not values:
        return [0.0] * width
    count = len(values)
    starts = [x * count // width for x in range(width)] + [count]
    parts = [values[start : max(end, start + 1)] for start, end in pairwise(starts)]
    return [sum(part) / len(part) for part in parts]


def merged(counts: list[int], most: int) -> list[int]:
    """Add up neighbouring counts, in the smallest equal groups that leave no more than `most`."""
    sizes = range(1, len(counts) + 1)
    size = next((size for size in sizes if len(counts) % size == 0 and len(counts) <= most * size), 1)
    return [sum(counts[start : start + size]) for start in range(0, len(counts), size)]


def columns(values: Sequence[float], width: int, height: int, peak: float = 0) -> list[str]:
    """Draw values as a chart of `height` rows of `width` characters, top row first. Values above 0 show.

    The top of the chart stands for `peak`, or else for the greatest value.
    """
    cells = _resampled(values, width)
    peak = peak or max(cells, default=0) or 1
    eighths = [math.ceil(value / peak * height * 8) for value in cells]
    return [
        "".join(_BLOCKS[min(max(level - row * 8, 0), 8)] for level in eighths)
        for row in reversed(range(height))
    ]


def sparkline(values: Sequence[float], width: int, role: str) -> Line:
    """Draw values in one row of `width` cells and a gap: on a faint floor, and short of the row above."""
    cells = _resampled(values, width)
    peak = max(cells, default=0) or 1
    line = [(_BLOCKS[math.ceil(value / peak * 5) or 1], role if value else "faint") for value in cells]
    return _with_gap(line)


def bar(share: float, width: int, role: str, against: float | None = None) -> Line:
    """Draw a share from 0 to 1 as a bar of `width` cells and a gap, with a tick at the share `against`."""
    if width <= 0:
        return []
    filled = min(width, max(round(share * width), share > 0))
    cells = [("━", role)] * filled + [("─", "faint")] * (width - filled)
    if against is not None:
        cells[min(width - 1, int(against * width))] = ("┃", "text")
    return _with_gap(cells)


def share_row(name: str, name_width: int, people: int, share: float, width: int) -> Line:
    """Draw a name, a share from 0 to 1 as a bar and a percentage, and the people, in `width` cells."""
    line = cell(name, name_width, "strong") + bar(share, width - name_width - 12, "accent")
    return [*line, *cell(numerals.percent(share), 4, right=True), (f"{numerals.short(people):>5}", "dim")]


def _with_gap(cells: Line) -> Line:
    runs = [("".join(text for text, _ in run), role) for role, run in groupby(cells, key=lambda one: one[1])]
    return [*runs, GAP] if runs else []
