"""Shows a running analysis: in the console, or as JSON Lines."""

import os
import sys
from collections.abc import Sequence
from contextlib import closing

import click
from click.core import ParameterSource

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.model.events import Gap
from trendtop.core.model.messages import Frame, Session
from trendtop.core.model.settings import Settings
from trendtop.core.service.rules import Rule, parse_rules
from trendtop.core.service.sources import Replay, Source
from trendtop.core.wording.gaps import gaps_in_words
from trendtop.core.wording.numerals import length
from trendtop.tui.cli.config import read_config
from trendtop.tui.cli.output import stop_on_signal, write_json
from trendtop.tui.cli.progress import note, progress_bar

NO_TERMINAL = "the console needs a terminal; add --json to get snapshots without one (over SSH, use ssh -t)"


def show(
    source: Source, settings: Settings, *, as_json: bool, theme: str | None = None, ascii_only: bool = False
) -> None:
    """Run a source until it ends or the user quits: in the console, or as a snapshot a line."""
    rules = parse_rules(read_config().get("alerts", []))
    if as_json:
        _stream_json(source, settings, rules)
        return
    from trendtop.core.service.process import ProcessSession
    from trendtop.tui.console.mutes import with_remembered

    keyboard = open_keyboard(piped_input=isinstance(source, Replay) and "-" in source.paths)
    with closing(ProcessSession(source, with_remembered(settings), rules)) as session:
        # Textual loads here while the other process opens the source.
        import trendtop.tui.console.terminal  # noqa: F401

        with progress_bar() as on_progress:
            session.wait_until_open(on_progress)
        run_on_terminal(session, keyboard, theme=theme, ascii_only=ascii_only)
    if session.error:
        raise TrendtopError(session.error)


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


def _stream_json(source: Source, settings: Settings, rules: Sequence[Rule]) -> None:
    with stop_on_signal() as stopping:
        from trendtop.core.service.runner import Runner

        with progress_bar() as on_progress:
            runner = Runner(source, settings, rules, interactive=False, on_opening=on_progress)
        printer = _Printer()
        try:
            while not (runner.ended or stopping.is_set()):
                frame, rest = runner.step()
                if frame:
                    printer.write(frame)
                stopping.wait(rest)
            if not runner.ended:
                printer.write(runner.finish())
        finally:
            for text in runner.close():
                note(text)
    if printer.error:
        raise TrendtopError(printer.error)


class _Printer:
    """Snapshots go to standard output, and all else that a console would show to standard error."""

    def __init__(self) -> None:
        self.error = self._health = ""
        self._stopped_growing = False
        self._gaps: list[Gap] = []

    def write(self, frame: Frame) -> None:
        status = frame.status
        for text in [*frame.notes, *[f"alert: {alert}" for alert in frame.alerts]]:
            note(text)
        health = status.health.message if status.health else ""
        if health and health != self._health and not status.error:
            note(health)
        self.error, self._health = status.error, health
        if status.stopped_growing and not self._stopped_growing:
            note(f"{status.source} has not grown for {length(status.stopped_growing)}; still watching it")
        self._stopped_growing = bool(status.stopped_growing)
        # A gap is told once, though its ends may move as the window slides.
        gaps = frame.snapshot.window.gaps
        if new := [
            gap for gap in gaps if not any(gap.start < old.end and old.start < gap.end for old in self._gaps)
        ]:
            note(gaps_in_words(new))
        self._gaps = gaps
        if status.state in ("ended", "failed") or (status.state == "playing" and frame.snapshot.input.posts):
            write_json(frame.snapshot)
