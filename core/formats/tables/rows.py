"""The rows of a table as people save it: any usual separator, quoting and encoding."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice
from os import PathLike
from typing import IO, TypeAlias

from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.encoding import UTF_8, as_text, file_encoding
from trendtop.core.formats.limits import MAX_RECORD_BYTES, TOO_LONG

Row: TypeAlias = tuple[int, list[str]]
"""The line on which a row starts, from 1, and its cells."""

SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}

_HEAD_CHARACTERS = 1 << 17
_HEAD_ROWS = 200
_STATED_SEPARATOR = re.compile(r'"?sep=([,;\t|])"?\s', re.IGNORECASE)

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))


@dataclass(frozen=True)
class Dialect:
    encoding: str = UTF_8
    separator: str = ","
    escape: str | None = None
    width: int = 0
    """The usual number of cells in a row."""

    def rows(self, stream: IO[bytes]) -> Generator[Row, None, None]:
        """Every row that holds anything. Closes the stream."""
        with as_text(stream, self.encoding) as text:
            yield from self.rows_in(text)

    def rows_in(self, text: IO[str]) -> Iterator[Row]:
        lines = _Lines(text)
        while not lines.ended or lines.returned:
            reader = csv.reader(
                lines, delimiter=self.separator, escapechar=self.escape, skipinitialspace=True, strict=True
            )
            try:
                for cells in reader:
                    if len(lines.held) > 1 and self._swallowed_rows(lines.held):
                        raise csv.Error
                    number, _ = lines.release()
                    if any(map(str.strip, cells)):
                        yield number, cells
            except csv.Error:
                # A stray quotation mark must cost no more than its own line.
                number, alone = lines.give_back()
                yield from ((number + at, self._loose(line)) for at, line in enumerate(alone) if line.strip())

    def _swallowed_rows(self, lines: list[str]) -> bool:
        """Tab-separated files are often unquoted, so that two quotation marks can join whole rows."""
        return self.separator == "\t" and all(line.count("\t") == self.width - 1 for line in lines)

    def _loose(self, line: str) -> list[str]:
        line = line.rstrip("\n")
        unquoted = line.split(self.separator)
        if len(unquoted) == self.width and self.separator == "\t":
            return unquoted
        cells = next(csv.reader([line], delimiter=self.separator))
        return unquoted if len(unquoted) == self.width != len(cells) else cells


class _Lines:
    """Feeds lines to a CSV reader, and can take back those of a row that failed."""

    def __init__(self, text: IO[str]) -> None:
        self.held: list[str] = []
        self.returned: list[str] = []
        self.ended = False
        self._text = text
        self._number = 1
        self._size = 0
        self._retried_until = 0

    def __iter__(self) -> Iterator[str]:
        while line := self.returned.pop() if self.returned else self._text.readline(MAX_RECORD_BYTES):
            if len(line) == MAX_RECORD_BYTES:
                raise TrendtopError(f"line {self._number + len(self.held):,} {TOO_LONG}")
            self.held.append(line)
            self._size += len(line)
            if self._size > MAX_RECORD_BYTES:
                raise csv.Error
            yield line
        self.ended = True

    def release(self) -> tuple[int, list[str]]:
        """The number of the first line held, and the lines."""
        number, held = self._number, self.held
        self._number += len(held)
        self.held, self._size = [], 0
        return number, held

    def give_back(self) -> tuple[int, list[str]]:
        """Release the first line and feed the others again, but no line thrice: that would be quadratic."""
        if self._number >= self._retried_until or len(self.held) <= 2:
            self._retried_until = max(self._retried_until, self._number + len(self.held))
            self.returned += reversed(self.held[1:])
            del self.held[1:]
        return self.release()


def dialect_of(open_stream: Callable[[], IO[bytes]]) -> Dialect:
    """The dialect in which most of the first rows have the same number of cells."""
    with open_stream() as stream:
        encoding = file_encoding(stream)
    with as_text(open_stream(), encoding) as text:
        head = text.read(_HEAD_CHARACTERS)
    stated = _STATED_SEPARATOR.match(head)
    separators = [stated[1]] if stated else [separator for separator in SEPARATORS if separator in head]
    escapes = [None, "\\"] if '\\"' in head else [None]
    fits = [
        _fit(head, Dialect(encoding, separator, escape)) for separator in separators for escape in escapes
    ]
    return max(fits, key=lambda fit: fit[0])[1] if fits else Dialect(encoding, width=1)


def _fit(head: str, dialect: Dialect) -> tuple[tuple[float, int], Dialect]:
    widths = Counter(len(cells) for _, cells in islice(dialect.rows_in(io.StringIO(head)), _HEAD_ROWS))
    width = max(widths, key=lambda width: (width > 1, widths[width], width), default=1)
    share = widths[width] / widths.total() if width > 1 else 0
    return (share, width), Dialect(dialect.encoding, dialect.separator, dialect.escape, width)


def read_rows(path: str | PathLike[str]) -> Iterator[Row]:
    """A file's rows from its header on, with cells trimmed. It may be compressed, and have titles on top."""
    from xopen import xopen

    def open_stream() -> IO[bytes]:
        return xopen(path, "rb", threads=0)

    try:
        dialect = dialect_of(open_stream)
        rows = ((line, [cell.strip() for cell in cells]) for line, cells in dialect.rows(open_stream()))
        head = list(islice(rows, _HEAD_ROWS))
        has_columns = sum(len(cells) > 1 for _, cells in head) * 2 >= len(head)
        yield from dropwhile(_is_title, head) if has_columns else head
        yield from rows
    except TrendtopError as error:
        raise TrendtopError(f"{path}: {error}") from None
    # Each decompressor has errors of its own, with no common base.
    except Exception as error:
        raise TrendtopError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _is_title(row: Row) -> bool:
    filled = list(filter(None, row[1]))
    return len(filled) == 1 and not filled[0].isdecimal()
