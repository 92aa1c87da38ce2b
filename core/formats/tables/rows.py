"""Splits a table into rows as people save it: with any usual separator, quoting and encoding."""

import csv
import io
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, dropwhile, islice
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias

import msgspec

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.streams import open_file
from trendtop.core.common.text import clean
from trendtop.core.formats.encoding import UnsureEncoding, detect_encoding, encoding_notes
from trendtop.core.formats.errors import TooLong
from trendtop.core.formats.layout import OpenStream, RecordChunk
from trendtop.core.formats.limits import MAX_RECORD_BYTES, TOO_LONG
from trendtop.core.formats.tables.thresholds import THRESHOLDS
from trendtop.core.formats.tables.workbook import is_office_file, unpack_sheets
from trendtop.core.formats.tables.workbook_script import SHEET_MAGIC

Row: TypeAlias = tuple[int, list[str]]
"""The line on which a row starts, from 1, and its cells."""

SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}

_HEAD_CHARACTERS = 1 << 17
_MAX_GUESSES = 200
_ROWS_TO_GUESS = 3
_STATED_SEPARATOR = re.compile(r'"?sep=([,;\t|])"?\s', re.IGNORECASE)

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))


@dataclass(frozen=True)
class Dialect:
    """Says how a table was saved, and splits it into rows."""

    encoding: str
    separator: str = ","
    escape: str | None = None
    width: int = 1
    """The usual number of cells in a row."""

    def rows(self, stream: IO[bytes], first_line: int = 1) -> Iterator[Row]:
        """Yield every row from this line on that holds anything. Closes the stream."""
        with io.TextIOWrapper(stream, self.encoding, errors="replace") as text:
            for line, cells in self._split(text):
                if line >= first_line and any(map(str.strip, cells)):
                    yield line, cells

    @property
    def is_divisible(self) -> bool:
        """Whether the bytes after any line feed can be decoded by themselves."""
        return type(self) is Dialect and self.encoding.startswith(("utf-8", "cp125"))

    def likely_row(self, block: bytes) -> int:
        """Return the offset of a line in `block` from which a few rows have the usual width, or 0."""
        lines = block.decode("latin-1").split("\n")[:-1]
        for at in range(1, min(len(lines), _MAX_GUESSES)):
            with suppress(csv.Error):
                rows = filter(None, self._reader(islice(lines, at, None)))
                if [len(cells) for cells in islice(rows, _ROWS_TO_GUESS)] == [self.width] * _ROWS_TO_GUESS:
                    return sum(map(len, lines[:at])) + at
        return 0

    def whole_rows(self, data: bytes, first_line: int) -> RecordChunk[list[str]] | None:
        """Return what `rows` would, or None if a quotation mark is astray or the last row is cut."""
        lines = io.TextIOWrapper(io.BytesIO(data), self.encoding, errors="replace").readlines()
        reader, rows, before = self._reader(lines), [], 0
        try:
            for cells in reader:
                if reader.line_num > before + 1:
                    self._check_joined(lines[before : reader.line_num])
                if before + 1 >= first_line and any(map(str.strip, cells)):
                    rows.append((before + 1, cells))
                before = reader.line_num
        except csv.Error:
            return None
        return RecordChunk(rows, before) if before >= first_line else None

    def _reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(
            lines, delimiter=self.separator, escapechar=self.escape, skipinitialspace=True, strict=True
        )

    def _check_joined(self, lines: list[str]) -> None:
        """Tab-separated files are often unquoted, so that two quotation marks can join whole rows."""
        if all(map(self._is_unquoted_tsv, lines)):
            raise csv.Error

    def _split(self, text: IO[str]) -> Iterator[Row]:
        """Parse strictly, so that a stray quotation mark is noticed before it swallows the rows below it."""
        number, held = 1, list[str]()

        def lines(again: Iterable[str]) -> Iterator[str]:
            size = 0
            for line in chain(again, iter(partial(text.readline, MAX_RECORD_BYTES), "")):
                if len(line) == MAX_RECORD_BYTES:
                    raise TooLong(f"line {number + len(held):,} {TOO_LONG}")
                size = len(line) + (size if held else 0)
                held.append(line)
                if size > MAX_RECORD_BYTES:
                    raise csv.Error
                yield line

        again: list[str] = []
        while True:
            try:
                for cells in self._reader(lines(again)):
                    if len(held) > 1:
                        self._check_joined(held)
                    yield number, cells
                    number, held = number + len(held), []
                return
            except csv.Error:
                # Each line is a row of its own, but the last may open a cell that does span lines.
                again = [held.pop()] if len(held) > 1 else []
                yield from enumerate(map(self._split_alone, held), number)
                number, held = number + len(held), []

    def _is_unquoted_tsv(self, line: str) -> bool:
        return self.separator == "\t" and line.count("\t") == self.width - 1

    def _split_alone(self, line: str) -> list[str]:
        line = line.rstrip("\n")
        unquoted, cells = line.split(self.separator), next(csv.reader([line], delimiter=self.separator))
        return unquoted if self._is_unquoted_tsv(line) or len(unquoted) == self.width != len(cells) else cells


