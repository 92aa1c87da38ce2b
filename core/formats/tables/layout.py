"""Posts in CSV and TSV files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import dropwhile, islice
from typing import IO

from trendtop.core.formats.chunks import CHUNK_BYTES, Numbered, numbered_chunks
from trendtop.core.formats.contents import describe_table, is_regular
from trendtop.core.formats.encoding import WINDOWS
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.json.records import reject
from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.tables.columns import column_named, simplified, usual_names_in
from trendtop.core.formats.tables.fitting import fit_reader
from trendtop.core.formats.tables.row_posts import RowReader
from trendtop.core.formats.tables.rows import SEPARATORS, Dialect, Row, dialect_of
from trendtop.core.formats.times import is_time
from trendtop.core.model.settings import Settings

_SAMPLE_ROWS = 300
_FEW_ROWS = 5
_MAX_TITLE_ROWS = 50
_SENTIMENT140_HEADER = ["polarity", "tweet_id", "date", "query", "user", "text"]


@dataclass(frozen=True)
class TableLayout:
    name: str
    notes: Sequence[str]
    dialect: Dialect
    reader: RowReader
    first_line: int
    """Where the rows begin, below any titles and the header."""
    by_line: bool = False
    keeps_order: bool = False
    needs_memory: bool = False

    def rows(self, stream: IO[bytes]) -> Iterator[Row]:
        return _rows_from(self.dialect, stream, self.first_line)

    def chunks(self, stream: IO[bytes]) -> Iterator[Numbered[list[str]]]:
        return numbered_chunks(
            self.rows(stream), lambda cells: len(cells) + sum(map(len, cells)), CHUNK_BYTES
        )

    def decode(self, chunk: Numbered[list[str]]) -> Decoded:
        decoded = Decoded(lines=chunk.lines)
        header = self.reader.header
        for line, cells in chunk.records:
            try:
                decoded.events.append(
                    self.reader.post(cells if len(cells) == len(header) else self._fitted(cells))
                )
            except ValueError as error:
                # Files that were joined end to end repeat their header.
                if list(map(simplified, cells)) == list(map(simplified, header)):
                    decoded.other += 1
                else:
                    reject(decoded, line, str(error))
        return decoded

    def _fitted(self, cells: list[str]) -> list[str]:
        """Empty cells may be added to a row's end or left off it; anything else would shift the columns."""
        width = len(self.reader.header)
        last_needed = max(self.reader.columns.get(role, 0) for role in ("time", "author", "text"))
        if len(cells) <= last_needed or any(map(str.strip, cells[width:])):
            raise ValueError(f"a row of {len(cells):,} cells under a header of {width:,}")
        return cells + [""] * (width - len(cells))


def recognise_table(open_stream: Callable[[], IO[bytes]], name: str, settings: Settings) -> TableLayout:
    dialect = dialect_of(open_stream)
    with closing(dialect.rows(open_stream())) as rows:
        head = list(islice(rows, _SAMPLE_ROWS))
    try:
        return _fit_table(open_stream, name, settings, dialect, head)
    except NoPosts:
        if len(head) <= _FEW_ROWS or is_regular(head, dialect.width):
            raise
        raise NoPosts(f"{name} {describe_table(head, dialect.width)}") from None


def _fit_table(
    open_stream: Callable[[], IO[bytes]], name: str, settings: Settings, dialect: Dialect, head: list[Row]
) -> TableLayout:
    at = _header_position(head[:_MAX_TITLE_ROWS], settings)
    if at is not None:
        header, sample = [cell.strip() for cell in head[at][1]], head[at + 1 :]
    elif dialect.width == len(_SENTIMENT140_HEADER) and any("NO_QUERY" in cells for _, cells in head):
        header, sample = _SENTIMENT140_HEADER, head
    elif dialect.width > 1 and settings.columns:
        header, sample = [str(number + 1) for number in range(dialect.width)], head
    else:
        raise NoPosts(f"{name} {describe_table(head, dialect.width)}")
    if not sample:
        raise NoPosts(f"{name} has a header but no rows")
    first_line = sample[0][0]
    reader, notes = fit_reader(
        name, header, sample, lambda: _rows_from(dialect, open_stream(), first_line), settings
    )
    if dialect.encoding == WINDOWS:
        notes.append("the text is not UTF-8, and is read as Windows-1252")
    table = TableLayout(
        f"table separated by {SEPARATORS[dialect.separator]}", notes, dialect, reader, first_line
    )
    tried = table.decode(Numbered(sample, 0))
    if not tried.events and tried.problems and len(head) < _SAMPLE_ROWS:
        line, reason = tried.problems[0]
        raise NoPosts(f"{name} has no row that can be read; line {line:,}: {reason}")
    return table


def _rows_from(dialect: Dialect, stream: IO[bytes], first_line: int) -> Iterator[Row]:
    return dropwhile(lambda row: row[0] < first_line, dialect.rows(stream))


def _header_position(head: list[Row], settings: Settings) -> int | None:
    """The first of the rows that hold the most column names."""
    named = [name for _, name in settings.columns if not name.isdecimal()]
    scores = [
        usual_names_in(cells) + sum(column_named(cells, name) is not None for name in named)
        if len(cells) > 1
        else 0
        for _, cells in head
    ]
    best = max(scores, default=0)
    if best == 0 or (best == 1 and any(map(is_time, head[scores.index(best)][1][:20]))):
        return None
    return scores.index(best)
