"""Scores and orders topics under each of the four rankings."""

from dataclasses import dataclass

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.ranking.breadth import Breadth
from trendtop.core.common.arrays import Floats, Indices, group_sums
from trendtop.core.model.settings import Ranking


@dataclass(frozen=True)
class RiseThresholds:
    """Sets when a topic is rising (docs/ranking.md)."""

    recent_share: float = 0.2
    """The last part of the window's time, which is compared with the rest. A shorter one is noisier."""
    min_surprise: float = 5.0
    """The score for the `rising` headlines. Chance alone seldom gives it among a thousand topics."""


THRESHOLDS = RiseThresholds()


@dataclass(frozen=True)
class Rise:
    """Holds how fast each topic is gaining authors. Both arrays have shape (topics,)."""

    ratio: Floats
    """The authors who came lately, over what the earlier rate would have brought."""
    surprise: Floats
    """The Poisson log-likelihood ratio of that; 0 for a topic that is not rising."""


def rise_of(candidates: Candidates, start: float, end: float) -> Rise:
    """Compare each topic's recent new authors with its earlier ones, in a window from `start` to `end`."""
    share, arrivals = THRESHOLDS.recent_share, candidates.window.posts["time"][candidates.first_rows]
    recent = group_sums(arrivals > end - share * (end - start), candidates.bounds)
    # One is added to each side, so that a topic with no past has a finite ratio.
    expected = (candidates.authors - recent) * share / (1 - share) + 1
    ratio = (recent + 1) / expected
    return Rise(ratio, np.where(ratio > 1, (recent + 1) * np.log(ratio) - (recent + 1 - expected), 0))


@dataclass(frozen=True)
class Measures:
    """Holds everything that topics are ranked by. Every array has shape (topics,)."""

    authors: Indices
    paper: Floats
    """The best community's score as its paper defines it (docs/communities.md), or 0 without one."""
    community_weight: Floats
    breadth: Breadth
    rise: Rise

    def scores(self, ranking: Ranking) -> Floats:
        """Return each topic's score under a ranking."""
        if ranking == "community":
            return self.paper * self.community_weight * self.breadth.factor * ~self.breadth.narrow
        if ranking == "popularity":
            return self.authors.astype(np.float64)
        return {"paper": self.paper, "rising": self.rise.surprise}[ranking]

    def order(self, ranking: Ranking, scores: Floats) -> Indices:
        """Return the topics, best first. Those with no score follow by size; ties go by their keys."""
        if ranking != "community":
            return np.lexsort((-self.authors, -scores))
        # One post's audience is still a community of people. What an app or a ring made comes last of all.
        artificial = self.breadth.artificial
        audience = self.paper * self.community_weight * ~artificial
        return np.lexsort((-self.authors, -audience, artificial, -scores))
