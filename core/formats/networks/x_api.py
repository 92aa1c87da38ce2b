"""Reads X API v2: stream lines, pages of results as twarc2 saves them, and flattened posts.

X has renamed "tweet" to "post" in its schema but not in its guides, so both names of a field are read.
"""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from trendtop.core.formats.errors import PartlyBad
from trendtop.core.formats.fields import client_name, count_of, geotag_of, unescape, with_text
from trendtop.core.formats.networks.structs import Entities, Point, User, lenient_decoder, link_in
from trendtop.core.formats.roles import roles_named
from trendtop.core.formats.times import parse_time, snowflake_time, time_or_zero
from trendtop.core.model.events import Account, Delete, Event, Post

NAME = "X API v2"

_REPOSTED = ("retweeted", "reposted")
_POST_KEYS = frozenset({"author_id", "edit_history_tweet_ids", "edit_history_post_ids"})
_OWN_KEYS = frozenset(
    {"id", "text", "created_at", "author_id", "author", "lang", "source", "entities", "type"}
    | {"in_reply_to_user_id", "in_reply_to_user", "referenced_tweets", "referenced_posts"}
)
"""The fields of a post that have usual names. With any other such, a record is some script's own."""


class _Metrics(Struct, gc=False):
    followers_count: int | None = None
    tweet_count: int | None = None
    post_count: int | None = None
    like_count: int | None = None
    retweet_count: int | None = None
    repost_count: int | None = None


class _User(User, gc=False):
    id: str = ""
    public_metrics: _Metrics | None = None

    def __post_init__(self) -> None:
        if metrics := self.public_metrics:
            self.followers_count = metrics.followers_count
            self.statuses_count = metrics.post_count if metrics.tweet_count is None else metrics.tweet_count


class _Place(Struct, gc=False):
    """A post's `geo`, an included place, or the two merged by flattening."""

    id: str = ""
    place_id: str = ""
    coordinates: Point | None = None
    full_name: str | None = None
    country_code: str | None = None


class _Note(Struct, gc=False):
    text: str = ""


class _Deletion(Struct, gc=False):
    tweet: "_Tweet | None" = None
    post: "_Tweet | None" = None


class _Tweet(Struct, gc=False):
    """A post, or a reference to one; flattening merges the post into the reference."""

    id: str = ""
    type: str = ""
    text: str | None = None
    created_at: str | None = None
    author_id: str | None = None
    author: _User | None = None
    lang: str | None = None
    source: str | None = None
    geo: _Place | None = None
    entities: Entities | None = None
    public_metrics: _Metrics | None = None
    in_reply_to_user_id: str | None = None
    in_reply_to_user: _User | None = None
    referenced_tweets: "list[_Tweet] | None" = None
    referenced_posts: "list[_Tweet] | None" = None
    note_tweet: _Note | None = None
    note_post: _Note | None = None
    edit_history_tweet_ids: list[str] | None = None
    edit_history_post_ids: list[str] | None = None
    delete: _Deletion | None = None


class _Includes(Struct, gc=False):
    users: list[_User] = []
    tweets: list[_Tweet] = []
    posts: list[_Tweet] = []
    places: list[_Place] = []


class _Record(_Tweet, gc=False):
    data: list[_Tweet] | _Tweet | None = None
    includes: _Includes | None = None


_read = lenient_decoder(_Record)
_read_includes = lenient_decoder(_Includes)


def matches(record: dict[str, Any]) -> bool:
    """Return whether a parsed record is a v2 response, stream line or flattened post."""
    data = record.get("data", record)
    item = data[0] if isinstance(data, list) and data else data
    if not isinstance(item, dict):
        return False
    if "includes" not in record and any(map(roles_named, item.keys() - _OWN_KEYS)):
        return False
    if data is record:
        return "text" in item and (_is_user(item.get("author")) or not _POST_KEYS.isdisjoint(item))
    return "delete" in item or ("id" in item and "text" in item)


def _is_user(value: Any) -> bool:
    return isinstance(value, dict) and "username" in value and "followers" not in value


