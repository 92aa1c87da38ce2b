"""Writes messages and a progress bar on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from trendtop.core.common.callbacks import OnProgress, Stage, ignore
from trendtop.core.common.text import clean
from trendtop.tui.cli.output import until_closed

QUIET_SECONDS = 0.7
"""A run shorter than this shows no bar."""


def note(text: str) -> None:
    """Write one line for the user, without any control characters that it held."""
    with until_closed(sys.stderr):
        print(clean(text), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(*, shown: bool = True) -> Iterator[OnProgress]:
    """Give an `on_progress` callback that draws a bar until the block ends, if `shown` and on a terminal."""
    if not (shown and sys.stderr.isatty()):
        yield ignore
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4)
    due = time.monotonic() + QUIET_SECONDS

    def on_progress(stage: Stage, fraction: float | None) -> None:
        if time.monotonic() < due:
            return
        if [task.description for task in bar.tasks] != [stage]:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(stage, total=None if fraction is None else 1)
            bar.start()
        bar.update(bar.task_ids[0], completed=fraction)

    try:
        yield on_progress
    finally:
        bar.live.stop()
