"""Reads the user's own tables of accounts and values, for `--accounts` and `--profiles`.

Either has a column of accounts, and then a column for each attribute, or the two columns
`attribute` and `value`. No message here quotes a value beside its account.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.text import fold
from trendtop.core.enrich.attributes.given import given_path
from trendtop.core.enrich.attributes.location import location_of
from trendtop.core.formats.errors import listed, quoted
from trendtop.core.formats.limits import MAX_ATTRIBUTES, MAX_PATH_DEPTH
from trendtop.core.formats.tables.cells import MISSING, cell_id, cell_number, decimal_mark_of
from trendtop.core.formats.tables.rows import read_rows
from trendtop.core.model.events import ValuePath

_ACCOUNT_COLUMN = re.compile(
    r"(?:twitter|x|bluesky|mastodon)?(?:account|author|user)?(?:id|idstr|did|handle|screenname)?|username"
)
_REMARK_COLUMNS = frozenset(
    {"name", "full name", "display name", "note", "notes", "comment", "comments", "remarks", "source", "url"}
)
_PROFILE_LINK = re.compile(r"https?://(?:www\.)?(?:twitter\.com|x\.com|bsky\.app/profile)/([^/?]+).*")
_CODE = re.compile(r"0[0-9]+")
"""Leading zeros make a column one of codes, such as postcodes."""
MIN_NUMERIC_SHARE = 0.75
"""From this share of numbers, a column is numeric, and a word in it is a mistake."""
_GENDERS = {
    **dict.fromkeys(["f", "female", "woman", "women"], "female"),
    **dict.fromkeys(["m", "male", "man", "men"], "male"),
}


class _TableValue(NamedTuple):
    line: int
    account: str
    """An id, or a handle in lower case."""
    attribute: str
    path: ValuePath


def read_accounts(
    paths: Sequence[str], encoding: str | None = None
) -> list[tuple[str, tuple[str, ValuePath]]]:
    """Return each account in the files, with the attribute and value that it stands for.

    An account is an id, or a handle in lower case. A table that cannot be used raises `TrendtopError`.
    """
    return [
        (value.account, (value.attribute, value.path)) for path in paths for value in _values(path, encoding)
    ]


def read_profiles(paths: Sequence[str], encoding: str | None = None) -> dict[str, dict[str, ValuePath]]:
    """Return each account's own values, by attribute. A later file overrides an earlier one.

    An account is an id, or a handle in lower case. A table that cannot be used raises `TrendtopError`.
    """
    profiles: dict[str, dict[str, ValuePath]] = {}
    for path in paths:
        first: dict[tuple[str, str], _TableValue] = {}
        for value in _values(path, encoding):
            earlier = first.setdefault((value.account, value.attribute), value)
            if earlier.path != value.path:
                raise TrendtopError(
                    f"{path}: lines {earlier.line} and {value.line} give one account two values of "
                    f"{quoted(value.attribute)}; keep one"
                )
            profiles.setdefault(value.account, {})[value.attribute] = value.path
    return profiles


def _values(path: str, encoding: str | None) -> Iterator[_TableValue]:
    """Yield the checked values of one table, an attribute at a time."""
    cells: dict[str, list[tuple[int, str, str]]] = {}
    for line, account, attribute, cell in _cells(path, encoding):
        cells.setdefault(attribute, []).append((line, account, cell))
    if not cells:
        raise TrendtopError(
            f"{path} gives no values; it needs a header such as account,party and a row an account"
        )
    if len(cells) > MAX_ATTRIBUTES:
        raise TrendtopError(f"{path} has {len(cells):,} attributes, and the limit is {MAX_ATTRIBUTES}")
    if "sentiment" in cells:
        raise TrendtopError(
            f"{path}: sentiment belongs to posts, not accounts; give that attribute another name"
        )
    for attribute, column in cells.items():
        parse = cache(partial(_path, attribute, _decimal_mark(path, attribute, column)))
        first_spelling: dict[str, ValuePath] = {}
        for line, account, cell in column:
            # "Labour" and "labour" are one value, spelled as it first was.
            levels = first_spelling.setdefault(fold(">".join(parse(cell))), parse(cell))
            if len(levels) > MAX_PATH_DEPTH:
                raise TrendtopError(f"{path}: line {line} has a value of more than {MAX_PATH_DEPTH} levels")
            if levels:
                yield _TableValue(line, account, attribute, levels)


def _cells(path: str, encoding: str | None) -> Iterator[tuple[int, str, str, str]]:
    """Yield the line, the account, the attribute and the value as written, for each filled cell."""
    rows = read_rows(Path(path).expanduser(), encoding)
    _, header = next(rows, (0, list[str]()))
    names = [name.lower() for name in header]
    keys = [at for at, name in enumerate(names) if _names_accounts(name)]
    if header and not keys:
        raise TrendtopError(
            f"{path} needs a first row that names its columns, one of them account, handle or id"
        )
    columns = {
        at: name for at, name in enumerate(names) if name and at not in keys and name not in _REMARK_COLUMNS
    }
    if len(set(columns.values())) < len(columns):
        raise TrendtopError(f"{path} has two columns of one name ({listed(header)}); rename one")
    for line, row in rows:
        if any(row[len(header) :]):
            raise TrendtopError(
                f"{path}: line {line} has more cells than the header; quote values that hold commas"
            )
        if [cell.lower() for cell in row] == names:
            continue
        row = ["" if cell in MISSING else cell for cell in row] + [""] * len(header)
        values = {name: row[at] for at, name in columns.items()}
        if "value" in values:
            values = {values.get("attribute", Path(path).name.partition(".")[0]).lower(): values["value"]}
        accounts = dict.fromkeys(filter(None, (_account(row[at]) for at in keys)))
        for attribute, cell in values.items():
            if cell and not (accounts and attribute):
                problem = "no attribute" if accounts else "no account, or an id that a spreadsheet rounded"
                raise TrendtopError(f"{path}: line {line} has a value but {problem}; fill it in")
            yield from ((line, account, attribute, cell) for account in accounts if cell)


def _names_accounts(column: str) -> bool:
    letters = re.sub(r"[\W_]", "", column).removesuffix("s")
    return bool(letters and _ACCOUNT_COLUMN.fullmatch(letters))


def _account(cell: str) -> str:
    link = _PROFILE_LINK.fullmatch(cell)
    if link or cell.startswith("@"):
        return (link[1] if link else cell[1:]).lower()
    return cell_id(cell).lower()


def _decimal_mark(path: str, attribute: str, column: list[tuple[int, str, str]]) -> str:
    """Return the decimal mark of a column of numbers; empty for a column of names."""
    words = {cell: line for line, _, cell in reversed(column) if not decimal_mark_of([cell])}
    numbers = [cell for _, _, cell in column if cell not in words]
    # Ages may mix years with bands. Elsewhere one slip would turn every number into a name.
    if words and attribute != "age":
        if len(numbers) >= MIN_NUMERIC_SHARE * len(column) and not all(map(_CODE.fullmatch, words)):
            line = min(line for cell, line in words.items() if not _CODE.fullmatch(cell))
            raise TrendtopError(
                f"{path}: line {line} has no number for {quoted(attribute)}; correct or empty it"
            )
        return ""
    return decimal_mark_of(numbers)


def _path(attribute: str, decimal_mark: str, cell: str) -> ValuePath:
    if decimal_mark and (number := cell_number(cell, decimal_mark)) is not None:
        return given_path(attribute, number)
    levels = tuple(level.strip() for level in cell.split(">"))
    path = levels if all(levels) else (cell,)
    # Spelled as inference spells them, these two join the values inferred for other authors.
    if attribute == "gender":
        return (_GENDERS.get(cell.lower(), cell),)
    if attribute == "location" and len(path) == 1 and not (len(cell) == 2 and cell.isupper()):
        return location_of(cell) or path
    return path
