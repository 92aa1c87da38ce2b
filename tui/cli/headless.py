"""Runs an analysis with no console of its own: for `--json`, and for `serve`."""

from collections.abc import Sequence

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.events import Gap
from trendtop.core.model.messages import Frame
from trendtop.core.model.settings import Settings
from trendtop.core.service.rules import Rule
from trendtop.core.service.sources import Source
from trendtop.core.wording.gaps import gaps_in_words
from trendtop.core.wording.numerals import counted, length, stamp
from trendtop.tui.cli.output import stop_on_signal, write_json
from trendtop.tui.cli.progress import note, progress_bar


def run_headless(source: Source, settings: Settings, rules: Sequence[Rule], *, as_json: bool) -> None:
    """Run a source until it ends or a signal comes. With a store, consoles may attach meanwhile."""
    with stop_on_signal() as stopping:
        from trendtop.core.service.consoles import Consoles
        from trendtop.core.service.runner import Runner

        with progress_bar() as on_progress:
            runner = Runner(source, settings, rules, interactive=False, on_opening=on_progress)
        runner.viewer.snapshots_only, runner.viewer.is_log = as_json, not as_json
        printer, consoles = FramePrinter(as_json=as_json), Consoles(runner)
        try:
            if runner.monitor and not as_json:
                note(f"Serving {runner.monitor.status.store}; `trendtop attach` on that folder shows it")
            while not (runner.ended or stopping.is_set()):
                frame, rest = runner.step()
                if frame:
                    printer.write(frame)
                consoles.send_frames()
                consoles.take_commands(rest)
            if not runner.ended and as_json:
                printer.write(runner.finish())
        finally:
            if runner.monitor and not as_json:
                note("Stopping, once the deleted posts are off the disk")
            for text in runner.close():
                note(text)
    if printer.error:
        raise TrendtopError(printer.error)


class FramePrinter:
    """Writes to standard error what a console would say and, `as_json`, snapshots to standard output."""

    def __init__(self, *, as_json: bool) -> None:
        self.error = self._health = self._state = ""
        self._as_json, self._stopped_growing = as_json, False
        self._gaps: list[Gap] = []

    def write(self, frame: Frame) -> None:
        """Write what is new in a frame."""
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
        if not self._as_json:
            self._log_connection(frame)
        elif status.state in ("ended", "failed") or (
            status.state == "playing" and frame.snapshot.input.posts
        ):
            write_json(frame.snapshot)

    def _log_connection(self, frame: Frame) -> None:
        status = frame.status
        if status.health and status.clock and status.health.state != self._state:
            self._state = status.health.state
            if self._state == "live":
                posts = counted(frame.snapshot.window.posts, "post")
                until = stamp(status.clock, "%Y-%m-%d %H:%M:%S")
                note(f"Connected to {status.source}; the window has {posts}, up to {until}")
