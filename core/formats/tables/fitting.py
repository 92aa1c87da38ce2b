"""Fits a `RowReader` to a table's header and first rows, and says what it chose."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.common.text import clean
from trendtop.core.formats.errors import NoPosts, listed, quoted
from trendtop.core.formats.fields import status_link
from trendtop.core.formats.limits import MAX_ATTRIBUTES, MAX_COLUMNS
from trendtop.core.formats.tables.cells import cell_id, decimal_mark_of, were_padded
from trendtop.core.formats.tables.columns import (
    NO_COLUMN,
    choose_columns,
    column_named,
    column_values,
    simplified,
)
from trendtop.core.formats.tables.row_posts import AttributeColumn, RowReader
from trendtop.core.formats.tables.rows import Row
from trendtop.core.formats.times import DateOrder, has_year_last, possible_orders
from trendtop.core.model.settings import Settings

_TWITTER_WORDS = re.compile("tweet|twitter|screenname")
_ORDER_WORDS = {"dmy": "day first", "mdy": "month first"}


def fit_reader(
    name: str,
    header: Sequence[str],
    sample: Sequence[Row],
    all_rows: Callable[[], Iterable[Row]],
    settings: Settings,
) -> tuple[RowReader, list[str]]:
    """The reader and its notes. `all_rows` is called only where the dates must be settled."""
    if len(header) > MAX_COLUMNS:
        raise NoPosts(f"{name} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}")
    rows = [cells for _, cells in sample]
    columns = choose_columns(header, rows, settings.columns)
    _check_required(name, header, rows, columns, settings)

    def find(column: str) -> int:
        if (at := column_named(header, column)) is None:
            raise SettingsError(f"{name} has no column {quoted(column)}; it has {listed(header)}")
        return at

    for _, column in settings.columns:
        if column != NO_COLUMN:
            find(column)
    if len(settings.attribute_columns) > MAX_ATTRIBUTES:
        raise SettingsError(f"more attribute columns than the limit of {MAX_ATTRIBUTES}")
    ids = [
        cell_id(cell)
        for role in ("id", "author_id")
        if role in columns
        for cell in column_values(rows, columns[role])
    ]
    reader = RowReader(
        header,
        columns,
        topics=[find(column) for column in settings.topic_columns],
        attributes=[_attribute(given, header, rows, find) for given in settings.attribute_columns],
        network="x" if "url" in columns or _TWITTER_WORDS.search(simplified(" ".join(header))) else "",
        date_order=settings.date_order,
        padded_ids=were_padded(ids),
        escaped_newlines="authorusername" in map(simplified, header),
    )
    if any(map(has_year_last, column_values(rows, columns["time"]))):
        reader = replace(
            reader, date_order=_date_order(name, all_rows(), columns["time"], settings.date_order)
        )
    return reader, _notes(reader, rounded=reader.padded_ids or "" in ids)


def _check_required(
    name: str, header: Sequence[str], rows: list[list[str]], columns: dict[str, int], settings: Settings
) -> None:
    links = column_values(rows, columns["url"]) if "url" in columns else []
    supplied = {
        "time": "time" in columns,
        "author": columns.keys() & {"author", "author_id"} or any(status_link(link)[0] for link in links),
        "text": columns.keys() & {"text", "full_text"} or settings.topic_columns,
    }
    missing = [need for need in supplied if not supplied[need]]
    if missing:
        options = " ".join(f"--column {need}=NAME" for need in missing)
        raise NoPosts(
            f"{name} has the columns {listed(header)}, and none for a post's {' or '.join(missing)}; "
            f"if it holds posts, add {options}"
        )


def _attribute(
    given: str, header: Sequence[str], rows: list[list[str]], find: Callable[[str], int]
) -> AttributeColumn:
    """From COLUMN, or from NAME=COLUMN."""
    label, _, column = given.partition("=") if column_named(header, given) is None else ("", "", given)
    label, at = (label, find(column)) if column else ("", find(given))
    return AttributeColumn(label or header[at].lower(), at, decimal_mark_of(column_values(rows, at)))


def _date_order(name: str, rows: Iterable[Row], at: int, stated: DateOrder | None) -> DateOrder | None:
    first: dict[tuple[DateOrder, ...], str] = {}
    for line, cells in rows:
        if at < len(cells) and (orders := possible_orders(cells[at].strip())) and orders not in first:
            first[orders] = f"line {line:,}: {quoted(cells[at])}"
    settled = [orders[0] for orders in first if len(orders) == 1]
    if len(settled) == 1:
        return settled[0]
    if stated or not first:
        return stated
    cause = (
        f"{first['dmy',]} has the day first, but {first['mdy',]} has the month first"
        if settled
        else f"{first['dmy', 'mdy']} could have the day or the month first, and no other date settles it"
    )
    raise TrendtopError(f"{name}, {cause}; add --date-order dmy or --date-order mdy")


def _notes(reader: RowReader, rounded: bool) -> list[str]:
    notes = ["columns: " + clean(", ".join(f"{role}={name[:60]}" for role, name in reader.choices().items()))]
    if reader.date_order:
        notes.append(f"dates are read {_ORDER_WORDS[reader.date_order]}")
    if rounded:
        notes.append("a spreadsheet rounded the ids, so they are not used")
    return notes
