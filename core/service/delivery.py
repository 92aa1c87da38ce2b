"""Sends alerts to a webhook or a command, without holding up the analysis or each other."""

import re
import shlex
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from urllib.parse import urlsplit

from trendtop.core.common.callbacks import OnNote
from trendtop.core.common.queues import BoundedQueue
from trendtop.core.common.text import json_line

TIMEOUT = 10.0
MAX_WAITING = 200
"""Alerts that may wait for one destination."""
MAX_DISCORD_CHARS = 2000
_MARKDOWN = re.compile(r"[\\*_~`|<>\[\]]|^[#-]")


def chat_fields(text: str, link: str) -> dict[str, object]:
    """Return the fields by which Slack and Discord show a text as it is, with no formatting and no ping."""
    # Slack reads <...> as a link or a mention even with its formatting off.
    plain = text.replace("<", "‹").replace(">", "›")
    escaped = _MARKDOWN.sub(r"\\\g<0>", text)[: MAX_DISCORD_CHARS - len(link) - 1]
    return {
        "text": f"{plain} {link}".rstrip(),
        "mrkdwn": False,
        "content": f"{escaped} {link}".rstrip(),
        "allowed_mentions": {"parse": []},
    }


class Destination:
    """Delivers alerts to one webhook or command, in order and in a thread of its own.

    `deliver` takes an alert's JSON, and returns what went wrong, if anything.
    """

    def __init__(self, name: str, deliver: Callable[[bytes], str], on_note: OnNote) -> None:
        self._name, self._deliver, self._note = name, deliver, on_note
        self._queue: BoundedQueue[bytes] = BoundedQueue(MAX_WAITING)
        self._busy = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def send(self, body: bytes) -> None:
        """Queue an alert. If too many are waiting, the oldest is given up, with a note."""
        if self._queue.put_evicting(body):
            self._note(f"An alert did not reach {self._name}: {MAX_WAITING} others are waiting for it")

    def close(self, deadline: float) -> None:
        """Give what is waiting until a monotonic time to go out, and say how many did not."""
        self._queue.finish()
        self._thread.join(max(deadline - time.monotonic(), 0))
        if left := self._queue.weight + self._busy:
            self._note(f"{left} of the alerts had not reached {self._name} when the run ended")

    def _work(self) -> None:
        while body := self._queue.get(None):
            self._busy = True
            if problem := self._deliver(body):
                self._note(f"An alert did not reach {self._name}: {problem}")
            self._busy = False


class AlertSender:
    """Delivers each alert once to each of its destinations, and tells `on_note` of those that fail."""

    def __init__(self, on_note: OnNote) -> None:
        self._note = on_note
        self._destinations: dict[object, Destination] = {}

    def send(self, alert: object, webhook: str, command: str | Sequence[str]) -> None:
        """Queue an alert, as JSON, for a webhook, a command, both or neither."""
        if webhook:
            # A webhook's path is its secret.
            self._to(webhook, urlsplit(webhook).hostname or "", partial(_post, webhook)).send(
                json_line(alert)
            )
        if command:
            self._to(tuple(command), "its command", partial(_run, command)).send(json_line(alert))

    def close(self) -> None:
        """Give what is waiting a moment to go out."""
        deadline = time.monotonic() + TIMEOUT
        for destination in self._destinations.values():
            destination.close(deadline)

    def _to(self, key: object, name: str, deliver: Callable[[bytes], str]) -> Destination:
        if key not in self._destinations:
            self._destinations[key] = Destination(name, deliver, self._note)
        return self._destinations[key]


def _post(webhook: str, body: bytes) -> str:
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    # Discord refuses urllib's own user agent.
    headers = {"Content-Type": "application/json", "User-Agent": "trendtop"}
    try:
        urlopen(Request(webhook, body, headers), timeout=TIMEOUT).close()
    except (OSError, ValueError, HTTPException) as error:
        return (
            str(error) if isinstance(error, OSError) else type(error).__name__
        )  # The others quote the path.
    return ""


def _run(command: str | Sequence[str], body: bytes) -> str:
    """Run a command with no shell. The alert is only ever its standard input."""
    try:
        arguments = shlex.split(command) if isinstance(command, str) else command
        status = subprocess.run(arguments, input=body, capture_output=True, timeout=TIMEOUT).returncode
    except subprocess.TimeoutExpired:
        return f"it took over {TIMEOUT:g} s"
    except (OSError, ValueError) as error:
        return str(error)
    return f"it exited with status {status}" if status else ""
