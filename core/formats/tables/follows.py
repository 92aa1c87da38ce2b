"""Files of follow edges: two account ids a row, the first following the second."""

import re
from array import array
from itertools import chain, islice
from os import PathLike

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.hashing import key_of
from trendtop.core.formats.errors import quoted
from trendtop.core.formats.tables.cells import MISSING, cell_id, were_padded
from trendtop.core.formats.tables.rows import Row, read_rows

_HEAD_ROWS = 100
_MAX_HEADINGS = 3
_COMMENT = re.compile(r"[#%](?!N/A)")
_HEADING = re.compile(
    r"(?:follow(?:ers?|ees?|ed|ing|s)|friend|source|target|src|dst|from|to|user|account|node|author|id)"
    r"(?:[ _-]?(?:node|user|account))?(?:[ _-]?(?:id|name))?",
    re.IGNORECASE,
)


def read_follows(path: str | PathLike[str]) -> NDArray[np.uint64]:
    """The keys of the follower and of the followed account, a row for each edge."""
    rows = ((line, _split(cells)) for line, cells in read_rows(path) if not _COMMENT.match(cells[0]))
    head = list(islice(rows, _HEAD_ROWS))
    head = head[_headings(head) :]
    if were_padded(cell_id(cell) for _, cells in head for cell in cells[:2]):
        raise _rounded(path, head[0])
    keys = array("Q")
    for line, cells in chain(head, rows):
        if len(cells) < 2 or not MISSING.isdisjoint(cells[:2]):
            raise TrendtopError(f"{path}, line {line:,}: {quoted(' '.join(cells))} is not two account ids")
        edge = key_of(cell_id(cells[0])), key_of(cell_id(cells[1]))
        if not all(edge):
            raise _rounded(path, (line, cells))
        keys.extend(edge)
    if not keys:
        raise TrendtopError(f"{path} holds no follow edges; write two account ids a row")
    return np.frombuffer(keys, np.uint64).reshape(-1, 2)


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


def _rounded(path: str | PathLike[str], row: Row) -> TrendtopError:
    line, cells = row
    return TrendtopError(
        f"{path}, line {line:,}: a spreadsheet rounded the ids in {quoted(' '.join(cells[:2]))}; "
        "export them again as text"
    )
