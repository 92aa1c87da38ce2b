"""Holds the likes that came with the window's posts."""

import numpy as np

from trendtop.core.common.arrays import Indices, among, distinct, join_sorted
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import ControlEvent, Records
from trendtop.core.window.ring import RingBuffer

MAX_LIKES = 2_000_000
"""Only the latest are kept, which take 72 MB. Bluesky has three for each post or repost."""


class Likes(RingBuffer):
    """Stores a row for each like, in order of arrival. A like leaves with the post that came after it.

    The columns are those of a `LIKE` control record: `key` likes the post `liked` by the account `other`.
    The `key` of a like that was withdrawn is 0. `post` is the sequence number of the next post.
    """

    def __init__(self) -> None:
        super().__init__({"post": "i8", "key": "u8", "other": "u8", "liked": "u8", "like": "u4"})
        self._undone: list[tuple[Keys, Indices]] = []
        """The likes withdrawn since the last eviction, each with the number of the next like to come."""

    def add(self, controls: Records) -> None:
        """Take the likes and unlikes among `CONTROL` records whose `post` is a sequence number."""
        is_like, is_unlike = controls["kind"] == ControlEvent.LIKE, controls["kind"] == ControlEvent.UNLIKE
        if is_unlike.any():
            self._undone.append((_names(controls[is_unlike]), self.next + is_like.cumsum()[is_unlike]))
        if is_like.any():
            self.append(controls[is_like])

    def evict(self, first_post: int, removals: Records) -> None:
        """Drop the likes from before a post's sequence number, and withdraw those of closed accounts."""
        self.drop(max(int(np.searchsorted(self["post"], first_post)), len(self) - MAX_LIKES))
        if self._undone:
            names, numbers = map(np.concatenate, zip(*self._undone, strict=True))
            self._withdraw(_names(self), self.first + np.arange(len(self)), names, numbers)
            self._undone = []
        if len(gone := removals[removals["kind"] == ControlEvent.ACCOUNT_GONE]):
            # Likes just before the closing share its sequence number.
            self._withdraw(self["key"], self["post"], gone["key"], gone["post"] + 1)

    def _withdraw(self, column: Keys, positions: Indices, keys: Keys, limits: Indices) -> None:
        """Withdraw each like that has one of `keys` in `column`, and a position below that key's limit."""
        rows, order = among(column, keys), np.argsort(keys)
        events, owners = join_sorted(keys[order], column[rows])
        self["key"][distinct(rows[owners][positions[rows[owners]] < limits[order][events]])] = 0


def _names(likes: Records | Likes) -> Keys:
    """Return a hash of each like's account and id."""
    names: Keys = likes["key"] ^ likes["like"]
    return names
