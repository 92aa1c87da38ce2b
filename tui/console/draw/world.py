"""Draws a map of the world in Braille dots, with marks where people are."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files

from trendtop.tui.console.draw.lines import Line

NORTH, SOUTH = 78, -56
"""The latitudes that tables/land.txt spans: a row a degree, a bit a degree from 180° W, in hexadecimal."""

_DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


@lru_cache(maxsize=4)
def _land(width: int, height: int) -> list[str]:
    table = files(__package__).joinpath("tables/land.txt").read_text(encoding="ascii")
    degrees = [int(row, 16) for row in table.split()]

    def cell(x: int, y: int) -> str:
        dots = 0
        for down, bits in enumerate(_DOT_BITS):
            row = degrees[int((y * 4 + down + 0.5) / (height * 4) * len(degrees))]
            for across, bit in enumerate(bits):
                dots |= bit * (row >> 359 - int((x * 2 + across + 0.5) / (width * 2) * 360) & 1)
        return chr(0x2800 + dots) if dots else " "

    return ["".join(cell(x, y) for x in range(width)) for y in range(height)]


def world_map(points: Iterable[tuple[float, float, int]], width: int, height: int) -> list[Line]:
    """Draw (latitude, longitude, people) points on a map, centred in the cells given and kept in shape."""
    natural = 2 * 360 / (NORTH - SOUTH)
    across = max(min(width, round(height * natural * 1.1)), 1)
    down = max(min(height, round(across / natural * 1.3)), 1)
    marks: Counter[tuple[int, int]] = Counter()
    for latitude, longitude, count in points:
        x = min(int((longitude + 180) / 360 * across), across - 1)
        y = min(max(int((NORTH - latitude) / (NORTH - SOUTH) * down), 0), down - 1)
        marks[x, y] += count

    grid: list[Line] = [[(dots, "faint") for dots in row] for row in _land(across, down)]
    most = max(marks.values(), default=0)
    for (x, y), count in marks.items():
        grid[y][x] = ("●", "warn") if count >= most / 3 else ("•", "place" if count >= most / 20 else "dim")
    margin: Line = [(" " * ((width - across) // 2), "text")]
    blank: list[Line] = [[]] * ((height - down) // 2)
    return blank + [margin + row for row in grid]
