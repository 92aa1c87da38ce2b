"""Reads Gnip's Activity Streams, in which Twitter sold its firehose and its history."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from trendtop.core.formats.fields import check_author, count_of, geotag_of, unescape
from trendtop.core.formats.links import linked_post
from trendtop.core.formats.networks.structs import Entities, Point, User, lenient_decoder, link_in
from trendtop.core.formats.times import parse_time, time_or_zero
from trendtop.core.model.events import UNKNOWN_COUNT, AccountGone, Delete, Event, Post

NAME = "Gnip activities"

_ACCOUNT_ENDINGS = ("user_delete", "user_suspend", "user_protect")


class _Named(Struct, gc=False):
    """A place, a client or a link."""

    name: str | None = field(default=None, name="displayName")
    twitter_country_code: str | None = None
    link: str | None = None


class _Actor(Struct, gc=False, rename="camel"):
    id: str = ""
    preferred_username: str | None = None
    display_name: str | None = None
    location: _Named | None = None
    summary: str | None = None
    followers_count: int | None = None
    statuses_count: int | None = None
    posted_time: str | None = None


class _Activity(Struct, gc=False, rename={"posted_time": "postedTime", "in_reply_to": "inReplyTo"}):
    id: str = ""
    verb: str = ""
    posted_time: str | None = None
    actor: _Actor | None = None
    body: str | None = None
    long_object: "_Activity | None" = None
    object: "_Activity | None" = None
    """The original of a share, or what a notice is about."""
    twitter_quoted_status: "_Activity | None" = None
    in_reply_to: _Named | None = None
    twitter_entities: Entities | None = None
    likes: int | None = field(default=None, name="favoritesCount")
    reposts: int | None = field(default=None, name="retweetCount")
    """In a share, this counts the original's."""
    twitter_lang: str | None = None
    generator: _Named | None = None
    location: _Named | None = None
    geo: Point | None = None
    """Latitude first, unlike GeoJSON."""


_read = lenient_decoder(_Activity)
_UNNAMED = _Named()


def matches(record: dict[str, Any]) -> bool:
    """Return whether a parsed record is an activity."""
    return "verb" in record and ("actor" in record or "object" in record)


def decode(raw: bytes) -> Sequence[Event]:
    """Return the post, delete or closed account in a record, if any. Raises ValueError for a bad post."""
    activity = _read(raw)
    target = activity.object
    if activity.verb == "delete" and target and target.id:
        return (Delete(_bare(target.id)),)
    if activity.verb in _ACCOUNT_ENDINGS and target and target.id:
        return (AccountGone(_bare(target.id)),)
    if activity.verb not in ("post", "share"):
        return ()
    if not activity.posted_time:
        raise ValueError("a post with no time (postedTime)")
    post = check_author(_post(activity, parse_time(activity.posted_time), activity.verb == "post"))
    if activity.verb == "share" and target:
        post.repost_of = _post(target, time_or_zero(target.posted_time), True)
        post.repost_of.reposts = count_of(activity.reposts)
    place = activity.location or _UNNAMED
    post.geotag = geotag_of((activity.geo or Point()).coordinates, place.twitter_country_code, place.name)
    return (post,)


def _post(activity: _Activity, time: float, with_quote: bool) -> Post:
    actor = activity.actor or _Actor()
    user = User(_bare(actor.id), actor.preferred_username, actor.display_name, description=actor.summary)
    user.location, user.created_at = (actor.location or _UNNAMED).name, actor.posted_time
    user.followers_count, user.statuses_count = actor.followers_count, actor.statuses_count
    text = unescape((activity.long_object or activity).body or activity.body or "")
    client = (activity.generator or _UNNAMED).name or ""
    post = Post(_bare(activity.id), time, user.account(), text, "x", activity.twitter_lang or "", client)
    post.link = link_in((activity.long_object or activity).twitter_entities)
    post.reply_to = linked_post((activity.in_reply_to or _UNNAMED).link)
    post.likes = count_of(activity.likes)
    post.reposts = count_of(activity.reposts) if activity.verb == "post" else UNKNOWN_COUNT
    if with_quote and (quoted := activity.twitter_quoted_status):
        post.quote_of = _post(quoted, time_or_zero(quoted.posted_time), False)
    return post


def _bare(prefixed_id: str) -> str:
    """Return the 7 in "tag:search.twitter.com,2005:7"."""
    return prefixed_id.rpartition(":")[2]
