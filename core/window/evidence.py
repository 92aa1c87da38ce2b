"""Infers an author's attribute value, such as their team, from the evidence in their posts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import run_starts


@dataclass(frozen=True)
class EvidenceThresholds:
    """Sets how much an author's posts must show before a value is inferred (docs/attributes.md)."""

    min_weight: float = 1.0
    """The summed weight that a value needs. One repost is enough; one mention could be a rival's."""
    min_lead: float = 2.0
    """How many times it must outweigh the author's other values together, so that a near tie is unknown."""
    min_words: int = 500
    """The words that the age and gender lexica need, since a few words give a noisy average."""
    min_gender_score: float = 0.25
    """How far from 0 the mean gender score must be. Its sign is the answer, so near 0 it is a coin toss."""


THRESHOLDS = EvidenceThresholds()


def values_from_evidence(
    authors: NDArray[Any], values: NDArray[Any], weights: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the authors whose evidence for one attribute is clear, ascending, and the value of each.

    The three arguments have shape (pieces of evidence,). Their rows may come in any order, and repeat.
    """
    order = np.lexsort((values, authors))
    authors, values = authors[order], values[order]
    pairs = np.flatnonzero(run_starts(authors) | run_starts(values))
    sums = np.add.reduceat(weights[order].astype(np.float64), pairs)
    authors, values = authors[pairs], values[pairs]
    owners = np.cumsum(run_starts(authors)) - 1
    others = np.bincount(owners, sums)[owners] - sums
    clear = (sums >= THRESHOLDS.min_weight) & (sums >= THRESHOLDS.min_lead * others)
    return authors[clear], values[clear]
