"""Reads Twitter API v1.1 statuses and stream notices.

This is the hottest code in the product. The structs name only what is used, so that the parser skips
the rest; hashtags and mentions are read from the text later, which costs less than decoding them.
"""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.json import Decoder

from trendtop.core.formats.fields import client_name, count_of, geotag_of, id_of, reference, unescape
from trendtop.core.formats.networks.structs import Entities, Id, Point, lenient_decoder, link_in
from trendtop.core.formats.times import twitter_time
from trendtop.core.model.events import END_OF_TIME, UNKNOWN_COUNT, Account, AccountGone, Delete, Event, Post

NAME = "Twitter v1.1"

_NOTICES = frozenset(
    {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}
    | {"user_delete", "user_suspend", "user_protect"}
)
_END_OF_TIME_MS = END_OF_TIME * 1000


class _Identified(Struct, gc=False):
    id: Id = None
    """Read only where `id_str` is missing, since JavaScript tools round it."""
    id_str: str | None = None


class _EmbeddedUser(_Identified, gc=False):
    """The author of an embedded status, about whom nothing is inferred."""

    screen_name: str | None = None
    followers_count: int | None = None
    statuses_count: int | None = None


class _User(_EmbeddedUser, gc=False):
    name: str | None = None
    location: str | None = None
    description: str | None = None
    created_at: str | None = None


class _Extended(Struct, gc=False):
    full_text: str | None = None
    entities: Entities | None = None


class _Place(Struct, gc=False):
    full_name: str | None = None
    country_code: str | None = None


class _Status(_Identified, gc=False):
    created_at: str | None = None
    text: str | None = None
    full_text: str | None = None
    in_reply_to_status_id: Id = None
    in_reply_to_status_id_str: str | None = None
    in_reply_to_user_id: Id = None
    in_reply_to_user_id_str: str | None = None
    in_reply_to_screen_name: str | None = None
    user: _EmbeddedUser | None = None
    quoted_status_id_str: str | None = None
    quoted_status: "_Status | None" = None
    extended_tweet: _Extended | None = None
    entities: Entities | None = None
    lang: str | None = None
    favorite_count: int | None = None
    retweet_count: int | None = None


class _Deletion(Struct, gc=False):
    status: _Identified | None = None


class _Record(_Status, gc=False):
    """A line of the stream: a status or a notice."""

    source: str | None = None
    user: _User | None = None
    geo: Point | None = None
    coordinates: Point | None = None
    place: _Place | None = None
    retweeted_status: _Status | None = None
    timestamp_ms: int | None = None
    delete: _Deletion | None = None
    limit: Any = None
    scrub_geo: Any = None
    status_withheld: Any = None


class _AnyRecord(_Record, gc=False):
    """With the rare notices too: each field slows the parser a little."""

    user_delete: _Identified | None = None
    user_suspend: _Identified | None = None
    user_protect: _Identified | None = None


_NO_USER = _EmbeddedUser()
_read = lenient_decoder(_AnyRecord)
_BULK_DECODER = Decoder(_Record, strict=False)
_read_array = Decoder(list[_Record], strict=False).decode


def matches(record: dict[str, Any]) -> bool:
    """Return whether a parsed record is a status or a stream notice."""
    if "text" in record or "full_text" in record:
        user = record.get("user")
        has_user = isinstance(user, dict) and "username" not in user and "handle" not in user
        return "id_str" in record or (has_user and "created_at" in record)
    return any(isinstance(record[key], dict) for key in _NOTICES.intersection(record))


def decode(raw: bytes) -> Sequence[Event]:
    """Return the post, delete or closed account in a record, if any. Raises ValueError for a bad post."""
    record = _read(raw)
    if record.user is not None or record.text is not None or record.full_text is not None:
        return (_post(record),)
    if record.delete and (status := record.delete.status) and (post_id := status.id_str or id_of(status.id)):
        return (Delete(post_id),)
    if gone := record.user_delete or record.user_suspend or record.user_protect:
        return (AccountGone(gone.id_str or id_of(gone.id)),)
    return ()


