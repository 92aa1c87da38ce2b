"""Runs the analysis in a process of its own, so that the console never waits for it."""

import os
import signal
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection

from trendtop.core.common.callbacks import OnProgress, Stage, ignore
from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.processes import ChildProcess, descriptors_from_shell
from trendtop.core.live.services import LiveSource
from trendtop.core.model.settings import Settings
from trendtop.core.service.client import ServiceClient, ServiceGone
from trendtop.core.service.rules import Rule
from trendtop.core.service.sources import Source, store_of
from trendtop.core.service.wire import Opening, encode_message, failure_of

CLOSING_SECONDS = 5.0
STORE_CLOSING_SECONDS = 90.0
"""A store first carries out the deletes that are waiting."""
PROGRESS_SECONDS = 0.25


class ProcessSession(ServiceClient):
    """A `Session` on any source. Make it before a Textual app runs, as no process can start inside one."""

    def __init__(self, source: Source, settings: Settings, rules: Sequence[Rule] = ()) -> None:
        self._grace = STORE_CLOSING_SECONDS if store_of(source) else CLOSING_SECONDS
        # Not a daemon, since it starts processes of its own.
        self._child = ChildProcess(
            _serve, source, settings, rules, descriptors_from_shell(), grace=self._grace, daemon=False
        )
        super().__init__(self._child.requests, self._child.replies)
        self._is_live = isinstance(source, LiveSource)

    def wait_until_open(self, on_progress: OnProgress = ignore) -> None:
        """Wait for the source to open, or raise the reason why it cannot. `on_progress` hears how it goes."""
        progress = Opening(Stage.OPENING)
        while progress.stage:
            on_progress(progress.stage, progress.fraction)
            if self._replies.poll(PROGRESS_SECONDS) and isinstance(reply := self._next(), Opening):
                progress = reply

    def close(self) -> None:
        """Stop the analysis, and leave no process behind. A failure that comes to light is put in `error`."""
        self._child.ask_to_stop()
        deadline = time.monotonic() + self._grace
        try:
            # Only the last messages tell whether a recording was whole to its end.
            with suppress(ServiceGone):
                while self._is_live and self._replies.poll(max(deadline - time.monotonic(), 0)):
                    if not isinstance(reply := self._next(), Opening):
                        self.error = reply.status.error
        except TrendtopError as error:
            self.error = str(error)
        finally:
            self._child.close()


def _serve(
    commands: Connection,
    replies: Connection,
    source: Source,
    settings: Settings,
    rules: Sequence[Rule],
    _kept_open: list[int],
) -> None:
    def on_progress(stage: Stage | None, fraction: float | None) -> None:
        replies.send_bytes(encode_message(Opening(stage, fraction)))

    if os.name == "posix":
        # The console gets a hang-up too, and then closes the pipe, so that a recording ends in good order.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.nice(10)  # With every core busy, a key press must still come first. Workers inherit this.
    # Only this process needs NumPy.
    from trendtop.core.service.consoles import Consoles
    from trendtop.core.service.runner import Runner

    with suppress(ConnectionError):
        console = None
        try:
            with closing(Runner(source, settings, rules, interactive=True, on_opening=on_progress)) as runner:
                on_progress(None, None)
                consoles = Consoles(runner)
                console = consoles.add(runner.viewer, commands, replies)
                while console in consoles.connected:
                    rest = runner.work()
                    consoles.send_frames()
                    consoles.take_commands(rest)
        except (TrendtopError, OSError) as error:
            if console:
                console.close(CLOSING_SECONDS)
            replies.send_bytes(encode_message(failure_of(error)))
