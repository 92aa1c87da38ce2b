"""This module reads single cells, undoing what scripts and spreadsheets do to their values."""

import re
from collections.abc import Iterable, Sequence

from trendtop.core.formats.fields import count_of, encodable, unescape
from trendtop.core.formats.tables.thresholds import THRESHOLDS
from trendtop.core.model.events import UNKNOWN_COUNT

MISSING = frozenset({"", "NA", "N/A", "#N/A", "NaN", "nan", "None", "null", "NULL", "\\N", "[]", "{}"})
"""How R, pandas, Python, spreadsheets and databases write an empty value."""

_SPREADSHEET_DIGITS = 15
_GUARDED_ID = re.compile(r"""(?:x|'|=")?(\d+)"?|(\d{1,15})[.,]0+""", re.ASCII)
_FLOAT = re.compile(r"\d+(?:[.,]\d+)?[Ee][+-]?\d+|\d+[.,]0+", re.ASCII)
_EXACT_FLOAT = re.compile(r"(\d)[.,](\d{1,14})[Ee]\+?(\d\d?)", re.ASCII)
_GROUPED = re.compile(r"\d{1,3}(?:([,. '\u00a0\u202f])\d{3})(?:\1\d{3})*(?:[.,]0{1,2})?", re.ASCII)
_GROUP_MARKS = {".": re.compile(r"[, '\u00a0\u202f]"), ",": re.compile(r"[. '\u00a0\u202f]")}
_NUMBER = r"(?a)[+-]?(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:%s\d{3}){1,4})(?:[%s]\d+)?(?:[Ee][+-]?\d\d?)?"
_NUMBERS = {mark: re.compile(_NUMBER % (group.pattern, mark)) for mark, group in _GROUP_MARKS.items()}
_DECIMAL = re.compile(r"-?\d{1,3}(?:\.\d+)?", re.ASCII)
_NAMED_HANDLE = re.compile(r"""['"](?:username|screen_name)['"]: ?['"]([^'"]+)['"]""")
_PROFILE_LINK = re.compile(r"https?://(?:www\.)?(?:twitter|x)\.com/(\w+)/?")
_LIST_ITEM = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_BYTE_ESCAPE = re.compile(rb"""\\(?:x([0-9a-f]{2})|([nrt'"\\]))""")
_R_ESCAPE = re.compile(r"<U\+([0-9A-F]{4}|00(?:0[0-9A-F]|10)[0-9A-F]{4})>")


def cell_id(cell: str) -> str:
    """Return an id without the guard that protected it (x123), or "" if it was rounded (5.70306E+17)."""
    if cell.isdecimal():
        return cell
    if match := _GUARDED_ID.fullmatch(cell):
        return match[1] or match[2]
    if _GROUPED.fullmatch(cell):
        return _ungrouped(cell)
    if not _FLOAT.fullmatch(cell):
        return cell
    # Short ids may have kept every digit: 1.000157988E+09.
    exact = _EXACT_FLOAT.fullmatch(cell)
    return exact[1] + exact[2] if exact and len(exact[2]) == int(exact[3]) else ""


def ends_in_padding(post_id: str) -> bool:
    """Return whether an id has only zeros past the 15 digits that a spreadsheet keeps."""
    return post_id.isdecimal() and set(post_id[_SPREADSHEET_DIGITS:]) == {"0"}


def were_padded(ids: Iterable[str]) -> bool:
    """Return whether a spreadsheet rounded a column of long ids, and shows them padded with zeros."""
    padded = [ends_in_padding(one) for one in ids if len(one) > _SPREADSHEET_DIGITS + 1 and one.isdecimal()]
    return sum(padded) > THRESHOLDS.min_padded_share * len(padded)


def cell_count(cell: str) -> int:
    """Read a count, which may have its thousands grouped. Anything else gives `UNKNOWN_COUNT`."""
    if _GROUPED.fullmatch(cell):
        return count_of(int(_ungrouped(cell)[:18]))
    number = cell_number(cell.replace(",", "."), ".")
    return UNKNOWN_COUNT if number is None else count_of(int(number))


def decimal_mark_of(cells: Sequence[str]) -> str:
    """Return the decimal mark, "." or ",", of a column of numbers, or "" if it holds anything else.

    Codes with leading zeros are not numbers.
    """
    return next((mark for mark in _NUMBERS if cells and all(map(_NUMBERS[mark].fullmatch, cells))), "")


def cell_number(cell: str, decimal_mark: str) -> float | None:
    """Read a number that is written with this decimal mark, or return None."""
    if not _NUMBERS[decimal_mark].fullmatch(cell):
        return None
    return float(_GROUP_MARKS[decimal_mark].sub("", cell).replace(",", "."))


def cell_handle(cell: str) -> str:
    """Return the handle in "@ana", in a link to a profile, or in a script's printout of a user object."""
    if cell.startswith(("{", "[")) and cell.endswith(("}", "]")) and ":" in cell:
        return named[1] if (named := _NAMED_HANDLE.search(cell)) else ""
    link = _PROFILE_LINK.fullmatch(cell)
    return link[1] if link else cell.removeprefix("@")


def cell_list(cell: str) -> list[str]:
    """Return the items of "['a', 'b']". Any other cell is one item."""
    if cell.startswith("[") and cell.endswith("]") and (items := _LIST_ITEM.findall(cell)):
        return [single or double for single, double in items]
    return [cell] if cell else []


def cell_point(cell: str) -> list[float]:
    """Return the numbers in "[40.7, -73.9]", or in a latitude and a longitude joined by a space."""
    if " " in cell and "." not in cell and ", " not in cell:
        cell = cell.replace(",", ".")
    return [float(number) for number in _DECIMAL.findall(cell[:200])]


def cell_text(cell: str) -> str:
    """Return a cell as plain text, also from Python's b'caf\\xc3\\xa9' and R's <U+00E9>."""
    if cell.startswith(("b'", 'b"')) and cell.endswith(cell[1]) and cell.isascii():
        cell = _BYTE_ESCAPE.sub(_unescaped_byte, cell[2:-1].encode()).decode(errors="replace")
    if "<U+" in cell:
        cell = encodable(_R_ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell))
    return unescape(cell.replace("\u00a0", " "))


def _unescaped_byte(match: re.Match[bytes]) -> bytes:
    return bytes.fromhex(match[1].decode()) if match[1] else b"\n" if match[2] in b"nrt" else match[2]


def _ungrouped(number: str) -> str:
    return re.sub(r"[.,]0{1,2}$|\D", "", number)
