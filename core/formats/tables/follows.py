"""Reads follow edges: two account ids a row, the first following the second.

A header that names the follower and the followed account overrides that order.
"""

import re
from array import array
from collections.abc import Iterator
from itertools import chain, islice
from os import PathLike

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.hashing import key_of
from trendtop.core.formats.errors import quoted
from trendtop.core.formats.tables.cells import MISSING, cell_id, were_padded
from trendtop.core.formats.tables.rows import Row, read_rows
from trendtop.core.formats.tables.thresholds import THRESHOLDS

_MAX_HEADINGS = 3
_COMMENT = re.compile(r"[#%](?!N/A)")
_FOLLOWER, _FOLLOWED, _EITHER = "follower", "followed", "either"
_HEADING = re.compile(
    rf"(?:(?P<{_FOLLOWER}>followers?|followed[ _-]?by|source|src|from)"
    rf"|(?P<{_FOLLOWED}>follow(?:ees?|ed|ing|s)|friends?|subject|target|dst|to)"
    rf"|(?P<{_EITHER}>user|account|node|author|id|did))"
    r"(?:[ _-]?(?:node|user|account))?(?:[ _-]?(?:d?id|name))?",
    re.IGNORECASE,
)


def read_follows(path: str | PathLike[str], encoding: str | None = None) -> NDArray[np.uint64]:
    """Return a file's edges, shape (edges, 2): the key of the follower, and of the followed account.

    Raises `TrendtopError`, naming the line, for a row that is not two whole ids.
    """
    rows: Iterator[Row] = (
        (line, _split(cells)) for line, cells in read_rows(path, encoding) if not _COMMENT.match(cells[0])
    )
    head = list(islice(rows, THRESHOLDS.sample_rows))
    skipped = _headings(head)
    for at, (_, cells) in enumerate(head[: skipped + 1]):
        if ends := _named_ends(cells):
            edges = chain(head[at + 1 :], rows)
            rows = ((line, [cells[end] for end in ends if end < len(cells)]) for line, cells in edges)
            head, skipped = list(islice(rows, THRESHOLDS.sample_rows)), 0
            break
    head = head[skipped:]
    padded = were_padded(cell_id(cell) for _, cells in head for cell in cells[:2])
    keys = array("Q")
    for line, cells in chain(head, rows):
        if len(cells) < 2 or not MISSING.isdisjoint(cells[:2]):
            raise TrendtopError(f"{path}, line {line:,}: {quoted(' '.join(cells))} is not two account ids")
        edge = key_of(cell_id(cells[0])), key_of(cell_id(cells[1]))
        if padded or not all(edge):
            fault = f"a spreadsheet rounded the ids in {quoted(' '.join(cells[:2]))}"
            raise TrendtopError(f"{path}, line {line:,}: {fault}; export them again as text")
        keys.extend(edge)
    if not keys:
        raise TrendtopError(f"{path} holds no follow edges; write two account ids a row")
    return np.frombuffer(keys, np.uint64).reshape(-1, 2)


def _named_ends(header: list[str]) -> tuple[int, int] | None:
    """Return the columns of the follower and of the followed account, if a header tells them apart."""
    sides = [_side(cell) for cell in header]
    if _FOLLOWER in sides and _FOLLOWED in sides:
        return sides.index(_FOLLOWER), sides.index(_FOLLOWED)
    # In "user,follower" and "friend,user", one name settles both.
    if sides[:2] in ([_EITHER, _FOLLOWER], [_FOLLOWED, _EITHER]):
        return 1, 0
    return (0, 1) if sides[:2] in ([_FOLLOWER, _EITHER], [_EITHER, _FOLLOWED]) else None


def _side(heading: str) -> str | None:
    match = _HEADING.fullmatch(heading)
    return match.lastgroup if match else None


def _split(cells: list[str]) -> list[str]:
    """Graph tools separate the two by spaces."""
    return cells[0].split() if len(cells) == 1 else cells


def _headings(head: list[Row]) -> int:
    """How many rows stand above the edges: a first row of headings, or all words above numeric ids."""
    numeric = [any(cell_id(cell).isdecimal() or not cell_id(cell) for cell in cells[:2]) for _, cells in head]
    words = numeric.count(False)
    if words <= _MAX_HEADINGS and words < len(head) and all(numeric[words:]):
        return words
    return int(bool(head) and all(_HEADING.fullmatch(cell) for cell in head[0][1][:2]))
