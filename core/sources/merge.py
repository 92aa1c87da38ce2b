"""Several runs of events, each in order, as one."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from math import inf
from typing import NamedTuple

from trendtop.core.sources.keyed import KeyedBatch, SortKey

MOST_OPEN = 64
"""Lanes read side by side. Each holds a batch in memory, and may hold a file open."""
_END: SortKey = (inf, (1 << 63) - 1)


class SortedRun(NamedTuple):
    start: SortKey
    """No event of its comes before this."""
    pieces: Iterator[KeyedBatch | None]
    """None when nothing has arrived."""


def merged(
    lanes: Iterable[SortedRun], crowded: Callable[[Iterator[SortedRun]], Iterable[SortedRun]] | None = None
) -> Iterator[KeyedBatch | None]:
    """The lanes come in order of their starts, and none is touched until its start is reached.

    When too many overlap, `crowded` is given all that are still to come, to make fewer of them.
    """
    upcoming = iter(lanes)
    following = next(upcoming, None)
    # Each open lane's place so far, a tie-breaker and its pieces.
    heap: list[tuple[SortKey, int, Iterator[KeyedBatch | None]]] = []
    waiting: list[KeyedBatch] = []
    size = left_over = 0

    def reached() -> SortKey:
        return min(heap[0][0] if heap else _END, following.start if following else _END)

    while heap or following:
        if following and following.start == reached():
            if crowded and len(heap) == MOST_OPEN:
                upcoming, crowded = iter(crowded(chain([following], upcoming))), None
            else:
                heapq.heappush(heap, (following.start, id(following.pieces), following.pieces))
            following = next(upcoming, None)
            continue
        _, tie, pieces = heap[0]
        try:
            piece = next(pieces)
        except StopIteration:
            heapq.heappop(heap)
            continue
        if piece:
            heapq.heapreplace(heap, (piece.place(-1), tie, pieces))
        if piece is not None and (not piece or (not waiting and piece.place(-1) <= reached())):
            yield piece
            continue
        if piece:
            waiting.append(piece)
            size += len(piece)
        # Sorting only once what waits has doubled keeps the work linear, however many lanes there are.
        if waiting and (piece is None or size >= 2 * left_over):
            ready, rest = _divided(KeyedBatch.join(waiting), reached())
            waiting, size = [rest] if rest else [], len(rest)
            left_over = size
            yield ready
        if piece is None:
            yield None
    if waiting:
        yield _divided(KeyedBatch.join(waiting), _END)[0]


def _divided(piece: KeyedBatch, place: SortKey) -> tuple[KeyedBatch, KeyedBatch]:
    order, count = piece.order(), int(piece.up_to(place).sum())
    return piece.take(order[:count], counts=True), piece.take(order[count:], counts=False)
