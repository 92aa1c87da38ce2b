"""Passes lists of events between processes in under half the time that `pickle` alone takes."""

from typing import Any, TypeVar

import msgspec

from trendtop.core.model.events import Event, Post

Item = TypeVar("Item", bound=Event)

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(list[Post | None]).decode


class PackedList(list[Item]):
    """A list of events whose posts are pickled as one MessagePack array. It unpickles as a plain list."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Given attributes may be of types that `Post` does not declare.
        events: list[Event] = [*self]
        posts = [event if type(event) is Post and not event.attributes else None for event in events]
        return _unpacked, (_pack(posts), [self[at] for at, post in enumerate(posts) if post is None])


def _unpacked(packed: bytes, others: list[Event]) -> list[Event]:
    rest = iter(others)
    return [next(rest) if post is None else post for post in _unpack(packed)]
