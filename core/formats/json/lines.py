"""JSON Lines: one record a line, in any mixture of the known formats."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO

import msgspec
import numpy as np

from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.chunks import CHUNK_BYTES
from trendtop.core.formats.json import plain
from trendtop.core.formats.json.records import JsonFormat, RecordDecoder, format_of
from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.limits import MAX_RECORD_BYTES, TOO_LONG
from trendtop.core.formats.networks import twitter
from trendtop.core.model.events import Event

_IN_BULK: dict[str, Callable[[bytes | memoryview], tuple[list[Event], int]]] = {
    twitter.NAME: twitter.decode_all,
    plain.NAME: plain.decode_all,
}
_LINE = re.compile(rb"\S[^\n]*")
_NEWLINE = ord("\n")
_CACHE_BYTES = 1 << 17


def decode_lines(chunk: bytes | memoryview) -> Decoded:
    """Decode whole lines. Damage is counted, never raised."""
    try:
        first = _LINE.search(chunk)
        in_bulk = _IN_BULK.get(format_of(msgspec.json.decode(first[0]))) if first else None
        if in_bulk:
            events, other = in_bulk(chunk)
            return Decoded(events, other, lines=_count_lines(chunk))
    except (ValueError, RecursionError):
        pass
    return JsonLines.decode_with(chunk, RecordDecoder())


def _count_lines(chunk: bytes | memoryview) -> int:
    """Several times quicker than `bytes.count`, and a memoryview has no such method."""
    codes = np.frombuffer(chunk, np.uint8)
    blocks = (codes[start : start + _CACHE_BYTES] for start in range(0, len(codes), _CACHE_BYTES))
    return sum(int(np.count_nonzero(block == _NEWLINE)) for block in blocks) + (chunk[-1] != _NEWLINE)


@dataclass(frozen=True)
class JsonLayout:
    """What the two ways of framing JSON records share."""

    name: str = ""
    notes: Sequence[str] = ()
    keeps_order: bool = False
    needs_memory: bool = False
    extra: JsonFormat | None = None
    """A format fitted to this one file."""


@dataclass(frozen=True)
class JsonLines(JsonLayout):
    by_line: bool = True

    def chunks(self, stream: IO[bytes], size: int = CHUNK_BYTES) -> Iterator[bytes]:
        while chunk := stream.read(size):
            rest = stream.readline(MAX_RECORD_BYTES)
            if len(rest) == MAX_RECORD_BYTES:
                raise TrendtopError(f"a line {TOO_LONG}; write one post a line")
            yield chunk + rest

    def decode(self, chunk: bytes | memoryview) -> Decoded:
        return self.decode_with(chunk, RecordDecoder(self.extra)) if self.extra else decode_lines(chunk)

    @staticmethod
    def decode_with(chunk: bytes | memoryview, decoder: RecordDecoder) -> Decoded:
        lines = bytes(chunk).split(b"\n")
        for number, line in enumerate(lines, 1):
            if line and not line.isspace():
                decoder.add(line, number)
        decoder.decoded.lines += len(lines) - (not lines[-1])
        return decoder.decoded
