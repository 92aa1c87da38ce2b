"""Merges sorted runs of events into one, a batch at a time."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from math import inf
from typing import NamedTuple

from trendtop.core.sources.keyed import KeyedBatch, SortKey

MAX_OPEN_RUNS = 64
"""Each run that is being read holds a batch in memory, and may hold a file open."""
_END: SortKey = (inf, (1 << 63) - 1)


class SortedRun(NamedTuple):
    """A stream of events in the order of their sort keys, none of which is less than `start`."""

    start: SortKey
    batches: Iterator[KeyedBatch | None]
    """None means that nothing has arrived yet, as from a silent pipe."""


def merged(
    runs: Iterable[SortedRun], sort: Callable[[Iterator[KeyedBatch]], Iterator[KeyedBatch]] | None = None
) -> Iterator[KeyedBatch | None]:
    """Yield the events of all the runs in the order of their keys, and None whenever a run gives None.

    The runs must come in the order of their starts. No run is touched until its start is reached. If more
    than `MAX_OPEN_RUNS` overlap, those that are still to come are read one by one and passed through `sort`.
    """
    upcoming = iter(runs)
    following = next(upcoming, None)
    # For each open run: its latest key, a tie-breaker and its batches.
    heap: list[tuple[SortKey, int, Iterator[KeyedBatch | None]]] = []
    waiting: list[KeyedBatch] = []
    size = left_over = 0

    def reached() -> SortKey:
        return min(heap[0][0] if heap else _END, following.start if following else _END)

    while heap or following:
        if following and following.start == reached():
            batches = following.batches
            if sort and len(heap) == MAX_OPEN_RUNS:
                remaining = chain([following], upcoming)
                batches = sort(keyed for run in remaining for keyed in run.batches if keyed is not None)
            heapq.heappush(heap, (following.start, id(batches), batches))
            following = next(upcoming, None)
            continue
        _, tie, batches = heap[0]
        try:
            keyed = next(batches)
        except StopIteration:
            heapq.heappop(heap)
            continue
        if keyed:
            heapq.heapreplace(heap, (keyed.key(-1), tie, batches))
        if keyed is not None and (not keyed or (not waiting and keyed.key(-1) <= reached())):
            yield keyed
            continue
        if keyed:
            waiting.append(keyed)
            size += len(keyed)
        # Sorting only once what waits has doubled keeps the work linear, however many runs there are.
        if waiting and (keyed is None or size >= 2 * left_over):
            ready, rest = KeyedBatch.join(waiting).split(reached())
            waiting = [rest] if rest else []
            size = left_over = len(rest)
            yield ready
        if keyed is None:
            yield None
    if waiting:
        yield KeyedBatch.join(waiting).split(_END)[0]
