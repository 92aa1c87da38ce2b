"""Takes the likes and follows out of a list of events, as columns.

They are most of Bluesky's events. As columns they cost nothing to pass between processes, or to pass over.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np

from trendtop.core.common.arrays import Indices, bounds_of, joined
from trendtop.core.common.hashing import keys_of
from trendtop.core.formats.unresolved import FollowEnded, FollowMade, LikeColumns
from trendtop.core.model.batch import CONTROL, ControlEvent, Records
from trendtop.core.model.events import Event, Follow, Like

_TIES = (LikeColumns, Like, Follow, FollowMade, FollowEnded)
_CODES: dict[type, int] = {kind: code for code, kind in enumerate(_TIES, 1)}


@dataclass
class Sifted:
    """Holds consecutive events, with the likes and follows apart from the rest."""

    events: list[Event]
    """Every event that is not a like or a follow."""
    ties: Records
    """A `CONTROL` record for each like and follow, whose `post` counts the `events` before it.

    Until a follow or an unfollow has been resolved, its `liked` is the key of the follow's URI.
    """
    other: int = 0
    bad: int = 0


def sift(events: Sequence[Event], other: int = 0, bad: int = 0) -> Sifted:
    """Sift some events. `other` and `bad` count the records that gave no event."""
    if {*map(type, events)}.isdisjoint(_TIES):
        return Sifted(list(events), np.zeros(0, CONTROL), other, bad)
    codes = np.fromiter(map(_CODES.get, map(type, events), repeat(0)), np.uint8, len(events))
    is_tie, in_columns = codes > 0, codes == _CODES[LikeColumns]

    def chosen(where: Any) -> list[Any]:
        return [events[at] for at in np.flatnonzero(where).tolist()]

    # Likes in columns come first, so that each stays before the event whose index it is given.
    parts = [*map(_like_records, np.flatnonzero(in_columns).tolist(), chosen(in_columns))]
    for kind in _TIES[1:]:
        if some := chosen(codes == _CODES[kind]):
            parts.append(_records(np.flatnonzero(codes == _CODES[kind]), **_columns(some)))
    ties = joined(parts)
    ties = ties.take(np.argsort(ties["post"], kind="stable"))
    ties["post"] = bounds_of(~is_tie)[ties["post"]]
    return Sifted(chosen(~is_tie), ties, other, bad)


def unresolved_follows(ties: Records) -> Any:
    """Return whether each `CONTROL` record is a follow or an unfollow that has not been resolved."""
    return (ties["kind"] < ControlEvent.LIKE) & (ties["liked"] != 0)


def _records(places: Indices, **columns: Any) -> Records:
    """Make `CONTROL` records of some ties, whose `post` is for now their place among the events."""
    records = np.zeros(len(places), CONTROL)
    for name, column in (columns | {"post": places}).items():
        records[name] = column
    return records


def _like_records(place: int, likes: LikeColumns) -> Records:
    columns = _like_columns(likes.liker, likes.author, likes.post, likes.id)
    records = _records(place - np.array(likes.later), kind=ControlEvent.LIKE, **columns)
    return records.compress(records["other"] != 0)


def _like_columns(*names: list[str]) -> dict[str, Any]:
    """Return the `CONTROL` fields for some likes' likers, authors, posts and ids."""
    return dict(zip(("key", "other", "liked", "like"), map(keys_of, names), strict=True))


def _columns(events: list[Any]) -> dict[str, Any]:
    """Return the `CONTROL` fields of one or more events, which are all of the same one of `_TIES`."""
    match events[0]:
        case Like():
            kinds = np.where([each.undone for each in events], ControlEvent.UNLIKE, ControlEvent.LIKE)
            fields = ([*map(attrgetter(name), events)] for name in ("liker", "author", "post", "id"))
            return {"kind": kinds, **_like_columns(*fields)}
        case FollowEnded():
            return {
                "kind": ControlEvent.UNFOLLOW,
                "key": keys_of([each.uri.split("/")[2] for each in events]),
                "liked": keys_of([each.uri for each in events]),
            }
    accounts = {
        "key": keys_of([each.follower for each in events]),
        "other": keys_of([each.followed for each in events]),
    }
    if type(events[0]) is FollowMade:
        return accounts | {"kind": ControlEvent.FOLLOW, "liked": keys_of([each.uri for each in events])}
    undone = [each.undone for each in events]
    return accounts | {"kind": np.where(undone, ControlEvent.UNFOLLOW, ControlEvent.FOLLOW)}
