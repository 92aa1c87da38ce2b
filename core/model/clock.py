"""Keeps stream time, and decides whether a post's time is absurd. Nothing else in trendtop decides that.

Stream time is the greatest post time that is believed. Real data has the odd post dated 1970, or hours or
decades ahead, and a few of those must not empty the window, stall a merge or squash a chart. `Clock` judges
times in order of arrival, and `plausible_range` judges a set of them. Times are seconds since the epoch.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from trendtop.core.common.arrays import Floats, ascending

_DAY = 86_400.0


@dataclass(frozen=True)
class TimeThresholds:
    """Where a post's time stops being believed. Durations are in seconds.

    A stream's *usual gap* is the time from one post to the next, over its last `pace_posts`.
    """

    max_wild_run: int = 32
    """More posts in a row than this, which agree on a new time, are believed."""
    max_held_run: int = 1000
    """A reader can hold posts back, so it waits for up to `max_wild_share` of those so far, and this many."""
    max_wild_share: float = 0.01
    """The share of the posts that may lie beyond either end of the rest, and be absurd."""
    min_posts_around_run: int = 10
    """For each post of a long run, how many around it must keep their pace for the run to be the wild one."""
    pace_posts: int = 100
    min_posts_to_judge: int = 6
    """Fewer posts show too little of their usual gap for a date to be doubted by it."""
    max_busy_gap: float = 300.0
    """A stream with a longer usual gap is sparse, like one person's timeline, and has long silences."""
    min_busy_leap_gaps: int = 30
    """Chance never gives a busy stream a silence of this many usual gaps."""
    min_sparse_leap_gaps: int = 1000
    min_leap: float = 120.0
    """A shorter step is believed at once, unless the window is shorter. Captures jitter by half of this."""
    min_absurd_leap: float = 3600.0
    """A post that is nearer than this to the rest is merely out of order. A wrong time zone gives this."""
    min_absurd_silence: float = 182 * _DAY
    """What must part the last posts of a sparse stream from the rest, for them to be absurd."""
    min_absurd_spans: int = 20
    """That silence must also be this many times the span of the rest."""
    max_missing_date: float = 182 * _DAY
    """A time this soon after the epoch stands for a date that is missing."""
    max_file_leap: float = _DAY
    """In a file, a longer leap always waits for the next post, since it would hold up the file in a merge."""


THRESHOLDS = TimeThresholds()
MAX_EXTREMES = 10_000
"""How many times at each end of a set are looked at, and so can be found absurd."""
_PACE_STRIDES = 10
_ROUND_SECONDS = 900
"""Times that were rounded to an hour or a day, in any zone, are multiples of this, and show no pace."""
_EDGE_POSTS = 10
"""How many posts beyond an edge show that the stream has thinned out there."""
_MIN_EDGE_GAPS = 10
"""The usual gaps that part an edge from the next post. Posts that are nearer go at the stream's pace."""


class Observed(NamedTuple):
    """What a `Clock` made of some posts' times. Both arrays have the shape (posts,)."""

    times: Floats
    """The posts' times, with the clock's in place of those that have proved absurd."""
    clocks: Floats
    """The clock as each post arrived, that post included."""
    corrections: dict[int, float]
    """The right times for posts of earlier calls that have just proved absurd. -1 is the last such post."""


class Step(NamedTuple):
    """A step of over `min_absurd_leap`, either way, between two consecutive posts of a file."""

    number: int
    """The second post's, from 0."""
    before: float
    after: float


class WildRun(NamedTuple):
    """The posts of a file from number `start` up to `stop`, and the time that they should have."""

    start: int
    stop: int
    time: float


@dataclass
class _Leap:
    """A post dated far ahead of the clock, on which the posts after it vote."""

    number: int
    time: float
    clock: float
    """The time that it gets if it proves absurd."""
    tolerance: float
    """How far behind it a post may be, and agree."""
    votes_needed: int
    is_early: bool
    """Whether it is among the first posts, and so as likely to be right as the few that contradict it."""
    agreeing: int = 0
    contradicting: int = 0


