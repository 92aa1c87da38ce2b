"""Finds the fields of a JSON file that change nothing in what is read from it.

It takes each field away in turn and decodes again, so it is true of any format, with no list to keep up.
"""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import islice
from typing import Any

import msgspec

from trendtop.core.formats.json.layout import JsonLayout
from trendtop.core.formats.json.records import Chunk
from trendtop.core.formats.layout import RecordChunk

_MAX_RECORDS = 100
_MAX_ITEMS = 25
"""Of each list in a record, such as the posts of a page."""
_MAX_BYTES = 200_000
_MAX_TRIALS = 500


def unused_fields(layout: JsonLayout, chunk: Chunk) -> list[str]:
    """Return the dotted names of the fields that hold something in a chunk's first records, and are not read.

    An object of which nothing is read is named once, without its fields.
    """
    records, size = list[Any](), 0
    raws = (
        chunk.split(b"\n") if isinstance(chunk, bytes) else [raw for _, raw in chunk.records] if chunk else []
    )
    for raw in islice(raws, _MAX_RECORDS):
        with suppress(ValueError, RecursionError):
            if size < _MAX_BYTES:
                records.append(_shortened(msgspec.json.decode(raw)))
                size += len(msgspec.json.encode(records[-1]))

    # Of two fields that say the same, the first to be taken away seems unused. So both orders must agree.
    forwards, backwards = (_removable(layout, deepcopy(records), step) for step in (1, -1))
    return [name for name in forwards if name in backwards]


def _removable(layout: JsonLayout, records: list[Any], step: int) -> list[str]:
    """Take fields out of the records, outermost first, and return those whose absence changed nothing."""

    def events() -> object:
        return layout.decode(RecordChunk([(1, msgspec.json.encode(record)) for record in records], 1)).events

    whole, removed, trials = events(), [], 0
    waiting = [("", list(_objects(records)))]
    while waiting and trials < _MAX_TRIALS:
        prefix, parents = waiting.pop(0)
        for key in [*dict.fromkeys(key for parent in parents for key in parent if parent[key])][::step]:
            taken = [(parent, parent.pop(key)) for parent in parents if key in parent]
            trials += 1
            if events() == whole:
                removed.append(prefix + key)
                continue
            for parent, value in taken:
                parent[key] = value
            waiting.append((f"{prefix}{key}.", list(_objects([value for _, value in taken]))))
    return removed


def _objects(values: list[Any]) -> Iterator[dict[str, Any]]:
    for value in values:
        yield from _objects(value) if type(value) is list else [value] if type(value) is dict else []


def _shortened(value: Any) -> Any:
    if type(value) is dict:
        return {key: _shortened(each) for key, each in value.items()}
    return [*map(_shortened, value[:_MAX_ITEMS])] if type(value) is list else value
