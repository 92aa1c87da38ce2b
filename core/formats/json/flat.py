"""JSON records in no known format, read like a table's rows: what pandas, twint and users' scripts write."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from trendtop.core.formats.limits import MAX_COLUMNS
from trendtop.core.formats.tables.fitting import fit_reader
from trendtop.core.formats.tables.row_posts import RowReader
from trendtop.core.formats.tables.rows import Row
from trendtop.core.model.events import Event
from trendtop.core.model.settings import Settings

_DEPTH = 4


@dataclass(frozen=True)
class FlatJson:
    reader: RowReader

    def matches(self, record: dict[str, Any]) -> bool:
        return self.reader.header[self.reader.columns["time"]].partition(".")[0] in {
            key.partition(".")[0] for key in record
        }

    def decode(self, raw: bytes | msgspec.Raw) -> Sequence[Event]:
        return (self.reader.post(_row(msgspec.json.decode(raw), self.reader.header)),)


def fit_flat_json(
    name: str, sample: Sequence[tuple[int, dict[str, Any]]], settings: Settings
) -> tuple[FlatJson, list[str]]:
    """Nested fields are named as columns with dots: "user.screen_name"."""
    header = list(dict.fromkeys(key for _, record in sample for key, _ in _flattened(record)))
    rows: list[Row] = [(line, _row(record, header[:MAX_COLUMNS])) for line, record in sample]
    reader, notes = fit_reader(name, header, rows, lambda: rows, settings)
    return FlatJson(reader), notes


def _row(record: Any, header: Sequence[str]) -> list[str]:
    cells = dict(_flattened(record))
    return [cells.get(key, "") for key in header]


def _flattened(value: Any, path: str = "", depth: int = 0) -> Iterable[tuple[str, str]]:
    if not isinstance(value, dict):
        return [] if value is None else [(path, str(value))]
    if depth == _DEPTH:
        return []
    return [
        cell for key in value for cell in _flattened(value[key], f"{path}.{key}" if path else key, depth + 1)
    ]