class Clock:
    """Follows the greatest post time that is believed, in `now`.

    A post that leaps ahead moves the clock only once later posts agree: one, if the leap is merely longer
    than `max_leap` seconds, and `max_wild_run`, if it is out of keeping with the stream's pace. If more posts
    contradict it than agree, it is absurd. The stream's first posts have nothing to leap from, so they are
    believed until a post far behind them reopens the question. The outcome is the same however the posts are
    divided among calls. A `patient` clock asks for `longest_wild_run` votes in place of `max_wild_run`.
    """

    def __init__(self, max_leap: float | None = None, *, patient: bool = False) -> None:
        self.now, self._patient = -inf, patient
        self._max_leap = max_leap or THRESHOLDS.min_absurd_silence
        self._min_leap = min(self._max_leap, THRESHOLDS.min_leap)
        self._posts = 0
        self._leaps: list[_Leap] = []
        self._opening: dict[int, float] | None = {}
        """The first posts' times by their numbers, for as long as they could prove to be a wild run."""
        self._recent: list[float] = []
        """The clock at each of the latest posts."""
        self._first, self._advanced_to = inf, -inf
        self._surprising, self._measured_until = inf, 0

    def trust(self) -> None:
        """Believe every time from now on, since another clock has judged them."""
        self._min_leap, self._opening = inf, None

    def observe(self, times: Floats) -> Observed:
        """Take the next posts' times, of shape (posts,) and in order of arrival."""
        first, corrected = self._posts, times.copy()
        clocks = np.maximum.accumulate(np.append(self.now, times))
        verdicts: dict[int, float] = {}
        if self._opening is None and not self._leaps and not (np.diff(clocks) > self._min_leap).any():
            self.now, clocks = float(clocks[-1]), clocks[1:]
            self._posts += len(times)
            self._recent += clocks[-THRESHOLDS.pace_posts :].tolist()
        else:
            clocks = np.array([self._step(time, verdicts) for time in times.tolist()], np.float64)
        del self._recent[: -THRESHOLDS.pace_posts]
        self._first = clocks.min(initial=self._first, where=clocks > THRESHOLDS.max_missing_date)
        for number in [number for number in verdicts if number >= first]:
            corrected[number - first] = verdicts.pop(number)
        return Observed(corrected, clocks, {number - first: time for number, time in verdicts.items()})

    def advance(self, time: float) -> None:
        """Let time pass without a post."""
        self._advanced_to = max(self._advanced_to, time)
        self.now = max(self.now, time)
        self._leaps = [leap for leap in self._leaps if leap.time > self.now]

    @property
    def latest(self) -> float:
        """The clock if the stream ended here: the last leaps are believed, if `plausible_range` would."""
        ahead = sorted(leap.time for leap in self._leaps if leap.contradicting <= leap.agreeing)
        if not ahead or len(ahead) > THRESHOLDS.max_wild_run:
            return max([self.now, *ahead])
        times = np.array([*self._recent[: -len(ahead)], self.now, *ahead])
        return max(self.now, _plausible_end(times, self._posts, self._first, THRESHOLDS.min_absurd_leap))

    @property
    def unsettled(self) -> int:
        """How far back, in posts, a time may yet be corrected."""
        if self._opening is not None:
            return self._posts
        return max((self._posts - leap.number for leap in self._leaps), default=0)

    @property
    def doubted(self) -> int:
        """How far back, in posts, the earliest unsettled time lies that is out of keeping with the rest."""
        return max((self._posts - leap.number for leap in self._leaps if leap.votes_needed > 1), default=0)

    def _step(self, time: float, verdicts: dict[int, float]) -> float:
        """Take one post, add what it proves absurd to `verdicts` by post number, and return the clock."""
        if self._opening is not None:
            self._open(time, self._opening)
        if self._leaps:
            self._vote(time, verdicts)
        if time - self.now > self._min_leap and self.now > -inf:
            if self._posts >= self._measured_until:
                # In a sparse stream every post comes this way, and its pace changes slowly.
                self._surprising = _surprising_leap(self._recent[-THRESHOLDS.pace_posts :])
                self._measured_until = self._posts + min(
                    self._posts // _PACE_STRIDES, THRESHOLDS.max_wild_run
                )
            surprising = self._surprising
            if time - self.now > (tolerance := min(surprising, self._max_leap)):
                run = longest_wild_run(self._posts if self._patient else 0)
                votes = run if time - self.now > surprising else 1
                is_early = self._opening is not None
                self._leaps.append(_Leap(self._posts, time, self.now, tolerance, votes, is_early))
            else:
                self.now = time
        elif time > self.now:
            self.now = time
        self._posts += 1
        self._recent.append(self.now)
        return self.now

    def _open(self, time: float, opening: dict[int, float]) -> None:
        """Take one of the first posts. If it is far behind the clock, doubt the posts that set the clock."""
        tolerance = min(THRESHOLDS.min_absurd_leap, self._max_leap if self._posts == 1 else inf)
        if max(self._advanced_to, THRESHOLDS.max_missing_date) < time < self.now - tolerance:
            self._leaps = [
                _Leap(number, stated, time, tolerance, THRESHOLDS.max_wild_run, is_early=True)
                for number, stated in opening.items()
                if stated > time + tolerance
            ]
            self.now, self._recent = time, []
        opening[self._posts] = time
        if self._posts >= THRESHOLDS.max_wild_run:
            self._opening = None

    def _vote(self, time: float, verdicts: dict[int, float]) -> None:
        undecided, jumped = [], False
        for leap in self._leaps:
            if time >= leap.time - leap.tolerance:
                leap.agreeing += 1
            elif leap.agreeing >= THRESHOLDS.max_wild_run and abs(time - self.now) > leap.tolerance:
                # So long a run is wild only if the stream then goes on from where it was.
                leap.votes_needed = 0
            elif time >= leap.clock - leap.tolerance or self._posts - leap.number > THRESHOLDS.pace_posts:
                # A post that is far behind the clock too says nothing, unless the stream has stayed there.
                leap.contradicting += 1
                leap.votes_needed = max(leap.votes_needed, THRESHOLDS.max_wild_run)
            if leap.agreeing >= leap.votes_needed or leap.time <= self.now + (
                leap.tolerance if jumped else 0
            ):
                jumped |= leap.time > self.now
                self.now = max(self.now, leap.time)
            elif leap.contradicting > (THRESHOLDS.max_wild_run if leap.is_early else leap.agreeing):
                verdicts[leap.number] = leap.clock
            else:
                undecided.append(leap)
        self._leaps = undecided


