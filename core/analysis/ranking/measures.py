"""Scores and orders topics under each of the four rankings."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.ranking.breadth import Breadth
from trendtop.core.common.arrays import Floats, Indices, group_sums, run_starts
from trendtop.core.model.settings import Ranking
from trendtop.core.window.slots import NO_SLOT
from trendtop.core.wording.numerals import NEW_RISE


@dataclass(frozen=True)
class RiseThresholds:
    """Sets when a topic is rising (docs/ranking.md)."""

    parts: int = 5
    """The window is cut into this many parts, and the last is compared with the rest. More are noisier."""
    min_ratio: float = 1.25
    """A large topic's share drifts by less than this with the time of day, and yet by more than chance."""
    max_ratio: float = NEW_RISE
    """A topic with next to no past is new, and a greater ratio would only tell its size."""
    min_surprise: float = 7.0
    """The score for the `rising` list. Chance alone seldom gives it among a thousand topics."""


THRESHOLDS = RiseThresholds()


@dataclass(frozen=True)
class Rise:
    """Holds how each topic's share of the stream's authors has grown. Both arrays have shape (topics,)."""

    ratio: Floats
    """Its recent authors, over what its earlier share would have brought."""
    surprise: Floats
    """The binomial log-likelihood ratio of that; 0 for a topic that is not rising."""


def rise_of(candidates: Candidates, ordered: Floats, start: float, end: float) -> Rise:
    """Compare each topic's recent share of authors with its earlier one, in a window from `start` to `end`.

    The window is cut by time into parts with equally many posts, so neither a gap nor a busy hour counts. An
    author counts once in each part, or a topic's regulars would weigh more in the last than in all the rest.
    `ordered` has the times of the window's posts, ascending.
    """
    window, last = candidates.window, THRESHOLDS.parts - 1
    parts, slots = _parts(window.posts["time"], ordered, start, end), window.posts["slot"]
    is_active = np.zeros((THRESHOLDS.parts, len(window.authors.keys)), np.bool_)
    is_active.ravel()[parts * np.int64(is_active.shape[1]) + slots] = True
    is_active[:, NO_SLOT] = False
    everyone = np.count_nonzero(is_active, axis=1)
    if not (len(candidates) and everyone[last] and everyone[:last].any()):
        return Rise(np.ones(len(candidates)), np.zeros(len(candidates)))

    rows = window.rows_of(candidates.occurrences)
    is_new_pair = run_starts(slots[rows])
    is_new_pair[candidates.occurrence_bounds[:-1]] = True
    is_in_part = np.zeros((THRESHOLDS.parts, len(candidates.slots)), np.bool_)
    is_in_part[parts[rows], np.cumsum(is_new_pair) - 1] = True
    *before, recent = (group_sums(flags, candidates.bounds) for flags in is_in_part)
    earlier, share = np.sum(before, axis=0), everyone[last] / everyone.sum()

    # One is added to each side, so that a topic with no past has a finite ratio.
    ratio = np.minimum((recent + 1) / (earlier * share / (1 - share) + 1), THRESHOLDS.max_ratio)
    surprise = sum(
        count * np.log(np.maximum(count, 1) / ((recent + earlier) * chance))
        for count, chance in ((recent, share), (earlier, 1 - share))
    )
    return Rise(ratio, np.where(ratio >= THRESHOLDS.min_ratio, surprise, 0))


def _parts(times: Floats, ordered: Floats, start: float, end: float) -> NDArray[np.int8]:
    """Return each post's part of the window, from 0. Equal times share one, as do those beyond an end."""
    parts = np.zeros(len(times), np.int8)
    if len(ordered):
        for part in range(1, THRESHOLDS.parts):
            first = min(ordered[len(ordered) * part // THRESHOLDS.parts], end)
            parts += times >= first if first > start else 1
    return parts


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
