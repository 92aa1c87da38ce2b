"""Finds the records in JSON that is not one record a line: arrays and pretty-printed objects.

A streaming JSON parser would stop at the first syntax error. Here a damaged record costs only itself.
"""

import io
import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import msgspec

from trendtop.core.formats.errors import TooLong
from trendtop.core.formats.json.frames import FRAME_OPENING, smaller_frames
from trendtop.core.formats.limits import MAX_FRAME_BYTES, MAX_RECORD_BYTES, TOO_LONG

_BLOCK_CHARACTERS = 1 << 19
_MAX_GUESSES = 4
_MAX_INDENT = 200
_CUT_TOKEN = re.compile(r'(?:.{0,16}+|"(?:[^"\\]++|\\.)*+\\?)\Z', re.DOTALL)
"""The end of the buffer, where a number, a word or a string may go on in the next block."""
ASSIGNMENT = r"(?:window\.YTD|Grailbird\.data)\.[\w.]+ *="
"""What stands before the array in each file of a personal X archive."""
_BETWEEN_RECORDS = re.compile(rf"(?:[ \t\r\n,\[\]\0]+|\xef\xbb\xbf|null\b|{ASSIGNMENT})+")
PAGE_OPENING = re.compile(r'\{\s*"[^\[]{0,10000}":\s*\[\s*(?=\{)')
"""The start of an object, up to the first item of a list of objects."""
_PAGE_FIELDS = re.compile(r'\}|"[^\[]{0,10000}+(?=\[|\Z)')
"""What follows such a list: the page's own fields, up to its next list or the end."""
_FIRST_KEY = re.compile(r'\{\s*("[^"\\]{1,80}")')
_PARSER = json.JSONDecoder(strict=False, object_pairs_hook=len)
"""Only finds where an object ends, so it builds no dictionaries."""
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


def outermost_objects(stream: IO[bytes], encoding: str) -> Iterator[tuple[int, bytes]]:
    """Yield each outermost object, as UTF-8, with the line on which it starts. Closes the stream.

    The brackets and commas around the objects are not checked. A damaged object is yielded too, up to the
    next text that opens as it did, for the decoder to count. One past the size limit raises `TooLong`,
    unless it is a page of results, whose items are then yielded, or a data frame, which is yielded in pieces.
    """
    # Latin-1 passes every byte through, so that the decoder sees a record's stray bytes as they were.
    source, target = ("latin-1", "latin-1") if encoding.startswith("utf-8") else (encoding, "utf-8")
    with io.TextIOWrapper(stream, source, errors="replace") as text:
        yield from _Scanner(text, target)


