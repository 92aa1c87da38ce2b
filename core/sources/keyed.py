"""Gives every event of a batch, post or control event, a key that fixes its position in the final order.

A sort key is a time and then a serial number, which tells the file and the position in it. Keys do not depend
on where a file was cut into batches, so neither does any order made from them. "Events" here are a batch's
posts and control events together, in the order in which they came.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trendtop.core.common.arrays import Floats, Indices
from trendtop.core.model.batch import Batch, ControlEvent

T = TypeVar("T", bound=np.generic)
SortKey: TypeAlias = tuple[float, int]

SERIALS_PER_FILE = 1 << 40


@dataclass(frozen=True)
class KeyedBatch:
    """A batch and its events' sort keys: `times` and `serials` both have the shape (events,)."""

    batch: Batch
    times: Floats
    serials: Indices

    def __len__(self) -> int:
        return len(self.times)

    def key(self, index: int) -> SortKey:
        """Return one event's sort key."""
        return float(self.times[index]), int(self.serials[index])

    def order(self) -> Indices:
        """Return the indices that would sort the events, of shape (events,)."""
        return np.lexsort((self.serials, self.times))

    def take(self, chosen: Indices, *, counts: bool) -> Self:
        """Return the chosen events with their keys, as `take_events` does."""
        batch = take_events(self.batch, chosen, counts=counts)
        return type(self)(batch, self.times[chosen], self.serials[chosen])

    def split(self, key: SortKey) -> tuple[Self, Self]:
        """Sort the events, and return those up to and including `key`, and the rest."""
        time, serial = key
        order = self.order()
        count = np.where(self.times == time, self.serials <= serial, self.times < time).sum()
        return self.take(order[:count], counts=True), self.take(order[count:], counts=False)

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        """Put one or more keyed batches end to end."""
        return cls(
            Batch.join([keyed.batch for keyed in batches]),
            np.concatenate([keyed.times for keyed in batches]),
            np.concatenate([keyed.serials for keyed in batches]),
        )


def take_events(batch: Batch, chosen: Indices, *, counts: bool) -> Batch:
    """Return the events with these indices, in this order. `other` and `bad` are kept only if `counts`."""
    positions = control_positions(batch)
    controls_before = np.searchsorted(positions, chosen)
    is_control = np.append(positions, -1)[controls_before] == chosen
    controls = batch.controls[controls_before[is_control]]
    controls["post"] = np.cumsum(~is_control)[is_control]
    posts = replace(batch, controls=controls[:0]).take((chosen - controls_before)[~is_control], last=counts)
    return _compacted(replace(posts, controls=controls))


def is_empty(batch: Batch) -> bool:
    """Return whether a batch has nothing at all: no events, no gaps and no counts."""
    return not (len(batch) or len(batch.controls) or batch.gaps or batch.other or batch.bad)


def control_positions(batch: Batch) -> Indices:
    """Return each control event's index among the batch's events, of shape (controls,)."""
    return np.arange(len(batch.controls)) + batch.controls["post"].astype(np.int64)


def per_event(batch: Batch, per_post: NDArray[T], per_control: ArrayLike) -> NDArray[T]:
    """Interleave a column of shape (posts,) with one of shape (controls,), or a scalar, to give (events,)."""
    return np.insert(per_post, batch.controls["post"], per_control)


def _compacted(batch: Batch) -> Batch:
    """Drop the values and profiles that nothing refers to, or a merge would carry them along for ever.

    This renumbers the batch's arrays in place.
    """
    used = np.zeros(len(batch.vocabulary), np.bool_)
    columns = [*batch.values.values(), batch.evidence["value"]]
    used[0] = True
    for column in columns:
        used[column] = True
    renumbered = np.cumsum(used) - 1
    for column in columns:
        column[:] = renumbered[column]
    profiled = batch.controls["kind"] == ControlEvent.PROFILE
    profiles = [batch.profiles[index] for index in batch.controls["other"][profiled].tolist()]
    batch.controls["other"][profiled] = np.arange(len(profiles))
    vocabulary = [batch.vocabulary[index] for index in np.flatnonzero(used).tolist()]
    return replace(batch, vocabulary=vocabulary, profiles=profiles)
