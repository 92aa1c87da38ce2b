"""Batches in which every event, post or notice, carries its place in the final order.

A place is a time and then a serial number, which tells the file and the position in it. Since places do not
depend on where a file was cut into batches, neither does any order made from them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trendtop.core.common.arrays import Floats, Indices, Mask
from trendtop.core.model.batch import Batch, ControlEvent

T = TypeVar("T", bound=np.generic)
SortKey: TypeAlias = tuple[float, int]

SERIALS_A_FILE = 1 << 40


@dataclass(frozen=True)
class KeyedBatch:
    batch: Batch
    times: Floats
    serials: Indices

    def __len__(self) -> int:
        return len(self.times)

    def place(self, index: int) -> SortKey:
        return float(self.times[index]), int(self.serials[index])

    def order(self) -> Indices:
        return np.lexsort((self.serials, self.times))

    def up_to(self, place: SortKey) -> Mask:
        time, serial = place
        return np.where(self.times == time, self.serials <= serial, self.times < time)

    def take(self, chosen: Indices, *, counts: bool) -> Self:
        return type(self)(
            take_events(self.batch, chosen, counts=counts), self.times[chosen], self.serials[chosen]
        )

    @classmethod
    def join(cls, pieces: Sequence[Self]) -> Self:
        return cls(
            Batch.join([piece.batch for piece in pieces]),
            np.concatenate([piece.times for piece in pieces]),
            np.concatenate([piece.serials for piece in pieces]),
        )


def take_events(batch: Batch, chosen: Indices, *, counts: bool) -> Batch:
    """These events in this order, with `other` and `bad` only if `counts`."""
    control_places = control_positions(batch)
    controls_before = np.searchsorted(control_places, chosen)
    is_control = np.append(control_places, -1)[controls_before] == chosen
    controls = batch.controls[controls_before[is_control]]
    controls["post"] = np.cumsum(~is_control)[is_control]
    posts = replace(batch, controls=controls[:0]).take((chosen - controls_before)[~is_control], last=counts)
    return _compacted(replace(posts, controls=controls))


def control_positions(batch: Batch) -> Indices:
    """Their indices among the batch's events."""
    return np.arange(len(batch.controls)) + batch.controls["post"].astype(np.int64)


def of_events(batch: Batch, of_posts: NDArray[T], of_controls: ArrayLike) -> NDArray[T]:
    """One column for both, in the order in which they came."""
    return np.insert(of_posts, batch.controls["post"], of_controls)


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
