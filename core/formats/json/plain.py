"""Reads plain posts: trendtop's own JSON format, for streams of no known network."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import msgspec
from msgspec import UNSET, Struct, UnsetType

from trendtop.core.formats.errors import quoted
from trendtop.core.formats.limits import MAX_ATTRIBUTES, MAX_NAMES, MAX_PATH_DEPTH
from trendtop.core.formats.times import parse_time, time_or_zero
from trendtop.core.model.events import Account, Event, GivenValue, Post

NAME = "plain posts"

_Name: TypeAlias = str | int | float
REQUIRED = frozenset({"time", "author", "text"})
OWN_FIELDS = frozenset({"topics", "repost_of", "quote_of", "attributes"})
"""A record with one of these was surely written as a plain post."""


class _Reference(Struct, gc=False):
    id: _Name | None = None
    author: _Name | None = None
    time: str | float | None = None
    text: str | None = None


class _Record(Struct, gc=False):
    time: str | float | None = None
    author: _Name | None = None
    text: _Name | UnsetType | None = UNSET
    id: _Name | None = None
    topics: list[_Name | None] | str | None = None
    mentions: list[_Name | None] | str | int | None = None
    repost_of: _Reference | _Name | None = None
    quote_of: _Reference | _Name | None = None
    reply_to: _Reference | _Name | None = None
    attributes: dict[str, Any] | None = None


FIELDS = frozenset(_Record.__struct_fields__)
# Users write this format themselves, so a field of the wrong type is reported and not left out.
_DECODER = msgspec.json.Decoder(_Record)


def matches(record: dict[str, Any]) -> bool:
    """Return whether a parsed record has at least two of the three required fields."""
    return len(REQUIRED.intersection(record)) >= 2


def decode(raw: bytes) -> Sequence[Event]:
    """Return the one post in a record, or raise ValueError."""
    return (_post(_DECODER.decode(raw)),)


def decode_all(chunk: bytes | memoryview, unused: tuple[str, ...] = ()) -> tuple[list[Event], int]:
    """Return the posts of many lines, and 0 other records.

    Raises ValueError at a bad line, and at a further field that is not among the `unused`, since its name
    might be a usual one, such as "location".
    """
    return [_post(record) for record in _bulk_decoder(unused).decode_lines(chunk)], 0


@lru_cache(16)
def _bulk_decoder(unused: tuple[str, ...]) -> msgspec.json.Decoder[Any]:
    fields = [
        (f"_{at}", msgspec.Raw, msgspec.field(default=b"", name=name)) for at, name in enumerate(unused)
    ]
    return msgspec.json.Decoder(
        msgspec.defstruct("_Bulk", fields, bases=(_Record,), forbid_unknown_fields=True)
    )


def _post(record: _Record) -> Post:
    author = _text(record.author)
    if record.time is None or not author or record.text is UNSET:
        absent = "time" if record.time is None else "text" if author else "author"
        raise ValueError(f'a post with no "{absent}"; plain posts need "time", "author" and "text"')
    post = Post(_text(record.id), parse_time(record.time), _account(author), _text(record.text))
    if record.topics is not None:
        post.topics = _names(record.topics, "topics")
    if record.mentions is not None:
        post.mentions = [_account(name) for name in _names(record.mentions, "mentions")]
    post.repost_of = _referred(record.repost_of)
    post.quote_of = _referred(record.quote_of)
    post.reply_to = _referred(record.reply_to)
    if record.attributes:
        post.attributes = _attributes(record.attributes)
    return post


def _text(value: _Name | None) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else str(value).lower().removesuffix(".0")


def _account(name: str) -> Account:
    return Account(name, name.removeprefix("@"))


def _names(given: list[_Name | None] | str | int, field: str) -> list[str]:
    values = given if isinstance(given, list) else [given]
    if len(values) > MAX_NAMES:
        raise ValueError(f"{len(values):,} {field} in one post; the limit is {MAX_NAMES:,}")
    return [name for value in values if (name := _text(value))]


def _referred(given: _Reference | _Name | None) -> Post | None:
    if given is None:
        return None
    known = given if isinstance(given, _Reference) else _Reference(given)
    post_id, author = _text(known.id), _text(known.author)
    if not (post_id or author):
        return None
    return Post(post_id, time_or_zero(known.time), _account(author), known.text or "")


def _attributes(given: dict[str, Any]) -> dict[str, GivenValue]:
    if len(given) > MAX_ATTRIBUTES:
        raise ValueError(f"{len(given):,} attributes in one post; the limit is {MAX_ATTRIBUTES}")
    return {
        name: value if type(value) is str else _value(name, value)
        for name, value in given.items()
        if value is not None
    }


def _value(name: str, value: Any) -> GivenValue:
    if isinstance(value, bool):
        return _text(value)
    if isinstance(value, int | float):
        return value if abs(value) <= 2**53 else _text(value)
    if isinstance(value, dict) or any(isinstance(level, dict | list) for level in value):
        raise ValueError(f"the attribute {quoted(name)} is nested; give one value or a list of names")
    if len(value) > MAX_PATH_DEPTH:
        raise ValueError(f"the attribute {quoted(name)} has too many levels; the limit is {MAX_PATH_DEPTH}")
    levels = [_text(level) for level in value]
    # What lies below an unknown level cannot be put in the hierarchy.
    return levels[: levels.index("")] if "" in levels else levels
