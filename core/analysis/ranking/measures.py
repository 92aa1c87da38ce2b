"""What the four rankings order by, beside the community's own score."""

from dataclasses import dataclass

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.ranking.breadth import Breadth
from trendtop.core.common.arrays import Floats, Indices, group_sums
from trendtop.core.model.settings import Ranking

RECENT_SHARE = 0.2
"""The last part of the window, which `rising` compares with the rest."""


@dataclass(frozen=True)
class Rise:
    ratio: Floats
    """Authors who came lately, over what the earlier rate would have brought."""
    surprise: Floats
    """The Poisson log-likelihood ratio of that; 0 for a topic that is not rising."""


def rise_of(candidates: Candidates, start: float, end: float) -> Rise:
    arrivals = candidates.window.posts["time"][candidates.first_rows]
    recent = group_sums(arrivals > end - RECENT_SHARE * (end - start), candidates.bounds)
    expected = (candidates.authors - recent) * RECENT_SHARE / (1 - RECENT_SHARE) + 1
    ratio = (recent + 1) / expected
    return Rise(ratio, np.where(ratio > 1, (recent + 1) * np.log(ratio) - (recent + 1 - expected), 0))


@dataclass(frozen=True)
class Measures:
    authors: Indices
    paper: Floats
    community_weight: Floats
    breadth: Breadth
    rise: Rise

    def scores(self, ranking: Ranking) -> Floats:
        if ranking == "community":
            return self.paper * self.community_weight * self.breadth.factor * ~self.breadth.narrow
        return {
            "paper": self.paper,
            "popularity": self.authors.astype(np.float64),
            "rising": self.rise.surprise,
        }[ranking]

    def order(self, ranking: Ranking, scores: Floats) -> Indices:
        """Best first. Topics with no score follow by size; ties keep the order of their keys."""
        if ranking != "community":
            return np.lexsort((-self.authors, -scores))
        # One post's audience is still a community of people. What an app or a ring made comes last of all.
        artificial = self.breadth.artificial
        audience = self.paper * self.community_weight * ~artificial
        return np.lexsort((-self.authors, -audience, artificial, -scores))
