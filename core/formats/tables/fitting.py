"""This module fits a `RowReader` to a table's header, its first rows and the user's column options."""

import re
from collections.abc import Callable, Iterable, Sequence

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.formats.errors import NoPosts, listed, quoted
from trendtop.core.formats.fields import status_link
from trendtop.core.formats.limits import MAX_ATTRIBUTES, MAX_COLUMNS
from trendtop.core.formats.tables.cells import cell_id, decimal_mark_of, were_padded
from trendtop.core.formats.tables.columns import choose_columns, column_named, column_values, simplified
from trendtop.core.formats.tables.row_posts import RowReader
from trendtop.core.formats.tables.rows import Row
from trendtop.core.formats.times import DATE_ORDER_HINT, DateOrder, has_year_last, possible_orders
from trendtop.core.model.settings import Settings

_NO_COLUMN = "-"
_TWITTER_WORDS = re.compile("tweet|twitter|screenname")


def fit_reader(
    name: str,
    header: Sequence[str],
    sample: Sequence[Row],
    all_rows: Callable[[], Iterable[Row]],
    settings: Settings,
) -> RowReader:
    """Return a reader for the file called `name`, judged from its header and a sample of its first rows.

    `all_rows` is called only if the dates could have the day or the month first. Raises `NoPosts` if a post's
    time, author or text has no column, and `SettingsError` if an option names a column that is not there.
    """
    if len(header) > MAX_COLUMNS:
        raise NoPosts(f"{name} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}")
    rows = [cells for _, cells in sample]
    columns = choose_columns(header, rows, settings.columns)

    def values(role: str) -> list[str]:
        return column_values(rows, columns[role]) if role in columns else []

    def find(column: str) -> int:
        if (at := column_named(header, column)) is None:
            raise SettingsError(f"{name} has no column {quoted(column)}; it has {listed(header)}")
        return at

    supplied = {
        "time": "time" in columns,
        "author": columns.keys() & {"author", "author_id"}
        or any(status_link(url)[0] for url in values("url")),
        "text": columns.keys() & {"text", "full_text"} or settings.topic_columns,
    }
    if missing := [role for role in supplied if not supplied[role]]:
        raise NoPosts(f"{name} {describe_missing(header, missing)}")
    for _, column in settings.columns:
        if column != _NO_COLUMN:
            find(column)
    if len(settings.attribute_columns) > MAX_ATTRIBUTES:
        raise SettingsError(f"more attribute columns than the limit of {MAX_ATTRIBUTES}")
    ids = [cell_id(cell) for cell in values("id") + values("author_id")]
    reader = RowReader(
        header,
        columns,
        topics=[find(column) for column in settings.topic_columns],
        network="x" if "url" in columns or _TWITTER_WORDS.search(simplified(" ".join(header))) else "",
        date_order=settings.date_order,
        padded_ids=were_padded(ids),
        lost_ids="" in ids,
        escaped_newlines="authorusername" in map(simplified, header),
    )
    for given in settings.attribute_columns:
        # The option is COLUMN, or NAME=COLUMN.
        label, _, column = given.partition("=") if column_named(header, given) is None else ("", "", given)
        label, at = (label, find(column)) if column else ("", find(given))
        reader.attributes[label or header[at].lower()] = at, decimal_mark_of(column_values(rows, at))
    if any(map(has_year_last, values("time"))):
        reader.date_order = _date_order(name, all_rows(), columns["time"], settings.date_order)
    return reader


def describe_missing(header: Sequence[str], roles: Sequence[str]) -> str:
    """Say that no column fills these roles, and which options would. The phrase follows the file's name."""
    needs = " or ".join(filter(None, [", ".join(roles[:-1]), roles[-1]]))
    hint = "if it holds posts, add " + " ".join(f"--column {role}=NAME" for role in roles)
    return f"has the columns {listed(header)}, and none for a post's {needs}; {hint}"


def _date_order(name: str, rows: Iterable[Row], at: int, stated: DateOrder | None) -> DateOrder | None:
    """Return the order that the dates in column `at` settle, or else the stated one, or raise."""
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
    raise TrendtopError(f"{name}, {cause}; {DATE_ORDER_HINT}")
