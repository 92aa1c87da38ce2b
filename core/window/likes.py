"""Holds the likes that came with the window's posts."""

import numpy as np

from trendtop.core.common.arrays import Indices, among, join_sorted
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import ControlEvent, Records
from trendtop.core.window.buffers import RowBuffer

MAX_LIKES = 2_000_000
"""Only the latest are kept, which take 72 MB. Bluesky has three for each post or repost."""


class Likes(RowBuffer):
    """Stores a row for each like, in order of arrival. A like leaves with the post that came after it.

    The columns are those of a `LIKE` control record: `key` likes the post `liked` by the account `other`.
    The `key` of a like that was withdrawn is 0. `post` is the sequence number of the next post.
    """

    def __init__(self) -> None:
        super().__init__({"post": "i8", "key": "u8", "other": "u8", "liked": "u8", "like": "u4"})
        self._withdrawals: list[tuple[Keys, Indices]] = []
        """Since the last eviction: the `_names` of likes, or closed accounts, with the next like's number."""

    def add(self, controls: Records) -> None:
        """Take the likes, unlikes and closed accounts among `CONTROL` records with sequence numbers."""
        kinds = controls["kind"]
        is_like = kinds == ControlEvent.LIKE
        withdraws = (kinds == ControlEvent.UNLIKE) | (kinds == ControlEvent.ACCOUNT_GONE)
        if withdraws.any() and (len(self) or is_like.any()):
            self._withdrawals.append((_names(controls[withdraws]), self.next + is_like.cumsum()[withdraws]))
        if is_like.any():
            self.append(controls.compress(is_like))

    def evict(self, first_post: int) -> None:
        """Drop the likes from before the post with this sequence number, and apply the withdrawals."""
        self.drop(max(int(np.searchsorted(self["post"], first_post)), len(self) - MAX_LIKES))
        if not self._withdrawals:
            return
        names, limits = map(np.concatenate, zip(*self._withdrawals, strict=True))
        order, self._withdrawals = np.argsort(names), []
        for column in (_names(self), self["key"]):
            rows = among(column, names)
            events, owners = join_sorted(names[order], column[rows])
            self["key"][rows[owners][self.first + rows[owners] < limits[order][events]]] = 0


def _names(likes: Records | Likes) -> Keys:
    """Return a hash of each like's account and id. A closing has no id, and so gives the account's key."""
    names: Keys = likes["key"] ^ likes["like"]
    return names
