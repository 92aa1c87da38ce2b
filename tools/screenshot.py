"""Regenerates the README's picture, docs/demo.svg, from the synthetic demo on a real pseudo-terminal.

python -m tools.screenshot
"""

import tempfile
from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path

import pyte
from pyte.screens import Char

from benchmarks.terminal import Terminal, trendtop

PICTURE = Path(__file__).parent.parent / "docs/demo.svg"
SIZE = (120, 36)
SECONDS_OF_PLAY = 12
WIDTH, HEIGHT, MARGIN = 9, 19, 12
"""Of a cell, and around the screen, in pixels."""
BACKGROUND, FOREGROUND = "121212", "d0d0d0"

# Drawn as shapes, so that the picture needs no particular font: from a cell's centre, in pixels.
_STROKES = {
    "│": "m0-9.5v19", "╭": "m4.5 0q-4.5 0-4.5 4.5v5", "╮": "m-4.5 0q4.5 0 4.5 4.5v5",
    "╰": "m4.5 0q-4.5 0-4.5-4.5v-5", "╯": "m-4.5 0q4.5 0 4.5-4.5v-5",
}  # fmt: skip
_BLOCKS = "▁▂▃▄▅▆▇█"
_BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


def _colours(cell: Char) -> tuple[str, str]:
    colour, background = (
        (FOREGROUND if cell.fg == "default" else cell.fg),
        (BACKGROUND if cell.bg == "default" else cell.bg),
    )
    return (background, colour) if cell.reverse else (colour, background)


def _shape(glyph: str, x: float, y: float, cells: int, colour: str) -> str:
    def box(left: float, top: float, width: float, height: float) -> str:
        return f'<path d="M{x + left:g} {y + top:g}h{width:g}v{height:g}h-{width:g}z" fill="#{colour}"/>'

    if glyph in "─━":
        thickness = 1 if glyph == "─" else 4
        return box(0, (HEIGHT - thickness) / 2, cells * WIDTH, thickness)
    if glyph in _BLOCKS:
        height = HEIGHT * (_BLOCKS.index(glyph) + 1) / 8
        return box(0, HEIGHT - height, cells * WIDTH, height)
    lefts = range(0, cells * WIDTH, WIDTH)
    if glyph in _STROKES:
        path = "".join(f"M{x + left + WIDTH / 2} {y + HEIGHT / 2}{_STROKES[glyph]}" for left in lefts)
        return f'<path d="{path}" stroke="#{colour}" fill="none"/>'
    if "\u2800" <= glyph <= "\u28ff":
        dots = [dot for bit, dot in enumerate(_BRAILLE_DOTS) if ord(glyph) >> bit & 1]
        return "".join(box(left + 1 + 4.5 * a, 1 + 4.75 * b, 2.5, 2.5) for left in lefts for a, b in dots)
    return "".join(f'<text x="{x + left}" y="{y + 14}" fill="#{colour}">{glyph}</text>' for left in lefts)


def _look(cell: Char) -> tuple[str, bool, str]:
    """Letters run together into words; any other glyph stands for itself."""
    in_word = cell.data != " " and (cell.data.isascii() or cell.data.isalpha())
    return _colours(cell)[0], cell.bold, "" if in_word else cell.data


def _row(cells: list[Char], y: int) -> Iterator[str]:
    x = 0
    for background, same in groupby(cells, lambda cell: _colours(cell)[1]):
        width = len(list(same)) * WIDTH
        if background != BACKGROUND:
            yield f'<rect x="{x}" y="{y}" width="{width}" height="{HEIGHT}" fill="#{background}"/>'
        x += width
    x = 0
    for (colour, bold, glyph), same in groupby(cells, _look):
        run = [cell.data for cell in same]
        if not glyph:
            weight = ' font-weight="bold"' if bold else ""
            position = f'x="{x}" y="{y + 14}" textLength="{len(run) * WIDTH}"'
            yield f'<text {position} fill="#{colour}"{weight}>{escape("".join(run))}</text>'
        elif glyph != " ":
            yield _shape(glyph, x, y, len(run), colour)
        x += len(run) * WIDTH


def to_svg(screen: pyte.Screen) -> str:
    """Return an SVG picture of a terminal's screen."""
    width, height = screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN
    rows = [[screen.buffer[y][x] for x in range(screen.columns)] for y in range(screen.lines)]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
            'font-family="Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="15">',
            "<title>The trendtop console on its synthetic demo</title>",
            f'<rect width="{width}" height="{height}" rx="8" fill="#{BACKGROUND}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})">',
            *("".join(_row(cells, y * HEIGHT)) for y, cells in enumerate(rows)),
            "</g></svg>\n",
        ]
    )


def main() -> None:
    """Play the demo for a few seconds, and save its screen."""
    with (
        tempfile.TemporaryDirectory() as home,
        Terminal(trendtop("demo"), size=SIZE, environment={"TRENDTOP_HOME": home}) as terminal,
    ):
        terminal.wait_for("reposter")
        terminal.watch(SECONDS_OF_PLAY)
        terminal.wait_for("(?s)▶.*reposter")
        PICTURE.write_text(to_svg(terminal.screen), encoding="utf-8")
        terminal.press("q")
        terminal.wait_for_exit()


if __name__ == "__main__":
    main()
