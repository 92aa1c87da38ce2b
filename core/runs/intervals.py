"""A snapshot for each interval of stream time that has posts."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from trendtop.core.analysis.timeline import moment
from trendtop.core.common.callbacks import Paths
from trendtop.core.engine import Engine
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import Snapshot
from trendtop.core.runs.interval_stream import IntervalStream, ticks_of
from trendtop.core.runs.saved_input import run_on_input
from trendtop.core.sources.keyed import take_events

Result = TypeVar("Result")


def run_intervals(
    job: Callable[[Iterator[Snapshot]], Result],
    paths: Paths,
    settings: Settings,
    every: float,
    *,
    stopping: threading.Event | None = None,
    **options: Any,
) -> Result:
    """Give a job the snapshot of each interval of `every` seconds in saved input, and return its result.

    There is at least one snapshot, since scripts read the last. As in `run_on_input`, which takes the
    `options`, the job is called again if a file proves to need sorting.
    """

    def snapshots(engine: Engine, batches: Iterator[Batch]) -> Iterator[Snapshot]:
        each = interval_snapshots(engine, batches, every)
        yield next(each, None) or engine.snapshot()
        while not (stopping and stopping.is_set()) and (snapshot := next(each, None)):
            yield snapshot

    return run_on_input(lambda *given: job(snapshots(*given)), paths, settings, stopping=stopping, **options)


def interval_snapshots(engine: Engine, batches: Iterable[Batch], every: float) -> Iterator[Snapshot]:
    """Feed the batches, stopping at each multiple of `every` seconds since the epoch that follows a post.

    The last snapshot is the final window.
    """
    stream = IntervalStream(batches, engine.settings.span, every)
    yield from map(stream.with_gaps, snapshots_between(engine, stream, every, stream.first))


def snapshots_between(
    engine: Engine,
    batches: Iterable[Batch],
    every: float,
    first: float,
    start: float = -math.inf,
    end: float = math.inf,
) -> Iterator[Snapshot]:
    """Do the work of `interval_snapshots` on the batches of an `IntervalStream`, or on a stretch of them.

    `first` is the stream's. `start` and `end` are multiples of `every`: posts before `start` only
    fill the window, and those from `end` on are not read.
    """
    for tick, is_last in _fed_intervals(engine, batches, every, first, start, end):
        yield _close(engine, tick, final=is_last and end == math.inf)
        if is_remembered(engine.settings.span, every):
            engine.remember_window()


def remember_between(
    engine: Engine, batches: Iterable[Batch], every: float, first: float, start: float
) -> None:
    """Leave an engine as `snapshots_between` would, without working out the snapshots."""
    for tick, _ in _fed_intervals(engine, batches, every, first, start, math.inf):
        _advance(engine, tick)
        engine.remember_window()


def is_remembered(window: float | None, every: float) -> bool:
    """Tell whether storylines break against earlier intervals. A longer window holds its own past."""
    return window is not None and window <= every


def _fed_intervals(
    engine: Engine, batches: Iterable[Batch], every: float, first: float, start: float, end: float
) -> Iterator[tuple[float, bool]]:
    """Feed each interval after `start`, and yield its tick and whether the batches ended with it."""
    engine.window.clock.trust()
    tick = -math.inf
    for batch in batches:
        ticks = np.maximum(ticks_of(np.maximum.accumulate(batch.times).clip(min=first), every), start)
        while len(batch) and ticks[-1] > tick:
            at = int(np.searchsorted(ticks, tick, side="right"))
            before, batch = _split(batch, at)
            engine.add(before)
            if tick > start:
                yield tick, False
            ticks = ticks[at:]
            tick = float(ticks[0])
            if tick > end:
                return
        engine.add(batch)
    if tick > start:
        yield tick, True


def _split(batch: Batch, at: int) -> tuple[Batch, Batch]:
    """Cut a batch before a post. Control events have no time, and stay with the post before them."""
    events = np.arange(len(batch) + len(batch.controls))
    cut = at + int(np.searchsorted(batch.controls["post"], at, side="right"))
    return take_events(batch, events[:cut], counts=False), take_events(batch, events[cut:], counts=True)


def _close(engine: Engine, tick: float, *, final: bool = False) -> Snapshot:
    if final:
        engine.finish()
    else:
        _advance(engine, tick)
    snapshot = engine.snapshot()
    snapshot.time = moment(tick)
    return snapshot


def _advance(engine: Engine, tick: float) -> None:
    # Just short of the tick, so that a window as long as the interval holds exactly its posts.
    engine.advance(math.nextafter(tick, -math.inf))
