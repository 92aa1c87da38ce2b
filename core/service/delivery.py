"""Sends alerts to a webhook or a command, without holding up the analysis."""

import queue
import shlex
import subprocess
import threading
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from trendtop.core.common.text import json_line

TIMEOUT = 10.0
BACKLOG = 200


class AlertSender:
    def __init__(self, note: Callable[[str], None]) -> None:
        self._note = note
        self._queue: queue.Queue[Callable[[], None] | None] = queue.Queue()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def send(self, alert: object, webhook: str, command: str | Sequence[str]) -> None:
        if not (webhook or command):
            return
        if self._queue.qsize() >= BACKLOG:
            self._note("An alert was not delivered: too many are waiting for a slow webhook or command.")
            return
        body = json_line(alert)
        if webhook:
            self._queue.put(lambda: self._post(webhook, body))
        if command:
            self._queue.put(lambda: self._run(command, body))
        if self._thread.ident is None:
            self._thread.start()

    def close(self) -> None:
        """Give what is waiting a moment to go out."""
        if self._thread.ident is not None:
            self._queue.put(None)
            self._thread.join(TIMEOUT)

    def _work(self) -> None:
        while job := self._queue.get():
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
