"""Tells which records of a recording hold something that its author has since withdrawn."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from trendtop.core.common.text import key_of
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.unresolved import (
    FollowEnded,
    FollowMade,
    LocalDelete,
    LocalEdit,
    LocalId,
    Renamed,
)
from trendtop.core.model.events import AccountGone, Delete, Event, Follow, Like, Post, Profile


class Withdrawals:
    """Is shown the records that withdraw something, and then tells what is left of the others.

    A *position* is any number above 0 that grows from each record to the next.
    """

    def __init__(self) -> None:
        self.positions: dict[int, int] = {}
        """For the key of each post or account, the position of the last record that withdraws it."""

    def note(self, events: Sequence[Event], position: int) -> None:
        """Take a record's events. Records must come in order."""
        for event in events:
            if isinstance(event, Delete | AccountGone):
                self.positions[key_of(event.id)] = position
            elif isinstance(event, LocalDelete):
                self.positions[key_of(event.local_id)] = position

    def kept(self, line: bytes, events: Sequence[Event], position: int) -> bytes:
        """Return what may stay of a record: all of it, nothing, or a quote without its copy of a post."""
        latest = max((self.positions.get(key, 0) for key in keys_held(line, events)), default=0)
        if not latest or sum(isinstance(event, Post) for event in events) > 1:
            return line  # Several posts are a page of search results, which is no stream's record.
        own = max(self.positions.get(key_of(name), 0) for event in events for name in ("", *_names(event)))
        # A look-up's answer can come after the delete; anything else that does was made anew.
        if own > position or (own and any(isinstance(event, Profile) for event in events)):
            return b""
        return self._without_copies(line) if _has_copies(events) else line

    def _without_copies(self, line: bytes) -> bytes:
        record, status = _parsed(line)
        changed = False
        for holder, field in list(_copies_in(status)):
            if key_of(str(holder[field].get("id"))) in self.positions:
                if holder is status:
                    return b""  # A boost is nothing but the copy.
                holder |= {"state": "deleted", field: None}  # This is how a server gives such a quote.
                changed = True
        if changed and isinstance(record.get("payload"), str):
            record["payload"] = msgspec.json.encode(status).decode()
        return msgspec.json.encode(record) + b"\n" if changed else line


def events_of(line: bytes, decoder: RecordDecoder) -> list[Event] | None:
    """Return the events in one line, or None if it cannot be read."""
    decoded = decoder.decoded = Decoded()
    if not line.isspace():
        decoder.add(line, 0)
    return None if decoded.bad else decoded.events


def keys_held(line: bytes, events: Sequence[Event]) -> list[int]:
    """Return the keys of the posts and accounts whose words, details, likes or follows a record holds."""
    keys = [key_of(name) for event in events for name in _names(event) if name]
    if keys and _has_copies(events):
        keys += [key_of(str(holder[field].get("id"))) for holder, field in _copies_in(_parsed(line)[1])]
    return keys


def _has_copies(events: Sequence[Event]) -> bool:
    """Tell whether this is a Mastodon boost or quote, which holds the other status, known by its local id."""
    post = events[-1].post if isinstance(events[-1], LocalEdit) else events[-1]
    return type(post) is Post and post.network == "mastodon" and bool(post.repost_of or post.quote_of)


def _parsed(line: bytes) -> tuple[Any, Any]:
    """Return a Mastodon record, and its status. Both are empty if it could be read only after a repair."""
    try:
        record = msgspec.json.decode(line, type=dict)
        status = record.get("payload", record)
        return record, msgspec.json.decode(status) if isinstance(status, str) else status
    except ValueError:
        return {}, {}


def _copies_in(status: Any) -> Iterator[tuple[dict[str, Any], str]]:
    """Yield each object within a status that holds another status, and the field that does."""
    for holder, field in ((status, "reblog"), (status.get("quote"), "quoted_status")):
        if isinstance(holder, dict) and isinstance(holder.get(field), dict):
            yield holder, field
            yield from _copies_in(holder[field])


def _names(event: Event) -> Sequence[str]:
    if type(event) is Post:
        if (original := event.repost_of) and original.text:
            return event.id, event.author.id, original.id, original.author.id
        return event.id, event.author.id
    match event:
        case Like():
            return (event.liker,)
        case Follow() | FollowMade() | FollowEnded():
            return (event.follower,)
        case Renamed():
            return (event.id,)
        case Profile(account, post):
            return _names(post) if post else (account.id,)
        case LocalId(local_id) | LocalEdit(local_id):
            return (local_id,)
    return ()
