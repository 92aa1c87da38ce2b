"""Declares `trendtop attach`, which opens a console on a store."""

import sys
from contextlib import closing
from pathlib import Path

import click

from trendtop.core.model.messages import Join
from trendtop.core.model.settings import Settings
from trendtop.tui.cli.options import SectionedCommand, console_options, timezone_option

_POLL_SECONDS = 0.2


@click.command(
    cls=SectionedCommand, short_help="The console on a running store, or on a stopped one's history."
)
@click.argument("store", type=click.Path(path_type=Path), metavar="DIR")
@timezone_option
@console_options
def command(store: Path, as_json: bool, theme: str | None, ascii_only: bool) -> None:
    """Open a console on a store. Quitting it leaves the service running, and it outlasts a restart.

    With --json, write the service's snapshots as they come or, if it is not running, those that it kept.
    """
    from trendtop.core.service.attached import AttachedSession, Reconnecting
    from trendtop.core.store.folder import read_manifest
    from trendtop.tui.cli.launch import open_keyboard, run_on_terminal
    from trendtop.tui.console.mutes import with_remembered

    read_manifest(store)
    if as_json:
        _write_snapshots(store)
        return
    keyboard, own = open_keyboard(), with_remembered(Settings())
    # The service makes the first frame while Textual loads.
    with (
        closing(Reconnecting(store, Join(mute=own.mute, mute_accounts=own.mute_accounts))) as service,
        closing(AttachedSession(store, service)) as session,
    ):
        run_on_terminal(session, keyboard, theme=theme, ascii_only=ascii_only)


def _write_snapshots(store: Path) -> None:
    from trendtop.core.service.attached import Reconnecting
    from trendtop.core.store.results import Results
    from trendtop.tui.cli.headless import FramePrinter
    from trendtop.tui.cli.output import stop_on_signal, until_closed, write_json
    from trendtop.tui.cli.progress import note

    with closing(Reconnecting(store, Join(snapshots_only=True))) as service, until_closed(sys.stdout):
        if not service.is_connected:
            note(f"The service of {store} is not running; these are the snapshots that it kept")
            with closing(Results(store)) as results:
                for snapshot in results.snapshots(whole=True):
                    write_json(snapshot)
            return
        printer = FramePrinter(as_json=True)
        with stop_on_signal() as stopping:
            while not stopping.is_set():
                was_connected = service.is_connected
                if frame := service.receive(_POLL_SECONDS):
                    printer.write(frame)
                elif was_connected and not service.is_connected:
                    note("The service has stopped; waiting for it to start again")
