"""Stream time: the greatest post time seen, except that one absurd timestamp does not move it."""

import math
from typing import NamedTuple

import numpy as np

from trendtop.core.common.arrays import Floats

HALF_YEAR = 182 * 86_400.0


class Observed(NamedTuple):
    times: Floats
    """The posts' times, with the clock's in place of an absurd one."""
    clocks: Floats
    """The clock as each post arrived, that post included."""
    correction: float | None
    """The right time for the last post of the previous call, if it has just proved absurd."""


class Clock:
    """A post that leaps more than the window's span ahead moves the clock only once the next post agrees.

    The outcome is the same however the posts are divided among calls.
    """

    def __init__(self, span: float | None = None) -> None:
        self.now = -math.inf
        self.leap: float | None = None
        """The last post's time, while it waits for the next post to agree."""
        self._patience = span or HALF_YEAR
        self._first = math.inf

    def observe(self, times: Floats) -> Observed:
        now, leap, patience = self.now, self.leap, self._patience
        corrected, correction = times.copy(), None
        clocks = []
        for index, time in enumerate(times.tolist()):
            if leap is not None:
                if now == -math.inf:
                    # With no clock yet, either of the first two posts may be the odd one.
                    agreed = leap <= time + patience or time < HALF_YEAR
                    self._first = now = leap if agreed else time
                else:
                    agreed = time > now + patience or leap <= time + patience
                    if agreed:
                        now = leap if leap <= time + patience else time
                if leap > now:
                    if index:
                        corrected[index - 1] = now
                    else:
                        correction = now
                leap = None
            if time > now + patience:
                leap = time
            elif time > now:
                now = time
            clocks.append(now)
        self.now, self.leap = now, leap
        return Observed(corrected, np.array(clocks, np.float64), correction)

    def advance(self, time: float) -> None:
        """Let time pass without a post."""
        self.now = max(self.now, time)
        self._first = min(self._first, self.now)
        if self.leap is not None and self.leap <= self.now:
            self.leap = None

    @property
    def latest(self) -> float:
        """The clock if the stream ended here: a last leap is believed, unless it dwarfs all before it."""
        if self.leap is None:
            return self.now
        believable = self.now == -math.inf or self.leap - self.now <= max(HALF_YEAR, self.now - self._first)
        return self.leap if believable else self.now
