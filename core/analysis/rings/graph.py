"""Finds the connected parts of a graph. SciPy could, but importing it takes 0.25 s and 30 MB."""

import numpy as np

from trendtop.core.common.arrays import Indices


def components(size: int, ones: Indices, others: Indices) -> Indices:
    """Label each of `size` nodes with the least that the edges from `ones` to `others` join it to.

    Each round hangs every part on its least neighbour, so the parts halve at least every second round.
    """
    labels = np.arange(size)
    while (apart := ones != others).any():
        ones, others = np.minimum(ones, others)[apart], np.maximum(ones, others)[apart]
        np.minimum.at(labels, others, ones)
        while not np.array_equal(above := labels.take(labels), labels):
            labels = above
        ones, others = labels.take(ones), labels.take(others)
    return labels
