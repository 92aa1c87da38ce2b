"""Lets an array of JSON objects be read in ranges of its bytes, each by itself."""

import json
import re
from contextlib import suppress
from typing import Any

import msgspec

from trendtop.core.formats.layout import RecordChunk

ARRAY_OPENING = re.compile(r"\[\s*\{")

_NEXT_OBJECT = re.compile(r"\}\s*,\s*(?=\{)")
_MAX_GUESSES = 500
_MAX_SAMPLED_BYTES = 1 << 17
_AROUND_ITEMS = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[?")
_parse = json.JSONDecoder().raw_decode
_split = msgspec.json.Decoder(list[msgspec.Raw]).decode


def likely_item(block: bytes, head: bytes) -> int:
    """Return the offset of an object in `block` that has most keys of the first in `head`, or 0."""
    text = block.decode("latin-1")
    keys = set(first_item(head))
    for gap, _ in zip(_NEXT_OBJECT.finditer(text), range(_MAX_GUESSES), strict=False):
        if len(keys.intersection(_object_at(text, gap.end()))) * 2 > len(keys):
            return gap.end()
    return 0


def as_array(data: bytes) -> bytes:
    """Put brackets round a stretch of an array that starts with an item. Raises ValueError if it is cut."""
    start = opening.end() if (opening := _AROUND_ITEMS.match(data)) else 0
    end = data.rfind(b"}") + 1
    if data[end:].strip() not in (b",", b"]"):
        raise ValueError("an array is cut short")
    return b"".join([b"[", memoryview(data)[start:end], b"]"])


def first_item(data: bytes) -> Any:
    """Parse the first object in a stretch of an array, roughly. It is empty if it is long or damaged."""
    return _object_at(data[:_MAX_SAMPLED_BYTES].decode("latin-1"), data.find(b"{"))


def whole_items(data: bytes) -> RecordChunk[bytes] | None:
    """Return the items in a stretch of an array that starts with one, or None unless all are whole."""
    try:
        items = [*map(bytes, _split(as_array(data)))]
    except (ValueError, RecursionError):
        return None
    if not all(item.startswith(b"{") for item in items):
        return None
    if b"\n" not in data:
        return RecordChunk([(1, item) for item in items], 0)
    records, line, counted, end = [], 1, 0, 0
    for item in items:
        start = data.index(b"{", end)
        line += data.count(b"\n", counted, start)
        records.append((line, item))
        counted, end = start, start + len(item)
    return RecordChunk(records, line - 1 + data.count(b"\n", counted))


def _object_at(text: str, start: int) -> Any:
    with suppress(ValueError, RecursionError):
        return _parse(text, start)[0]
    return {}
