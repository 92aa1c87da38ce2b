"""Finds the connected parts of a graph."""

import numpy as np

from trendtop.core.common.arrays import Indices


def components(size: int, ones: Indices, others: Indices) -> Indices:
    """Label `size` nodes, so that those joined by the edges from `ones` to `others` have the same label."""
    if not len(ones):
        return np.arange(size)
    # SciPy takes a fifth of a second to import, and a small input seldom needs it.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = coo_array((np.ones(len(ones), np.bool_), (ones, others)), shape=(size, size))
    return np.asarray(connected_components(edges, directed=False)[1], np.int64)
