"""Keeps an attribute's values as a tree, which grows as new values are seen."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.hashing import Keys, key_of
from trendtop.core.model.events import ValuePath

Nodes = NDArray[np.int32]
"""Node numbers in one `Hierarchy`."""

ROOT = 0
"""The node of the empty path. For an author it means unknown, and in a community's tuple, any value."""


class Hierarchy:
    """A hierarchy gives a node number to each path, such as ("CA", "Ontario"), and to its ancestors.

    `paths[node]` is a node's path. Nodes are numbered in order of arrival, which differs between runs,
    so break ties by `keys`.
    """

    def __init__(self) -> None:
        self.paths: list[ValuePath] = [()]
        self._numbers: dict[ValuePath, int] = {(): ROOT}
        self._lineage: Nodes = np.zeros((0, 1), np.int32)
        self._keys: Keys = np.zeros(1, np.uint64)

    def __len__(self) -> int:
        return len(self.paths)

    def node(self, path: ValuePath) -> int:
        """Return a path's node, adding it and its ancestors if they are new."""
        number = self._numbers.get(path)
        if number is None:
            self.node(path[:-1])
            number = self._numbers[path] = len(self.paths)
            self.paths.append(path)
        return number

    def nodes(self, paths: Iterable[ValuePath]) -> Nodes:
        """Return the node of each path, shape (paths,), adding those that are new."""
        return np.fromiter(map(self.node, paths), np.int32)

    def find(self, path: ValuePath) -> int | None:
        """Return a path's node, or None if the path was never added."""
        return self._numbers.get(path)

    @property
    def lineage(self) -> Nodes:
        """Return every node's ancestors, shape (depth of the tree, nodes).

        `lineage[d - 1, node]` is the node's ancestor at depth d, or the node itself at its own depth,
        or `ROOT` below that.
        """
        self._index_new_paths()
        return self._lineage

    @property
    def keys(self) -> Keys:
        """Return a hash of each node's path, shape (nodes,), which is the same in every run."""
        self._index_new_paths()
        return self._keys

    def truncate(self, nodes: Nodes, depth: int) -> Nodes:
        """Replace each of `nodes`, shape (n,), that is deeper than `depth` by its ancestor at that depth."""
        if depth >= len(self.lineage):
            return nodes
        if len(nodes) > len(self):  # It is quicker to work out each node of the tree once.
            return self.truncate(np.arange(len(self), dtype=np.int32), depth).take(nodes)
        ancestors = self.lineage[depth - 1].take(nodes)
        return np.where(ancestors == ROOT, nodes, ancestors)

    def totals(self, counts: NDArray[np.int64]) -> NDArray[np.int64]:
        """Add each node's descendants to its count, giving shape (nodes,).

        `counts` may be shorter, if the tree has grown since. The root's total leaves out its own
        count, which is of the unknown.
        """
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
