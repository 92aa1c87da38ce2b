"""Posts from X as `snscrape --jsonl` writes them, under its old field names and its new."""

from collections.abc import Sequence
from typing import Any

from msgspec import Raw, Struct

from trendtop.core.formats.fields import (
    check_author,
    client_name,
    count_of,
    geotag_of,
    id_of,
    original_of,
    reference,
    unescape,
)
from trendtop.core.formats.json.lenient import LenientDecoder
from trendtop.core.formats.times import parse_time, time_or_zero
from trendtop.core.model.events import Account, Event, Post

NAME = "snscrape"


class _User(Struct, gc=False, rename="camel"):
    id: int | str | float | None = None
    username: str | None = None
    displayname: str | None = None
    location: str | None = None
    raw_description: str | None = None
    description: str | None = None
    followers_count: int | None = None
    statuses_count: int | None = None


class _Point(Struct, gc=False):
    latitude: float
    longitude: float


class _Place(Struct, gc=False, rename="camel"):
    full_name: str | None = None
    country_code: str | None = None


class _Tweet(Struct, gc=False, rename="camel"):
    """Also a stub for a post that was out of reach, which has only an id."""

    id: int | str | float | None = None
    date: str | float | None = None
    raw_content: str | None = None
    content: str | None = None
    user: _User | None = None
    username: str | None = None
    """In place of `user`, in the earliest versions."""
    lang: str | None = None
    source_label: str | None = None
    source: str | None = None
    retweeted_tweet: "_Tweet | None" = None
    quoted_tweet: "_Tweet | None" = None
    in_reply_to_tweet_id: int | str | float | None = None
    in_reply_to_user: _User | None = None
    coordinates: _Point | None = None
    place: _Place | None = None


_DECODER = LenientDecoder(_Tweet)


def matches(record: dict[str, Any]) -> bool:
    has_text = "rawContent" in record or "content" in record
    return has_text and "date" in record and (isinstance(record.get("user"), dict) or "outlinks" in record)


def decode(raw: bytes | Raw) -> Sequence[Event]:
    tweet = _DECODER.decode(raw)
    if tweet.date is None or (tweet.raw_content is None and tweet.content is None):
        raise ValueError("a post with no date or no content")
    post = check_author(_post(tweet, parse_time(tweet.date), tweet.retweeted_tweet is None))
    if reposted := tweet.retweeted_tweet:
        original = _post(reposted, time_or_zero(reposted.date), True)
        post.repost_of = original if original.text else original_of(original.id, original.author, post.text)
    point = (tweet.coordinates.latitude, tweet.coordinates.longitude) if tweet.coordinates else ()
    place = tweet.place or _Place()
    post.geotag = geotag_of(point, place.country_code, place.full_name)
    return (post,)


def _post(tweet: _Tweet, time: float, with_quote: bool) -> Post:
    user = tweet.user or _User(username=tweet.username)
    author = Account(
        id_of(user.id),
        user.username or "",
        user.displayname or "",
        user.location or "",
        user.raw_description or user.description or "",
        count_of(user.followers_count),
        count_of(user.statuses_count),
    )
    text = unescape(tweet.raw_content or tweet.content or "")
    client = client_name(tweet.source_label or tweet.source)
    post = Post(id_of(tweet.id), time, author, text, "x", tweet.lang or "", client)
    addressee = tweet.in_reply_to_user or _User()
    post.reply_to = reference(
        id_of(tweet.in_reply_to_tweet_id), id_of(addressee.id), addressee.username or ""
    )
    if with_quote and (quoted := tweet.quoted_tweet):
        post.quote_of = _post(quoted, time_or_zero(quoted.date), False)
    return post
