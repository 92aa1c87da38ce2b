"""What the four rankings order by, beside the community's own score."""

from dataclasses import dataclass

import numpy as np

from trendtop.core.arrays import Floats, Indices, Mask, group_sums
from trendtop.core.batch import Flag
from trendtop.core.candidates import Candidates
from trendtop.core.settings import Ranking

FULL_VOICES = 5
"""A topic with this many effective voices loses nothing for narrowness."""
LONE_VOICE = 1.5
MOSTLY_APPS = 0.6
RECENT_SHARE = 0.2
"""The last part of the window, which `rising` compares with the rest."""


@dataclass(frozen=True)
class Breadth:
    """Whether a topic is many people's talk, or one post's or one app's echo. An entry for each topic."""

    factor: Floats
    one_text: Mask
    one_writer: Mask
    apps: Mask

    @property
    def narrow(self) -> Mask:
        return self.one_text | self.one_writer | self.apps


def breadth_of(candidates: Candidates, in_community: Mask) -> Breadth:
    """`in_community` lies beside `candidates.slots`."""
    posts, rows = candidates.window.posts, candidates.latest_rows
    flags = posts["flags"][rows]
    writers = np.where(flags & Flag.REPOST, posts["origin_author"][rows], posts["author"][rows])
    by_writer, by_text = candidates.voices(writers)[1], candidates.voices("text")[1]
    voices = np.minimum(by_writer, by_text)

    automated = flags & Flag.AUTOMATED != 0
    members = group_sums(in_community, candidates.bounds)
    of_members = group_sums(automated & in_community, candidates.bounds) / np.maximum(members, 1)
    on_apps = np.maximum(of_members, group_sums(automated, candidates.bounds) / candidates.authors)
    factor = np.minimum(1, (voices - 1) / (FULL_VOICES - 1)) ** 2 * (1 - on_apps)
    return Breadth(factor, by_text < LONE_VOICE, by_writer < LONE_VOICE, on_apps >= MOSTLY_APPS)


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
        narrow = self.breadth.narrow
        # The demoted come last, those with a community and no app behind them first.
        merit = narrow * self.paper * self.community_weight * ~self.breadth.apps
        return np.lexsort((-self.authors, -merit, narrow, -scores))
