"""Decodes JSON records one by one, in any known format. A new format is added to `FORMATS`."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Protocol, TypeAlias

import msgspec

from trendtop.core.formats.encoding import STRAY_BYTES
from trendtop.core.formats.errors import PartlyBad
from trendtop.core.formats.fields import encodable
from trendtop.core.formats.json import plain
from trendtop.core.formats.json.pages import frame_rows, page_items
from trendtop.core.formats.layout import Decoded, RecordChunk
from trendtop.core.formats.limits import MAX_RECORD_BYTES, TOO_DEEP, TOO_LONG
from trendtop.core.formats.networks import (
    bluesky_views,
    gnip,
    jetstream,
    mastodon,
    recording,
    snscrape,
    twitter,
    x_api,
    x_web,
)
from trendtop.core.model.events import Event, Post

Chunk: TypeAlias = bytes | RecordChunk[bytes] | None
"""Whole lines, records that were cut out of an array, or None for one line that was too long to keep."""


class JsonFormat(Protocol):
    """Recognises and decodes the records of one format. Most formats are modules with these two functions."""

    def matches(self, record: dict[str, Any]) -> bool:
        """Return whether a parsed record is in this format."""

    def decode(self, raw: bytes) -> Sequence[Event]:
        """Return a record's events, which are none if it says nothing about posts, or raise ValueError."""


FORMATS: dict[str, JsonFormat] = {
    module.NAME: module
    for module in (
        recording,
        jetstream,
        bluesky_views,
        mastodon,
        twitter,
        x_api,
        snscrape,
        gnip,
        x_web,
        plain,
    )
}
"""By name, in the order in which they are tried."""

MAX_KEPT_RECORDS = 300
"""How many records are enough to choose a file's fields by."""

_TEXT_KEYS = frozenset({"text", "full_text", "body", "content"})
_EVENT_STREAM_FRAMING = (b"event: ", b":thump", b":)")
"""What surrounds the statuses in a Mastodon stream saved with curl."""
_MAX_UNWRAPPINGS = 4
"""How many times a record may be repaired, or taken out of a page, before it counts as bad."""
_TOLERANT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,\s*+(?=[]}])', re.DOTALL)
_SPLITTER = msgspec.json.Decoder(msgspec.Raw)
_STRAY_BYTES = {0xDC00 + code: bytes([code]).decode("cp1252", "replace") for code in range(128, 256)}
"""JSON is UTF-8, so a byte that is not is read as a Windows editor would have meant it."""


def format_of(record: Any) -> str:
    """Return the name of a parsed record's format, or "" if it is in none of `FORMATS`."""
    return next((name for name in FORMATS if isinstance(record, dict) and FORMATS[name].matches(record)), "")


