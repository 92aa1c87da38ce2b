"""A live stream with a store: it carries on from where the last run ended, and keeps what it finds."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from math import inf
from pathlib import Path

from trendtop.core.common.callbacks import OnNote, ignore
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.common.processes import ChildProcess
from trendtop.core.engine import Engine
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.networks.recording import part_number
from trendtop.core.live.services import LiveSource
from trendtop.core.model.batch import Batch
from trendtop.core.model.messages import Frame, Removed
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import WindowSummary
from trendtop.core.service.archiver import MEMORY_SECONDS, Archiver
from trendtop.core.service.inputs import LiveInput
from trendtop.core.service.upkeep import UpkeepDone, finish_upkeep, keep_up_in_child
from trendtop.core.service.window_cache import BLOCK_BYTES, WindowCache
from trendtop.core.store.erasure import finish_journal
from trendtop.core.store.folder import (
    MAX_PART_AGE,
    Manifest,
    Part,
    StorePlan,
    is_store,
    parts_in,
    read_manifest,
    write_manifest,
)
from trendtop.core.store.ownership import listening, owning
from trendtop.core.store.parts import blocks_in, cut_torn_end, index_of
from trendtop.core.store.result_writer import ResultWriter

ROOM_SECONDS = 10.0
"""Between checks of the store's size and of its disk's."""
MIN_UPKEEP_SECONDS = 10.0
"""Between rounds of upkeep, however quickly parts end."""
NOTE_SECONDS = 3600.0
"""Between two notes of the same trouble."""


class Monitor(LiveInput):
    """Owns a store. `poll` first gives the recorded posts that the window needs, and then the live ones."""

    def __init__(self, source: LiveSource, plan: StorePlan, settings: Settings, on_note: OnNote) -> None:
        self._plan, self._on_note = plan, on_note
        self._noted: dict[str, float] = {}
        self._upkeep: ChildProcess | None = None
        self._upkept, self._upkept_at, self._room_at = 0, -inf, -inf
        self._engine: Engine | None = None
        self._dropped = 0
        self.on_snapshot: Callable[[], None] = ignore
        """Is called while the engine stands at a new snapshot of the results."""
        with ExitStack() as opened:
            self._lock = opened.enter_context(owning(plan.folder))
            self._manifest = _manifest_for(source, plan.folder, settings)
            self.results = opened.enter_context(closing(ResultWriter(plan.folder)))
            write_manifest(plan.folder, self._manifest)
            self.listener = opened.enter_context(listening(plan.folder))
            finish_journal(plan.folder)
            for part in parts_in(plan.folder)[-1:]:
                if not index_of(part):
                    cut_torn_end(part)
            recorded = parts_in(plan.folder)
            super().__init__(replace(source, kept_open=(self._lock,)), settings)
            self._opened = opened.pop_all()
        self.status.store = str(plan.folder.absolute())
        self.window = WindowSummary(posts=0, authors=0, start=None, end=None)
        """As it was when it was last analysed."""
        self._archiver = Archiver(self.results, self._note, looks_up=source.looks_up, on_shown=self._kept)
        self.days = self._archiver.days
        self._restored = self._recorded_batches(recorded[-1]) if recorded else None

    @property
    def restoring(self) -> bool:
        """Whether the window is still being filled from the recording."""
        return self._restored is not None

    @property
    def tracked(self) -> tuple[str, ...]:
        """What consoles have asked to track. It outlasts the run."""
        return self._manifest.tracked

    @tracked.setter
    def tracked(self, queries: tuple[str, ...]) -> None:
        self._manifest.tracked = queries
        with self.noting():
            write_manifest(self._plan.folder, self._manifest)

    def alerts_told(self) -> dict[str, float]:
        """Return when earlier runs last told each subject of an alert."""
        return self.results.alerts()

    def note_alerts(self, subjects: Sequence[str], time: float) -> None:
        """Remember subjects of alerts, so that a restart does not tell them again."""
        with self.noting():
            self.results.note_alerts(subjects, time, time - MEMORY_SECONDS)

    def poll(self, timeout: float) -> Batch | None:
        """Return the next recorded posts or, once there are no more, those that have come."""
        if self._restored and (batch := next(self._restored, None)) is not None:
            return batch
        self._restored = None
        return super().poll(timeout)

    def add(self, engine: Engine, batch: Batch) -> None:
        """Add a batch to the engine, and keep the results that it brings."""
        self._engine = engine
        self._archiver.add(engine, batch, self._note_error, is_new=not self.restoring)

    def tend(self) -> None:
        """Do what is due before a refresh. Nothing here takes long, and no failure stops the stream."""
        now = time.monotonic()
        with self.noting():
            if now >= self._room_at + ROOM_SECONDS:
                self._room_at = now
                if reason := self._plan.make_room():
                    self._note(f"The store is dropping its oldest posts before --keep says to: {reason}")
        with self.noting():
            self._tend_upkeep(now)
        if (health := self.status.health) and health.dropped > self._dropped:
            self._dropped = health.dropped
            self._note(
                "The analysis fell behind and passed over some events. The recording has them, and"
                " `trendtop rebuild` would count them"
            )

    def drain(self) -> Iterator[Batch]:
        """Stop receiving, and yield what had been received, unless the posts before it are still missing."""
        return iter(()) if self.restoring else super().drain()

    def close(self) -> None:
        """Stop receiving, keep a last snapshot, and carry out every delete that is waiting."""
        with self._opened:
            try:
                super().close()
            finally:
                if self._upkeep:
                    self._upkeep.close()
                with self.noting():
                    if self._engine and not self.restoring:
                        self._archiver.keep_snapshot(self._engine)
                with self.noting():
                    self._after_upkeep(finish_upkeep(self._plan, self.settings))

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Turn a failure to write to the store into a note."""
        try:
            yield
        except (TrendtopError, OSError) as error:
            self._note_error(error)

    def _recorded_batches(self, last: Part) -> Iterator[Batch]:
        cache = WindowCache(self._plan.folder, self.settings)
        pipeline = self._feed.pipeline = Pipeline(self.settings, resolver=cache.state.resolver)
        uncached = [part for part in cache.uncached() if part <= last]
        if self._archiver.latest == -inf and index_of(parts_in(self._plan.folder)[0]):
            self._note("The store has no results; `trendtop rebuild` makes them for all of its recording")
        yield from cache.batches()
        for part in uncached:
            yield from map(pipeline.from_lines, blocks_in(part, BLOCK_BYTES))

    def _kept(self, frame: Frame) -> None:
        self.window = frame.snapshot.window
        self.review(frame)
        if not self.restoring:
            self.on_snapshot()

    def _tend_upkeep(self, now: float) -> None:
        if self._upkeep and self._upkeep.replies.poll():
            done = UpkeepDone(problem="its upkeep was killed, perhaps for want of memory; it will try again")
            with suppress(EOFError):
                done = self._upkeep.replies.recv()
            self._upkeep.close()
            self._upkeep, self._upkept_at = None, now
            self._after_upkeep(done)
        health, rested = self.status.health, now - self._upkept_at
        if health and health.recording and not self._upkeep and rested >= MIN_UPKEEP_SECONDS:
            current = part_number(Path(health.recording))
            if current > max(self._upkept, 1) or (self._upkept and rested >= MAX_PART_AGE.total_seconds()):
                self._upkept = current
                self._upkeep = ChildProcess(
                    keep_up_in_child, self._plan, self.settings, current, self._lock, grace=0, daemon=True
                )

    def _after_upkeep(self, done: UpkeepDone) -> None:
        if done.problem:
            self._note(f"In the store, {done.problem}")
        # The analysis may have dropped some of these events; the recording never does.
        self.results.remove(Removed(done.withdrawn, done.withdrawn))
        now, plan = self._archiver.latest, self._plan
        self.results.trim(now - plan.keep.total_seconds(), now - MEMORY_SECONDS, plan.max_bytes // 2)

    def _note_error(self, error: Exception) -> None:
        self._note(f"The store could not be written, and the stream goes on: {error}")

    def _note(self, text: str) -> None:
        if (now := time.monotonic()) >= self._noted.get(text, -inf) + NOTE_SECONDS:
            self._noted[text] = now
            self._on_note(text)


def _manifest_for(source: LiveSource, store: Path, settings: Settings) -> Manifest:
    name = source.service.name
    earlier = read_manifest(store) if is_store(store) else Manifest(service=name)
    if earlier.service != name:
        raise SettingsError(f"{store} holds a stream from {earlier.service}; give {name} a store of its own")
    return Manifest(service=name, looks_up=source.looks_up, settings=settings, tracked=earlier.tracked)
