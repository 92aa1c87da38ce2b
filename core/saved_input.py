"""Saved input in, an engine holding its final window out."""

import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

from trendtop.core.batch import Batch
from trendtop.core.engine import Engine, Surroundings
from trendtop.core.session.prefetch import Prefetch
from trendtop.core.settings import Settings
from trendtop.core.sources.reading import Disordered, Paths, Reading, ignore

Result = TypeVar("Result")


def analyse(
    paths: Paths,
    settings: Settings | None = None,
    *,
    on_note: Callable[[str], None] = ignore,
    on_progress: Callable[[str, float | None], None] = ignore,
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
    paths: Paths,
    settings: Settings,
    on_note: Callable[[str], None],
    on_progress: Callable[[str, float | None], None],
    stopping: threading.Event,
) -> Result:
    """Give a job a fresh engine and the input; and do so again if a file proves to need sorting."""
    surroundings = Surroundings.read(settings, on_note)
    with Reading(paths, settings, on_note=on_note, on_progress=on_progress) as reading:
        while True:
            try:
                return job(
                    Engine(settings, surroundings=surroundings), Prefetch(reading.batches()).until(stopping)
                )
            except Disordered:
                continue
