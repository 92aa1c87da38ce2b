"""What can be done to a stopped store: making its results again, and carrying out its deletes."""

from contextlib import closing
from datetime import timedelta
from math import inf
from pathlib import Path
from typing import NoReturn

from trendtop.core.common.callbacks import OnNote, OnProgress, Stage
from trendtop.core.common.errors import TrendtopError
from trendtop.core.engine import Engine
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.messages import Removed
from trendtop.core.runs.saved_input import read_reference_data
from trendtop.core.service.archiver import Archiver
from trendtop.core.service.upkeep import finish_upkeep
from trendtop.core.service.window_cache import BLOCK_BYTES
from trendtop.core.store.erasure import finish_journal
from trendtop.core.store.folder import StorePlan, parts_in, read_manifest
from trendtop.core.store.ownership import owning
from trendtop.core.store.parts import blocks_in, last_time_in
from trendtop.core.store.result_writer import ResultWriter
from trendtop.core.store.results import DATABASE, DamagedResults

DAMAGED = "results.damaged"
_DRAFT = ".trendtop-results.part"
_FOR_EVER = timedelta(days=999_999)


def rebuild(store: Path, on_note: OnNote, on_progress: OnProgress) -> int:
    """Make a stopped store's results again from its recording, and return the number of snapshots.

    Those from before the recording's start are copied, as far as they can be read. Nothing is replaced until
    the new results are whole.
    """
    manifest, old = read_manifest(store), store / DATABASE
    settings = manifest.settings
    with owning(store):
        finish_journal(store)
        is_damaged, parts = _is_damaged(store), parts_in(store)
        for leftover in store.glob(f"{_DRAFT}*"):
            leftover.unlink()
        with closing(ResultWriter(store, _DRAFT)) as results:
            times = (last_time_in(block) for part in parts for block in blocks_in(part))
            results.salvage(old, next(filter(None, times), inf))
            archiver, pipeline = Archiver(results, on_note, looks_up=manifest.looks_up), Pipeline(settings)
            reference = read_reference_data(settings, on_note)._replace(earlier_days=archiver.days)
            engine = Engine(settings, reference, background=True)
            engine.retune(settings.changed(track=settings.track + manifest.tracked))
            for number, part in enumerate(parts):
                on_progress(Stage.READING, number / len(parts))
                for block in blocks_in(part, BLOCK_BYTES):
                    archiver.add(engine, pipeline.from_lines(block), _raise)
            archiver.keep_snapshot(engine)
            count = len(results.times())
        if is_damaged:
            old.replace(store / DAMAGED)
            on_note(f"The damaged database is now {store / DAMAGED}. Deletes do not reach it; remove it soon")
        for log in store.glob(f"{DATABASE}-*"):
            log.unlink()
        (store / _DRAFT).replace(old)
    return count


def compact_store(store: Path) -> int:
    """Carry out the deletes that wait in a stopped store, as after a crash. Count the records that go."""
    settings = read_manifest(store).settings
    with owning(store), closing(ResultWriter(store)) as results:
        done = finish_upkeep(StorePlan(store, keep=_FOR_EVER), settings)
        results.remove(Removed(done.withdrawn, done.withdrawn))
    if done.problem:
        raise TrendtopError(f"in {store}, {done.problem}")
    return done.removed_lines


def _is_damaged(store: Path) -> bool:
    try:
        ResultWriter(store).close()
    except DamagedResults:
        return True
    return False


def _raise(error: Exception) -> NoReturn:
    raise error
