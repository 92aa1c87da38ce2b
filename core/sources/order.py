"""Judges whether a file is in time order, and gives sort keys to its events either way."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from math import inf

import numpy as np

from trendtop.core.common.arrays import Floats
from trendtop.core.common.errors import TrendtopError
from trendtop.core.model import clock
from trendtop.core.model.batch import Batch, ControlEvent
from trendtop.core.model.clock import absurd_distance, file_clock
from trendtop.core.model.settings import Settings
from trendtop.core.sources.corrected import corrected
from trendtop.core.sources.keyed import SERIALS_PER_FILE, KeyedBatch, SortKey, per_event


@dataclass(frozen=True)
class OrderThresholds:
    """Where a file stops counting as being in time order."""

    max_jitter_seconds: float = 120.0
    """How far a post may trail the newest. Captures of Twitter's sample stream reach 56."""
    free_strays: int = 3
    """Posts that trail by more, or have an absurd time, which any file may have."""
    max_stray_share: float = 0.01
    """Of the posts, how many more may be strays. Beyond that, they are not accidents."""
    max_bunched_strays: int = 100
    """Wild dates come in bunches, so before a file's end the limit is this many plus twice the share."""
    min_step_back_seconds: float = 2.0
    """A busy stream's times step back often, but by no more than this."""
    min_shuffled_share: float = 0.25
    """Of the steps between posts, those that go back in a shuffled file. Chance would give a half."""
    min_backward_ratio: int = 2
    """Steps back for each step forward, in a file that runs newest first."""


THRESHOLDS = OrderThresholds()


class Disordered(TrendtopError):
    """Raised when a file proves not to be in time order. Start again: the next `batches()` sorts it."""


class Order(Enum):
    """How a file's posts are arranged in time."""

    IN_TIME = auto()
    IN_RUNS = auto()
    """In time order, but for some jumps back."""
    NEWEST_FIRST = auto()
    SHUFFLED = auto()


class DisorderDetector:
    """Tells disorder from jitter and from a few wrong dates, however the times are divided among calls.

    A *stray* is a post that was dated ahead of the rest, or trails them by more than jitter. It is *wild* if
    its date is absurdly far away, and otherwise just misplaced.
    """

    def __init__(self, settings: Settings) -> None:
        self.tolerance = min(settings.span or inf, THRESHOLDS.max_jitter_seconds)
        self.misplaced = 0
        self._newest = -inf
        self._recent = np.zeros(0)
        """The latest posts' times, which give the file's pace."""
        self._posts = self._strays = self._run = 0
        self._last_stray = self._last_misplaced = -inf
        self._nearest_early = inf
        """The least distance of the strays that came before the file's pace was known."""

    def finds_disorder(self, stated: Floats, times: Floats) -> bool:
        """Judge the next posts by their times as stated and as the clock corrected them, both (posts,)."""
        known, pace = len(self._recent), clock.THRESHOLDS.pace_posts
        recent = np.append(self._recent, times)
        away = stated - np.maximum.accumulate(times).clip(min=self._newest)
        found = False
        for index in np.flatnonzero((stated != times) | (away < -self.tolerance)).tolist():
            number = self._posts + index
            self._strays += 1
            self._run = self._run + 1 if number == self._last_stray + 1 else 1
            self._last_stray = number
            if number < pace:
                self._nearest_early = min(self._nearest_early, abs(away[index]))
            elif abs(away[index]) < absurd_distance(recent[: known + index]):
                self.misplaced += 1
                found |= stated[index] != times[index] or number == self._last_misplaced + 1
                self._last_misplaced = number
            found |= self._run > clock.longest_wild_run(number)
            found |= self._strays > THRESHOLDS.max_bunched_strays + 2 * THRESHOLDS.max_stray_share * number
        if self._posts < pace <= self._posts + len(times):
            found |= self._nearest_early < absurd_distance(recent[:pace])
        self._posts, self._recent = self._posts + len(times), recent[-pace:]
        self._newest = times.max(initial=self._newest)
        return bool(found)

    def ends_in_disorder(self) -> bool:
        """Judge the file as a whole, once all its posts have been seen."""
        # Even one stray is over one in a hundred of a small file, so it is given more benefit of the doubt.
        if self._posts < clock.THRESHOLDS.pace_posts and self._nearest_early < max(
            absurd_distance(self._recent), clock.THRESHOLDS.max_file_leap
        ):
            return True
        return self._strays > THRESHOLDS.free_strays + THRESHOLDS.max_stray_share * self._posts


