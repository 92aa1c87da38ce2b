"""Holds every threshold of the community search, each with its reason."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from trendtop.core.common.arrays import Floats, Mask
from trendtop.core.model.settings import Settings

MIN_GROUP_SIZE = 5
"""The fewest authors that any output describes, so that a group's traits are never one person's."""
ROUNDING = 1e-9
"""The floating-point error that a comparison forgives, so that 3 of 10 reach 0.3."""


@dataclass(frozen=True)
class CommunityThresholds:
    """These numbers decide what counts as a community. The first three come from the settings.

    A *lift* is a value's share in the topic over its share in the background. An *odds ratio* is the
    same for share / (1 - share). The *weak* attributes are language and device: they follow what was
    posted as much as who posted it, so they must differ by more, and they count for less.
    """

    epsilon: float
    """The paper's ε: the share of an anchor's holders that may contradict the rest of the tuple."""
    support: float
    """The paper's ξ: the least share of a topic that is a community."""
    seeds: int
    """The paper's k: the authors drawn for each attribute."""

    min_authors: int = MIN_GROUP_SIZE
    """The holders that a value needs, and each part of a split value."""
    min_known_share: float = 0.05
    """The share of a group for which an attribute must be known. Fewer do not stand for the rest."""
    enough_known: int = 50
    """This many known authors suffice for a companion, however large the group. An anchor needs the share."""
    min_background_share: float = 0.05
    """The share of the window that a topic must leave out. A keyword capture's strays are no background."""
    enough_background: int = 2000
    """This many authors are a background, however large the window."""

    main_language_share: float = 0.4
    """A language with more of the authors is the stream's own. Below this, several can share a stream."""

    max_p: float = 0.05
    """The paper's significance level, applied after correcting for the search."""
    max_anchor_p: float = 0.01
    """The uncorrected level for an anchor or a part of one, which keeps chance values out of splits."""
    max_parent_p: float = 0.002
    """The level for beating a parent. It is strict because this test is not corrected for the search."""

    min_lift: float = 1.25
    """In a large topic the smallest difference is significant, so a value also needs this lift."""
    min_odds_ratio: float = 2
    """It needs this too, which is the stricter of the two for a share under a half."""
    min_slight_lift: float = 1.1
    """The lift that a part of a split companion needs, and a value over its parent."""
    min_slight_odds_ratio: float = 20
    """A companion that most people have cannot reach `min_lift`. With this, the slight lift is enough."""
    min_weak_odds_ratio: float = 3
    """This replaces `min_odds_ratio` for one value of a weak attribute."""
    min_weak_split_lift: float = 2
    """This replaces `min_lift` for a weak attribute's split: a few clients cover nearly any topic."""

    max_split_parts: int = 10
    """This caps the paper's ⌊1/ξ⌋ parts, since a longer list describes nobody."""
    min_part_ratio: float = 0.2
    """The least size of a split's part beside its largest. Anything smaller is noise around one value."""
    split_support_factor: float = 1.25
    """A split anchor needs this times ξ, since a few values can always be gathered to scrape past ξ."""
    max_parent_loss: float = 1 / 3
    """A value is nearly all of its parent if it lacks at most this times ε of the parent's share."""
    min_parent_coverage: float = 0.5
    """It also needs this share of the parent's holders: a few known to a city do not speak for a country."""

    majority: float = 0.5
    """An anchor describes most of another anchor's holders if it has more than this share of them."""
    max_sibling_ratio: float = 0.5
    """Two anchors' holders differ if a companion of one is under this times as common among the other's."""
    max_overlap: float = 0.5
    """Two communities may share this much of the smaller, or a large ε would let one be found twice."""

    min_children: int = 3
    """Algorithm 3's m: the represented children that let the paper's policies go up to a parent."""
    min_location_children: int = 7
    """The paper's m for location, whose nodes have many more children."""

    min_icf: float = 0.01
    """Without a floor, a value that every topic has would score like no community at all."""
    weak_weight: float = 0.25
    """The weight in the default ranking of a community that has only weak attributes."""
    full_weight_known_share: float = 0.2
    """An anchor known for less of its topic is weighed in proportion, since the score counts everybody."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Take ε, ξ and k from the settings. A wanted chance of success sets k by Equation 3."""
        seeds = seeds_for(settings.success, settings.support) if settings.success else settings.samples
        return cls(settings.epsilon, settings.support, seeds)

    @property
    def max_parts(self) -> int:
        """Return the most parts that a split value may have."""
        return min(int(1 / self.support + ROUNDING), self.max_split_parts)

    @property
    def min_kept(self) -> float:
        """Return 1 - ε, the share of an anchor's holders that the rest of a tuple must keep."""
        return 1 - self.epsilon

    @property
    def min_split_support(self) -> float:
        """Return the share that a split anchor needs. It stays within reach when ξ is near 1."""
        return min(self.split_support_factor * self.support, (1 + self.support) / 2)

    @property
    def min_part_share(self) -> float:
        """Return the share below which a value cannot even be part of a split, and is not counted."""
        return self.support / self.max_parts * self.min_part_ratio

    def stands_out(self, share: Floats, expected: Floats, *, lift: float = 0, odds: float = 0) -> Mask:
        """Test whether each `share` is far enough above its `expected` share; all have shape (n,).

        `lift` and `odds`, where given, replace `min_lift` and `min_odds_ratio`.
        """
        lift, odds = lift or self.min_lift, odds or self.min_odds_ratio
        return reaches(share, lift * expected) & (share * (1 - expected) >= odds * expected * (1 - share))


def seeds_for(success: float, support: float) -> int:
    """Return the fewest seeds of which one falls in a community with probability `success`.

    This is Equation 3: k = log(1 - success) / log(1 - support), rounded up.
    """
    return 1 if support == 1 else max(1, math.ceil(math.log1p(-success) / math.log1p(-support) - ROUNDING))


def reaches(amount: ArrayLike, goal: ArrayLike) -> Mask:
    """Test `amount >= goal` element by element, forgiving floating-point error."""
    return np.asarray(np.greater_equal(amount, np.multiply(goal, 1 - ROUNDING)))
