"""Keeps what was worked out from a topic's voters for as long as they stay the same."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import Keys

T = TypeVar("T")


class Memory(Generic[T]):
    def __init__(self) -> None:
        self._earlier: dict[int, T] = {}
        self._recent: dict[int, T] = {}
        self.misses = 0

    def turn(self, *, forget_all: bool) -> None:
        """Start a refresh, forgetting whatever the last one did not ask for."""
        self._earlier, self._recent = {} if forget_all else self._recent, {}

    def recall(self, keys: Keys, work_out: Callable[[Indices], list[T]]) -> list[T]:
        """`work_out` is given the indices of the keys that are not remembered."""
        names, earlier, recent = keys.tolist(), self._earlier, self._recent
        recent.update({name: earlier[name] for name in names if name in earlier})
        if new := [index for index, name in enumerate(names) if name not in recent]:
            self.misses += len(new)
            recent.update(zip([names[index] for index in new], work_out(np.array(new)), strict=True))
        return [recent[name] for name in names]
