"""Saved input in, an engine holding its final window out."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from trendtop.core.batch import Batch
from trendtop.core.engine import Engine, Surroundings
from trendtop.core.session.prefetch import Prefetch
from trendtop.core.settings import Settings
from trendtop.core.sources.reading import Disordered, Reading

Result = TypeVar("Result")
Location = str | os.PathLike[str]


def _ignore(*message: object) -> None:
    pass


def analyse(
    paths: Location | Sequence[Location],
    settings: Settings | None = None,
    *,
    on_note: Callable[[str], None] = _ignore,
    on_progress: Callable[[str, float | None], None] = _ignore,
    stopping: threading.Event | None = None,
) -> Engine:
    """Read files, folders or "-" to their end, or until `stopping` is set."""

    def fill(engine: Engine, batches: Iterator[Batch]) -> Engine:
        for batch in batches:
            engine.add(batch)
        engine.finish()
        return engine

    return run_on_input(
        fill, paths, settings or Settings(), on_note, on_progress, stopping or threading.Event()
    )


def run_on_input(
    job: Callable[[Engine, Iterator[Batch]], Result],
    paths: Location | Sequence[Location],
    settings: Settings,
    on_note: Callable[[str], None],
    on_progress: Callable[[str, float | None], None],
    stopping: threading.Event,
) -> Result:
    """Give a job a fresh engine and the input; and do so again if a file proves to need sorting."""
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    surroundings = Surroundings.read(settings)
    with Reading(names, settings, on_note=on_note, on_progress=on_progress) as reading:
        while True:
            try:
                return job(
                    Engine(settings, surroundings=surroundings), Prefetch(reading.batches()).until(stopping)
                )
            except Disordered:
                continue
