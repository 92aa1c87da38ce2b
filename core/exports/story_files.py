"""Saves a story's figure, and beside it a CSV of the numbers that it shows."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path

from trendtop.core.common.callbacks import OnNote
from trendtop.core.common.errors import TrendtopError
from trendtop.core.exports.data import Row, spreadsheet
from trendtop.core.exports.provenance import Provenance
from trendtop.core.exports.target import check_writable, write_file
from trendtop.core.story.results import Story
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import facet_name

_VOLUME = ("start", "end", "driver", "posts")
_SHARES = ("community", "attribute", "value", "authors", "known", "share", "low", "high", "background")
_COLUMNS = ("topic", "panel", *_VOLUME, *_SHARES)
_HEADER = ",".join(f'"{column}"' for column in _COLUMNS).encode("utf-8-sig")
_NO_FONT = "no installed font has some of the figure's characters; install Noto fonts, or ask for an SVG"


def check_figure(path: Path, overwrite: bool, inputs: Sequence[str]) -> None:
    """Raise now what `save_figure` would raise about `path`, so that a long read is not wasted."""
    check_writable(path, (".svg", ".pdf", ".png"), overwrite, inputs)
    if find_spec("matplotlib") is None:
        raise TrendtopError("figures need matplotlib; install it, or trendtop's extra 'figures'")
    # The same figure in another format has the same table, which is no overwriting.
    table = path.with_suffix(".csv")
    check_writable(table, (".csv",), overwrite or _head(table, len(_HEADER)) == _HEADER, inputs)


def save_figure(path: Path, story: Story, provenance: Provenance, overwrite: bool, on_note: OnNote) -> None:
    """Draw a story as the SVG, PDF or PNG that `path` names, and write its CSV unless that is there already.

    `on_note` hears what was written, and whether a font was missing.
    """
    from trendtop.core.exports.figure import draw

    check_figure(path, overwrite, provenance.inputs)
    picture, has_fonts = draw(story, provenance, path.suffix.lower()[1:])
    table, numbers = path.with_suffix(".csv"), spreadsheet(_COLUMNS, _rows(story), provenance)
    if _head(table, len(numbers) + 1) != numbers:
        write_file(table, numbers, overwrite)
    write_file(path, picture, overwrite)
    on_note(f"Wrote {path} and {table}")
    if not has_fonts:
        on_note(_NO_FONT)


def _head(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError:
        return b""


def _rows(story: Story) -> Iterator[Row]:
    drivers = [account_name(driver.handle, driver.id).removeprefix("@") for driver in story.drivers]
    for span in story.volume.bins:
        end = span.start + timedelta(seconds=story.volume.seconds)
        for driver, posts in zip([*drivers, "(all others)"], span.by_driver, strict=True):
            if posts:
                yield story.topic, "volume", span.start, end, driver, posts
    shared = (story.topic, "shares", *[None] * len(_VOLUME))
    for number, facet in story.shares():
        counts = (facet.authors, facet.known, facet.share, *facet.interval, facet.expected)
        yield *shared, number, facet.attribute, facet_name(facet), *counts