class RecordDecoder:
    """Decodes records into `decoded`. A record is tried in the format `fitted` first, if that is given.

    The first `keep` records are also kept as they were parsed, which is slower. With `skim`, those in a
    service's own format may be left out.
    """

    def __init__(self, fitted: JsonFormat | None = None, keep: int = 0, *, skim: bool = False) -> None:
        self.decoded = Decoded()
        self.formats: dict[str, None] = {}
        """The names of the formats met, in order."""
        self.unread: list[tuple[int, dict[str, Any]]] = []
        """The first records that were bad or in no known format, with their lines."""
        self.read: list[tuple[int, dict[str, Any]]] = []
        """The first records that gave posts, with their lines."""
        self._fitted, self._keep, self._skim = fitted, keep, skim
        self._last: JsonFormat | None = None

    def add_chunk(self, chunk: Chunk) -> Decoded:
        """Decode every record of a chunk, and return `decoded`."""
        records: Iterable[tuple[int, bytes]]
        if chunk is None:
            self.decoded.reject(1, f"the line {TOO_LONG}")
            records, count = (), 1
        elif isinstance(chunk, bytes):
            lines = chunk.split(b"\n")
            records, count = enumerate(lines, 1), len(lines) - (not lines[-1])
        else:
            records, count = chunk
        for line, raw in records:
            if raw and not raw.isspace():
                self.add(raw, line)
        self.decoded.lines += count
        return self.decoded

    def add(self, raw: bytes, line: int, depth: int = 0) -> None:
        """Decode the record that starts on this line of its chunk. A bad one is counted, never raised."""
        try:
            if len(raw) > MAX_RECORD_BYTES:
                raise ValueError(f"the record {TOO_LONG}")
            # Most records are like the one before, and are then parsed only once.
            try:
                if self._last and (events := self._last.decode(raw)):
                    self.decoded.events += events
                    return
            except ValueError:
                pass
            for part in self._add_or_unwrap(raw, line, depth < _MAX_UNWRAPPINGS):
                self.add(part, line, depth + 1)
        except PartlyBad as page:
            self.decoded.events += page.events
            for reason in page.reasons:
                self.decoded.reject(line, reason)
        except (ValueError, RecursionError) as error:
            self.decoded.reject(line, str(error) if isinstance(error, ValueError) else TOO_DEEP)

    def _add_or_unwrap(self, raw: bytes, line: int, may_unwrap: bool) -> list[bytes]:
        """Count a record, or return the records to try in its place: a page's items, or repaired JSON."""
        try:
            record = msgspec.json.decode(raw)
        except ValueError as error:
            if raw.startswith(_EVENT_STREAM_FRAMING):
                return []
            if may_unwrap and (repaired := repaired_json(raw)):
                if raw.decode(errors="ignore").encode() != raw:
                    self.decoded.remarks.add(STRAY_BYTES)
                return repaired
            if not raw.lstrip().startswith((b"{", b"[")):
                raise ValueError("not JSON") from None
            raise ValueError(error if raw.rstrip()[-1] in b"}]" else "the record is cut short") from None
        if may_unwrap and isinstance(record, dict) and (rows := frame_rows(record)):
            return [msgspec.json.encode(row) for row in rows]
        if self._fitted and isinstance(record, dict) and self._fitted.matches(record):
            self._add_known(raw, record, self._fitted, line)
        elif name := format_of(record):
            self.formats[name] = None
            self._add_known(raw, record, FORMATS[name], line)
        elif may_unwrap and (items := page_items(record, self._is_known)):
            return [msgspec.json.encode(item) for item in items]
        elif not isinstance(record, dict) and record != []:
            raise ValueError("not a JSON object")
        else:
            self._keep_unread(record, line)
            if not _TEXT_KEYS.isdisjoint(record):
                raise ValueError('a post in no known format; plain posts need "time", "author" and "text"')
            self.decoded.other += 1
        return []

    def _add_known(self, raw: bytes, record: dict[str, Any], known: JsonFormat, line: int) -> None:
        self._last = known if not self._keep or (self._skim and known is not plain) else None
        try:
            events = known.decode(raw)
        except ValueError:
            self._keep_unread(record, line)
            raise
        self.decoded.events += events
        self.decoded.other += not events
        if len(self.read) < self._keep and Post in map(type, events):
            self.read.append((self.decoded.lines + line, record))

    def _is_known(self, record: dict[str, Any]) -> bool:
        """Two fields make a record pass for a plain post, which is too little to look inside another for."""
        return format_of(record) not in ("", plain.NAME) or bool(
            self._fitted and self._fitted.matches(record)
        )

    def _keep_unread(self, record: dict[str, Any], line: int) -> None:
        if record and "errors" not in record and len(self.unread) < self._keep:
            self.unread.append((self.decoded.lines + line, record))


def repaired_json(raw: bytes) -> list[bytes]:
    """Return strict JSON for what tools write: half an emoji, NaN, a last comma, records run together."""
    raw = raw.removeprefix(b"\xef\xbb\xbf").strip(b" \t\r\n\0,")
    if raw.startswith(b"data: "):
        data = raw.removeprefix(b"data: ")
        return [b'{"event":"delete","payload":"%b"}' % data if data.isdigit() else data]
    if raw.startswith((b"{", b"[")) and raw.endswith((b"}", b"]")):
        with suppress(ValueError):
            if len(parts := _SPLITTER.decode_lines(raw)) > 1:
                return [bytes(part) for part in parts]
        with suppress(ValueError):
            text = raw.decode(errors="surrogateescape").translate(_STRAY_BYTES)
            record = _TOLERANT.decode(_STRING_OR_TRAILING_COMMA.sub(r"\1", text))
            return [encodable(json.dumps(record, ensure_ascii=False, allow_nan=False)).encode()]
    return []
