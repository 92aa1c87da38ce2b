"""From the evidence in an author's posts to one value, or none."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import run_starts

ENOUGH = 1.0
"""The weight that a value needs: one repost."""
LEAD = 2.0
"""How many times it must outweigh all the author's other values together."""


def values_from_evidence(
    authors: NDArray[Any], values: NDArray[Any], weights: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The authors whose evidence for one attribute is clear, ascending, and their values.

    The rows may come in any order, and repeat.
    """
    if not len(authors):
        return authors, values
    order = np.lexsort((values, authors))
    authors, values = authors[order], values[order]
    pairs = np.flatnonzero(run_starts(authors) | run_starts(values))
    sums = np.add.reduceat(weights[order].astype(np.float64), pairs)
    authors, values = authors[pairs], values[pairs]
    owners = np.cumsum(run_starts(authors)) - 1
    others = np.bincount(owners, sums)[owners] - sums
    clear = (sums >= ENOUGH) & (sums >= LEAD * others)
    return authors[clear], values[clear]
