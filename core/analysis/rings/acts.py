"""Defines `Acts`, the table of which account did which item, on which every test for a ring works."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Indices, Mask, bounds_of


class Acts(NamedTuple):
    """Lists distinct pairs of an account and an item. Every array has shape (acts,)."""

    accounts: Indices
    """Indices into the keys of `RingPosts.accounts`."""
    items: Indices
    """Small numbers, which mean something only within this table."""
    rows: Indices
    """The account's first post with the item."""
    times: Indices
    """How many posts of the account have it."""

    @classmethod
    def shared(cls, authors: Indices, rows: Indices, keys: NDArray[Any], min_accounts: int) -> Self:
        """Tabulate the items of at least `min_accounts`, in order of item and account.

        `authors` has each post's account. The post at each of `rows` has the item at that place in `keys`.
        """
        items, posts = np.unique(keys, return_inverse=True, return_counts=True)[1:]
        kept = np.flatnonzero((posts >= min_accounts)[items])
        pairs = items[kept] << 32 | authors[rows[kept]]
        pairs, first, times = np.unique(pairs, return_index=True, return_counts=True)
        acts = cls(
            pairs & 0xFFFF_FFFF, pairs >> 32, rows[kept[first]].astype(np.int32), times.astype(np.int32)
        )
        return acts.only(acts.sizes() >= min_accounts)

    @classmethod
    def join(cls, tables: Sequence[Self]) -> Self:
        """Concatenate one or more tables, keeping their items apart."""
        offsets = bounds_of([table.items.max(initial=-1) + 1 for table in tables])
        moved = (
            table._replace(items=table.items + offset)
            for table, offset in zip(tables, offsets[:-1], strict=True)
        )
        return cls(*map(np.concatenate, zip(*moved, strict=True)))

    def only(self, kept: Mask | Indices) -> Self:
        """Return the acts that `kept` marks or indexes."""
        return type(self)(*(column[kept] for column in self))

    def sizes(self, among: Mask | None = None) -> Indices:
        """Count, for each act, the accounts that did its item: all, or those whose acts are marked."""
        return np.bincount(self.items, among).astype(np.int64)[self.items]
