"""Says what a file without posts holds instead. Each description follows the file's name in a sentence."""

from collections.abc import Sequence
from typing import Any

from trendtop.core.formats.errors import listed, quoted
from trendtop.core.formats.tables.cells import cell_id
from trendtop.core.formats.tables.rows import Row
from trendtop.core.formats.times import is_time

_SIGNATURES = {
    b"window.YTD.": "is part of a personal X archive, which names no author for its posts; "
    "trends need posts by many authors",
    b"\xd0\xcf\x11\xe0": "is an Excel workbook or another Office file; save it as CSV",
    b"PAR1": "is a Parquet file; convert it to CSV or JSON Lines",
    b"SQLite format": "is an SQLite database; export its posts as CSV or JSON Lines",
    b"{'": "holds Python's printout of dictionaries, not JSON; write each post with json.dumps",
    b"{u'": "holds Python's printout of dictionaries, not JSON; write each post with json.dumps",
    b"<": "is HTML or XML, not posts in JSON or a table",
}
_KINDS = (
    ({"version", "window", "topics"}, "trendtop's own snapshots", "; open them with trendtop replay"),
    ({"start", "end", "tweet_count"}, "counts of posts", ""),
    ({"start", "end", "post_count"}, "counts of posts", ""),
    ({"id", "action"}, "the results of a compliance job", ""),
    ({"id", "username"}, "accounts", ""),
    ({"screen_name", "followers_count"}, "accounts", ""),
    ({"acct", "followers_count"}, "accounts", ""),
    ({"name", "member_count"}, "lists", ""),
)


def describe_start(head: bytes) -> str | None:
    """For files that are plainly something else."""
    return next((words for signature, words in _SIGNATURES.items() if head.startswith(signature)), None)


def describe_records(record: dict[str, Any]) -> str | None:
    for keys, kind, cure in _KINDS:
        if keys <= record.keys() and "text" not in record:
            return f"holds {kind}, not posts{cure}"
    return None


def is_regular(head: Sequence[Row], width: int) -> bool:
    """Whether these are a table's rows, and not prose that happens to hold commas."""
    return sum(len(cells) == width for _, cells in head) > len(head) * 2 / 3


def describe_table(head: Sequence[Row], width: int) -> str:
    """For text in which no row names a post's columns."""
    rows = [cells[0].split() if width == 1 else cells for _, cells in head]
    if not rows:
        return "is empty"
    if any("\0" in cell for cells in rows for cell in cells):
        return "is not text, nor compressed in a known way"
    ids = [len(cells) for cells in rows if all(cell_id(cell.strip()).isdecimal() for cell in cells)]
    if ids.count(1) * 2 > len(rows):
        return "holds bare ids, not posts; fetch the posts first, as with twarc2 hydrate"
    if ids.count(2) * 2 > len(rows):
        return "holds pairs of ids, not posts; if they are follow edges, pass it with --follows"
    if not is_regular(head, width) or width < 3:
        return f"is text that begins {quoted(' '.join(head[0][1]))}, not posts in JSON or a table"
    first = next(cells for cells in rows if len(cells) == width)
    if any(map(is_time, first[:20])):
        return "is a table with no header; give numbers: --column time=1 --column author=2 --column text=3"
    return (
        f"has the columns {listed(first)}, and none for a post's time, author or text; "
        "if it holds posts, add --column time=NAME --column author=NAME --column text=NAME"
    )
