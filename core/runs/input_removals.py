"""Learns what a whole input withdraws, so that a result which quotes its earlier posts can leave them out."""

from collections.abc import Iterable, Iterator
from math import inf

import numpy as np

from trendtop.core.common.arrays import Floats, Mask, distinct, locate
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import Batch, ControlEvent, Flag


class InputRemovals:
    """Passes on the batches of an input up to the time `end`, and notes its removals to its very end."""

    def __init__(self, batches: Iterable[Batch], end: float = inf) -> None:
        self._batches, self._end = batches, end
        self._posts: list[Keys] = [np.zeros(0, np.uint64)]
        self._accounts: dict[int, float] = {}
        """When each was closed, since it may open again; infinity if it asked not to be shown."""
        self._latest = -inf

    def __iter__(self) -> Iterator[Batch]:
        for batch in self._batches:
            self._note(batch)
            early = batch.times < self._end
            if early.all() and (len(batch) or self._latest < self._end):
                yield batch
            elif early.any():
                yield batch.take(np.flatnonzero(early))

    def covers(self, posts: Keys, writers: Keys, times: Floats) -> Mask:
        """Tell which posts have gone, given their keys, their authors' and their times; all of shape (n,)."""
        if len(self._posts) > 1:
            self._posts = [distinct(np.concatenate(self._posts))]
        closed = np.array([self._accounts.get(writer, -inf) for writer in writers.tolist()])
        gone: Mask = (locate(self._posts[0], posts) >= 0) | (times <= closed)
        return gone

    def _note(self, batch: Batch) -> None:
        controls = batch.controls[batch.controls["key"] != 0]
        kinds, clocks = controls["kind"], np.maximum.accumulate(np.append(self._latest, batch.times))
        self._latest = clocks[-1]
        self._posts.append(controls["key"][kinds <= ControlEvent.SUPERSEDE])
        for key, post in controls[kinds == ControlEvent.ACCOUNT_GONE][["key", "post"]].tolist():
            self._accounts[key] = max(self._accounts.get(key, -inf), clocks[post])
        profiles = controls[kinds == ControlEvent.PROFILE][["key", "other"]].tolist()
        hiding = batch.posts["author"][batch.posts["flags"] & Flag.HIDDEN_AUTHOR.value != 0].tolist()
        hiding += [key for key, index in profiles if batch.profiles[index].hidden]
        self._accounts |= dict.fromkeys(hiding, inf)
