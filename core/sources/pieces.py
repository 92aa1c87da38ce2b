"""Batches in which every event, post or notice, carries its place in the final order.

A place is a time and then a serial number, which tells the file and the position in it. Since places do not
depend on where a file was cut into batches, neither does any order made from them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trendtop.core.arrays import Floats, Indices, Mask
from trendtop.core.batch import Batch, Notice

T = TypeVar("T", bound=np.generic)
Place: TypeAlias = tuple[float, int]

SERIALS_A_FILE = 1 << 40


@dataclass(frozen=True)
class Piece:
    batch: Batch
    times: Floats
    serials: Indices

    def __len__(self) -> int:
        return len(self.times)

    def place(self, index: int) -> Place:
        return float(self.times[index]), int(self.serials[index])

    def order(self) -> Indices:
        return np.lexsort((self.serials, self.times))

    def up_to(self, place: Place) -> Mask:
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
    notice_places = places_of_notices(batch)
    notices_before = np.searchsorted(notice_places, chosen)
    is_notice = np.append(notice_places, -1)[notices_before] == chosen
    notices = batch.notices[notices_before[is_notice]]
    notices["post"] = np.cumsum(~is_notice)[is_notice]
    posts = replace(batch, notices=notices[:0]).take((chosen - notices_before)[~is_notice], last=counts)
    return _compacted(replace(posts, notices=notices))


def places_of_notices(batch: Batch) -> Indices:
    """Their indices among the batch's events."""
    return np.arange(len(batch.notices)) + batch.notices["post"].astype(np.int64)


def of_events(batch: Batch, of_posts: NDArray[T], of_notices: ArrayLike) -> NDArray[T]:
    """One column for both, in the order in which they came."""
    return np.insert(of_posts, batch.notices["post"], of_notices)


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
    profiled = batch.notices["kind"] == Notice.PROFILE
    profiles = [batch.profiles[index] for index in batch.notices["other"][profiled].tolist()]
    batch.notices["other"][profiled] = np.arange(len(profiles))
    vocabulary = [batch.vocabulary[index] for index in np.flatnonzero(used).tolist()]
    return replace(batch, vocabulary=vocabulary, profiles=profiles)
