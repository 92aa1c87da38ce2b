"""One JSON record of any known format, to events. A new format is a module and a line in `FORMATS`."""

import json
import re
from collections.abc import Sequence
from typing import Any, Protocol

import msgspec
from msgspec import Raw

from trendtop.core.common.text import clean
from trendtop.core.formats.encoding import record_text
from trendtop.core.formats.errors import PartlyBad
from trendtop.core.formats.fields import encodable
from trendtop.core.formats.json import plain
from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.limits import MAX_RECORD_BYTES, TOO_DEEP, TOO_LONG
from trendtop.core.formats.networks import gnip, jetstream, mastodon, recording, snscrape, twitter, x_api
from trendtop.core.model.events import Event


class JsonFormat(Protocol):
    def matches(self, record: dict[str, Any]) -> bool: ...

    def decode(self, raw: bytes | Raw) -> Sequence[Event]:
        """Empty for a sound record that says nothing about posts. Raises ValueError for a bad one."""


FORMATS: dict[str, JsonFormat] = {
    recording.NAME: recording,
    jetstream.NAME: jetstream,
    mastodon.NAME: mastodon,
    twitter.NAME: twitter,
    x_api.NAME: x_api,
    snscrape.NAME: snscrape,
    gnip.NAME: gnip,
    plain.NAME: plain,
}
"""By name, in the order in which they are tried."""

RECORDINGS = frozenset({recording.NAME, jetstream.NAME})
"""Formats that only a stream produces, so that their order is the order of arrival."""
NEED_MEMORY = RECORDINGS | {mastodon.NAME}

PROBLEMS_KEPT = 5
UNREAD_KEPT = 300

_PAGE_KEYS = ("statuses", "results", "tweets", "posts", "data")
_TEXT_KEYS = frozenset({"text", "full_text", "body", "content"})
_EVENT_STREAM_FRAMING = (b"event: ", b":thump", b":)")
"""What surrounds the statuses in a Mastodon stream saved with curl."""
_PAGE_DEPTH = 3
_TOLERANT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,\s*+(?=[]}])', re.DOTALL)
_SPLITTER = msgspec.json.Decoder(Raw)


def format_of(record: Any) -> str:
    """The name of a parsed record's format; empty if it is unknown."""
    if not isinstance(record, dict):
        return ""
    return next((name for name, known in FORMATS.items() if known.matches(record)), "")


def _page_items(record: Any) -> list[Any]:
    """The records in an array or in a search response."""
    for items in [record.get(key) for key in _PAGE_KEYS] if isinstance(record, dict) else [record]:
        if isinstance(items, list) and items and isinstance(items[0], dict):
            return items
    return []


def reject(decoded: Decoded, line: int, reason: str) -> None:
    decoded.bad += 1
    if len(decoded.problems) < PROBLEMS_KEPT:
        decoded.problems.append((line, clean(reason)[:200]))


class RecordDecoder:
    """Decodes records one by one, counting each under exactly one heading of `decoded`."""

    def __init__(self, extra: JsonFormat | None = None) -> None:
        self.decoded = Decoded()
        self.formats: dict[str, None] = {}
        """The names of the formats met, in order."""
        self.unread: list[tuple[int, dict[str, Any]]] = []
        """The first records that were bad or in no known format, with their lines."""
        self._extra = extra
        self._last: JsonFormat | None = None

    def add(self, raw: bytes, line: int) -> None:
        if len(raw) > MAX_RECORD_BYTES:
            reject(self.decoded, line, f"the record {TOO_LONG}")
            return
        try:
            self._add(raw, line, 0)
        except RecursionError:
            reject(self.decoded, line, TOO_DEEP)

    def _add(self, raw: bytes, line: int, depth: int) -> None:
        # Most records are like the one before, and are then parsed only once.
        if self._last is not None:
            try:
                if events := self._last.decode(raw):
                    self.decoded.events += events
                    return
            except ValueError:
                pass
        try:
            record = msgspec.json.decode(raw)
        except ValueError as error:
            if raw.startswith(_EVENT_STREAM_FRAMING):
                return
            mended = _mended(raw) if depth < _PAGE_DEPTH else []
            for part in mended:
                self._add(part, line, depth + 1)
            if not mended:
                reject(self.decoded, line, _fault(raw, error))
        else:
            self._add_parsed(raw, record, line, depth)

    def _add_parsed(self, raw: bytes, record: Any, line: int, depth: int) -> None:
        if self._extra and isinstance(record, dict) and self._extra.matches(record):
            self._add_known(raw, record, self._extra, line)
        elif name := format_of(record):
            self.formats[name] = None
            self._add_known(raw, record, FORMATS[name], line)
        elif depth < _PAGE_DEPTH and (items := _page_items(record)):
            for item in items:
                self._add(msgspec.json.encode(item), line, depth + 1)
        elif not isinstance(record, dict) and record != []:
            reject(self.decoded, line, "not a JSON object")
        else:
            self._keep_unread(record, line)
            if _TEXT_KEYS.isdisjoint(record):
                self.decoded.other += 1
            else:
                reject(
                    self.decoded,
                    line,
                    'a post in no known format; plain posts need "time", "author" and "text"',
                )

    def _add_known(self, raw: bytes, record: dict[str, Any], known: JsonFormat, line: int) -> None:
        self._last = known
        try:
            events = known.decode(raw)
        except ValueError as error:
            self._keep_unread(record, line)
            page = error if isinstance(error, PartlyBad) else PartlyBad((), [str(error)])
            self.decoded.events += page.events
            for reason in page.reasons:
                reject(self.decoded, line, reason)
        else:
            self.decoded.events += events
            self.decoded.other += not events

    def _keep_unread(self, record: dict[str, Any], line: int) -> None:
        if record and "errors" not in record and len(self.unread) < UNREAD_KEPT:
            self.unread.append((self.decoded.lines + line, record))


def _mended(raw: bytes) -> list[bytes]:
    """Strict JSON for what is really written: half an emoji, NaN, a last comma, records run together."""
    raw = raw.removeprefix(b"\xef\xbb\xbf").strip(b" \t\r\n\0,")
    if raw.startswith(b"data: "):
        data = raw.removeprefix(b"data: ")
        return [b'{"event":"delete","payload":"%b"}' % data if data.isdigit() else data]
    if not raw.startswith((b"{", b"[")) or not raw.endswith((b"}", b"]")):
        return []
    try:
        if len(parts := _SPLITTER.decode_lines(raw)) > 1:
            return [bytes(part) for part in parts]
    except ValueError:
        pass
    try:
        record = _TOLERANT.decode(_STRING_OR_TRAILING_COMMA.sub(r"\1", record_text(raw)))
        return [encodable(json.dumps(record, ensure_ascii=False, allow_nan=False)).encode()]
    except ValueError:
        return []


def _fault(raw: bytes, error: ValueError) -> str:
    if not raw.lstrip().startswith((b"{", b"[")):
        return "not JSON"
    return "the record is cut short" if "truncated" in str(error) else str(error)
