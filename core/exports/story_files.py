"""A story's figure, and beside it the CSV of the numbers that it shows."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.exports.data import Row, spreadsheet
from trendtop.core.exports.provenance import Provenance
from trendtop.core.exports.target import check_writable, write_file
from trendtop.core.story.results import Story
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import brief

KINDS = (".svg", ".pdf", ".png")
COLUMNS = (
    *("topic", "panel", "start", "end", "driver", "posts"),
    *("community", "attribute", "value", "authors", "known", "share", "low", "high", "background"),
)


def check_figure(path: Path, overwrite: bool, inputs: Sequence[str]) -> None:
    """Raise now what `save_figure` would, so that a long read is not wasted."""
    if path.suffix.lower() not in KINDS:
        raise SettingsError(f"cannot tell which format {path.name} is; end its name in {', '.join(KINDS)}")
    if find_spec("matplotlib") is None:
        raise TrendtopError("figures need matplotlib; install it, or trendtop's extra 'figures'")
    check_writable(path, overwrite, inputs)
    # The same figure in another format has the same table, which is no overwriting.
    table = path.with_suffix(".csv")
    check_writable(table, overwrite or _starts_with(table, _header()), inputs)


def save_figure(
    path: Path, story: Story, provenance: Provenance, *, overwrite: bool, on_note: Callable[[str], None]
) -> None:
    from trendtop.core.exports.figure import draw

    check_figure(path, overwrite, provenance.inputs)
    picture, complete = draw(story, provenance, path.suffix.lower()[1:])
    table, numbers = path.with_suffix(".csv"), spreadsheet(COLUMNS, _rows(story), provenance)
    if not (_starts_with(table, numbers) and table.stat().st_size == len(numbers)):
        write_file(table, numbers, overwrite)
    write_file(path, picture, overwrite)
    on_note(f"wrote {path} and {table}")
    if not complete:
        on_note(
            "no installed font has some of the figure's characters; install Noto fonts, or ask for an SVG"
        )


def _header() -> bytes:
    return ",".join(f'"{column}"' for column in COLUMNS).encode("utf-8-sig")


def _starts_with(path: Path, head: bytes) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(head)) == head
    except OSError:
        return False


def _rows(story: Story) -> Iterator[Row]:
    drivers = [account_name(driver.handle, driver.id).removeprefix("@") for driver in story.drivers]
    for span in story.volume.bins:
        end = span.start + timedelta(seconds=story.volume.seconds)
        shared = {"topic": story.topic, "panel": "volume", "start": span.start, "end": end}
        for driver, posts in zip([*drivers, "(all others)"], span.by_driver, strict=True):
            if posts:
                yield shared | {"driver": driver, "posts": posts}
    for number, share in story.shares():
        value = brief({share.attribute: share.paths})
        cells = (
            number,
            share.attribute,
            value,
            share.authors,
            share.known,
            share.share,
            *share.interval,
            share.expected,
        )
        yield {"topic": story.topic, "panel": "shares"} | dict(
            zip(COLUMNS[-len(cells) :], cells, strict=True)
        )
