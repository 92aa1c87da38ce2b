"""Keeps a snapshot of each minute in a store's results, and gives the engine its memory of earlier days."""

from collections.abc import Callable
from math import inf

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from trendtop.core.analysis import usual
from trendtop.core.analysis.timeline import moment
from trendtop.core.analysis.usual import SpanCounts, Usual, count_span, times_yesterday
from trendtop.core.common.callbacks import ignore
from trendtop.core.common.errors import TrendtopError
from trendtop.core.engine import Engine
from trendtop.core.history.breakouts import Breakouts
from trendtop.core.model.batch import Batch, ControlEvent, KnownProfile
from trendtop.core.model.messages import Frame, Removed, Status
from trendtop.core.model.settings import SECONDS_IN
from trendtop.core.model.snapshot import Snapshot
from trendtop.core.model.topics import topic_key
from trendtop.core.store.result_writer import ResultWriter

DAY = SECONDS_IN["d"]
SPAN = usual.THRESHOLDS.span_seconds
MEMORY_SECONDS = (usual.THRESHOLDS.days + 1) * DAY


class ArchiveThresholds(Struct, frozen=True):
    """How often snapshots are kept, and what they hold."""

    seconds: int = 60
    """Of stream time between snapshots: well within the minutes over which a story breaks."""
    min_posts: int = 200
    """A thin stream waits for so many more, since fewer would change little."""
    max_seconds: int = 300
    """But no longer than this."""
    top: int = 20
    compared_seconds: int = 1800
    """The time over which a storyline is compared with yesterday."""


THRESHOLDS = ArchiveThresholds()


class Archiver:
    """Feeds an engine, stopping at each minute of stream time that the results do not have yet.

    So the results are the same whether posts come live, as a backlog, or from the recording. Where the
    source `looks_up` authors, `on_shown` hears of each snapshot, so that those in it are looked up.
    """

    def __init__(
        self, results: ResultWriter, *, looks_up: bool, on_shown: Callable[[Frame], object] = ignore
    ) -> None:
        self._results, self._looks_up, self._on_shown = results, looks_up, on_shown
        self.latest = (results.span() or (-inf, -inf))[1]
        """The time of the last snapshot."""
        self._due, self._new_posts = _next_minute(self.latest), 0
        self._breakouts, self._is_first = Breakouts(), True
        self._remembered_span = -inf
        self._compared: tuple[list[SpanCounts], list[SpanCounts]] = ([], [])
        self._yesterday: dict[tuple[str, ...], float | None] = {}

    def add(
        self, engine: Engine, batch: Batch, on_error: Callable[[Exception], None], *, is_new: bool = True
    ) -> None:
        """Add a batch to the engine. If the results cannot be written, `on_error` hears why.

        Unless it `is_new`, an earlier run has applied its deletes, as far as the last snapshot.
        """
        while True:
            count = int(np.searchsorted(np.maximum.accumulate(batch.times), self._due)) + 1
            before, after = batch.split(count) if count < len(batch) else (batch, None)
            engine.add(before)
            now = engine.window.clock.now
            try:
                if is_new or now >= self.latest:
                    self._new_posts += len(before)
                    self._results.remove(removed_in(before))
                    self._results.name_accounts((key, each.handle) for key, each in _profiles_in(before))
                if now >= self._due:
                    self._due = _next_minute(now)
                    if self._new_posts >= THRESHOLDS.min_posts or now >= self.latest + THRESHOLDS.max_seconds:
                        self.keep_snapshot(engine)
            except TrendtopError as error:
                on_error(error)
            if after is None:
                return
            batch = after

    def keep_snapshot(self, engine: Engine) -> None:
        """Keep a snapshot of the window as it is, unless no post has come since the last."""
        now, window = engine.window.clock.now, engine.window
        if not self._new_posts or now <= self.latest:
            return
        window.evict()
        first = max(self.latest, now - THRESHOLDS.max_seconds) // SPAN * SPAN
        counted = ((start, count_span(window, start)) for start in range(int(first), int(now) + 1, SPAN))
        self._results.add_spans(
            (start, span.posts, span.keys.tobytes(), span.people.astype("<u4").tobytes())
            for start, span in counted
        )
        self.remember(engine)
        self._compare(now)
        status, snapshot = Status(mode="live", source=""), engine.snapshot(top=THRESHOLDS.top)
        self._on_shown(Frame(status=status, settings=engine.settings, snapshot=snapshot))
        snapshot = replace(self.with_yesterday(snapshot), time=moment(now))
        is_breakout = self._breakouts.add(now, snapshot, comparable=not self._is_first)
        breakout = self._breakouts.moments[-1] if is_breakout else None
        self._results.add(now, snapshot, breakout, looks_up=self._looks_up)
        self.latest, self._new_posts, self._is_first = now, 0, False

    def remember(self, engine: Engine) -> None:
        """Tell the engine what is usual at its time of day, if that has moved on."""
        now, reach = engine.window.clock.now, usual.THRESHOLDS.reach_seconds
        if now > -inf and now // SPAN != self._remembered_span:
            self._remembered_span, days = now // SPAN, range(1, usual.THRESHOLDS.days + 1)
            engine.usual = Usual.of({ago: self._spans(now - ago * DAY + reach, 2 * reach) for ago in days})
            self._compare(now)

    def with_yesterday(self, snapshot: Snapshot) -> Snapshot:
        """Return a snapshot whose storylines say how they stand against this time yesterday, if known."""
        if not all(self._compared):
            return snapshot
        storylines = [replace(each, yesterday=self._against(each.topics)) for each in snapshot.storylines]
        return replace(snapshot, storylines=storylines)

    def _against(self, topics: list[str]) -> float | None:
        if (names := tuple(topics)) not in self._yesterday:
            keys = np.array([*map(topic_key, names)], np.uint64)
            self._yesterday[names] = times_yesterday(keys, *self._compared)
        return self._yesterday[names]

    def _compare(self, now: float) -> None:
        length = THRESHOLDS.compared_seconds
        self._compared, self._yesterday = (self._spans(now, length), self._spans(now - DAY, length)), {}

    def _spans(self, end: float, seconds: float) -> list[SpanCounts]:
        return [
            SpanCounts(posts, np.frombuffer(keys, np.uint64), np.frombuffer(people, "<u4").astype(np.int64))
            for _, posts, keys, people in self._results.spans(end - seconds, end)
            if posts
        ]


def removed_in(batch: Batch) -> Removed:
    """Return the posts and accounts that a batch says may no longer be shown."""
    kinds, keys = batch.controls["kind"], batch.controls["key"]
    closed = keys[kinds == ControlEvent.ACCOUNT_GONE].tolist()
    hidden = [key for key, profile in _profiles_in(batch) if profile.hidden]
    return Removed(keys[kinds == ControlEvent.DELETE].tolist(), closed + hidden)


def _profiles_in(batch: Batch) -> list[tuple[int, KnownProfile]]:
    controls = batch.controls[batch.controls["kind"] == ControlEvent.PROFILE]
    return [(key, batch.profiles[index]) for key, index in controls[["key", "other"]].tolist()]


def _next_minute(time: float) -> float:
    return (time // THRESHOLDS.seconds + 1) * THRESHOLDS.seconds if time > -inf else 0.0
