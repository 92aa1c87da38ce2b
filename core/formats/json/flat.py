"""This module reads JSON in no known format as if it were a table: what pandas, twint and scripts write."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from trendtop.core.formats.limits import MAX_COLUMNS
from trendtop.core.formats.tables.fitting import fit_reader
from trendtop.core.formats.tables.row_posts import RowReader
from trendtop.core.model.events import Event
from trendtop.core.model.settings import Settings

_MAX_DEPTH = 4
"""Enough for "retweeted_status.extended_tweet.full_text" and every other usual column name."""


@dataclass(frozen=True)
class FlatJson:
    """Reads each record as a row, in which a nested field is a column with a dotted name: "user.name"."""

    reader: RowReader

    def matches(self, record: dict[str, Any]) -> bool:
        """Return whether a parsed record has the field that holds the time."""
        outermost = self.reader.header[self.reader.columns["time"]].partition(".")[0]
        return any(key.partition(".")[0] == outermost for key in record)

    def decode(self, raw: bytes) -> Sequence[Event]:
        """Return the one post in a record, or raise ValueError."""
        return (self.reader.post(_row(msgspec.json.decode(raw), self.reader.header)),)


def fit_flat_json(name: str, sample: Sequence[tuple[int, dict[str, Any]]], settings: Settings) -> FlatJson:
    """Choose the columns from a file's first records, each with its line. Raises as `fit_reader` does."""
    header = list(dict.fromkeys(key for _, record in sample for key, _ in _cells(record)))
    rows = [(line, _row(record, header[:MAX_COLUMNS])) for line, record in sample]
    return FlatJson(fit_reader(name, header, rows, lambda: rows, settings))


def _row(record: Any, header: Sequence[str]) -> list[str]:
    cells = dict(_cells(record)) if isinstance(record, dict) else {}
    return [cells.get(key, "") for key in header]


def _cells(record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if not isinstance(value, dict | None):
            yield prefix + key, str(value)
        elif value and depth < _MAX_DEPTH:
            yield from _cells(value, f"{prefix}{key}.", depth + 1)
