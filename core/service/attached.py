"""A session on a store: the present from its service, and the past from its results. It loads no NumPy."""

import threading
import time
from math import inf
from multiprocessing.connection import Connection
from pathlib import Path

from msgspec.structs import replace

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.messages import (
    Command,
    Frame,
    Join,
    ListInterests,
    OpenRing,
    Pause,
    Removed,
    Retune,
    Search,
    Seek,
    Select,
    Session,
    SetSpeed,
    Unfold,
    carry_news,
)
from trendtop.core.service.client import ServiceClient, ServiceGone
from trendtop.core.service.stored_past import StoredPast
from trendtop.core.store.ownership import connect

RETRY_SECONDS = 0.2
MAX_JOINING_SECONDS = 1.5
"""A service that takes longer to answer is filling its window, and its history is shown meanwhile."""


class Reconnecting:
    """A `Session` on a store's service, which joins it again whenever it has been restarted."""

    def __init__(self, store: Path, join: Join) -> None:
        self.is_answering = False
        """Whether a frame has come through the present connection."""
        self._store, self._join = store, join
        self._choices: dict[type, Command] = {}
        self._client: ServiceClient | None = None
        self._connection: Connection | None = None
        self._lock = threading.Lock()
        self._has_answered = False
        self._connect()

    @property
    def is_connected(self) -> bool:
        """Whether the service is running."""
        return self._client is not None

    def send(self, command: Command) -> None:
        """Send a command. The selection, the search and the settings are sent again after a restart."""
        with self._lock:
            if isinstance(command, Retune):
                self._join = replace(self._join, settings=command.settings)
            elif isinstance(command, Select | Unfold | Search | ListInterests | OpenRing):
                self._choices[type(command)] = command
            if self._client:
                self._client.send(command)

    def receive(self, timeout: float) -> Frame | None:
        """Wait up to `timeout` seconds for the newest frame, whether or not the service is running."""
        if not (client := self._client or self._connect()):
            time.sleep(min(timeout, RETRY_SECONDS))
            return None
        try:
            frame = client.receive(timeout)
        except ServiceGone:
            self.close()
            return None
        if frame and not self.is_answering:
            frame.removed.unknown |= self._has_answered
            self.is_answering = self._has_answered = True
        return frame

    def close(self) -> None:
        """Leave the service running."""
        with self._lock:
            if self._connection:
                self._connection.close()
            self._client, self._connection, self.is_answering = None, None, False

    def _connect(self) -> ServiceClient | None:
        if opened := connect(self._store):
            with self._lock:
                self._connection = Connection(opened.detach())
                self._client = ServiceClient(self._connection, self._connection)
                for command in (self._join, *self._choices.values()):
                    self._client.send(command)
        return self._client


class AttachedSession:
    """A `Session` that shows a service's frames or, after a seek or while it is down, its stored snapshots.

    `service` is the session that gives the present: the console's own, or a `Reconnecting`.
    """

    def __init__(self, store: Path, service: Session) -> None:
        self._service, self._past = service, StoredPast(store)
        self._clock: float | None = None
        self._track: tuple[str, ...] | None = None
        """The service's time, and what it tracks."""
        self._unshown: Frame | None = None
        """The service's newest frame, with the news of those before it, until the console has had that."""
        self._is_looking_back = self._has_answered = False
        self._absence, self._began = "", time.monotonic()
        if self._why_absent() == "stopped" and not self._past.has_snapshots():
            raise TrendtopError(f"the service of {store} is not running, and it has no results yet")

    def send(self, command: Command) -> None:
        """Send a command. Those that move through time concern only this console."""
        if isinstance(command, Seek):
            self._is_looking_back = command.time < min(self._clock or inf, self._past.end)
        if isinstance(command, Seek | Pause | SetSpeed):
            self._past.send(command)
        # A store's service only answers these, which shows the present at once if that is wanted.
        self._service.send(command)

    def receive(self, timeout: float) -> Frame | None:
        """Wait up to `timeout` seconds for the next frame of whichever time is on show."""
        was_past = bool(self._is_looking_back or self._absence) and self._past.has_snapshots()
        if frame := self._service.receive(0 if was_past else timeout):
            if self._unshown:
                carry_news(self._unshown, frame)
            self._unshown, self._clock, self._has_answered = frame, frame.status.clock, True
            self._track = frame.settings.track
        before, self._absence = self._absence, self._why_absent()
        if self._absence and not (before or self._is_looking_back):
            self._past.go_to_end()
        if (self._is_looking_back or self._absence) and self._past.has_snapshots():
            frame = self._frame_of_past(timeout, changed=before != self._absence)
        else:
            frame, self._unshown = self._unshown, None
        if frame:
            self._past.describe(frame.status)
            frame.status.last = max(frame.status.last or 0, self._clock or 0) or None
        return frame

    def close(self) -> None:
        """Close the results. The caller closes `service`."""
        self._past.close()

    def _frame_of_past(self, timeout: float, *, changed: bool) -> Frame | None:
        news = self._unshown
        if changed or (news and (news.alerts or news.notes or news.answers or news.removed != Removed())):
            self._past.show_again()
        if frame := self._past.receive(timeout):
            if self._track is not None:  # A mute sends these settings back, which must untrack nothing.
                frame.settings = replace(frame.settings, track=self._track)
            frame.status.source += f" ({self._absence})" if self._absence else ""
            if changed and self._absence == "stopped":
                frame.notes.append("The service is not running. This is its history, until it is back")
            if news:
                carry_news(news, frame)
                self._unshown = None
        return frame

    def _why_absent(self) -> str:
        """Say why there is no present to show, if there is none."""
        if isinstance(service := self._service, Reconnecting):
            if not service.is_connected:
                return "stopped"
            self._has_answered = service.is_answering
        is_joining = not self._absence and time.monotonic() < self._began + MAX_JOINING_SECONDS
        return "" if self._has_answered or is_joining else "starting"
