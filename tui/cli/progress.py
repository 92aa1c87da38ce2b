"""Messages and progress, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from trendtop.core.common.callbacks import OnProgress, Stage
from trendtop.core.common.text import clean

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.7
"""A run shorter than this shows no bar."""


def note(text: str) -> None:
    print(clean(text), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(*, shown: bool = True) -> Iterator[OnProgress]:
    """Gives `on_progress(stage, fraction)`; the fraction is None where the length is unknown."""
    due = time.monotonic() + QUIET_SECONDS
    shown = shown and sys.stderr.isatty()
    bar: Progress | None = None
    last_stage = None

    def on_progress(stage: Stage, fraction: float | None) -> None:
        nonlocal bar, last_stage
        if not shown or time.monotonic() < due:
            return
        if bar is None:
            bar = _new_bar()
            bar.start()
        if stage != last_stage:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(clean(stage), total=None if fraction is None else 1)
            last_stage = stage
        bar.update(bar.task_ids[0], completed=fraction)

    try:
        yield on_progress
    finally:
        if bar is not None:
            bar.stop()


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(compact=True, elapsed_when_finished=True),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
