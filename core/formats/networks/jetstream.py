"""Reads Bluesky's Jetstream, versions 1 and 2.

Posts are named by their at:// URI and accounts by their DID. Time is when the server saw the event:
a record's own `createdAt` is whatever its client chose to write.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw, Struct

from trendtop.core.formats.networks import recording
from trendtop.core.formats.networks.bluesky_records import (
    INVALID_HANDLE,
    POST_URI,
    Reference,
    post_of,
    read_post,
    referred,
)
from trendtop.core.formats.times import time_or_zero
from trendtop.core.formats.unresolved import (
    FollowEnded,
    FollowMade,
    Renamed,
    Synced,
    TieColumns,
)
from trendtop.core.model.events import Account, AccountGone, Delete, Event, Like, Post

NAME = "Bluesky Jetstream"

POSTS, REPOSTS, FOLLOWS = "app.bsky.feed.post", "app.bsky.feed.repost", "app.bsky.graph.follow"
LIKES = "app.bsky.feed.like"
COLLECTIONS = POSTS, REPOSTS, FOLLOWS

RESEND_SECONDS = 600.0
"""How long after `#sync` an account's old records may still be coming, as if they were new."""
MAX_FRESH_SECONDS = 60.0
"""A record that its client dated this near to when the server saw it is new, even after `#sync`."""
MIN_BELIEVED_SECONDS = 1_136_073_600
"""The start of 2006. An earlier date comes from a clock that was never set, or from a wrong unit."""

_MIN_MICROSECONDS = 10**14
"""From here to a thousand times as much, a Unix time can only be in microseconds."""
_TID_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"
_TID_LENGTH = 13
_TID = re.compile(f"[{_TID_DIGITS}]{{{_TID_LENGTH}}}")
_NOTHING = Raw()
_TIES = {LIKES: Reference, FOLLOWS: str}
"""The type of the subject in each collection's records."""


class _RepostRecord(Struct, gc=False):
    subject: Reference


class _FollowRecord(Struct, gc=False):
    subject: str


class _TieRecord(Struct, gc=False):
    subject: Reference | str


class _DatedRecord(Struct, gc=False, rename="camel"):
    created_at: str = ""


class _Sync(Struct, gc=False):
    rev: str = ""


class _Identity(Struct, gc=False):
    time: str = ""
    handle: str | None = None


class _AccountState(Struct, gc=False):
    time: str = ""
    active: bool = True
    status: str | None = None


class JetstreamMessage(Struct, gc=False):
    """Holds any level of a message: version 1 nests a `commit` in the event, and 2 an event in `payload`."""

    did: str = ""
    time_us: int = 0
    time: str | float | None = None
    seq: int | None = None
    cursor: int | str | None = None
    rev: str = ""
    operation: str = ""
    collection: str = ""
    rkey: str = ""
    record: Raw = _NOTHING
    identity: _Identity | None = None
    account: _AccountState | None = None
    sync: _Sync | None = None
    commit: "JetstreamMessage | None" = None
    payload: "JetstreamMessage | None" = None
    error: str = ""

    @property
    def seconds(self) -> float:
        """Return when the server saw the event, in Unix seconds, or 0 if that cannot be read."""
        if _MIN_MICROSECONDS <= self.time_us < 1000 * _MIN_MICROSECONDS:
            return self.time_us / 10**6
        return time_or_zero(self.time_us or self.time)

    @property
    def position(self) -> int | None:
        """Return the event's sequence number, which a new server also gives in version 1, as `cursor`."""
        return self.cursor if self.seq is None and isinstance(self.cursor, int) else self.seq


class _RecordedLine(JetstreamMessage, gc=False):
    """Holds a message or else a `recording.Envelope`, since the answers to look-ups lie between messages."""

    trendtop: int | None = None
    kind: str = ""
    data: Raw = _NOTHING


read_frame = msgspec.json.Decoder(JetstreamMessage, strict=False).decode
_LINES = msgspec.json.Decoder(_RecordedLine, strict=False)
_TIE_RECORDS = msgspec.json.Decoder(_TieRecord)
_read_repost = msgspec.json.Decoder(_RepostRecord).decode
_read_follow = msgspec.json.Decoder(_FollowRecord).decode
_read_date = msgspec.json.Decoder(_DatedRecord).decode


def matches(record: dict[str, Any]) -> bool:
    """Return whether a parsed record is a Jetstream message."""
    if record.get("$type") in ("message", "error"):
        return "payload" in record or "error" in record
    # With a text of its own, it is some script's flat copy of an event.
    return "did" in record and "text" not in record and ("time_us" in record or "seq" in record)


def decode(raw: bytes) -> Sequence[Event]:
    """Return the event in a message, if it is of a kind that is used. Raises ValueError for a bad one."""
    return _events_in(read_frame(raw))


