"""Whether a file is in time order, and the places of the events of one that is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto
from math import inf

import numpy as np

from trendtop.core.common.arrays import Floats, Indices
from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.batch import Batch
from trendtop.core.model.clock import HALF_YEAR, Clock
from trendtop.core.model.settings import Settings
from trendtop.core.sources.keyed import KeyedBatch, SortKey, of_events

JITTER = 120.0
"""Seconds by which a stream's posts may trail its newest. Captures of the sample stream reach 56."""
_LONGEST_PATIENCE = 86_400.0
_FEWEST_TO_JUDGE = 6
_ABSURD_GAPS = 1000
_ABSURD_SPANS = 20
_FREE_STRAYS = 3
_STRAY_SHARE = 0.01


class Disordered(TrendtopError):
    """A file turned out not to be in time order. Start again: the next `batches()` sorts it."""


class Order(Enum):
    IN_TIME = auto()
    IN_RUNS = auto()
    """In time order, but for some jumps back."""
    NEWEST_FIRST = auto()
    SHUFFLED = auto()


class Watch:
    """Tells disorder from jitter and from the odd wrong date, however the times are divided among calls."""

    def __init__(self, settings: Settings) -> None:
        self.disordered = False
        self.tolerance = min(settings.span or JITTER, JITTER)
        self._newest = -inf
        self._last_was_behind = False
        self._posts = self._strays = 0

    def observe(self, stated: Floats, repaired: Floats) -> None:
        if not len(stated):
            return
        newest = np.maximum.accumulate(repaired).clip(min=self._newest)
        behind = repaired < newest - self.tolerance
        strays = behind | (stated != repaired)
        if strays.any():
            twice = behind & np.append(self._last_was_behind, behind[:-1])
            allowed = _FREE_STRAYS + _STRAY_SHARE * (self._posts + np.arange(len(stated)))
            self.disordered |= bool(twice.any() or (self._strays + np.cumsum(strays) > allowed).any())
        self._newest, self._last_was_behind = newest[-1], behind[-1]
        self._posts += len(stated)
        self._strays += int(strays.sum())


def order_of(sample: Floats, settings: Settings) -> Order:
    """Judge by some of a file's times, in the file's order."""
    steps = np.diff(sample)
    back, forward = int((steps < 0).sum()), int((steps > 0).sum())
    if back > 2 * forward + 1:
        return Order.NEWEST_FIRST
    # A busy stream's times step back often too, but by no more than moments.
    if (steps < -2).sum() > max(len(steps) / 4, 2):
        return Order.SHUFFLED
    watch, repaired = Watch(settings), _clock(settings).observe(sample).times
    watch.observe(sample, repaired)
    # A date is only misplaced if the file goes on to reach it, or if its posts are often that far apart.
    reached = (sample != repaired) & (sample <= repaired.max(initial=-inf))
    away = np.abs(sample - np.maximum.accumulate(repaired))
    usual_gap = np.median(np.abs(steps)) if len(sample) >= _FEWEST_TO_JUDGE else inf
    near = (away > watch.tolerance) & (away < _ABSURD_GAPS * usual_gap)
    return Order.IN_RUNS if watch.disordered or reached.any() or near.any() else Order.IN_TIME


def first_time(head: Floats, settings: Settings) -> float:
    """When a run that begins with these times starts, if one of them may be absurd."""
    times = _clock(settings).observe(head[:2]).times.tolist()
    return max(times) if times and times[0] < HALF_YEAR < times[-1] else next(iter(times), -inf)


def extremes(times: Floats) -> Floats:
    """The two earliest and the two latest, in order: enough to tell a span although one is absurd."""
    return np.delete(np.sort(times), slice(2, -2))


def _clock(settings: Settings) -> Clock:
    return Clock(min(settings.span or inf, _LONGEST_PATIENCE))


def placed(
    batches: Iterable[Batch | None],
    start: SortKey,
    settings: Settings,
    on_disorder: Callable[[], None],
    on_repair: Callable[[float, float], None],
) -> Iterator[KeyedBatch | None]:
    """Give places to events that keep their order. None, in and out, means that nothing has arrived.

    An event's time is the greatest so far, so a notice goes with the post before it.
    """
    newest, serial = start
    watch = Watch(settings)
    first, last = settings.time_range
    for repair in _repaired(batches, _clock(settings)):
        if repair is None:
            yield None
            continue
        batch, stated, trusted = repair
        if trusted:
            watch.observe(stated, batch.times)
            if watch.disordered:
                on_disorder()
            for index in np.flatnonzero(stated != batch.times)[:1]:
                on_repair(stated[index], batch.times[index])
        clocks = np.maximum.accumulate(np.append(newest, batch.times if trusted else [newest] * len(batch)))
        newest, of_controls = clocks[-1], clocks[batch.controls["post"]]
        times = of_events(batch, clocks[1:], of_controls)
        piece = KeyedBatch(batch, times, serial + 1 + np.arange(len(times)))
        serial += len(piece)
        if settings.start or settings.end:
            own = of_events(batch, batch.times, of_controls)
            piece = _only(piece, np.flatnonzero((first <= own) & (own < last)))
        yield piece


def _only(piece: KeyedBatch, wanted: Indices) -> KeyedBatch:
    if len(wanted) == len(piece):
        return piece
    counted = replace(piece.batch, other=piece.batch.other + len(piece) - len(wanted))
    return replace(piece, batch=counted).take(wanted, counts=True)


def _repaired(batches: Iterable[Batch | None], clock: Clock) -> Iterator[tuple[Batch, Floats, bool] | None]:
    """Each batch with its absurd times replaced, the times as stated, and whether the next post was seen.

    A post that leaps ahead waits for the next one, but not on a source that has gone quiet.
    """
    held: Batch | None = None
    posts, first = 0, inf
    for batch in batches:
        if batch is None:
            if held is not None:
                yield held, held.times, False
            held = None
            yield None
            continue
        times, _, correction = clock.observe(batch.times)
        posts += len(batch)
        if held is not None:
            times = np.append(held.times if correction is None else correction, times)
            batch = Batch.join([held, batch])
        stated = batch.times.copy()
        batch.times[:] = times
        held, first = None, min(first, times.min(initial=inf, where=times > HALF_YEAR))
        if clock.leap is not None and len(batch):
            batch, held = batch.split(len(batch) - 1)
        yield batch, stated[: len(batch)], True
    if held is not None:
        stated = held.times.copy()
        # No post follows to contradict it, so it takes more to doubt it: timelines do have long silences.
        if posts >= _FEWEST_TO_JUDGE and stated[0] - clock.now > _ABSURD_SPANS * (clock.now - first):
            held.times[:] = clock.latest
        yield held, stated, True
