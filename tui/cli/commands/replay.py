"""Declares `trendtop replay`, which opens the console on saved posts or snapshots."""

from typing import Any

import click

from trendtop.core.model.settings import Settings
from trendtop.tui.cli.options import (
    SectionedCommand,
    analysis_options,
    console_options,
    paths_argument,
    speed_option,
)


@click.command(cls=SectionedCommand, short_help="The console on saved files, folders or a pipe.")
@paths_argument
@speed_option
@click.option("--follow", is_flag=True, help="Keep watching a recording as it grows.")
@analysis_options
@console_options
def command(
    paths: tuple[str, ...], speed: float | None, follow: bool, as_json: bool, settings: Settings, **look: Any
) -> None:
    """Replay saved posts: files, folders, archives, or - for a pipe. Their content tells their format.

    Snapshots that `report --every --json` saved open here too.
    """
    from contextlib import closing
    from pathlib import Path

    from trendtop.core.history.snapshot_files import holds_snapshots
    from trendtop.core.service.saved import SavedSession
    from trendtop.core.service.sources import Replay
    from trendtop.tui.cli.launch import open_keyboard, run_on_terminal, show

    files = [Path(path) for path in paths]
    if not as_json and all(file.is_file() and holds_snapshots(file) for file in files):
        keyboard = open_keyboard()
        with closing(SavedSession(files, settings)) as session:
            run_on_terminal(session, keyboard, **look)
    else:
        show(Replay(paths, speed, follow), settings, as_json=as_json, **look)