def order_of(sample: Floats, settings: Settings) -> Order:
    """Judge a file by a sample of its posts' times, of shape (posts,) and in the file's order."""
    steps = np.diff(sample)
    if (steps < 0).sum() > THRESHOLDS.min_backward_ratio * (steps > 0).sum() + 1:
        return Order.NEWEST_FIRST
    if (steps < -THRESHOLDS.min_step_back_seconds).sum() > max(THRESHOLDS.min_shuffled_share * len(steps), 2):
        return Order.SHUFFLED
    detector = DisorderDetector(settings)
    found = detector.finds_disorder(sample, file_clock(settings.span).observe(sample).times)
    # A sample overstates the share of any wild run that it meets, unless it is a small file's whole.
    is_whole = len(sample) < clock.THRESHOLDS.pace_posts
    if found or detector.misplaced or (is_whole and detector.ends_in_disorder()):
        return Order.IN_RUNS
    return Order.IN_TIME


def keyed_in_order(
    batches: Iterable[Batch | None],
    start: SortKey,
    settings: Settings,
    on_disorder: Callable[[], None],
    on_correction: Callable[[float, float], None],
) -> Iterator[KeyedBatch | None]:
    """Give keys from `start` on to events that keep their order. None, in and out, means a silent source.

    An event's key has the greatest time so far, so a control event goes with the post before it. Absurd times
    are corrected, and `on_correction` hears the stated time and the new one. Events outside the settings'
    time range are dropped, and counted as `other`.
    """
    newest, serial = start
    detector = DisorderDetector(settings)
    first, last = settings.time_range
    for each in corrected(batches, file_clock(settings.span)):
        if each is None:
            yield None
            continue
        batch, stated = each
        if stated is not None:
            if detector.finds_disorder(stated, batch.times):
                on_disorder()
            for index in np.flatnonzero(stated != batch.times)[:1]:
                on_correction(stated[index], batch.times[index])
        trusted = [newest] * len(batch) if stated is None else batch.times
        clocks = np.maximum.accumulate(np.append(newest, trusted))
        newest, control_times = clocks[-1], clocks[batch.controls["post"]]
        times = per_event(batch, clocks[1:], control_times)
        keyed = KeyedBatch(batch, times, serial + 1 + np.arange(len(times)))
        serial += len(keyed)
        if settings.start or settings.end:
            own = per_event(batch, batch.times, control_times)
            wanted = np.flatnonzero((first <= own) & (own < last))
            if dropped := len(keyed) - len(wanted):
                keyed = replace(keyed, batch=replace(batch, other=batch.other + dropped))
                keyed = keyed.take(wanted, counts=True)
        yield keyed
    if detector.ends_in_disorder():
        on_disorder()


def keyed_for_sorting(
    batches: Iterable[Batch], number: int, order: Order, first: float
) -> Iterator[KeyedBatch]:
    """Give keys to the events of a file that is out of order. It is the input's `number`-th.

    A control event has no time of its own, and must not end up ahead of the post that it withdraws. It takes
    a neighbouring post's time, or `first`, the time of the file's first post.
    """
    backwards = order is Order.NEWEST_FIRST
    serial, previous = 0, first
    for batch in _ending_in_posts(batches):
        before = np.append(previous, batch.times)
        after = np.append(batch.times, before[-1])
        previous, at, kinds = before[-1], batch.controls["post"], batch.controls["kind"]
        control_times = np.where(backwards | (kinds == ControlEvent.SUPERSEDE), after[at], before[at])
        if order is Order.SHUFFLED:
            control_times[(kinds == ControlEvent.DELETE) | (kinds == ControlEvent.ACCOUNT_GONE)] = inf
        times = per_event(batch, batch.times, control_times)
        serials = serial + 1 + np.arange(len(times))
        serial += len(times)
        serials = SERIALS_PER_FILE - serials if backwards else serials
        yield KeyedBatch(batch, times, number * SERIALS_PER_FILE + serials)


def _ending_in_posts(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Move the control events at each batch's end into the next batch, which has the post after them."""
    held: list[Batch] = []
    for batch in batches:
        batch, held = Batch.join([*held, batch]), []
        if len(batch.controls) and batch.controls["post"][-1] == len(batch):
            batch, *held = batch.split(len(batch))
        yield batch
    yield from held
