"""Keeps stream time, and decides whether a post's time is absurd. Nothing else in trendtop decides that.

Stream time is the greatest post time seen. Real data has the odd post dated 1970 or decades ahead, and one of
those must not empty the window, stall a merge or squash a chart. Times are seconds since the epoch.
"""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from trendtop.core.common.arrays import Floats

_DAY = 86_400.0


@dataclass(frozen=True)
class TimeThresholds:
    """Where a post's time stops being believed. Durations are in seconds."""

    min_absurd_gap: float = 182 * _DAY
    """A shorter silence is believed without another post to confirm it, unless the window is shorter."""
    max_missing_date: float = 182 * _DAY
    """A time this soon after the epoch stands for a date that is missing."""
    max_file_leap: float = _DAY
    """In a file, a longer leap always waits for the next post, since it would hold up the file in a merge."""
    min_posts_to_judge: int = 6
    """A file with fewer posts shows too little of its usual pace for its dates to be doubted."""
    min_absurd_usual_gaps: int = 1000
    """A date nearer to its neighbours than this many of the file's median gaps is real, but out of order."""
    min_absurd_file_spans: int = 20
    """A file's last post must leap this many times the file's span, since timelines have long silences."""
    wild_times: int = 1
    """How many times at each end of a file may be absurd without stretching its estimated range."""
    max_early_percent: int = 1
    """The share of a chart's posts that may be dated far back without stretching it."""


THRESHOLDS = TimeThresholds()
_MAX_CHART_SAMPLE = 2000


class Observed(NamedTuple):
    """What a `Clock` made of some posts' times. Both arrays have the shape (posts,)."""

    times: Floats
    """The posts' times, with the clock's in place of an absurd one."""
    clocks: Floats
    """The clock as each post arrived, that post included."""
    correction: float | None
    """The right time for the last post of the previous call, if it has just proved absurd."""


class Clock:
    """Follows the greatest post time seen, in `now`.

    A post that leaps more than `span` seconds ahead moves the clock only once the next post agrees. The
    outcome is the same however the posts are divided among calls.
    """

    def __init__(self, span: float | None = None) -> None:
        self.now = -inf
        self.leap: float | None = None
        """The last post's time, while it waits for the next post to agree."""
        self._max_leap = span or THRESHOLDS.min_absurd_gap
        self._first = inf

    def observe(self, times: Floats) -> Observed:
        """Take the next posts' times, of shape (posts,) and in order of arrival."""
        now, leap, max_leap = self.now, self.leap, self._max_leap
        corrected, correction = times.copy(), None
        clocks = []
        for index, time in enumerate(times.tolist()):
            if leap is not None:
                if now == -inf:
                    # With no clock yet, either of the first two posts may be the odd one.
                    agreed = leap <= time + max_leap or time < THRESHOLDS.max_missing_date
                    self._first = now = leap if agreed else time
                else:
                    agreed = time > now + max_leap or leap <= time + max_leap
                    if agreed:
                        now = leap if leap <= time + max_leap else time
                if leap > now:
                    if index:
                        corrected[index - 1] = now
                    else:
                        correction = now
                leap = None
            if time > now + max_leap:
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
        if self.leap is None or (self.now > -inf and _is_absurd(self.leap - self.now, self._span_so_far())):
            return self.now
        return self.leap

    def _span_so_far(self) -> float:
        return self.now - self._first


class FileClock(Clock):
    """A `Clock` for one file, which is quicker to doubt a leap, but slower to doubt the last post."""

    def __init__(self, span: float | None) -> None:
        super().__init__(min(span or inf, THRESHOLDS.max_file_leap))
        self._posts, self._earliest = 0, inf

    def observe(self, times: Floats) -> Observed:
        """Take the next posts' times, of shape (posts,) and in the file's order."""
        observed = super().observe(times)
        self._posts += len(times)
        is_dated = observed.times > THRESHOLDS.max_missing_date
        self._earliest = observed.times.min(initial=self._earliest, where=is_dated)
        return observed

    def _span_so_far(self) -> float:
        enough = self._posts >= THRESHOLDS.min_posts_to_judge
        return THRESHOLDS.min_absurd_file_spans * (self.now - self._earliest) if enough else inf


def _is_absurd(gap: float, span: float) -> bool:
    """Return whether a time that lies `gap` away from posts that cover `span` is too far off to be real."""
    return gap > max(THRESHOLDS.min_absurd_gap, span)


def has_misplaced_time(stated: Floats, corrected: Floats, tolerance: float) -> bool:
    """Return whether a file has a date that is out of order by over `tolerance` seconds, and yet not absurd.

    `stated` is a sample of its times and `corrected` what a `FileClock` made of them, both (posts,). A date
    is real if the file goes on to reach it, or if its posts are often that far apart.
    """
    reached = (stated != corrected) & (stated <= corrected.max(initial=-inf))
    away = np.abs(stated - np.maximum.accumulate(corrected))
    usual_gap = np.median(np.abs(np.diff(stated))) if len(stated) >= THRESHOLDS.min_posts_to_judge else inf
    return bool(
        (reached | ((away > tolerance) & (away < THRESHOLDS.min_absurd_usual_gaps * usual_gap))).any()
    )


def first_time(head: Floats, span: float | None) -> float:
    """Return when a file that begins with these times starts, or minus infinity if there are none."""
    times = FileClock(span).observe(head[: THRESHOLDS.wild_times + 1]).times.tolist()
    return next((time for time in times if time > THRESHOLDS.max_missing_date), times[0] if times else -inf)


def extremes(times: Floats) -> Floats:
    """Return the earliest and latest few of these times, sorted: as many as `plausible_range` needs."""
    return np.delete(np.sort(times), slice(THRESHOLDS.wild_times + 1, -THRESHOLDS.wild_times - 1))


def plausible_range(times: Floats) -> tuple[float, float]:
    """Return the least and the greatest of these times that are not absurd, or (inf, -inf) for none."""
    ordered, wild = np.sort(times).tolist(), THRESHOLDS.wild_times
    if len(ordered) > 2 * wild:
        low, high = ordered[wild], ordered[-wild - 1]
        ordered = [time for time in ordered if not _is_absurd(max(low - time, time - high), high - low)]
    return (ordered[0], ordered[-1]) if ordered else (inf, -inf)


def chart_start(times: Floats, end: float) -> float:
    """Return the earliest of one or more times, unless a few far back would squash a chart up to `end`."""
    earliest, sample = float(times.min()), np.sort(times[:: len(times) // _MAX_CHART_SAMPLE + 1])
    early = float(
        sample[-(-len(sample) * THRESHOLDS.max_early_percent // 100)] if len(sample) > 1 else earliest
    )
    return early if 0 < end - early < early - earliest else earliest
