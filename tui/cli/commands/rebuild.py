"""Declares `trendtop rebuild`, which makes a store's results again."""

from pathlib import Path

import click


@click.command(short_help="Make a stopped store's results again from its recording.")
@click.argument("store", type=click.Path(path_type=Path), metavar="DIR")
def command(store: Path) -> None:
    """Make a stopped store's results again from its recording, with the options that it was last run with.

    Results from before the recording's start are kept, as far as they can still be read.
    """
    from trendtop.core.service.rebuilding import rebuild
    from trendtop.core.wording.numerals import counted
    from trendtop.tui.cli.progress import note, progress_bar

    with progress_bar() as on_progress:
        snapshots = rebuild(store, note, on_progress)
    note(f"{store} now has {counted(snapshots, 'snapshot')}")