@dataclass(frozen=True)
class Sheet(Dialect):
    """Splits a worksheet, as `unpack_sheets` wrote it, into rows."""

    def rows(self, stream: IO[bytes], first_line: int = 1) -> Iterator[Row]:
        """Yield every row from this one on that holds anything. Closes the stream."""
        with stream:
            for number, line in islice(enumerate(stream), first_line, None):
                if any(map(str.strip, cells := msgspec.json.decode(line, type=list[str]))):
                    yield number, cells


def dialect_of(open_stream: OpenStream, stated_encoding: str | None) -> Dialect:
    """Return the dialect in which the largest share of a file's first rows have the same number of cells.

    `csv.Sniffer` is not used because titles, and posts that span lines, mislead it.
    """
    with open_stream() as stream:
        if stream.readline(len(SHEET_MAGIC)) == SHEET_MAGIC:
            return Sheet("utf-8", width=len(msgspec.json.decode(stream.readline())))
    with open_stream() as stream:
        encoding = detect_encoding(stream, stated_encoding)
    with io.TextIOWrapper(open_stream(), encoding, errors="replace") as text:
        head = text.read(_HEAD_CHARACTERS)
    stated = _STATED_SEPARATOR.match(head)
    fits = [
        _fit(head, Dialect(encoding, separator, escape, width=0))
        for separator in (stated[1] if stated else [mark for mark in SEPARATORS if mark in head])
        for escape in ([None, "\\"] if '\\"' in head else [None])
    ]
    return max(fits, key=lambda fit: (fit[0], fit[1].width))[1] if fits else Dialect(encoding)


def _fit(head: str, dialect: Dialect) -> tuple[float, Dialect]:
    rows = dialect.rows(io.BytesIO(head.encode(dialect.encoding, "replace")))
    widths = Counter(len(cells) for _, cells in islice(rows, THRESHOLDS.sample_rows))
    width = max(widths, key=lambda width: (width > 1, widths[width], width), default=1)
    return widths[width] / widths.total() if width > 1 else 0, replace(dialect, width=width)


def read_rows(path: str | PathLike[str], encoding: str | None = None) -> Iterator[Row]:
    """Yield the rows of a file, which may be compressed, from its header on and with their cells trimmed.

    Titles above the header are left out. Of a workbook, the first sheet is read.
    Raises `TrendtopError` if the file cannot be read to its end.
    """
    from xopen import xopen

    if Path(path).is_fifo():
        raise TrendtopError(f"{path} is a pipe, and this table is read more than once; save it to a file")
    sheet = b""

    def open_stream() -> IO[bytes]:
        return io.BytesIO(sheet) if sheet else xopen(path, "rb", threads=0)

    try:
        if Path(path).is_file() and is_office_file(Path(path)):
            with tempfile.TemporaryDirectory(prefix="trendtop-") as folder:
                sheet = unpack_sheets(Path(path), "it", folder)[0][1].read_bytes()
        dialect = dialect_of(open_stream, encoding)
        rows = ((line, [cell.strip() for cell in cells]) for line, cells in dialect.rows(open_stream()))
        head = list(islice(rows, THRESHOLDS.sample_rows))
        has_columns = sum(len(cells) > 1 for _, cells in head) * 2 >= len(head)
        yield from chain(dropwhile(_is_title, head) if has_columns else head, rows)
    except UnsureEncoding as error:
        raise TrendtopError(f"{path} {error}") from None
    # Each decompressor has errors of its own, with no common base.
    except Exception as error:
        raise TrendtopError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def table_notes(path: str | PathLike[str], encoding: str | None = None) -> list[str]:
    """Return a note that names the encoding of a file that `read_rows` reads, unless that is Unicode.

    A file that cannot be read has no notes, since `read_rows` says why.
    """
    with suppress(OSError, UnsureEncoding):
        if Path(path).is_file() and not is_office_file(Path(path)):
            with open_file(Path(path)) as stream:
                return [
                    clean(f"{path}: {note}") for note in encoding_notes(detect_encoding(stream, encoding))
                ]
    return []


def _is_title(row: Row) -> bool:
    filled = list(filter(None, row[1]))
    return len(filled) == 1 and not filled[0].isdecimal()
