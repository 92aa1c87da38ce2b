"""Reads what X's own web client receives, as Zeeschuimer and scrapers save it.

That is GraphQL responses, single results from them, and the "adaptive" search responses before 2023. Each
holds a v1.1 status under `legacy`, with some fields moved elsewhere, and is read as that status.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from trendtop.core.formats.errors import PartlyBad
from trendtop.core.formats.networks import twitter
from trendtop.core.formats.networks.structs import at_path
from trendtop.core.model.events import Event

NAME = "X web client"

# For each field of v1.1, where X has moved it to.
_STATUS_FIELDS = {
    "id_str": "rest_id",
    "source": "source",
    "full_text": "note_tweet.note_tweet_results.result.text",
}
_USER_FIELDS = {
    "id_str": "rest_id",
    "screen_name": "core.screen_name",
    "name": "core.name",
    "created_at": "core.created_at",
    "location": "location.location",
    "description": "profile_bio.description",
    "followers_count": "relationship_counts.followers",
    "statuses_count": "tweet_counts.tweets",
}
_USER = ("core.user_results.result", "core.user_result.result", "user")
_EMBEDDED = {
    "retweeted_status": ("legacy.retweeted_status_result.result", "retweeted_status_result.result"),
    "quoted_status": ("quoted_status_result.result", "legacy.quoted_status_result.result"),
}
_MAX_EMBEDDING = 2
"""A repost of a quote holds two posts."""


def matches(record: dict[str, Any]) -> bool:
    """Return whether a parsed record holds, at any depth, a post as the web client receives it."""
    return next(_statuses(record), None) is not None


def decode(raw: bytes) -> Sequence[Event]:
    """Return a record's posts. Raises `PartlyBad` if some of them cannot be read."""
    events: list[Event] = []
    reasons = []
    for status in _statuses(msgspec.json.decode(raw)):
        try:
            events += twitter.decode(msgspec.json.encode(status))
        except ValueError as error:
            reasons.append(str(error))
    if reasons:
        raise PartlyBad(events, reasons)
    return events


def _statuses(value: Any) -> Iterator[dict[str, Any]]:
    """Yield the outermost posts in a value, as v1.1 statuses. Those that they repost or quote stay inside."""
    if type(value) is dict and _is_result(value):
        yield _status(value, _MAX_EMBEDDING)
    elif type(value) is dict and type(objects := value.get("globalObjects")) is dict:
        yield from _adaptive(at_path(objects, "tweets", dict) or {}, at_path(objects, "users", dict) or {})
    else:
        for inner in value.values() if type(value) is dict else value if type(value) is list else ():
            if type(inner) in (dict, list):
                yield from _statuses(inner)


def _is_result(value: Any) -> bool:
    legacy = at_path(value, "legacy", dict) or {}
    return "full_text" in legacy or "user_id_str" in legacy


def _status(result: dict[str, Any], depth: int) -> dict[str, Any]:
    status = _with_moved_fields(result, _STATUS_FIELDS)
    user = _with_moved_fields(_first(result, _USER) or {}, _USER_FIELDS)
    status["user"] = {"id_str": status.get("user_id_str")} | user
    for name, paths in _EMBEDDED.items():
        # A post with limited visibility is wrapped once more.
        inner = _first(result, [f"{path}.tweet" for path in paths] + [*paths])
        if depth and _is_result(inner):
            status[name] = _status(inner, depth - 1)
    return status


def _with_moved_fields(result: Any, moved: dict[str, str]) -> dict[str, Any]:
    found = {name: value for name, path in moved.items() if (value := at_path(result, path)) is not None}
    return (at_path(result, "legacy", dict) or at_path(result, "", dict) or {}) | found


def _first(value: Any, paths: Sequence[str]) -> Any:
    return next((found for path in paths if (found := at_path(value, path)) is not None), None)


def _adaptive(tweets: dict[str, Any], users: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Join the posts of an adaptive response, which are listed by id, to their authors and originals."""
    joined = {
        key: tweet
        | {"user": users.get(str(tweet.get("user_id_str"))) or {"id_str": tweet.get("user_id_str")}}
        for key, tweet in tweets.items()
        if type(tweet) is dict
    }
    for tweet in joined.values():
        yield tweet | {name: joined.get(str(tweet.get(f"{name}_id_str"))) for name in _EMBEDDED}
