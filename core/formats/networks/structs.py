"""Holds the structs that several of X's formats share, and a forgiving way to decode them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

import msgspec
from msgspec import Struct

from trendtop.core.formats.fields import count_of, id_of
from trendtop.core.formats.times import time_or_zero
from trendtop.core.model.events import Account

T = TypeVar("T")

Id: TypeAlias = int | str | float | None
"""An id as tools write it; `id_of` makes it text."""


class Point(Struct, gc=False):
    """Holds a latitude and a longitude, in the order that its format chose."""

    coordinates: tuple[float, ...] = ()


class _Link(Struct, gc=False):
    expanded_url: str | None = None


class Entities(Struct, gc=False):
    """Holds where a post's links lead. Its text has only their t.co addresses, which differ in each post."""

    urls: tuple[_Link, ...] = ()


def link_in(entities: Entities | None) -> str:
    """Return where the first link leads, or "" if there is none."""
    return (entities.urls[0].expanded_url or "") if entities is not None and entities.urls else ""


class User(Struct, gc=False):
    """Holds an account's profile. A format that has other names for some fields declares those again."""

    id: Id = None
    username: str | None = None
    name: str | None = None
    location: str | None = None
    description: str | None = None
    followers_count: int | None = None
    statuses_count: int | None = None
    created_at: str | float | None = None

    def account(self) -> Account:
        """Return the profile as an `Account`."""
        return Account(
            self.id if type(self.id) is str else id_of(self.id),
            self.username or "",
            self.name or "",
            self.location or "",
            self.description or "",
            count_of(self.followers_count),
            count_of(self.statuses_count),
            created=time_or_zero(self.created_at),
        )


def at_path(value: Any, path: str, kind: type | None = None) -> Any:
    """Return the field of parsed JSON with this dotted name, or None if there is none of that kind."""
    for key in path.split(".") if path else ():
        if type(value) is not dict:
            return None
        value = value.get(key)
    return value if kind is None or type(value) is kind else None


def lenient_decoder(shape: type[T]) -> Callable[[bytes], T]:
    """Return a function that decodes JSON to a struct, without losing a post over a field of the wrong type.

    Such a field is converted if its meaning is plain, and otherwise left out. So every field of `shape`, and
    of the structs within it, needs a default. The function raises ValueError if the JSON is not an object.
    """
    decode_exactly = msgspec.json.Decoder(shape, strict=False).decode

    def convert(record: Any) -> T:
        return msgspec.convert(record, shape, strict=False)

    def decode(raw: bytes) -> T:
        try:
            return decode_exactly(raw)
        except msgspec.ValidationError:
            return convert(_accepted(msgspec.json.decode(raw), convert))

    return decode


def _accepted(value: Any, check: Callable[[Any], object]) -> Any:
    """Return as much of a value as `check` takes without a ValidationError, or None if it takes nothing."""
    if type(value) is dict and len(value) == 1 and next(iter(value)).startswith("$"):
        (value,) = value.values()  # MongoDB's {"$numberLong": "7"} and {"$date": ...}
    with suppress(msgspec.ValidationError):
        check(value)
        return value
    with suppress(msgspec.ValidationError):
        if isinstance(value, dict):
            check({})
            fields = {key: _accepted(value[key], lambda part: check({key: part})) for key in value}  # noqa: B023
            return {key: part for key, part in fields.items() if part is not None}
        if isinstance(value, list):
            check([])
            items = (_accepted(item, lambda part: check([part])) for item in value)
            return [item for item in items if item is not None]
        if type(value) is int:
            check(str(value))
            return str(value)
    return None
