"""Cuts a data frame that pandas saved as one large JSON object into small ones of its layout."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec import Raw, json

FRAME_OPENING = re.compile(
    r'\{\s*"(?:\d[^"]{0,40}":\s*\{|[^"]{0,200}":\s*\{\s*"\d[^"]{0,40}":|columns":\s*\[\s*["\d])'
)
"""The start of a frame saved by "split", or by "index" or "columns" with numbers or dates for its index."""

_PIECE_BYTES = 1 << 18
_read_object = json.Decoder(dict[str, Raw]).decode
_read_array = json.Decoder(list[Raw]).decode


def smaller_frames(frame: bytes | bytearray) -> Iterator[bytes]:
    """Yield frames that together hold the rows of this one, in order. Raises ValueError if it is no frame.

    No cell is parsed, so this takes about twice the memory of the text.
    """
    parts = _read_object(frame)
    if "columns" in parts and "data" in parts:
        rows = _read_array(parts["data"])
        size = _rows_per_piece(len(rows), frame)
        for at in range(0, len(rows), size):
            yield json.encode({"columns": parts["columns"], "data": rows[at : at + size]})
        return
    index = [*_read_object(next(iter(parts.values())))]
    # A frame of this size has more rows than columns.
    if len(parts) > len(index):
        yield from _pieces(parts, _rows_per_piece(len(parts), frame))
        return
    columns = []
    for cells in map(_read_object, parts.values()):
        if [*cells] != index:
            raise ValueError("its columns have different rows")
        columns.append([*map(Raw, _pieces(cells, _rows_per_piece(len(index), frame)))])
    for pieces in zip(*columns, strict=True):
        yield json.encode(dict(zip(parts, pieces, strict=True)))


def _rows_per_piece(rows: int, frame: bytes | bytearray) -> int:
    return rows * _PIECE_BYTES // len(frame) + 1


def _pieces(whole: dict[str, Raw], size: int) -> Iterator[bytes]:
    items = iter(whole.items())
    while piece := dict(islice(items, size)):
        yield json.encode(piece)
