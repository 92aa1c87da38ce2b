"""Cuts the stream into spans of whole intervals, each with the earlier events that its windows need."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, nextafter
from typing import Any

import numpy as np

from trendtop.core.analysis.storylines.thresholds import THRESHOLDS as STORYLINES
from trendtop.core.common.arrays import Floats, Indices, distinct, run_starts
from trendtop.core.engine import Engine
from trendtop.core.model.batch import Batch, Records, empty_batch
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import InputCounts
from trendtop.core.runs.cluster.decoding import REFERENCES_PER_JOB, ClusterExecutor, batch_of
from trendtop.core.runs.interval_stream import IntervalStream, ticks_of
from trendtop.core.runs.intervals import is_remembered, remember_between, snapshots_between
from trendtop.core.sources.keyed import per_event, take_events

EVENTS_PER_SPAN = 50_000
INTERVALS_PER_SPAN = 24
"""A span ends once it has either, if it is also longer than its overlap."""
_EVENTS_PER_BATCH = 20_000
_MAX_POSTS_PER_PERSON = 20
"""Storylines count their past in people. This allows for repeats, deletes and busy accounts."""

# A control event has no `time` and no `key`. `clock` is the greatest time so far. `original` is the key of
# the post that an event brings, and `wanted` that of the post whose content a bare repost lacks.
_EVENT = np.dtype(
    [
        ("reference", "i8"),
        ("time", "f8"),
        ("key", "u8"),
        ("clock", "f8"),
        ("original", "u8"),
        ("wanted", "u8"),
    ]
)


@dataclass(frozen=True)
class Span:
    """One task's share of the stream: the intervals from the tick `start` to the tick `end`.

    A tick is a multiple of the interval since the epoch. `references` and `times` have the shape (events,).
    `other` and `bad` count the records among them that gave no event.
    """

    references: Indices
    times: Floats
    """Each post's time, corrected if it was absurd, and NaN for each control event."""
    overlap: int
    """How many of the first events come before `start`, and only fill the window."""
    first: float
    """The whole stream's `IntervalStream.first`."""
    past: float
    """The tick from which the intervals before `start` are remembered, for storylines to break against."""
    start: float
    end: float
    other: int
    bad: int

    @property
    def jobs(self) -> list[int]:
        """The numbers of the decoding jobs that hold its events, in ascending order."""
        return [*distinct(self.references // REFERENCES_PER_JOB).tolist()]


class SpanCutter:
    """Turns a stream of outlines into spans, for a `window` and an interval (`every`) in seconds.

    `max_original_age` is the window's: how many posts after an original a bare repost may come.
    """

    def __init__(self, decoder: ClusterExecutor, window: float, every: float, max_original_age: int) -> None:
        # Repeats and late posts do not age an original, so there is room for as many of them again.
        self._reach = 2 * max_original_age
        self._decoder, self._window, self._every = decoder, window, every
        self._remembers = is_remembered(window, every)
        self._futures: dict[int, Any] = {}
        self._earlier = np.zeros(0, _EVENT)
        """Events before `_start` that a later window may need."""
        self._first = self._start = -inf
        self._other = self._bad = 0

    def spans(self, outlines: IntervalStream) -> Iterator[tuple[Span, list[Any]]]:
        """Yield each span, with the futures of its `jobs`. The outlines must be in time order."""
        held: list[Records] = []
        self._first = outlines.first
        clock = tick = -inf
        events = intervals = overlap = 0
        for outline in outlines:
            self._other += outline.other
            self._bad += outline.bad
            if not len(outline) + len(outline.controls):
                continue
            coming = self._events(outline, clock)
            clock = coming["clock"].max(initial=clock)
            ticks, used = self._ticks(coming), 0
            for at in np.flatnonzero(run_starts(np.append(tick, ticks))[1:]).tolist():
                length = events + at - used
                is_full = length >= EVENTS_PER_SPAN or intervals >= INTERVALS_PER_SPAN
                if tick > -inf and length >= overlap and is_full:
                    yield self._span(np.concatenate([*held, coming[used:at]]), coming[at:], tick)
                    held, used, events, intervals = [], at, 0, 0
                    overlap = self._overlap(tick)
                tick, intervals = float(ticks[at]), intervals + 1
            held.append(coming[used:])
            events += len(coming) - used
        nothing = np.zeros(0, _EVENT)
        yield self._span(np.concatenate([nothing, *held]), nothing, inf)

    def _events(self, outline: Batch, clock: float) -> Records:
        events = np.zeros(len(outline) + len(outline.controls), _EVENT)
        events["reference"] = per_event(outline, outline.posts["reference"], outline.controls["reference"])
        events["time"] = per_event(outline, outline.times, np.nan)
        events["key"] = per_event(outline, outline.posts["key"], 0)
        events["original"] = per_event(outline, outline.posts["key"], outline.controls["original"])
        events["wanted"] = per_event(outline, outline.posts["wanted"], 0)
        events["clock"] = np.fmax.accumulate(np.append(clock, events["time"].clip(min=self._first)))[1:]
        self._futures |= self._decoder.claim(events["reference"])
        return events

    def _ticks(self, events: Records) -> Floats:
        with np.errstate(invalid="ignore"):
            ticks = ticks_of(events["clock"], self._every)
        return np.where(events["clock"] == -inf, -inf, ticks)

    def _overlap(self, tick: float) -> int:
        """Estimate the work, in events, of reading again what comes before this tick."""
        clocks = self._earlier["clock"]
        if self._remembers:  # An interval that gives no snapshot costs about a quarter as much.
            return int((clocks >= tick - STORYLINES.min_past_windows * self._every).sum()) // 4
        return int((clocks >= tick + self._every - self._window).sum())

    def _past_of(self, events: Records, tick: float) -> float:
        """Return the tick at which the intervals begin that an engine may still remember at this one."""
        ticks = self._ticks(events)[~np.isnan(events["time"])]
        ticks = ticks[ticks <= tick]
        if not (self._remembers and len(ticks)):
            return tick
        needed = len(distinct(ticks[-_MAX_POSTS_PER_PERSON * STORYLINES.min_past_people :]))
        count = min(max(needed, STORYLINES.min_past_windows), STORYLINES.max_past_windows)
        return float(distinct(ticks)[-count:][0]) - self._every

    def _span(self, own: Records, rest: Records, end: float) -> tuple[Span, list[Any]]:
        events = np.concatenate([self._earlier, own])
        # The final window ends at its last post, which may come well before its tick.
        first_close = self._start if end == inf else self._start + self._every
        past = self._past_of(events, self._start)
        needed = _since(events, min(first_close - self._window, past), self._reach)
        times, references = needed["time"].copy(), needed["reference"].copy()
        span = Span(
            references,
            times,
            len(needed) - len(own),
            self._first,
            past,
            self._start,
            end,
            self._other,
            self._bad,
        )
        futures = [self._futures[job] for job in span.jobs]
        oldest = min(end - self._window, self._past_of(events, end))
        self._earlier, self._start = _since(events, oldest, self._reach, for_later=True), end
        self._other = self._bad = 0
        # Letting go of a future frees its batch on the cluster.
        wanted = np.append(self._earlier["reference"], rest["reference"]) // REFERENCES_PER_JOB
        self._futures = {job: self._futures[job] for job in distinct(wanted).tolist()}
        return span, futures


def _since(events: Records, time: float, reach: int, *, for_later: bool = False) -> Records:
    """Return the events from this time on, and the earlier ones that decide what becomes of them.

    Those are a post to set the clock, any whose id comes again, since it may make a repeat of that, and all
    since the earliest original that a bare repost names, up to `reach` posts back. `for_later` keeps all
    that one could name.
    """
    cut = int(np.searchsorted(events["clock"], time))
    posts = np.flatnonzero(~np.isnan(events["time"][:cut]))
    cut = posts[-1] if len(posts) else 0
    oldest = posts[-reach] if len(posts) > reach else 0
    if for_later:
        cut = oldest
    else:
        wanted = events["wanted"][cut:]
        named = np.flatnonzero(np.isin(events["original"][oldest:cut], wanted[wanted != 0]))
        cut = oldest + named[0] if len(named) else cut
    keys = events["key"]
    recurring = (keys[:cut] != 0) & np.isin(keys[:cut], keys[cut:])
    return np.concatenate([events[:cut][recurring], events[cut:]])


def analyse_span(span: Span, settings: Settings, every: float, reference: bytes, *decoded: Any) -> bytes:
    """Run a span through an engine, on a worker, and return its pickled list of snapshots.

    `reference` is the pickled `ReferenceData`, and `decoded` are the results of the span's jobs. Each
    snapshot's `input` counts only the span's own events.
    """
    engine = Engine(settings, reference=pickle.loads(reference))
    batches = [batch_of(each) for each in decoded]
    starts = np.cumsum([0] + [len(batch) + len(batch.controls) for batch in batches])
    jobs, indices = np.divmod(span.references, REFERENCES_PER_JOB)
    chosen = starts[np.searchsorted(span.jobs, jobs)] + indices
    whole = Batch.join(batches or [empty_batch()])
    del batches

    def between(start: int, stop: int) -> Iterator[Batch]:
        for at in range(start, stop, _EVENTS_PER_BATCH):
            part = slice(at, min(at + _EVENTS_PER_BATCH, stop))
            batch = take_events(whole, chosen[part], counts=False)
            batch.times[:] = span.times[part][~np.isnan(span.times[part])]
            yield batch

    if span.start > -inf:
        remember_between(engine, between(0, span.overlap), every, span.first, span.past)
        engine.advance(nextafter(span.start, -inf))
    engine.window.counts = InputCounts(other=span.other, bad=span.bad)
    own = between(span.overlap, len(chosen))
    snapshots = list(snapshots_between(engine, own, every, span.first, span.start, span.end))
    return pickle.dumps(snapshots or [engine.snapshot()], pickle.HIGHEST_PROTOCOL)
