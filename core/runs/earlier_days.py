"""Reads from a store's results what is usual at each hour, for its service and for runs on its recording."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from math import inf
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from trendtop.core.analysis.usual import THRESHOLDS, SpanCounts, Usual, times_yesterday
from trendtop.core.common.callbacks import OnNote, Paths, ignore
from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.settings import SECONDS_IN
from trendtop.core.model.snapshot import Storyline
from trendtop.core.model.topics import topic_key
from trendtop.core.store.folder import is_store
from trendtop.core.store.results import Results, StoredSpan

DAY = SECONDS_IN["d"]
COMPARED_SECONDS = 1800
"""The time over which a storyline is compared with yesterday."""

ReadSpans: TypeAlias = Callable[[float, float], list[StoredSpan]]


class StoredDays:
    """Gives an engine the `EarlierDays` in the spans that `read` finds between two Unix times.

    If they cannot be read, nothing is usual, and `on_note` hears why. Pickled, it takes every span along.
    """

    def __init__(self, read: ReadSpans, on_note: OnNote = ignore) -> None:
        self._read, self._on_note, self._problem = read, on_note, ""
        self._usual = (-inf, Usual())
        self._compared_span = -inf
        self._compared: tuple[list[SpanCounts], list[SpanCounts]] = ([], [])
        self._yesterday: dict[tuple[str, ...], float | None] = {}

    def __reduce__(self) -> tuple[type["StoredDays"], tuple[ReadSpans]]:
        return StoredDays, (partial(_between, self._rows(-inf, inf)),)

    def usual(self, now: float) -> Usual:
        """Return what is usual at this time of day."""
        if now > -inf and (start := _span_of(now)) != self._usual[0]:
            reach, days = THRESHOLDS.reach_seconds, range(1, THRESHOLDS.days + 1)
            spans = {ago: self._spans(start - ago * DAY + reach, 2 * reach) for ago in days}
            self._usual = start, Usual.of(spans)
        return self._usual[1]

    def with_yesterday(self, storylines: list[Storyline], now: float) -> list[Storyline]:
        """Return storylines that say how they stand against this time yesterday, if that is known."""
        if storylines and (start := _span_of(now)) != self._compared_span:
            self._compared_span, self._yesterday = start, {}
            self._compared = self._spans(start, COMPARED_SECONDS), self._spans(start - DAY, COMPARED_SECONDS)
        if not all(self._compared):
            return storylines
        return [replace(each, yesterday=self._against(each.topics)) for each in storylines]

    def read_again(self) -> None:
        """Say that today's spans have been counted further."""
        self._compared_span = -inf

    def _against(self, topics: list[str]) -> float | None:
        if (names := tuple(topics)) not in self._yesterday:
            keys = np.array([*map(topic_key, names)], np.uint64)
            self._yesterday[names] = times_yesterday(keys, *self._compared)
        return self._yesterday[names]

    def _spans(self, last: float, seconds: float) -> list[SpanCounts]:
        return [
            SpanCounts(posts, np.frombuffer(keys, np.uint64), np.frombuffer(people, "<u4").astype(np.int64))
            for _, posts, keys, people in self._rows(last - seconds + 1, last)
            if posts
        ]

    def _rows(self, start: float, end: float) -> list[StoredSpan]:
        try:
            return self._read(start, end)
        except TrendtopError as error:
            if self._problem != str(error):
                self._problem = str(error)
                self._on_note(f"What is usual at this hour is not known: {error}")
            return []


def days_of(paths: Paths, on_note: OnNote) -> StoredDays | None:
    """Return what an input remembers of earlier days, if it is one store."""
    names = {Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)}
    if len(names) == 1 and is_store(store := names.pop()):
        return StoredDays(partial(_stored, store), on_note)
    return None


def _span_of(time: float) -> float:
    return time // THRESHOLDS.span_seconds * THRESHOLDS.span_seconds


def _stored(store: Path, start: float, end: float) -> list[StoredSpan]:
    with closing(Results(store)) as results:
        return results.spans(start, end)


def _between(spans: list[StoredSpan], start: float, end: float) -> list[StoredSpan]:
    return [span for span in spans if start <= span[0] <= end]
