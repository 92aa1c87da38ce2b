"""Holds the conversions of single fields that several formats share."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache

from trendtop.core.model.events import UNKNOWN_COUNT, Account, Geotag, Post

MAX_COUNT = 2**31 - 1
TYPED_REPOST = re.compile(r"RT @(\w+):? *")
"""The "RT @name: " that opens a repost's text. Its group is the handle."""

_TAG = re.compile(r"<[^<>]*>")


def id_of(value: str | float | None) -> str:
    """Return an id as text, or "" if it passed through floating point and may have been rounded."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 10**15 else ""
    return "" if value is None else str(value)


def count_of(value: int | None) -> int:
    """Return a count that fits 32 bits, or `UNKNOWN_COUNT` if it is missing or negative."""
    return UNKNOWN_COUNT if value is None or value < 0 else value if value < MAX_COUNT else MAX_COUNT


def unescape(text: str) -> str:
    """Undo the only three escapes that X applies; "&copy=1" in a link is no entity."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&") if "&" in text else text


def encodable(text: str) -> str:
    """Replace each half of a broken emoji, which UTF-8 cannot hold, with U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@lru_cache(maxsize=4096)
def client_name(source: str | None) -> str:
    """Return the posting app's name, without the HTML link that X wraps it in."""
    return html.unescape(_TAG.sub("", unescape(source[:1000]))).strip() if source else ""


def feed_repost(original: Post, reposter: Account, time: float) -> Post:
    """Return the repost that brought a post into a feed, which gives it no id. `time` is 0 if unknown."""
    post_id = original.id and f"repost by {reposter.id or reposter.handle} of {original.id}"
    return Post(
        post_id, time or original.time, reposter, "", original.network, repost_of=original, mentions=()
    )


def reference(post_id: str, author_id: str = "", handle: str = "") -> Post | None:
    """Return a stub for a post on X that is only referred to, or None if nothing is known of it."""
    return Post(post_id, 0.0, Account(author_id, handle), "", "x") if post_id or author_id or handle else None


def with_text(original: Post, repost_text: str) -> Post:
    """Return a reposted post. If the source left out its text, the repost's "RT @name: ..." supplies it."""
    if original.text:
        return original
    author = original.author
    if typed := TYPED_REPOST.match(repost_text):
        author, repost_text = Account(author.id, author.handle or typed[1]), repost_text[typed.end() :]
    return Post(original.id, 0.0, author, repost_text, original.network)


def check_author(post: Post) -> Post:
    """Return the post, or raise ValueError if its author has neither an id nor a handle."""
    if not (post.author.id or post.author.handle):
        raise ValueError("a post that names no author")
    return post


def geotag_of(point: Sequence[float], country: str | None, place: str | None) -> Geotag | None:
    """Return a geotag from whichever parts are valid, or None if none is.

    `point` is latitude, longitude. (0, 0) is left out, since a device without a fix reports it.
    """
    country = country.upper() if country and len(country) == 2 else ""
    if len(point) == 2 and abs(point[0]) <= 90 and abs(point[1]) <= 180 and any(point):
        return Geotag(point[0], point[1], country, place or "")
    return Geotag(None, None, country, place or "") if country or place else None
