"""One JSON record of any known format, to events. A new format is a module and a line in `FORMATS`."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, Protocol

import msgspec
from msgspec import Raw

from trendtop.core.formats import plain, twitter
from trendtop.core.formats.encoding import encoding_of
from trendtop.core.formats.errors import PartlyBad
from trendtop.core.formats.fields import encodable
from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.limits import MAX_RECORD_BYTES, TOO_DEEP, TOO_LONG
from trendtop.core.post import Event


class JsonFormat(Protocol):
    def matches(self, record: dict[str, Any]) -> bool: ...

    def decode(self, raw: bytes | Raw) -> Sequence[Event]:
        """Empty for a sound record that says nothing about posts. Raises ValueError for a bad one."""


FORMATS: dict[str, JsonFormat] = {
    twitter.NAME: twitter,
    plain.NAME: plain,
}
"""By name, in the order in which they are tried."""

PROBLEMS_KEPT = 5

_PAGE_KEYS = ("statuses", "results", "tweets", "posts")
_TEXT_KEYS = frozenset({"text", "full_text", "body", "content"})
_PAGE_DEPTH = 3
_TOLERANT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_SPLITTER = msgspec.json.Decoder(Raw)


def format_of(record: Any) -> str:
    """The name of a parsed record's format; empty if it is unknown."""
    if not isinstance(record, dict):
        return ""
    return next((name for name, known in FORMATS.items() if known.matches(record)), "")


def page_items(record: Any) -> list[Any] | None:
    """The records in an array or in a search response."""
    if isinstance(record, dict):
        return next((record[key] for key in _PAGE_KEYS if isinstance(record.get(key), list)), None)
    return record if isinstance(record, list) else None


class RecordDecoder:
    """Decodes records one by one, counting each under exactly one heading of `decoded`."""

    def __init__(self, extra: JsonFormat | None = None) -> None:
        self.decoded = Decoded()
        self.formats: Counter[str] = Counter()
        """How often each format had to be looked for, which is at least once for each that occurs."""
        self._extra = extra
        self._last: JsonFormat | None = None

    def add(self, raw: bytes, line: int) -> None:
        if len(raw) > MAX_RECORD_BYTES:
            self.reject(line, f"the record {TOO_LONG}")
            return
        try:
            self._add(raw, line, 0)
        except RecursionError:
            self.reject(line, TOO_DEEP)

    def reject(self, line: int, reason: str) -> None:
        self.decoded.bad += 1
        if len(self.decoded.problems) < PROBLEMS_KEPT:
            self.decoded.problems.append((line, reason))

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
            mended = _mended(raw) if depth < _PAGE_DEPTH else []
            for part in mended:
                self._add(part, line, depth + 1)
            if not mended:
                self.reject(line, _fault(raw, error))
        else:
            self._add_parsed(raw, record, line, depth)

    def _add_parsed(self, raw: bytes, record: Any, line: int, depth: int) -> None:
        name = format_of(record)
        if self._extra and isinstance(record, dict) and self._extra.matches(record):
            self._add_known(raw, self._extra, line)
        elif name:
            self.formats[name] += 1
            self._add_known(raw, FORMATS[name], line)
        elif depth < _PAGE_DEPTH and (items := page_items(record)) and isinstance(items[0], dict):
            for item in items:
                self._add(msgspec.json.encode(item), line, depth + 1)
        elif not isinstance(record, dict) and record != []:
            self.reject(line, "not a JSON object")
        elif _TEXT_KEYS.isdisjoint(record):
            self.decoded.other += 1
        else:
            self.reject(line, 'a post in no known format; plain posts need "time", "author" and "text"')

    def _add_known(self, raw: bytes, known: JsonFormat, line: int) -> None:
        self._last = known
        try:
            events = known.decode(raw)
        except PartlyBad as page:
            self.decoded.events += page.events
            for reason in page.reasons:
                self.reject(line, reason)
        except ValueError as error:
            self.reject(line, str(error))
        else:
            self.decoded.events += events
            self.decoded.other += not events


def _mended(raw: bytes) -> list[bytes]:
    """Strict JSON for what scripts write: half an emoji, NaN, a byte-order mark, records run together."""
    raw = raw.removeprefix(b"\xef\xbb\xbf").strip(b" \t\r\n\0,")
    if not raw.startswith((b"{", b"[")) or not raw.endswith((b"}", b"]")):
        return []
    try:
        if len(parts := _SPLITTER.decode_lines(raw)) > 1:
            return [bytes(part) for part in parts]
    except ValueError:
        pass
    try:
        record = _TOLERANT.decode(raw.decode(encoding_of(raw), "replace"))
        return [encodable(json.dumps(record, ensure_ascii=False, allow_nan=False)).encode()]
    except ValueError:
        return []


def _fault(raw: bytes, error: ValueError) -> str:
    if not raw.lstrip().startswith((b"{", b"[")):
        return "not JSON"
    return "the record is cut short" if "truncated" in str(error) else str(error)
