"""Shows a running analysis: in the console, or as JSON Lines."""

import os
import sys
from contextlib import ExitStack, closing

import click
from click.core import ParameterSource

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.model.messages import Join, Session
from trendtop.core.model.settings import Settings
from trendtop.core.service.rules import parse_rules
from trendtop.core.service.sources import Replay, Source, store_of
from trendtop.tui.cli.config import read_config
from trendtop.tui.cli.headless import run_headless
from trendtop.tui.cli.progress import note, progress_bar

NO_TERMINAL = "the console needs a terminal; add --json to get snapshots without one (over SSH, use ssh -t)"


def show(
    source: Source, settings: Settings, *, as_json: bool, theme: str | None = None, ascii_only: bool = False
) -> None:
    """Run a source until it ends or the user quits: in the console, or as a snapshot a line."""
    rules = parse_rules(read_config().get("alerts", []))
    if as_json:
        run_headless(source, settings, rules, as_json=True)
        return
    from trendtop.core.service.process import ProcessSession
    from trendtop.tui.console.mutes import with_remembered

    keyboard = open_keyboard(piped_input=isinstance(source, Replay) and "-" in source.paths)
    # Other consoles share a store's analysis, so there this user's mutes are kept apart from it.
    store, own = store_of(source), with_remembered(settings)
    with closing(ProcessSession(source, settings if store else own, rules)) as service, ExitStack() as stack:
        # Textual loads here while the other process opens the source.
        import trendtop.tui.console.terminal  # noqa: F401

        with progress_bar() as on_progress:
            service.wait_until_open(on_progress)
        session: Session = service
        if store:
            from trendtop.core.service.attached import AttachedSession

            service.send(Join(mute=own.mute, mute_accounts=own.mute_accounts))
            session = stack.enter_context(closing(AttachedSession(store.folder, service)))
        run_on_terminal(session, keyboard, theme=theme, ascii_only=ascii_only)
        if store:
            note("Closing the store. `trendtop serve` would keep it running without a terminal")
    if service.error:
        raise TrendtopError(service.error)


def open_keyboard(*, piped_input: bool = False) -> int:
    """Return the descriptor that keys come from: the terminal itself, where standard input is the data."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        raise SettingsError(NO_TERMINAL)
    if sys.stdin.isatty():
        if piped_input:
            raise SettingsError(
                "- reads posts from a pipe, and there is none; try: zcat posts.gz | trendtop replay -"
            )
        return sys.stdin.fileno()
    try:
        return os.open("CONIN$" if os.name == "nt" else "/dev/tty", os.O_RDWR)
    except OSError:
        raise SettingsError(NO_TERMINAL) from None


def run_on_terminal(session: Session, keyboard: int, *, theme: str | None, ascii_only: bool) -> None:
    """Show a session in the console, with keys from the descriptor that `open_keyboard` gave."""
    from trendtop.tui.console.terminal import run_console

    # The analysis process already holds the pipe, if there is one.
    os.dup2(keyboard, sys.stdin.fileno())
    run_console(session, ascii_only=ascii_only, theme=theme, storylines=not _rank_was_given())


def _rank_was_given() -> bool:
    """Tell whether a flag, a variable or the config file chose a ranking of topics."""
    context = click.get_current_context(silent=True)
    return context is not None and context.get_parameter_source("rank") not in (None, ParameterSource.DEFAULT)
