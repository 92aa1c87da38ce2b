"""Takes the likes and follows out of a list of events, as columns.

They are most of Bluesky's events. As columns they cost nothing to pass between processes, or to pass over.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np

from trendtop.core.common.arrays import Indices, bounds_of, either, joined
from trendtop.core.common.hashing import Keys, keys_of, scramble
from trendtop.core.formats.unresolved import FollowEnded, FollowMade, TieColumns
from trendtop.core.model.batch import CONTROL, ControlEvent, Records
from trendtop.core.model.events import Event, Follow, Like

_TIES = (TieColumns, Like, Follow, FollowMade, FollowEnded)
_CODES: dict[type, int] = {kind: code for code, kind in enumerate(_TIES, 1)}


@dataclass
class Sifted:
    """Holds consecutive events, with the likes and follows apart from the rest."""

    events: list[Event]
    """Every event that is not a like or a follow."""
    ties: Records
    """A `CONTROL` record for each like and follow, whose `post` counts the `events` before it.

    Until a follow or an unfollow has been resolved, its `liked` is a key of the follow's record.
    """
    other: int = 0
    bad: int = 0


def sift(events: Sequence[Event], other: int = 0, bad: int = 0) -> Sifted:
    """Sift some events. `other` and `bad` count the records that gave no event."""
    if {*map(type, events)}.isdisjoint(_TIES):
        return Sifted(list(events), np.zeros(0, CONTROL), other, bad)
    codes = np.fromiter(map(_CODES.get, map(type, events), repeat(0)), np.uint8, len(events))
    is_tie, in_columns = codes > 0, codes == _CODES[TieColumns]

    def chosen(where: Any) -> list[Any]:
        return [events[at] for at in np.flatnonzero(where).tolist()]

    # Ties in columns come first, so that each stays before the event whose index it is given.
    parts = [*map(_column_records, np.flatnonzero(in_columns).tolist(), chosen(in_columns))]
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


def _column_records(place: int, ties: TieColumns) -> Records:
    actors, targets, posts, ids = map(keys_of, (ties.actor, ties.target, ties.post, ties.id))
    is_like = posts != 0
    records = _records(
        place - ties.events + np.array(ties.earlier),
        kind=np.where(is_like, ControlEvent.LIKE.value, ControlEvent.FOLLOW.value),
        key=actors,
        other=targets,
        liked=either(is_like, posts, _follow_keys(actors, ids)),
        like=ids * is_like,
    )
    return records.compress(targets != 0)


def _follow_keys(followers: Keys, ids: Keys) -> Keys:
    return followers ^ scramble(ids)


def _columns(events: list[Any]) -> dict[str, Any]:
    """Return the `CONTROL` fields of one or more events, which are all of the same one of `_TIES`."""

    def keys(name: str) -> Keys:
        return keys_of([*map(attrgetter(name), events)])

    def kinds(made: ControlEvent, undone: ControlEvent) -> Any:
        return np.where([each.undone for each in events], undone, made)

    if isinstance(events[0], Like):
        fields = {"key": "liker", "other": "author", "liked": "post", "like": "id"}
        return {"kind": kinds(ControlEvent.LIKE, ControlEvent.UNLIKE)} | {
            field: keys(name) for field, name in fields.items()
        }
    columns: dict[str, Any] = {"key": keys("follower")}
    if isinstance(events[0], Follow):
        return columns | {
            "kind": kinds(ControlEvent.FOLLOW, ControlEvent.UNFOLLOW),
            "other": keys("followed"),
        }
    columns["liked"] = _follow_keys(columns["key"], keys("id"))
    if isinstance(events[0], FollowMade):
        return columns | {"kind": ControlEvent.FOLLOW, "other": keys("followed")}
    return columns | {"kind": ControlEvent.UNFOLLOW}
