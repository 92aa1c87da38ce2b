"""Keeps what was computed from a topic's authors for as long as they stay the same."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import Keys

T = TypeVar("T")


class RefreshCache(Generic[T]):
    """A refresh cache keeps a result until a whole refresh passes without asking for it.

    Its size therefore follows the window's, with no capacity to choose. `misses` counts the results
    computed so far.
    """

    def __init__(self) -> None:
        self._previous: dict[int, T] = {}
        self._current: dict[int, T] = {}
        self.misses = 0

    def start_refresh(self, *, clear: bool) -> None:
        """Drop the results that the last refresh did not ask for or, with `clear`, all of them."""
        self._previous, self._current = {} if clear else self._current, {}

    def get(self, keys: Keys, compute: Callable[[Indices], list[T]]) -> list[T]:
        """Return a result for each of `keys`, shape (n,).

        `compute` is called at most once, with the indices in `keys` of all the missing results.
        """
        wanted, previous, current = keys.tolist(), self._previous, self._current
        current.update({key: previous[key] for key in wanted if key in previous})
        if missing := [index for index, key in enumerate(wanted) if key not in current]:
            self.misses += len(missing)
            current.update(zip(keys[missing].tolist(), compute(np.array(missing)), strict=True))
        return [current[key] for key in wanted]
