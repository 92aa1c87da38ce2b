"""Sends alerts to a webhook or a command, without holding up the analysis."""

import shlex
import subprocess
import threading
from collections.abc import Callable, Sequence
from functools import partial
from urllib.parse import urlsplit

from trendtop.core.common.callbacks import OnNote
from trendtop.core.common.queues import BoundedQueue
from trendtop.core.common.text import json_line

TIMEOUT = 10.0
MAX_WAITING = 200


class AlertSender:
    """Delivers alerts in a thread, each once, and tells `on_note` of those that fail."""

    def __init__(self, on_note: OnNote) -> None:
        self._note = on_note
        self._queue: BoundedQueue[Callable[[], None]] = BoundedQueue(MAX_WAITING)
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def send(self, alert: object, webhook: str, command: str | Sequence[str]) -> None:
        """Queue an alert, as JSON, for a webhook, a command, both or neither."""
        jobs = [partial(self._post, webhook, json_line(alert))] if webhook else []
        jobs += [partial(self._run, command, json_line(alert))] if command else []
        for job in jobs:
            if self._queue.put_evicting(job):
                self._note("An alert was not delivered: too many are waiting for a slow webhook or command.")

    def close(self) -> None:
        """Give what is waiting a moment to go out."""
        self._queue.finish()
        self._thread.join(TIMEOUT)

    def _work(self) -> None:
        while job := self._queue.get(None):
            job()

    def _post(self, webhook: str, body: bytes) -> None:
        from http.client import HTTPException
        from urllib.request import Request, urlopen

        try:
            urlopen(Request(webhook, body, {"Content-Type": "application/json"}), timeout=TIMEOUT).close()
        except (OSError, ValueError, HTTPException) as error:
            # A webhook's path is its secret, and some errors quote it.
            cause = error if isinstance(error, OSError) else type(error).__name__
            self._note(f"An alert did not reach {urlsplit(webhook).hostname}: {cause}")

    def _run(self, command: str | Sequence[str], body: bytes) -> None:
        """No shell is involved, and the alert is only ever standard input."""
        try:
            arguments = shlex.split(command) if isinstance(command, str) else command
            status = subprocess.run(arguments, input=body, capture_output=True, timeout=TIMEOUT).returncode
            problem = f"it exited with status {status}" if status else ""
        except subprocess.TimeoutExpired:
            problem = f"it took over {TIMEOUT:g} s"
        except (OSError, ValueError) as error:
            problem = str(error)
        if problem:
            self._note(f"An alert's command failed: {problem}")
