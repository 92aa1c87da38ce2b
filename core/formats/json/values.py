"""JSON that is not one record a line: arrays, pretty-printed objects, and any run of them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.chunks import CHUNK_BYTES, Numbered, numbered_chunks
from trendtop.core.formats.encoding import UTF_8, as_text
from trendtop.core.formats.json.lines import JsonLayout
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.limits import MAX_RECORD_BYTES, TOO_LONG

_BLOCK = 1 << 17
_LONGEST_TOKEN = 16
_BYTES_AS_TEXT = "latin-1"
"""Keeps every byte as it is, so that each record's own encoding is judged later."""

_BETWEEN_RECORDS = re.compile(r"(?:[ \t\r\n,\[\]\0]+|\xef\xbb\xbf|null\b)*")
_FIRST_KEY = re.compile(r'\{\s*("[^"\\]{1,80}")')
_SCANNER = json.JSONDecoder(strict=False, object_pairs_hook=len)


@dataclass(frozen=True)
class JsonValues(JsonLayout):
    by_line: bool = False
    encoding: str = UTF_8

    def chunks(self, stream: IO[bytes], size: int = CHUNK_BYTES) -> Iterator[Numbered[bytes]]:
        wide = self.encoding != UTF_8
        with as_text(stream, self.encoding if wide else _BYTES_AS_TEXT) as text:
            records = (
                (line, record.encode("utf-8" if wide else _BYTES_AS_TEXT)) for line, record in _Cutter(text)
            )
            yield from numbered_chunks(records, len, size)

    def decode(self, chunk: Numbered[bytes]) -> Decoded:
        return self.decode_with(chunk, RecordDecoder(self.extra))

    def decode_with(self, chunk: Numbered[bytes], decoder: RecordDecoder) -> Decoded:
        for line, raw in chunk.records:
            decoder.add(raw, line)
        decoder.decoded.lines += chunk.lines
        return decoder.decoded


class _Cutter:
    """Yields each outermost object with its line. The brackets and commas around them are not checked.

    A damaged record is yielded too, up to the next place that opens as it did, for the decoder to count.
    """

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._start = 0
        self._line = 1
        self._indent: int | None = 0
        """Of the record at hand; None if it does not open a line."""

    def __iter__(self) -> Iterator[tuple[int, str]]:
        while self._start < len(self._buffer) or self._read_more():
            gap = _BETWEEN_RECORDS.match(self._buffer, self._start)
            self._take(gap.end() if gap else self._start)
            if len(self._buffer) - self._start < _LONGEST_TOKEN and self._read_more():
                continue
            if self._start < len(self._buffer):
                line = self._line
                yield line, self._take(self._record_end())

    def _take(self, end: int) -> str:
        taken = self._buffer[self._start : end]
        self._start = end
        self._line += taken.count("\n")
        _, newline, last = taken.rpartition("\n")
        before = 0 if newline else self._indent
        self._indent = None if before is None or last.strip(" \t") else before + len(last)
        return taken

    def _read_more(self) -> bool:
        """Doubles what is held, so that a long record is scanned only a few times."""
        held = self._buffer[self._start :]
        if len(held) > MAX_RECORD_BYTES:
            raise TrendtopError(f"the JSON object at line {self._line:,} {TOO_LONG}; write one post a line")
        more = self._text.read(max(_BLOCK, min(len(held), MAX_RECORD_BYTES + 1 - len(held))))
        if more:
            self._buffer, self._start = held + more, 0
        return bool(more)

    def _record_end(self) -> int:
        while self._buffer[self._start] == "{":
            try:
                return _SCANNER.raw_decode(self._buffer, self._start)[1]
            except json.JSONDecodeError as error:
                ran_out = error.pos >= len(self._buffer) - _LONGEST_TOKEN or "Unterminated" in error.msg
                if not (ran_out and self._read_more()):
                    break
            except (ValueError, RecursionError):
                break
        return self._next_opening()

    def _next_opening(self) -> int:
        key = _FIRST_KEY.match(self._buffer, self._start)
        if self._buffer[self._start] != "{":
            opening = re.compile(r'[^:\s]\s*+(\{)\s*"')
        elif self._indent is not None:
            opening = re.compile(rf'(?:\n\[|\n[ \t]{{0,{self._indent}}}|\}}(?=\{{"\w))(\{{)')
        else:
            opening = re.compile(rf"(?:\}}|\],?\[)[\s,]*+(\{{)\s*{re.escape(key[1]) if key else ''}")
        while not (match := opening.search(self._buffer, self._start)):
            if not self._read_more():
                return len(self._buffer)
        return match.start(1)
