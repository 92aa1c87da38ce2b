"""Replaces the absurd times in a stream of batches, holding posts back until a clock has judged them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from trendtop.core.common.arrays import Floats
from trendtop.core.model.batch import Batch
from trendtop.core.model.clock import Clock


class Corrected(NamedTuple):
    """A batch whose absurd times have been replaced."""

    batch: Batch
    stated: Floats | None
    """Its times as they came, of shape (posts,). None if some of them have not been judged yet."""


def corrected(
    batches: Iterable[Batch | None], clock: Clock, *, patient: bool = False
) -> Iterator[Corrected | None]:
    """Yield the same events with their absurd times replaced. None, in and out, means a silent source.

    A post whose time is unsettled is held, with those after it. If the source goes silent meanwhile, they are
    passed on as they are, unless `patient` and the time is out of keeping with the rest.
    """
    held: Batch | None = None
    stated = np.zeros(0)
    for batch in batches:
        if batch is not None:
            times, _, corrections = clock.observe(batch.times)
            stated = np.append(stated, batch.times)
            batch.times[:] = times
            if held is not None:
                for index, time in corrections.items():
                    if -index <= len(held):
                        held.times[index] = time
            held = batch if held is None else Batch.join([held, batch])
        if held is not None:
            waiting = clock.unsettled if batch is not None else clock.doubted * patient
            if batch is not None and 0 < len(held) <= waiting and not held.gaps:
                continue  # Nothing is ready, as at the start of every file.
            ready, held = _cut(held, max(len(held) - waiting, 0))
            is_judged = batch is not None or not clock.doubted
            yield Corrected(ready, stated[: len(ready)] if is_judged else None)
            stated = stated[len(ready) :]
        if batch is None:
            yield None
    if held is not None:
        latest = clock.latest
        is_wild = held.times > latest
        # Each takes the time of the post before it or, at the very start, of the first that is believed.
        earliest = held.times[~is_wild][0] if is_wild[0] and not is_wild.all() else latest
        before = np.maximum.accumulate(np.where(is_wild, -np.inf, held.times))
        held.times[is_wild] = np.where(np.isfinite(before), before, earliest)[is_wild]
        yield Corrected(held, stated)


def _cut(batch: Batch, at: int) -> tuple[Batch, Batch | None]:
    """Cut a batch before a post, if it has one there. Gaps go first, since none may trail a later post."""
    if at == len(batch):
        return batch, None
    ready, rest = batch.split(at)
    return replace(ready, gaps=batch.gaps), replace(rest, gaps=[])
