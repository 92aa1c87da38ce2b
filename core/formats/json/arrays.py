"""Lets an array of JSON objects be read in ranges of its bytes, each by itself."""

import json
import re
from contextlib import suppress

import msgspec

from trendtop.core.formats.layout import RecordChunk

ARRAY_OPENING = re.compile(r"\[\s*\{")

_NEXT_OBJECT = re.compile(r"\}\s*,\s*(?=\{)")
_MAX_GUESSES = 500
_AROUND_ITEMS = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[?")
_parse = json.JSONDecoder().raw_decode
_split = msgspec.json.Decoder(list[msgspec.Raw]).decode


def likely_item(block: bytes, head: bytes) -> int:
    """Return the offset of an object in `block` that has most keys of the first in `head`, or 0."""
    text = block.decode("latin-1")
    keys = _keys_at(head.decode("latin-1"), head.find(b"{"))
    for gap, _ in zip(_NEXT_OBJECT.finditer(text), range(_MAX_GUESSES), strict=False):
        if len(keys & _keys_at(text, gap.end())) * 2 > len(keys):
            return gap.end()
    return 0


def whole_items(data: bytes) -> RecordChunk[bytes] | None:
    """Return the items in a stretch of an array that starts with one, or None unless all are whole."""
    start = opening.end() if (opening := _AROUND_ITEMS.match(data)) else 0
    end = data.rfind(b"}") + 1
    try:
        items = [*map(bytes, _split(b"".join([b"[", memoryview(data)[start:end], b"]"])))]
    except (ValueError, RecursionError):
        return None
    if data[end:].strip() not in (b",", b"]") or not all(item.startswith(b"{") for item in items):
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


def _keys_at(text: str, start: int) -> set[str]:
    with suppress(ValueError, RecursionError):
        return set(_parse(text, start)[0])
    return set()
