"""Runs the analysis in a process of its own, so that the console never waits for it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.messages import Command, Frame
from trendtop.core.model.settings import Settings
from trendtop.core.service.alerts import Rule
from trendtop.core.service.sources import Source

CLOSING_SECONDS = 5.0


class ProcessSession:
    """A `Session`. Make it before a Textual app runs: no process can be started from inside one."""

    def __init__(self, source: Source, settings: Settings, rules: Sequence[Rule] = ()) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        # Not a daemon, since it has workers of its own; it leaves when this end of the pipe closes.
        self._process = context.Process(
            target=_serve, args=(theirs, source, settings, rules), name="analysis"
        )
        self._process.start()
        theirs.close()
        self.error = ""
        """Why the source stopped, if it failed after giving some posts."""

    def wait_until_open(self) -> None:
        """Raises the reason if the source cannot be opened."""
        self._next()

    def send(self, command: Command) -> None:
        with suppress(OSError):  # `receive` reports the loss.
            self._connection.send(command)

    def receive(self, timeout: float) -> Frame | None:
        newest = None
        while self._connection.poll(0 if newest else timeout):
            frame: Frame = self._next()
            if newest:
                frame.notes[:0], frame.alerts[:0] = newest.notes, newest.alerts
            newest, self.error = frame, frame.status.error
            if frame.complete:
                break  # These are the history, so none is skipped.
        return newest

    def close(self) -> None:
        self._connection.close()
        self._process.join(CLOSING_SECONDS)
        self._process.kill()
        self._process.join()

    def _next(self) -> Any:
        try:
            message = self._connection.recv()
        except (EOFError, ConnectionError):
            raise TrendtopError(
                "the analysis process stopped unexpectedly; if memory ran out, try a smaller --window"
            ) from None
        if isinstance(message, Exception):
            raise message
        return message


def _serve(
    connection: "Connection[Any, Any]", source: Source, settings: Settings, rules: Sequence[Rule]
) -> None:
    # The console gets these too, and then closes the pipe, so that a recording ends in good order.
    for name in ("SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)  # With every core busy, a key press must still come first. Workers inherit this.
    threading.Thread(target=_never_outlive_parent, daemon=True).start()
    from trendtop.core.service.runner import Runner

    with suppress(EOFError, ConnectionError):
        runner = None
        try:
            runner = Runner(source, settings, rules, watched=True)
            connection.send(None)
            rest: float | None = 0
            while True:
                while connection.poll(rest):
                    runner.obey(connection.recv())
                    rest = 0
                frame, rest = runner.step()
                if frame:
                    connection.send(frame)
                if runner.idle:
                    rest = None
        except (TrendtopError, OSError) as error:
            connection.send(error)
        finally:
            if runner:
                runner.close()


def _never_outlive_parent() -> None:
    """For when the console is killed while this process is busy, or blocked on a quiet pipe."""
    if parent := multiprocessing.parent_process():
        parent.join()
        threading.Event().wait(CLOSING_SECONDS)
        os._exit(1)
