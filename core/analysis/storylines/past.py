"""Remembers the topics of earlier windows, so that a story can break in a window of a few minutes."""

from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Floats, locate
from trendtop.core.common.hashing import Keys


class Tally(NamedTuple):
    """Counts the people of a stretch of the stream, each once in each span, and those of each topic."""

    end: float
    stream: float
    keys: Keys
    """Ascending."""
    people: Floats


_NOTHING = Tally(0.0, 0.0, np.zeros(0, np.uint64), np.zeros(0))


class Past:
    """Holds tallies of windows that do not overlap. It gives counts of them all, and of the last hour."""

    def __init__(self) -> None:
        self._lately: list[Tally] = []
        self._before = _NOTHING

    def add(self, tally: Tally) -> None:
        """Take the tally of the next window."""
        span = THRESHOLDS.span_seconds
        if self._lately and self._lately[-1].end // span == tally.end // span:
            tally = _joined(self._lately.pop(), tally)
        self._lately.append(tally)

    def advance(self, time: float) -> None:
        """Take note that the present window starts at this time."""
        horizon = time - THRESHOLDS.previous_spans * THRESHOLDS.span_seconds
        while self._lately and self._lately[0].end < horizon:
            end, stream, keys, people = _joined(self._before, self._lately.pop(0))
            weight = min(THRESHOLDS.max_past_people / max(stream, 1), 1)
            kept = people * weight >= 0.5
            self._before = Tally(end, stream * weight, keys[kept], people[kept] * weight)

    @property
    def stream(self) -> Floats:
        """Count the stream's people; shape (2,)."""
        lately = sum(tally.stream for tally in self._lately)
        return np.array([self._before.stream + lately, lately], np.float64)

    def people_on(self, keys: Keys) -> Floats:
        """Count the people of the topics with these keys; shape (2, topics)."""
        before, *lately = (
            np.append(each.people, 0)[locate(each.keys, keys)] for each in [self._before, *self._lately]
        )
        return np.stack([sum(lately, before), sum(lately, np.zeros(len(keys)))])


def _joined(one: Tally, later: Tally) -> Tally:
    keys, inverse = np.unique(np.append(one.keys, later.keys), return_inverse=True)
    people = np.bincount(inverse, np.append(one.people, later.people)).astype(np.float64)
    return Tally(later.end, one.stream + later.stream, keys, people)