def file_clock(span: float | None) -> Clock:
    """Make a clock for one file, given the time window's length, if there is one."""
    return Clock(min(span or inf, THRESHOLDS.max_file_leap), patient=True)


def longest_wild_run(posts: int) -> int:
    """Return how many posts in a row a reader can find wild, after this many posts."""
    return max(THRESHOLDS.max_wild_run, min(int(THRESHOLDS.max_wild_share * posts), THRESHOLDS.max_held_run))


def wild_runs(steps: list[Step], posts: int) -> list[WildRun]:
    """Return a file's runs of over `max_wild_run` posts that leap ahead, after which it goes on as before.

    `steps` are all those among its `posts`. There are none if the runs would exceed `max_wild_share`.
    """
    bounds = [0, *(step.number for step in steps), posts]
    runs = []
    for at, (out, back) in enumerate(pairwise(steps)):
        length, slack = back.number - out.number, THRESHOLDS.min_leap
        if (
            out.after > out.before
            and -slack <= back.after - out.before <= max(back.before - out.after, 0) + slack
            and length > THRESHOLDS.max_wild_run
            and bounds[at + 3] - bounds[at] - length >= THRESHOLDS.min_posts_around_run * length
        ):
            runs.append(WildRun(out.number, back.number, out.before))
    return runs if sum(run.stop - run.start for run in runs) <= THRESHOLDS.max_wild_share * posts else []