def included_in(raw: bytes) -> "Included":
    """Read the `includes` of a response, where they were saved apart from its posts."""
    return Included(_read_includes(raw))


def decode(raw: bytes, included: "Included | None" = None) -> Sequence[Event]:
    """Return a record's posts and deletes. Raises `PartlyBad` if some of its posts cannot be read."""
    record = _read(raw)
    page = included or Included(record.includes or _Includes())
    events: list[Event] = []
    reasons = []
    for item in record.data if isinstance(record.data, list) else [record.data or record]:
        if item.text is not None:
            try:
                events.append(page.post(item))
            except ValueError as error:
                reasons.append(str(error))
        elif item.delete and (deleted := item.delete.tweet or item.delete.post) and deleted.id:
            events.append(Delete(deleted.id))
        elif record.data and item.author_id:
            reasons.append("a post with no text")
    if reasons:
        raise PartlyBad(events, reasons)
    return events


class Included:
    """Joins posts to the accounts, posts and places that their response includes."""

    def __init__(self, includes: _Includes) -> None:
        self._accounts = {user.id: user.account() for user in includes.users}
        self._tweets = {tweet.id: tweet for tweet in includes.tweets or includes.posts}
        self._places = {place.id: place for place in includes.places}

    def post(self, tweet: _Tweet) -> Post:
        """Return one of the page's posts with all that it refers to, or raise ValueError."""
        post = self._post(tweet, True)
        if not (post.author.id or post.author.handle):
            raise ValueError("a post that names no author; ask X for expansions=author_id")
        if not post.time:
            if not tweet.created_at:
                raise ValueError("a post with no time; ask X for tweet.fields=created_at")
            post.time = parse_time(tweet.created_at)
        if (reposted := self._referenced(tweet, *_REPOSTED)) is not None:
            post.repost_of = with_text(self._post(reposted, True), post.text)
            post.quote_of = post.reply_to = None
        if tweet.geo is not None:
            place = self._places.get(tweet.geo.place_id, tweet.geo)
            point = (tweet.geo.coordinates or Point()).coordinates[::-1]
            post.geotag = geotag_of(point, place.country_code, place.full_name)
        versions = tweet.edit_history_tweet_ids or tweet.edit_history_post_ids or []
        if tweet.id in versions[1:]:
            post.replaces = versions[: versions.index(tweet.id)]
        return post

    def _post(self, tweet: _Tweet, with_quote: bool) -> Post:
        note = tweet.note_tweet or tweet.note_post
        time = time_or_zero(tweet.created_at) or snowflake_time(tweet.id)
        text = unescape((note and note.text) or tweet.text or "")
        author = self._account(tweet.author, tweet.author_id)
        post = Post(tweet.id, time, author, text, "x", tweet.lang or "", client_name(tweet.source))
        post.link = link_in(tweet.entities)
        if (metrics := tweet.public_metrics) and self._referenced(tweet, *_REPOSTED) is None:
            reposts = metrics.repost_count if metrics.retweet_count is None else metrics.retweet_count
            post.likes, post.reposts = count_of(metrics.like_count), count_of(reposts)
        parent = self._referenced(tweet, "replied_to")
        if parent is not None or tweet.in_reply_to_user_id:
            parent = parent or _Tweet()
            user_id = tweet.in_reply_to_user_id or parent.author_id
            addressee = self._account(tweet.in_reply_to_user or parent.author, user_id)
            post.reply_to = Post(parent.id, 0.0, addressee, "", "x")
        if with_quote and (quoted := self._referenced(tweet, "quoted")) is not None:
            post.quote_of = self._post(quoted, False)
        return post

    def _referenced(self, tweet: _Tweet, *kinds: str) -> _Tweet | None:
        for referenced in tweet.referenced_tweets or tweet.referenced_posts or ():
            if referenced.type in kinds:
                return self._tweets.get(referenced.id, referenced)
        return None

    def _account(self, user: _User | None, user_id: str | None) -> Account:
        if user is not None:
            user.id = user.id or user_id or ""
            return user.account()
        return self._accounts.get(user_id or "") or Account(user_id or "")
