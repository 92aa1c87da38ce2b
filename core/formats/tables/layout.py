"""Recognises a CSV or TSV file of posts, and decodes its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO, Self

from trendtop.core.formats.encoding import STRAY_BYTES, encoding_notes
from trendtop.core.formats.errors import NoPosts, quoted
from trendtop.core.formats.layout import Decoded, Layout, OpenStream, RecordChunk, record_chunks
from trendtop.core.formats.roles import simplified
from trendtop.core.formats.tables.cells import cell_id
from trendtop.core.formats.tables.columns import column_named, usual_names_in
from trendtop.core.formats.tables.fitting import describe_missing, fit_reader
from trendtop.core.formats.tables.row_posts import RowReader
from trendtop.core.formats.tables.rows import SEPARATORS, Dialect, Row, Sheet, dialect_of
from trendtop.core.formats.tables.thresholds import THRESHOLDS
from trendtop.core.formats.times import is_time
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings

_SENTIMENT140_HEADER = ["polarity", "tweet_id", "date", "query", "user", "text"]
"""This widely used data set comes without a header."""


@dataclass(frozen=True, kw_only=True)
class TableLayout(Layout):
    """Reads a table of posts, one a row."""

    dialect: Dialect
    reader: RowReader
    first_line: int
    """Where the rows begin, below any titles and the header."""

    def chunks(self, stream: IO[bytes]) -> Iterator[RecordChunk[list[str]]]:
        """Cut a whole file into chunks of rows."""
        rows = self.dialect.rows(stream, self.first_line)
        return record_chunks(rows, lambda cells: len(cells) + sum(map(len, cells)))

    def likely_start(self, block: bytes, head: bytes) -> int:
        """Guess where a row starts."""
        return self.dialect.likely_row(block)

    def whole_records(self, data: bytes) -> RecordChunk[list[str]] | None:
        """Return the rows in a stretch of the table, if all are whole."""
        return self.dialect.whole_rows(data, self.first_line)

    def past_start(self) -> Self:
        """Return the layout for rows that have no header above them."""
        return replace(self, first_line=1)

    def decode(self, chunk: RecordChunk[list[str]]) -> Decoded:
        """Decode a chunk of rows. Bad rows are counted, never raised."""
        decoded = Decoded(lines=chunk.lines)
        for line, cells in chunk.records:
            try:
                decoded.events.append(self.reader.post(cells))
            except ValueError as error:
                # Files that were joined end to end repeat their header.
                if list(map(simplified, cells)) == list(
                    map(simplified, self.reader.header[: self.reader.width])
                ):
                    decoded.other += 1
                else:
                    decoded.reject(line, str(error))
        texts = (post.text for post in decoded.events if type(post) is Post)
        if not isinstance(self.dialect, Sheet) and any("\ufffd" in text for text in texts):
            decoded.remarks.add(STRAY_BYTES)
        return decoded


def recognise_table(open_stream: OpenStream, name: str, settings: Settings) -> TableLayout:
    """Return the layout that reads a file as a table of posts, or raise `NoPosts` to say what it holds."""
    dialect = dialect_of(open_stream, settings.encoding)
    with open_stream() as stream:
        head = list(islice(dialect.rows(stream), THRESHOLDS.sample_rows))
    try:
        return _fit_table(open_stream, name, settings, dialect, head)
    except NoPosts:
        if len(head) < THRESHOLDS.min_prose_rows or _is_regular(head, dialect.width):
            raise
        raise NoPosts(f"{name} {_describe(head, dialect.width)}") from None


def _fit_table(
    open_stream: OpenStream, name: str, settings: Settings, dialect: Dialect, head: list[Row]
) -> TableLayout:
    at = _header_index(head[: THRESHOLDS.max_title_rows + 1], settings)
    if at is not None:
        header, sample = [cell.strip() for cell in head[at][1]], head[at + 1 :]
    elif dialect.width == len(_SENTIMENT140_HEADER) and any("NO_QUERY" in cells for _, cells in head):
        header, sample = _SENTIMENT140_HEADER, head
    elif dialect.width > 1 and settings.columns:
        header, sample = [str(number + 1) for number in range(dialect.width)], head
    else:
        raise NoPosts(f"{name} {_describe(head, dialect.width)}")
    if not sample:
        raise NoPosts(f"{name} has a header but no rows")
    first_line = sample[0][0]
    reader = fit_reader(name, header, sample, lambda: dialect.rows(open_stream(), first_line), settings)
    kind = (
        "worksheet" if isinstance(dialect, Sheet) else f"table separated by {SEPARATORS[dialect.separator]}"
    )
    notes = reader.notes() + encoding_notes(dialect.encoding)
    table = TableLayout(
        name=kind,
        notes=notes,
        by_range=dialect.is_divisible,
        dialect=dialect,
        reader=reader,
        first_line=first_line,
    )
    tried = table.decode(RecordChunk(sample, 0))
    if not tried.events and tried.problems and len(head) < THRESHOLDS.sample_rows:
        line, reason = tried.problems[0]
        raise NoPosts(f"{name} has no row that can be read; line {line:,}: {reason}")
    return table


def _header_index(head: list[Row], settings: Settings) -> int | None:
    """Return the first of the rows that hold the most column names, or None if there is no header."""
    named = [name for _, name in settings.columns if not name.isdecimal()]
    # pandas numbers the columns that have no names, from 0.
    if head and len(first := head[0][1]) > 2 and first == [*map(str, range(len(first)))]:
        return 0
    rows = [cells if len(cells) > 1 else [] for _, cells in head]
    scores = [
        usual_names_in(row) + sum(column_named(row, name) is not None for name in named) for row in rows
    ]
    best = max(scores, default=0)
    return scores.index(best) if best > 1 or (best and not _has_time(rows[scores.index(best)])) else None


def _has_time(cells: list[str]) -> bool:
    return any(map(is_time, cells[: THRESHOLDS.checked_cells]))


def _is_regular(head: Sequence[Row], width: int) -> bool:
    return sum(len(cells) == width for _, cells in head) > len(head) * THRESHOLDS.min_regular_share


def _describe(head: Sequence[Row], width: int) -> str:
    """Say what text holds when no row of it names a post's columns. The phrase follows the file's name."""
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
    if not _is_regular(head, width) or width < 3:
        return f"is text that begins {quoted(' '.join(head[0][1]))}, not posts in JSON or a table"
    first = next(cells for cells in rows if len(cells) == width)
    if _has_time(first):
        return "is a table with no header; give numbers: --column time=1 --column author=2 --column text=3"
    return describe_missing(first, ["time", "author", "text"])
