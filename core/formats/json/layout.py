"""Cuts a JSON file into chunks and decodes them, whether or not it has one record a line."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import msgspec
import numpy as np

from trendtop.core.common.streams import BLOCK_BYTES
from trendtop.core.formats.json import plain
from trendtop.core.formats.json.arrays import as_array, first_item, likely_item, whole_items
from trendtop.core.formats.json.flat import AddedFields
from trendtop.core.formats.json.objects import outermost_objects
from trendtop.core.formats.json.records import Chunk, JsonFormat, RecordDecoder, format_of
from trendtop.core.formats.layout import Decoded, Layout, record_chunks
from trendtop.core.formats.lines import whole_lines
from trendtop.core.formats.networks import jetstream, recording, twitter
from trendtop.core.model.events import Event

_BULK_DECODERS: dict[str, Callable[[bytes | memoryview], tuple[list[Event], int]]] = {
    twitter.NAME: twitter.decode_all,
    plain.NAME: plain.decode_all,
    jetstream.NAME: jetstream.decode_all,
    recording.NAME: jetstream.decode_all,  # Only Bluesky's recordings have many added lines.
}
_LINE = re.compile(rb"\S[^\n]*")
_NEWLINE = ord("\n")
_CACHE_BYTES = 1 << 17


@dataclass(frozen=True, kw_only=True)
class JsonLayout(Layout):
    """Reads JSON Lines if `by_line` is set, and otherwise arrays and pretty-printed objects."""

    encoding: str = "utf-8"
    fitted: JsonFormat | None = None
    """A format that was made for this file, from its fields' names or its companions. It is tried first."""

    def chunks(self, stream: IO[bytes], size: int = BLOCK_BYTES) -> Iterator[Chunk]:
        """Cut a whole file into chunks of about `size` bytes."""
        if self.by_line:
            return whole_lines(stream.read, size)
        return record_chunks(outermost_objects(stream, self.encoding), len, size)

    def likely_start(self, block: bytes, head: bytes) -> int:
        """Guess where an item of the array starts."""
        return likely_item(block, head)

    def whole_records(self, data: bytes) -> Chunk | Decoded:
        """Return the items in a stretch of the array, if all are whole. Tweets come decoded already."""
        if not self.fitted and format_of(first_item(data)) == twitter.NAME:
            with suppress(ValueError, RecursionError):
                lines = _count_lines(data) - (data[-1] != _NEWLINE)
                return Decoded(*twitter.decode_array(as_array(data)), lines=lines)
        return whole_items(data)

    def decode(self, chunk: Chunk | Decoded) -> Decoded:
        """Decode one chunk. Bad records are counted, never raised."""
        if isinstance(chunk, Decoded):
            return chunk
        fitted = self.fitted
        if isinstance(chunk, bytes) and not fitted:
            return decode_lines(chunk)
        if isinstance(chunk, bytes) and isinstance(fitted, AddedFields) and fitted.is_optional:
            with suppress(ValueError, RecursionError):
                return Decoded(*plain.decode_all(chunk, fitted.unused), lines=_count_lines(chunk))
        return RecordDecoder(fitted).add_chunk(chunk)


def decode_lines(chunk: bytes | memoryview) -> Decoded:
    """Decode whole lines of JSON, in any mixture of known formats. Bad lines are counted, never raised."""
    # One call to the parser for the whole chunk is quickest, and anything unusual takes a call a line.
    with suppress(ValueError, RecursionError):
        first = _LINE.search(chunk)
        if first and (decode_all := _BULK_DECODERS.get(format_of(msgspec.json.decode(first[0])))):
            return Decoded(*decode_all(chunk), lines=_count_lines(chunk))
    return RecordDecoder().add_chunk(bytes(chunk))


def _count_lines(chunk: bytes | memoryview) -> int:
    """This is several times quicker than `bytes.count`, and a memoryview has no such method."""
    codes = np.frombuffer(chunk, np.uint8)
    blocks = (codes[start : start + _CACHE_BYTES] for start in range(0, len(codes), _CACHE_BYTES))
    return sum(int(np.count_nonzero(block == _NEWLINE)) for block in blocks) + (chunk[-1] != _NEWLINE)