def decode_all(chunk: bytes | memoryview) -> tuple[list[Event], int]:
    """Return many lines' events and the count of other records. Raises ValueError at anything unusual."""
    return _events_in(_BULK_DECODER.decode_lines(chunk))


def decode_array(array: bytes) -> tuple[list[Event], int]:
    """Do what `decode_all` does, for the items of a JSON array."""
    return _events_in(_read_array(array))


def _events_in(records: list[_Record]) -> tuple[list[Event], int]:
    events: list[Event] = []
    add = events.append
    other = 0
    for record in records:
        if record.user is not None:
            add(_post(record))
        elif record.delete is not None and (status := record.delete.status) is not None and status.id_str:
            add(Delete(status.id_str))
        elif record.limit or record.scrub_geo or record.status_withheld:
            other += 1
        else:
            raise ValueError("not a status or a common notice")
    return events, other


def _post(record: _Record) -> Post:
    milliseconds = record.timestamp_ms
    if milliseconds and 0 < milliseconds < _END_OF_TIME_MS:
        time = milliseconds / 1000
    elif record.created_at:
        time = twitter_time(record.created_at)
    else:
        raise ValueError("a post with no time (created_at)")
    original = record.retweeted_status
    # A repost repeats the status that its original quotes.
    post = _status(record, time, original is None)
    author, user = post.author, record.user
    if user is None or not (author.id or author.handle):
        raise ValueError("a post that names no author (user)")
    author.name, author.location, author.bio = user.name or "", user.location or "", user.description or ""
    author.created = _time_or_zero(user.created_at)
    post.client = client_name(record.source)
    if not post.text and record.text is None and record.full_text is None:
        raise ValueError("a post with no text")
    if original is not None:
        post.repost_of = _embedded(original, True)
        post.likes = post.reposts = UNKNOWN_COUNT  # They repeat the original's.
    if record.place is not None or record.coordinates is not None or record.geo is not None:
        # `coordinates` is longitude first; the older `geo` is latitude first.
        point = (record.coordinates or Point()).coordinates[::-1] or (record.geo or Point()).coordinates
        place = record.place or _Place()
        post.geotag = geotag_of(point, place.country_code, place.full_name)
    return post


def _embedded(status: _Status, with_quote: bool) -> Post:
    return _status(status, _time_or_zero(status.created_at), with_quote)


def _time_or_zero(text: str | None) -> float:
    try:
        return twitter_time(text) if text else 0.0
    except ValueError:
        return 0.0


def _status(status: _Status, time: float, with_quote: bool) -> Post:
    user, extended = status.user or _NO_USER, status.extended_tweet
    followers, posts = count_of(user.followers_count), count_of(user.statuses_count)
    author = Account(user.id_str or id_of(user.id), user.screen_name or "", "", "", "", followers, posts)
    text = (extended is not None and extended.full_text) or status.full_text or status.text or ""
    text = unescape(text) if "&" in text else text
    post = Post(status.id_str or id_of(status.id), time, author, text, "x", status.lang or "")
    post.link = link_in((extended or status).entities)
    post.likes, post.reposts = count_of(status.favorite_count), count_of(status.retweet_count)
    if status.in_reply_to_user_id or status.in_reply_to_screen_name or status.in_reply_to_status_id_str:
        post.reply_to = reference(
            status.in_reply_to_status_id_str or id_of(status.in_reply_to_status_id),
            status.in_reply_to_user_id_str or id_of(status.in_reply_to_user_id),
            status.in_reply_to_screen_name or "",
        )
    if with_quote and status.quoted_status is not None:
        post.quote_of = _embedded(status.quoted_status, False)
    elif with_quote and status.quoted_status_id_str:
        post.quote_of = reference(status.quoted_status_id_str)
    return post
