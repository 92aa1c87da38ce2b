"""Reads what Bluesky's API answers: post views, feeds, threads and an account's own records.

The Python SDK dumps the same shapes with snake_case names, and with null for whatever is absent.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from trendtop.core.formats.fields import feed_repost
from trendtop.core.formats.networks import bluesky_lookups
from trendtop.core.formats.networks.bluesky_records import INVALID_HANDLE, POST_URI
from trendtop.core.formats.networks.structs import at_path
from trendtop.core.formats.times import time_or_zero
from trendtop.core.model.events import Event, Post

NAME = "Bluesky post views"

_read_view = msgspec.json.Decoder(bluesky_lookups.PostView, strict=False).decode


def matches(record: dict[str, Any]) -> bool:
    """Return whether a parsed record is a post view, an item of a feed, or a thread."""
    return any(_is_view(at_path(record, path)) for path in ("", "post", "thread.post"))


def decode(raw: bytes) -> Sequence[Event]:
    """Return the post or repost in a record, or every post of a thread. Raises ValueError for a bad one."""
    record = msgspec.json.decode(raw, type=dict)
    if not matches(record):
        return ()
    record = _as_the_api_writes(record)
    if _is_view(record):
        return (_dated(_post(record)),)
    if "reason" not in record or "by" not in (reason := _object(record["reason"])):
        return [*_thread(record.get("thread", record))]
    reposter = bluesky_lookups.looked_up_profile(
        msgspec.convert(reason["by"], bluesky_lookups.ProfileView, strict=False)
    )
    time = time_or_zero(at_path(reason, "indexedAt", str))
    return (_dated(feed_repost(_post(record["post"]), reposter.account, time)),)


def _is_view(value: Any) -> bool:
    has_record = at_path(value, "record", dict) or at_path(value, "value", dict)
    return bool(has_record and POST_URI.match(at_path(value, "uri", str) or ""))


def _object(value: Any) -> dict[str, Any]:
    return value if type(value) is dict else {}


def _thread(node: Any) -> Iterator[Post]:
    """Yield a node's post, and those above and below it. A feed's `reply` is context, and no part of it."""
    if parent := at_path(node, "parent", dict):
        yield from _thread(parent)
    if _is_view(view := at_path(node, "post")):
        post = _dated(_post(view))
        if post.reply_to:
            post.reply_to.author.handle = _handle(at_path(node, "reply.parent.author.handle", str))
        yield post
    for reply in at_path(node, "replies", list) or ():
        yield from _thread(reply)


def _post(view: dict[str, Any]) -> Post:
    record = view.get("record") or view["value"]
    author = {"did": view["uri"].split("/")[2]} | _object(view.get("author"))
    counts = {name: at_path(view, name, int) for name in ("likeCount", "repostCount")}
    whole = _read_view(msgspec.json.encode(view | counts | {"record": record, "author": author}))
    post = bluesky_lookups.looked_up_post(whole)
    post.author.created = time_or_zero(at_path(author, "createdAt", str))
    # Bluesky sorts a post by its own date, unless that is later than when the server saw it.
    post.time = min(filter(None, (time_or_zero(at_path(record, "createdAt", str)), post.time)), default=0.0)
    for path in ("embed.record", "embed.record.record"):
        if post.quote_of and _is_view(quoted := at_path(view, path)):
            with suppress(ValueError):
                post.quote_of = _post(quoted)
    return post


def _dated(post: Post) -> Post:
    if not post.time:
        raise ValueError("a post with no time (createdAt)")
    return post


def _handle(handle: str | None) -> str:
    return handle if handle and handle != INVALID_HANDLE else ""


def _as_the_api_writes(value: Any) -> Any:
    if type(value) is dict:
        return {_camel_case(key): _as_the_api_writes(each) for key, each in value.items() if each is not None}
    return [*map(_as_the_api_writes, value)] if type(value) is list else value


@lru_cache(1024)
def _camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda letter: letter[1].upper(), name)