def _surprising_leap(times: list[float]) -> float:
    """Return the shortest leap that is out of keeping with these consecutive times; infinity for too few."""
    if len(times) < THRESHOLDS.min_posts_to_judge:
        return inf
    # The median over strides of several posts is moved neither by one jump nor by many equal times.
    stride = len(times) // _PACE_STRIDES or 1
    steps = sorted([abs(later - earlier) for earlier, later in pairwise(times[::stride])])
    usual_gap = steps[len(steps) // 2] / stride
    if usual_gap > THRESHOLDS.max_busy_gap:
        return THRESHOLDS.min_sparse_leap_gaps * usual_gap
    return max(THRESHOLDS.min_leap, THRESHOLDS.min_busy_leap_gaps * usual_gap)


def absurd_distance(times: Floats) -> float:
    """Return how far a date must lie from these consecutive times, of shape (posts,), to be absurd."""
    return max(THRESHOLDS.min_absurd_leap, _surprising_leap(times[-THRESHOLDS.pace_posts :].tolist()))


def are_steady(times: Floats, span: float | None) -> bool:
    """Return whether a few times are in order, and too close for any to be doubted. This is quick to tell."""
    few = times[: THRESHOLDS.max_wild_run].tolist()
    return (
        0 < len(times) == len(few)
        and few == sorted(few)
        and few[0] > THRESHOLDS.max_missing_date
        and few[-1] - few[0] <= min(span or inf, THRESHOLDS.min_leap)
    )


def first_time(head: Floats, span: float | None) -> float:
    """Return when a file that begins with these times starts, or minus infinity if there are none."""
    if are_steady(head, span):
        return float(head[0])
    clock = file_clock(span)
    times = np.minimum(clock.observe(head).times, clock.latest).tolist()
    return next((time for time in times if time > THRESHOLDS.max_missing_date), times[0] if times else -inf)


def extremes(times: Floats) -> Floats:
    """Return the earliest and latest of these times, sorted: as many as `plausible_range` looks at."""
    kept = MAX_EXTREMES + THRESHOLDS.pace_posts
    return np.delete(ascending(times), slice(kept, -kept)) if len(times) > 2 * kept else ascending(times)


def plausible_range(
    times: Floats, posts: int | None = None, min_distance: float = THRESHOLDS.min_absurd_leap
) -> tuple[float, float]:
    """Return the least and the greatest of these times that are not absurd, or (inf, -inf) for none.

    If `times` are only the `extremes` of a larger set, `posts` is its size. The posts beyond the edge of a
    busy stream are absurd only if they reach further than `min_distance` seconds from it.
    """
    if not len(times):
        return inf, -inf
    posts, times = posts or len(times), extremes(times)
    inner = min(_max_wild(posts), (len(times) - 1) // 2)
    start = -_plausible_end(-times[::-1], posts, -times[-1 - inner], min_distance)
    return start, _plausible_end(times, posts, start, min_distance)


def _max_wild(posts: int) -> int:
    return min(ceil(THRESHOLDS.max_wild_share * posts), MAX_EXTREMES)


def _plausible_end(times: Floats, posts: int, first: float, min_distance: float) -> float:
    """Return the last time that is not absurd. `times` are the latest of `posts` from `first` on, sorted.

    It is the earliest *edge* among the last few: a post after which a busy stream abruptly thins out and
    never recovers, or after which any stream has a silence that dwarfs it.
    """
    last = len(times) - 1
    if posts < THRESHOLDS.min_posts_to_judge:
        return float(times[last])
    edges = np.arange(max(last - _max_wild(posts), 0), last)
    silence = times[edges + 1] - times[edges]
    dwarfs = silence > np.maximum(
        THRESHOLDS.min_absurd_silence, THRESHOLDS.min_absurd_spans * (times[edges] - first)
    )

    before, after = np.minimum(edges, THRESHOLDS.pace_posts), np.minimum(last - edges, _EDGE_POSTS)
    # Times are often whole seconds, so a span of none may be a span of one.
    usual_gap = np.maximum(times[edges] - times[edges - before], 1) / np.maximum(before, 1)
    is_rounded = (times[np.add.outer(edges, [-1, 0, 1])] % _ROUND_SECONDS == 0).all(axis=1)
    thins_out = ~is_rounded & (
        (2 * before >= THRESHOLDS.pace_posts)
        & (usual_gap <= THRESHOLDS.max_busy_gap)
        & (silence > _MIN_EDGE_GAPS * usual_gap)
        & (times[edges + after] - times[edges] > THRESHOLDS.min_busy_leap_gaps * usual_gap * after)
        & (times[last] - times[edges] > min_distance)
    )
    run = THRESHOLDS.max_wild_run
    for index in np.flatnonzero(dwarfs | thins_out).tolist():
        beyond = times[edges[index] + 1 :]
        runs = beyond[run:] - beyond[:-run]
        # Many posts with one and the same time are a wrong default, and no recovery.
        if dwarfs[index] or not ((runs > 0) & (runs < _MIN_EDGE_GAPS * usual_gap[index] * run)).any():
            return float(times[edges[index]])
    return float(times[last])
