"""The thresholds of the search: those that follow from the settings, and the fixed ones."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from trendtop.core.common.arrays import Floats, Mask
from trendtop.core.model.settings import Settings

MIN_GROUP_SIZE = 5
"""Known voters that any value needs, and any part of a split one."""
LOG_ALPHA = math.log(0.05)
"""The paper's significance level, applied after correcting for the search."""
INCIDENTAL = frozenset({"language", "device"})
"""These follow what was posted as much as who posted it, so they must differ by more and count for less."""
SLIGHT_LIFT = 1.1
SMALLEST_PART = 0.2
"""Of a split value's largest part. Anything smaller is noise around one value."""
WIDEST_SPLIT = 10
LEAST_KNOWN = 0.05
"""The share of a topic for which its anchor must be known."""
ROUNDING = 1e-9
"""Lets 3 of 10 reach 0.3."""


@dataclass(frozen=True)
class Rules:
    epsilon: float
    support: float
    seeds: int
    widest: int
    """The most parts that a split value may have."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        seeds = (
            settings.samples if settings.success is None else seeds_for(settings.success, settings.support)
        )
        widest = min(int(1 / settings.support + ROUNDING), WIDEST_SPLIT)
        return cls(settings.epsilon, settings.support, seeds, widest)

    @property
    def keep(self) -> float:
        """The share of an anchor's voters that the rest of a tuple must keep."""
        return 1 - self.epsilon

    @property
    def split_support(self) -> float:
        """What a split anchor needs: some few values can always be gathered to scrape past the support."""
        return min(1.25 * self.support, (1 + self.support) / 2)

    @property
    def floor(self) -> float:
        """The share below which a value cannot even be part of a split anchor."""
        return self.support / self.widest * SMALLEST_PART


def seeds_for(success: float, support: float) -> int:
    """Equation 3: the fewest seeds that fall in a community of this support with this probability."""
    return 1 if support == 1 else max(1, math.ceil(math.log1p(-success) / math.log1p(-support) - ROUNDING))


def reaches(amount: ArrayLike, goal: ArrayLike) -> Mask:
    return np.asarray(np.greater_equal(amount, np.multiply(goal, 1 - ROUNDING)))


def stands_out(share: Floats, expected: Floats, *, lift: float = 1.25, odds: float = 2) -> Mask:
    """Whether a difference is large enough to mention, however significant it is."""
    return reaches(share, lift * expected) & (share * (1 - expected) >= odds * expected * (1 - share))


def enough_known(voters: ArrayLike) -> Floats:
    """How many of a group must be known for an attribute not to be ⊥: one in 20, from 5 up to 50."""
    return np.asarray(np.clip(np.multiply(voters, LEAST_KNOWN), MIN_GROUP_SIZE, 50), np.float64)


def has_background(others: ArrayLike, voters: int) -> Mask:
    """The few strays in a keyword capture do not stand for everybody else."""
    return np.asarray(np.greater_equal(others, max(MIN_GROUP_SIZE, min(voters / 20, 2000))))
