"""The client's side of a run: order the outlines, hand out the spans, and gather their snapshots."""

import pickle
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from msgspec.structs import asdict

from trendtop.core.common.callbacks import OnNote, OnProgress, Paths, Stage, ignore
from trendtop.core.common.errors import SettingsError
from trendtop.core.engine import Engine
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import InputCounts, Snapshot
from trendtop.core.runs.cluster.connection import Cluster, Stopped, connected
from trendtop.core.runs.cluster.decoding import Decoder
from trendtop.core.runs.cluster.spans import Cutter, Span, analyse_span
from trendtop.core.runs.saved_input import read_reference_data
from trendtop.core.sources.reading import Disordered, Reading

_SPANS_A_THREAD = 2


def cluster_snapshots(
    paths: Paths,
    settings: Settings,
    every_seconds: float,
    address: str,
    on_progress: OnProgress = ignore,
    on_note: OnNote = ignore,
    stopping: threading.Event | None = None,
) -> Iterator[Snapshot]:
    """What `interval_snapshots` gives on one machine. `address` is a dask scheduler's, or "local".

    They come once the whole input has been read, as a file may prove to need sorting. If `stopping` is set
    before that, those that are ready come, or else an empty one.
    """
    if (window := settings.span) is None:
        raise SettingsError(
            "--cluster splits the input by time, so it needs a time window, such as --window 15m"
        )
    settings = _with_absolute_paths(settings)
    reference = read_reference_data(settings, on_note)
    with TemporaryFile(prefix="trendtop-") as results:
        on_progress(Stage.CONNECTING, None)
        with (
            suppress(Stopped),
            connected(address, settings.workers, on_note, stopping or threading.Event()) as cluster,
        ):
            decoder = Decoder(cluster)
            shared = cluster.submit(bytes, pickle.dumps(reference), priority=2)
            with Reading(
                paths, settings, on_note=on_note, on_progress=on_progress, runner=decoder
            ) as reading:
                while True:
                    results.seek(0)
                    results.truncate()
                    spans = Cutter(decoder, window, every_seconds).spans(reading.batches())
                    with suppress(Disordered):
                        _gather(cluster, spans, (settings, every_seconds, shared), results, on_progress)
                        break
        if not results.tell():
            yield Engine(settings, reference=reference).snapshot()
        yield from _with_running_counts(results)


def _gather(
    cluster: Cluster,
    spans: Iterator[tuple[Span, list[Any]]],
    common: tuple[Any, ...],
    results: IO[bytes],
    on_progress: OnProgress,
) -> None:
    running: deque[Any] = deque()
    for span, futures in spans:
        running.append(cluster.submit(analyse_span, span, *common, *futures, priority=1))
        while running and (running[0].done() or len(running) > _SPANS_A_THREAD * cluster.threads):
            results.write(cluster.result(running.popleft()))
    for done, future in enumerate(running):
        on_progress(Stage.RANKING, done / len(running))
        results.write(cluster.result(future))


def _with_running_counts(results: IO[bytes]) -> Iterator[Snapshot]:
    end, earlier = results.tell(), InputCounts()
    results.seek(0)
    while results.tell() < end:
        for snapshot in pickle.load(results):
            counts = snapshot.input = InputCounts(
                **{name: count + getattr(earlier, name) for name, count in asdict(snapshot.input).items()}
            )
            yield snapshot
        earlier = counts


def _with_absolute_paths(settings: Settings) -> Settings:
    """Workers read these for themselves, from other working folders."""
    tables = {
        name: [str(Path(path).absolute()) for path in getattr(settings, name)]
        for name in ("accounts", "profiles")
    }
    return settings.changed(**tables, lexica=settings.lexica and str(Path(settings.lexica).absolute()))