def decode_all(chunk: bytes | memoryview) -> tuple[list[Event], int]:
    """Return many lines' events and the count of other records. Raises ValueError at anything unusual."""
    events: list[Event] = []
    ties: list[Any] = []
    unused = 0
    for frame in _LINES.decode_lines(chunk):
        event = frame.payload or frame
        commit = event.commit or event
        if commit.collection in _TIES and commit.operation == "create":
            ties += len(events), event.did, commit.collection, commit.rkey, commit.record
        elif own := _events_in(frame) if frame.trendtop is None else _added(frame):
            events += own
        else:
            unused += 1
    if ties:
        events.append(columns := _tie_columns(len(events), *(ties[field::5] for field in range(5))))
        unused += columns.target.count("")
    return events, unused


def _added(line: _RecordedLine) -> Sequence[Event]:
    if line.trendtop is None or not line.kind or type(line.time) is not float:
        raise ValueError("not a line that trendtop added")
    return recording.events_in(recording.Envelope(line.trendtop, line.kind, line.time, line.data))


def _tie_columns(events: int, *fields: list[Any]) -> TieColumns:
    """Do for many new likes and follows what `_like` and `_follow` do. They are four fifths of the events."""
    earlier, actors, collections, keys, records = fields
    subjects = [record.subject for record in _TIE_RECORDS.decode_lines(b"\n".join(records))]
    if [*map(type, subjects)] != [*map(_TIES.get, collections)] or not all(actors):
        raise ValueError("a like or a follow that is not as usual")
    posts = [subject.uri if type(subject) is Reference else "" for subject in subjects]
    targets = [
        match[1] if match else subject if type(subject) is str else ""
        for subject, match in zip(subjects, map(POST_URI.match, posts), strict=True)
    ]
    return TieColumns(events, earlier, actors, targets, posts, keys)


def _events_in(frame: JetstreamMessage) -> Sequence[Event]:
    event = frame.payload or frame
    commit = event.commit or event
    if not event.did:
        if frame.payload or frame.error:
            return ()
        raise ValueError("not a Jetstream event")
    if commit.collection == LIKES:
        return _like(commit, event.did)
    if commit.collection == FOLLOWS:
        return _follow(commit, event.did)
    if commit.collection in COLLECTIONS:
        return _commit(commit, event.did, event.seconds)
    if event.sync:
        return (Synced(event.did, event.seconds),)
    # "desynchronized" and "throttled" are a server's troubles, and withdraw nothing.
    if event.account and not event.account.active:
        return () if event.account.status in ("desynchronized", "throttled") else (AccountGone(event.did),)
    if event.identity and event.identity.handle and event.identity.handle != INVALID_HANDLE:
        return (Renamed(event.did, event.identity.handle),)
    return ()


def is_backdated(commit: JetstreamMessage, seen: float) -> bool:
    """Tell whether a new record was written well before the time `seen`, by every believable date it has.

    It has up to two: the time inside its key, and `createdAt`. Both come from its client, whose clock can be
    a day out, so this alone is no reason to pass a record over.
    """
    key, limit = commit.rkey, seen - MAX_FRESH_SECONDS
    is_tid = (
        len(key) == _TID_LENGTH and key >= tid_at(MIN_BELIEVED_SECONDS) and _TID.fullmatch(key) is not None
    )
    if is_tid and key >= tid_at(int(limit)):
        return False
    try:
        created = time_or_zero(_read_date(commit.record).created_at)
    except ValueError:
        created = 0.0
    return created < limit if MIN_BELIEVED_SECONDS <= created <= seen + MAX_FRESH_SECONDS else is_tid


@lru_cache(1024)
def tid_at(seconds: int) -> str:
    """Return the first record key (a TID) of a Unix time. Such keys sort as their times do."""
    number = max(seconds, 0) * 10**6 << 10
    return "".join(_TID_DIGITS[number >> 5 * digit & 31] for digit in reversed(range(_TID_LENGTH)))


def _commit(commit: JetstreamMessage, did: str, time: float) -> Sequence[Event]:
    uri = f"at://{did}/{commit.collection}/{commit.rkey}"
    if commit.operation == "delete":
        return (Delete(uri),)
    if commit.operation != "create":
        return ()  # Bluesky itself goes on showing a record's first version.
    if not time or not commit.rkey:
        raise ValueError("a Jetstream commit with no time or no rkey")
    if commit.collection == POSTS:
        post = post_of(uri, time, Account(did), read_post(commit.record))
    elif subject := referred(_read_repost(commit.record).subject):
        post = Post(uri, time, Account(did), "", "bluesky", repost_of=subject, mentions=())
    else:
        return ()
    # Only version 2, which numbers its events, sends old records again.
    post.backdated = commit.seq is not None and is_backdated(commit, time)
    return (post,)


def _follow(commit: JetstreamMessage, did: str) -> Sequence[Event]:
    if commit.operation == "delete":
        return (FollowEnded(did, commit.rkey),)
    if commit.operation == "create" and (followed := _read_follow(commit.record).subject):
        return (FollowMade(did, followed, commit.rkey),)
    return ()


def _like(commit: JetstreamMessage, did: str) -> Sequence[Event]:
    if commit.operation == "delete":
        return (Like(did, id=commit.rkey, undone=True),)
    # Feeds and labellers can be liked too.
    if commit.operation == "create" and (match := POST_URI.match(_read_repost(commit.record).subject.uri)):
        return (Like(did, match.string, match[1], commit.rkey),)
    return ()
