"""Keeps a snapshot of each minute in a store's results, and the counts behind what is usual."""

from collections.abc import Callable
from math import inf

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from trendtop.core.analysis import usual
from trendtop.core.analysis.timeline import moment
from trendtop.core.analysis.usual import count_span
from trendtop.core.common.callbacks import OnNote, ignore
from trendtop.core.common.errors import TrendtopError
from trendtop.core.engine import Engine
from trendtop.core.history.breakouts import Breakouts
from trendtop.core.model.batch import Batch, ControlEvent, KnownProfile
from trendtop.core.model.messages import Frame, Removed, Status
from trendtop.core.runs.earlier_days import DAY, StoredDays
from trendtop.core.store.result_writer import ResultWriter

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


THRESHOLDS = ArchiveThresholds()


class Archiver:
    """Feeds an engine, stopping at each minute of stream time that the results do not have yet.

    So the results are the same whether posts come live, as a backlog, or from the recording. Where the
    source `looks_up` authors, `on_shown` hears of each snapshot, so that those in it are looked up.
    """

    def __init__(
        self,
        results: ResultWriter,
        on_note: OnNote,
        *,
        looks_up: bool,
        on_shown: Callable[[Frame], object] = ignore,
    ) -> None:
        self._results, self._looks_up, self._on_shown = results, looks_up, on_shown
        self.latest = (results.span() or (-inf, -inf))[1]
        """The time of the last snapshot."""
        self._due, self._new_posts = _next_minute(self.latest), 0
        self._breakouts, self._is_first = Breakouts(), True
        self.days = StoredDays(results.spans, on_note)
        """For the engine's `ReferenceData`."""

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
        self.days.read_again()
        status, snapshot = Status(mode="live", source=""), engine.snapshot(top=THRESHOLDS.top)
        self._on_shown(Frame(status=status, settings=engine.settings, snapshot=snapshot))
        snapshot = replace(snapshot, time=moment(now))
        is_breakout = self._breakouts.add(now, snapshot, comparable=not self._is_first)
        breakout = self._breakouts.moments[-1] if is_breakout else None
        self._results.add(now, snapshot, breakout, looks_up=self._looks_up)
        self.latest, self._new_posts, self._is_first = now, 0, False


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
