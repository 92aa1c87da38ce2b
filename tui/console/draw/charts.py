"""Bars, sparklines and column charts in block characters."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

from trendtop.tui.console.draw.lines import GAP, Line

_RISING = " ▁▂▃▄▅▆▇█"


def resampled(values: Sequence[float], width: int) -> list[float]:
    """The mean of the values under each of `width` equal cells."""
    if not values:
        return [0.0] * width
    count = len(values)
    starts = [cell * count // width for cell in range(width)] + [count]
    parts = [values[start : max(end, start + 1)] for start, end in pairwise(starts)]
    return [sum(part) / len(part) for part in parts]


def columns(values: Sequence[float], width: int, height: int) -> list[str]:
    """Rows from the top down. Any value above zero shows."""
    cells = resampled(values, width)
    peak = max(cells, default=0) or 1
    eighths = [math.ceil(value / peak * height * 8) for value in cells]
    return [
        "".join(_RISING[min(max(level - row * 8, 0), 8)] for level in eighths)
        for row in reversed(range(height))
    ]


def sparkline(values: Sequence[float], width: int, role: str) -> Line:
    """On a faint floor, and short of the row above."""
    cells = resampled(values, width)
    peak = max(cells, default=0) or 1
    line = [(_RISING[math.ceil(value / peak * 5) or 1], role if value else "faint") for value in cells]
    return _with_gap(line)


def bar(share: float, width: int, role: str, against: float | None = None) -> Line:
    """A share of the width, with a tick where the background's share would end."""
    if width <= 0:
        return []
    filled = min(width, max(round(share * width), share > 0))
    cells = [("━", role)] * filled + [("─", "faint")] * (width - filled)
    if against is not None:
        cells[min(width - 1, int(against * width))] = ("┃", "text")
    return _with_gap(cells)


def _with_gap(cells: Line) -> Line:
    runs = [
        ("".join(text for text, _ in run), role) for role, run in groupby(cells, key=lambda span: span[1])
    ]
    return [*runs, GAP] if runs else []
