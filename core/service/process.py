"""Runs the analysis in a process of its own, so that the console never waits for it."""

import os
import signal
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from typing import Any

from trendtop.core.common.callbacks import OnProgress, Stage, ignore
from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.processes import ChildProcess, descriptors_from_shell
from trendtop.core.live.services import LiveSource
from trendtop.core.model.messages import Command, Frame
from trendtop.core.model.settings import Settings
from trendtop.core.service.rules import Rule
from trendtop.core.service.sources import Source

CLOSING_SECONDS = 5.0
PROGRESS_SECONDS = 0.25


class ProcessSession:
    """A `Session` on any source. Make it before a Textual app runs, as no process can start inside one."""

    def __init__(self, source: Source, settings: Settings, rules: Sequence[Rule] = ()) -> None:
        # Not a daemon, since it starts processes of its own.
        self._child = ChildProcess(
            _serve, source, settings, rules, descriptors_from_shell(), grace=CLOSING_SECONDS, daemon=False
        )
        self._is_live = isinstance(source, LiveSource)
        self.error = ""
        """Why the source stopped, if it failed after giving some posts."""

    def wait_until_open(self, on_progress: OnProgress = ignore) -> None:
        """Wait for the source to open, or raise the reason why it cannot. `on_progress` hears how it goes."""
        progress: tuple[Stage, float | None] | None = (Stage.OPENING, None)
        while progress:
            on_progress(*progress)
            if self._child.replies.poll(PROGRESS_SECONDS):
                progress = self._next()

    def send(self, command: Command) -> None:
        """Send a command, which a frame will answer."""
        self._child.send(command)

    def receive(self, timeout: float) -> Frame | None:
        """Wait for the newest frame, which carries the notes, alerts and removals of those that it skips."""
        newest = None
        while self._child.replies.poll(0 if newest else timeout):
            frame: Frame = self._next()
            if newest:
                frame.notes[:0], frame.alerts[:0] = newest.notes, newest.alerts
                frame.removed.posts += newest.removed.posts
                frame.removed.accounts += newest.removed.accounts
            newest, self.error = frame, frame.status.error
            if frame.complete:
                break  # These are the history, so none is skipped.
        return newest

    def close(self) -> None:
        """Stop the analysis, and leave no process behind. A failure that comes to light is put in `error`."""
        self._child.ask_to_stop()
        deadline = time.monotonic() + CLOSING_SECONDS
        try:
            # Only the last messages tell whether a recording was whole to its end.
            with suppress(EOFError, OSError):
                while self._is_live and self._child.replies.poll(max(deadline - time.monotonic(), 0)):
                    message = self._child.replies.recv()
                    if isinstance(message, Exception):
                        self.error = str(message)
                    elif isinstance(message, Frame):
                        self.error = message.status.error
        finally:
            self._child.close()

    def _next(self) -> Any:
        try:
            message = self._child.replies.recv()
        except (EOFError, ConnectionError):
            raise TrendtopError(
                "the analysis process stopped unexpectedly; if memory ran out, try a smaller --window"
            ) from None
        if isinstance(message, Exception):
            raise message
        return message


def _serve(
    commands: Connection,
    frames: Connection,
    source: Source,
    settings: Settings,
    rules: Sequence[Rule],
    _kept_open: list[int],
) -> None:
    def on_progress(stage: Stage, fraction: float | None) -> None:
        frames.send((stage, fraction))

    if os.name == "posix":
        # The console gets a hang-up too, and then closes the pipe, so that a recording ends in good order.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.nice(10)  # With every core busy, a key press must still come first. Workers inherit this.
    from trendtop.core.service.runner import Runner  # Only this process needs NumPy.

    with suppress(EOFError, ConnectionError):
        try:
            with closing(Runner(source, settings, rules, interactive=True, on_opening=on_progress)) as runner:
                frames.send(None)
                rest = 0.0
                while True:
                    while commands.poll(None if runner.idle else rest):
                        runner.handle(commands.recv())
                        rest = 0
                    frame, rest = runner.step()
                    if frame:
                        frames.send(frame)
        except (TrendtopError, OSError) as error:
            frames.send(error)
