"""The command's side of a run on a cluster: it hands out spans of the input, and gathers their snapshots."""

import pickle
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import asdict

from trendtop.core.common.callbacks import OnNote, OnProgress, Paths, Stage, ignore
from trendtop.core.common.errors import SettingsError
from trendtop.core.engine import Engine
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import InputCounts, Snapshot
from trendtop.core.runs.cluster.connection import Cluster, Stopped, connected
from trendtop.core.runs.cluster.decoding import ClusterExecutor
from trendtop.core.runs.cluster.spans import SpanCutter, analyse_span
from trendtop.core.runs.interval_stream import IntervalStream
from trendtop.core.runs.saved_input import run_on_input

Result = TypeVar("Result")

_SPANS_PER_THREAD = 2


def run_on_cluster(
    job: Callable[[Iterator[Snapshot]], Result],
    paths: Paths,
    settings: Settings,
    every: float,
    address: str,
    *,
    on_note: OnNote = ignore,
    on_progress: OnProgress = ignore,
    stopping: threading.Event | None = None,
) -> Result:
    """Do what `run_intervals` does, on a dask cluster. `address` is a scheduler's, or "local".

    Once `stopping` is set, the job gets the snapshots that are ready, or else an empty one.
    """
    if (window := settings.span) is None:
        raise SettingsError(
            "--cluster splits the input by time, so it needs a time window, such as --window 15m"
        )
    settings = _with_absolute_paths(settings)

    def snapshots(engine: Engine, batches: Iterator[Batch]) -> Iterator[Snapshot]:
        reference = cluster.submit(bytes, pickle.dumps(engine.reference), priority=2)
        stream = IntervalStream(batches, window, every)
        cutter = SpanCutter(executor, window, every, engine.window.max_original_age)
        tasks = (
            cluster.submit(analyse_span, span, settings, every, reference, *futures, priority=1)
            for span, futures in cutter.spans(stream)
        )
        earlier: Counter[str] = Counter()
        snapshot = None
        with suppress(Stopped):
            for result in _in_order(cluster, tasks, on_progress):
                # A span counts only its own events.
                for snapshot in pickle.loads(result):
                    snapshot.input = InputCounts(**earlier + Counter(asdict(snapshot.input)))
                    yield stream.with_gaps(snapshot)
                earlier = Counter(asdict(snapshot.input)) if snapshot else earlier
        if snapshot is None:
            yield engine.snapshot()

    on_progress(Stage.CONNECTING, None)
    with (
        suppress(Stopped),
        connected(address, settings.workers, on_note, stopping or threading.Event()) as cluster,
    ):
        executor = ClusterExecutor(cluster)
        return run_on_input(
            lambda engine, batches: job(snapshots(engine, batches)),
            paths,
            settings,
            on_note=on_note,
            on_progress=on_progress,
            executor=executor,
        )
    return job(iter([Engine(settings).snapshot()]))


def _in_order(cluster: Cluster, tasks: Iterator[Any], on_progress: OnProgress) -> Iterator[bytes]:
    """Yield the tasks' results, with only a few submitted ahead, since each holds its batches in memory."""
    running: deque[Any] = deque()
    for task in tasks:
        running.append(task)
        while running and (running[0].done() or len(running) > _SPANS_PER_THREAD * cluster.threads):
            yield cluster.result(running.popleft())
    for done, task in enumerate(running):
        on_progress(Stage.RANKING, done / len(running))
        yield cluster.result(task)


def _with_absolute_paths(settings: Settings) -> Settings:
    """Make absolute the paths that workers read for themselves, from other working folders."""
    tables = {
        name: [str(Path(path).absolute()) for path in getattr(settings, name)]
        for name in ("accounts", "profiles")
    }
    return settings.changed(**tables, lexica=settings.lexica and str(Path(settings.lexica).absolute()))
