"""An attribute's hierarchy, grown from the values seen."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.hashing import Keys, key_of
from trendtop.core.model.events import ValuePath

Nodes = NDArray[np.int32]

ROOT = 0
"""The empty path: * in a tuple, and unknown in a row."""


class Hierarchy:
    """Paths, numbered in order of arrival. Numbers differ between runs, so break ties by `keys`."""

    def __init__(self) -> None:
        self.paths: list[ValuePath] = [()]
        self._numbers: dict[ValuePath, int] = {(): ROOT}
        self._lineage: Nodes = np.zeros((0, 1), np.int32)
        self._keys: Keys = np.zeros(1, np.uint64)

    def __len__(self) -> int:
        return len(self.paths)

    def node(self, path: ValuePath) -> int:
        """The path's number, adding it and its ancestors if they are new."""
        number = self._numbers.get(path)
        if number is None:
            self.node(path[:-1])
            number = self._numbers[path] = len(self.paths)
            self.paths.append(path)
        return number

    def nodes(self, paths: Iterable[ValuePath]) -> Nodes:
        return np.fromiter(map(self.node, paths), np.int32)

    def find(self, path: ValuePath) -> int | None:
        return self._numbers.get(path)

    @property
    def lineage(self) -> Nodes:
        """`lineage[level, node]` is the node's ancestor (or itself) at depth level + 1, else `ROOT`."""
        self._index_new_paths()
        return self._lineage

    @property
    def keys(self) -> Keys:
        """A stable hash of each node's path."""
        self._index_new_paths()
        return self._keys

    def totals(self, counts: NDArray[np.int64]) -> NDArray[np.int64]:
        """Each node's count with its descendants'; the root gets all that are known."""
        totals = np.zeros(len(self), np.int64)
        for ancestors in self.lineage:
            np.add.at(totals, ancestors[: len(counts)], counts)
        totals[ROOT] = counts[1:].sum()
        return totals

    def _index_new_paths(self) -> None:
        known = len(self._keys)
        new = self.paths[known:]
        if not new:
            return
        depth = max(len(self._lineage), *map(len, new))
        ancestors = [
            [self._numbers[path[: level + 1]] if level < len(path) else ROOT for path in new]
            for level in range(depth)
        ]
        old = np.pad(self._lineage, ((0, depth - len(self._lineage)), (0, 0)))
        self._lineage = np.hstack([old, np.array(ancestors, np.int32)])
        self._keys = np.append(self._keys, np.array([key_of("\x1f".join(path)) for path in new], np.uint64))
