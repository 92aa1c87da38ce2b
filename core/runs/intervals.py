"""A snapshot for each interval of stream time that has posts."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from trendtop.core.analysis.timeline import moment
from trendtop.core.engine import Engine
from trendtop.core.model.batch import Batch
from trendtop.core.model.snapshot import Snapshot
from trendtop.core.sources.keyed import take_events


def interval_snapshots(
    engine: Engine, batches: Iterable[Batch], every: float, *, start: float = -math.inf, end: float = math.inf
) -> Iterator[Snapshot]:
    """Feed the batches, stopping at each multiple of `every` seconds since the epoch that follows a post.

    The last snapshot is the final window. For one part of a longer run, `start` and `end` are such
    multiples: posts before `start` only fill the window, and those from `end` on are not read.
    """
    tick = -math.inf
    for batch in batches:
        ticks = np.maximum((np.maximum.accumulate(batch.times) // every + 1) * every, start)
        while len(batch) and ticks[-1] > tick:
            at = int(np.searchsorted(ticks, tick, side="right"))
            before, batch = _split(batch, at)
            engine.add(before)
            if tick > start:
                yield _close(engine, tick)
            ticks = ticks[at:]
            tick = float(ticks[0])
            if tick > end:
                return
        engine.add(batch)
    if tick > start:
        yield _close(engine, tick, final=end == math.inf)


def _split(batch: Batch, at: int) -> tuple[Batch, Batch]:
    """Notices have no time of their own, so they stay in the interval of the post before them."""
    events = np.arange(len(batch) + len(batch.controls))
    cut = at + int(np.searchsorted(batch.controls["post"], at, side="right"))
    return take_events(batch, events[:cut], counts=False), take_events(batch, events[cut:], counts=True)


def _close(engine: Engine, tick: float, *, final: bool = False) -> Snapshot:
    if final:
        engine.finish()
    else:
        # Just short of the tick, so that a window as long as the interval holds exactly its posts.
        engine.advance(math.nextafter(tick, -math.inf))
    snapshot = engine.snapshot()
    snapshot.time = moment(tick)
    return snapshot