class _Scanner:
    def __init__(self, text: IO[str], target: str) -> None:
        self._target = target
        self._text, self._buffer, self._start, self._line = text, "", 0, 1
        self._is_in_page = False
        """Whether an object was too long to hold, so that the items of its lists are read one by one."""
        self._lengths: deque[int] = deque()
        """Those of the objects that come next, as far as they have been measured."""
        self._may_measure = True

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        while self._read_past(self._start) or self._start < len(self._buffer):
            if gap := _BETWEEN_RECORDS.match(self._buffer, self._start):
                if (separator := self._take(gap.end())).strip() == "," and not self._lengths:
                    self._measure(separator)
            elif self._lengths:
                yield self._line, self._take(self._start + self._lengths.popleft()).encode(self._target)
            elif self._is_in_page and (own := _PAGE_FIELDS.match(self._buffer, self._start)):
                self._take(own.end())
            else:
                try:
                    end = self._object_end() or self._next_opening()
                except TooLong:
                    if FRAME_OPENING.match(self._buffer, self._start):
                        yield from self._frame_pieces()
                        return
                    if not (opening := PAGE_OPENING.match(self._buffer, self._start)):
                        raise
                    self._take(opening.end())
                    self._is_in_page = True
                else:
                    yield self._line, self._take(end).encode(self._target)

    def _frame_pieces(self) -> Iterator[tuple[int, bytes]]:
        """Take the rest of the text for one data frame."""
        frame, self._buffer = bytearray(self._buffer[self._start :], self._target), ""
        named, advice = f"the data frame at line {self._line:,}", 'save it with orient="records", lines=True'
        while more := self._text.read(_BLOCK_CHARACTERS):
            frame += more.encode(self._target)
            if len(frame) > MAX_FRAME_BYTES:
                raise TooLong(f"{named} is longer than the limit of {MAX_FRAME_BYTES >> 20:,} MB; {advice}")
        try:
            yield from ((self._line, piece) for piece in smaller_frames(frame))
        except (ValueError, RecursionError) as error:
            raise TooLong(f"{named} {TOO_LONG}, and cannot be divided ({error}); {advice}") from None

    def _take(self, end: int) -> str:
        taken, self._start = self._buffer[self._start : end], end
        self._line += taken.count("\n") if "\n" in taken else 0
        return taken

    def _measure(self, separator: str) -> None:
        """Measure the array's items that are in the buffer in one go, many times sooner than one by one.

        The last of them is guessed to be before the last text that opens as the first does. If that is wrong,
        or an item is damaged, the parser refuses them all.
        """
        if not (self._may_measure and (key := _FIRST_KEY.match(self._buffer, self._start))):
            return
        self._may_measure, end = False, len(self._buffer)
        for _ in range(_MAX_GUESSES):
            if (end := self._buffer.rfind("}" + separator + key[0], self._start, end)) < 0:
                return
            with suppress(ValueError, RecursionError):
                # One byte for each character, so that the lengths hold for the buffer.
                items = _split_array(f"[{self._buffer[self._start : end + 1]}]".encode("latin-1", "replace"))
                if all(memoryview(item)[0] == ord("{") for item in items):
                    self._lengths.extend(map(len, items))
                return

    def _read_past(self, position: int) -> bool:
        """Read on if the token at this position may be cut, and return whether there was more.

        What is held doubles, so that a long record is parsed only a few times.
        """
        if not _CUT_TOKEN.match(self._buffer, position):
            return False
        held = len(self._buffer) - self._start
        if held > MAX_RECORD_BYTES:
            raise TooLong(f"the JSON object at line {self._line:,} {TOO_LONG}; write one post a line")
        if more := self._text.read(max(_BLOCK_CHARACTERS, min(held, MAX_RECORD_BYTES + 1 - held))):
            kept = min(self._start, _MAX_INDENT)
            self._buffer, self._start = self._buffer[self._start - kept :] + more, kept
            self._may_measure = True
        return bool(more)

    def _object_end(self) -> int | None:
        while self._buffer[self._start] == "{":
            try:
                return _PARSER.raw_decode(self._buffer, self._start)[1]
            except (ValueError, RecursionError) as error:
                if not (isinstance(error, json.JSONDecodeError) and self._read_past(error.pos)):
                    break
        return None

    def _next_opening(self) -> int:
        """Find the record after a damaged one: it has no deeper an indent, or else the same first key."""
        indent = self._buffer[max(self._start - _MAX_INDENT, 0) : self._start].rpartition("\n")[2]
        if self._buffer[self._start] != "{":
            opening = re.compile(r'[^:\s]\s*+(\{)\s*"')
        elif not indent.strip(" \t"):
            opening = re.compile(rf'(?:\n\[|\n[ \t]{{0,{len(indent)}}}|\}}(?=\{{"\w))(\{{)')
        else:
            key = _FIRST_KEY.match(self._buffer, self._start)
            opening = re.compile(rf"(?:\}}|\],?\[)[\s,]*+(\{{)\s*{re.escape(key[1]) if key else ''}")
        while not (match := opening.search(self._buffer, self._start)):
            if not self._read_past(len(self._buffer)):
                return len(self._buffer)
        return match.start(1)
