"""Reads and writes the lines that trendtop adds to a recording, and names a recording's parts.

Recordings must open in every later release: kinds and fields may be added here, and never changed.
"""

import os
import re
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Raw, Struct, field

from trendtop.core.formats.networks import bluesky_lookups
from trendtop.core.formats.unresolved import Arrived, Withheld
from trendtop.core.model.events import END_OF_TIME, Event, Gap, Profile

NAME = "trendtop recording"
VERSION = 1

_PART_NAME = re.compile(r"(.+?)(?:_part(\d{4,}))?((?:\.\w+)?(?:\.(?:gz|bz2|xz|zst))?)", re.S | re.I)
_Time = Annotated[float, Meta(ge=0, le=END_OF_TIME)]


class Envelope(Struct, gc=False):
    """Wraps a line that trendtop adds. `trendtop` is the format's version, and `data` depends on `kind`."""

    trendtop: int
    kind: str
    time: float = 0.0
    data: Raw = field(default_factory=Raw)


class _Span(Struct, rename={"start": "from", "end": "to"}):
    start: _Time
    end: _Time


class _Heading(Struct, gc=False):
    without: tuple[str, ...] = ()


_read_heading = msgspec.json.Decoder(_Heading).decode
_read = msgspec.json.Decoder(Envelope).decode
_read_profile = msgspec.json.Decoder(bluesky_lookups.ProfileView).decode
_read_post = msgspec.json.Decoder(bluesky_lookups.PostView).decode


def matches(record: dict[str, Any]) -> bool:
    """Return whether a parsed record is one that trendtop added."""
    return isinstance(record.get("trendtop"), int) and "kind" in record


def decode(raw: bytes) -> Sequence[Event]:
    """Return the event in an added line, if any. Raises ValueError if a later release wrote it."""
    return events_in(_read(raw))


def events_in(envelope: Envelope) -> Sequence[Event]:
    """Do what `decode` does, for a line that has been parsed."""
    if envelope.trendtop > VERSION:
        raise ValueError("recorded by a later release of trendtop; upgrade to read it")
    if envelope.kind == "start" and envelope.data and (without := _read_heading(envelope.data).without):
        return (Withheld(without),)
    if envelope.kind == "arrived":
        return (Arrived(envelope.time),)
    if envelope.kind == "gap":
        span = msgspec.json.decode(envelope.data, type=_Span)
        return (
            Gap(
                datetime.fromtimestamp(span.start, UTC), datetime.fromtimestamp(span.end, UTC), "disconnected"
            ),
        )
    if envelope.kind == "bluesky.profile":
        return (bluesky_lookups.looked_up_profile(_read_profile(envelope.data)),)
    if envelope.kind == "bluesky.post":
        post = bluesky_lookups.looked_up_post(_read_post(envelope.data))
        return (Profile(post.author, post),)
    return ()


def encode(
    kind: Literal["start", "gap", "arrived", "bluesky.profile", "bluesky.post"], data: object
) -> bytes:
    """Return a line, without its newline, that records `data` at the present time."""
    return msgspec.json.encode(Envelope(VERSION, kind, round(time.time(), 3), Raw(msgspec.json.encode(data))))


def part_number(path: Path) -> int:
    """Return which part of its recording a file is, from 1."""
    return int(_split(path)[1] or 1)


def first_part(path: Path) -> Path:
    """Return the file that a rotated recording began in, which is the one that its user named."""
    stem, _, suffixes = _split(path)
    return path.with_name(stem + suffixes)


def next_part(path: Path) -> Path:
    """Return the part after this one: night.jsonl.gz is followed by night_part0002.jsonl.gz."""
    stem, _, suffixes = _split(path)
    return path.with_name(f"{stem}_part{part_number(path) + 1:04}{suffixes}")


def parts_of(path: Path) -> list[Path]:
    """Return the files on disk of the recording that this name belongs to, in order."""
    first = first_part(path)
    later = [part for part in path.parent.glob("*_part[0-9]*") if part != first and first_part(part) == first]
    return ([first] if os.path.lexists(first) else []) + sorted(later, key=part_number)


def _split(path: Path) -> tuple[str, ...]:
    match = _PART_NAME.fullmatch(path.name)
    return match.groups("") if match else ("", "", "")
