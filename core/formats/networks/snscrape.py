"""Reads posts from X as `snscrape --jsonl` writes them, under its old field names and its new."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from trendtop.core.formats.fields import (
    check_author,
    client_name,
    count_of,
    geotag_of,
    id_of,
    reference,
    unescape,
    with_text,
)
from trendtop.core.formats.links import linked_post
from trendtop.core.formats.networks.structs import Id, User, lenient_decoder
from trendtop.core.formats.times import parse_time, time_or_zero
from trendtop.core.model.events import Event, Post

NAME = "snscrape"


class _User(User, gc=False, rename="camel"):
    name: str | None = field(default=None, name="displayname")
    raw_description: str | None = None
    followers_count: int | None = None
    statuses_count: int | None = None
    created_at: str | float | None = field(default=None, name="created")


class _Place(Struct, gc=False, rename="camel"):
    """A tweet's `place` or its `coordinates`."""

    full_name: str | None = None
    country_code: str | None = None
    latitude: float | None = None
    longitude: float | None = None


class _Tweet(Struct, gc=False, rename="camel"):
    """A post, or a stub for one that was out of reach, which has only an id."""

    id: Id = None
    url: str | None = None
    date: str | float | None = None
    raw_content: str | None = None
    content: str | None = None
    user: _User | None = None
    username: str | None = None
    """Instead of `user`, in the earliest versions."""
    lang: str | None = None
    source_label: str | None = None
    source: str | None = None
    retweeted_tweet: "_Tweet | None" = None
    quoted_tweet: "_Tweet | None" = None
    in_reply_to_tweet_id: Id = None
    in_reply_to_user: _User | None = None
    like_count: int | None = None
    retweet_count: int | None = None
    coordinates: _Place | None = None
    place: _Place | None = None


_read = lenient_decoder(_Tweet)


def matches(record: dict[str, Any]) -> bool:
    """Return whether a parsed record is a tweet from snscrape."""
    has_text = "rawContent" in record or "content" in record
    return has_text and "date" in record and (isinstance(record.get("user"), dict) or "outlinks" in record)


def decode(raw: bytes) -> Sequence[Event]:
    """Return the one post in a record, or raise ValueError."""
    tweet = _read(raw)
    if tweet.date is None or (tweet.raw_content is None and tweet.content is None):
        raise ValueError("a post with no date or no content")
    post = check_author(_post(tweet, parse_time(tweet.date), tweet.retweeted_tweet is None))
    if reposted := tweet.retweeted_tweet:
        post.repost_of = with_text(_post(reposted, time_or_zero(reposted.date), True), post.text)
    at, place = tweet.coordinates or _Place(), tweet.place or _Place()
    point = [degrees for degrees in (at.latitude, at.longitude) if degrees is not None]
    post.geotag = geotag_of(point, place.country_code, place.full_name)
    return (post,)


def _post(tweet: _Tweet, time: float, with_quote: bool) -> Post:
    user, addressee = tweet.user or _User(username=tweet.username), tweet.in_reply_to_user or _User()
    user.description = user.raw_description or user.description
    text = unescape(tweet.raw_content or tweet.content or "")
    client = client_name(tweet.source_label or tweet.source)
    # An id that passed through floating point is lost, but the post's link still has it.
    post_id = id_of(tweet.id) or (linked.id if (linked := linked_post(tweet.url)) else "")
    post = Post(post_id, time, user.account(), text, "x", tweet.lang or "", client)
    if not tweet.retweeted_tweet:
        post.likes, post.reposts = count_of(tweet.like_count), count_of(tweet.retweet_count)
    post.reply_to = reference(
        id_of(tweet.in_reply_to_tweet_id), id_of(addressee.id), addressee.username or ""
    )
    if with_quote and (quoted := tweet.quoted_tweet):
        post.quote_of = _post(quoted, time_or_zero(quoted.date), False)
    return post
