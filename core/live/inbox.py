"""Where every client hands over what it hears: repeats stop here, and the rest is recorded, then queued."""

import asyncio
import time

from trendtop.core.common.cache import LruCache
from trendtop.core.common.text import clean
from trendtop.core.formats.networks import recording
from trendtop.core.live.outbox import Outbox
from trendtop.core.live.recorder import Recorder
from trendtop.core.live.services import Service
from trendtop.core.model.messages import Health

FLUSH_EVERY = 0.2
MAX_CLOCK_SKEW = 2.0
"""Seconds by which a server's clock may be ahead of ours."""
MAX_REMEMBERED_EVENTS = 100_000
_MAX_PENDING_BYTES = 1 << 20
_MAX_MESSAGE_CHARS = 400


class Inbox:
    """Takes a client's events: it drops repeats, records the rest, and queues them for analysis.

    It also keeps `health` up to date with the state of the connection.
    """

    def __init__(self, service: Service, health: Health, outbox: Outbox) -> None:
        self.health = health
        self.events = 0
        """From the stream itself, and not repeats."""
        self.heard_at = time.monotonic()
        self.has_connected = False
        self._service, self._outbox = service, outbox
        self._recorder: Recorder | None = None
        self._seen: LruCache[bool] = LruCache(MAX_REMEMBERED_EVENTS)
        self._pending = bytearray()
        self._arrived = 0.0
        self._note = ""
        self._lost_at: float | None = None

    def record_with(self, recorder: Recorder) -> None:
        """Write every line to a recording before it is queued."""
        self._recorder, self.health.recording = recorder, str(recorder.path)

    def connected(self, note: str = "") -> None:
        """Note that a connection has opened, and record the gap if events were lost since the last."""
        self.heard_at, self._note = time.monotonic(), note
        self.health.reconnects += self.has_connected
        self.has_connected = True
        # A server that has stalled may well accept connections; only what it sends shows that it is back.
        if self.health.state != "stalled":
            self.health.state, self.health.message = "live", note
        if self._lost_at is not None:
            self.add_gap(self._lost_at, time.time() - self._service.policy.retention)
            self._lost_at = None

    def add_gap(self, start: float, end: float) -> None:
        """Record that the events between two Unix times were lost, if any time lies between."""
        if end > start:
            self.health.gap += end - start
            self.add(recording.encode("gap", {"from": round(start, 3), "to": round(end, 3)}))

    def lost_since(self, start: float) -> None:
        """Note the Unix time at which an earlier run last heard of the stream."""
        self._lost_at = start

    def has_seen(self, name: str) -> None:
        """Note an event that an earlier run recorded, so that `take` refuses it."""
        self._seen.put(name, True)

    def disconnected(self) -> None:
        """Note that a connection has ended."""
        if self.has_connected and self._lost_at is None:
            self._lost_at = time.time() - (time.monotonic() - self.heard_at)

    def heard(self) -> None:
        """Note a sign of life, such as a heartbeat."""
        self.heard_at = time.monotonic()
        if self.health.state == "stalled":
            self.health.state, self.health.message = "live", self._note

    def take(self, line: bytes, name: str, dated: float = 0.0) -> bool:
        """Accept an event and return True, unless one with the same `name` came before.

        If it is a post, `dated` is the time that it states. One in the future is recorded as having come now.
        """
        self.heard()
        if not self._seen.put(name, True):
            return False
        self.events += 1
        if dated > time.time() + MAX_CLOCK_SKEW:
            self.add(recording.encode("arrived", {}))
        self.add(line)
        return True

    def take_damaged(self, line: bytes) -> bool:
        """Accept a line that cannot be read, so that it is counted as bad. Return whether it is new."""
        self.heard()
        text = self._service.token.redact(line.decode(errors="replace"))
        if is_new := self._seen.put(text, True):
            self.add(text.encode())
        return is_new

    def add(self, line: bytes) -> None:
        """Accept one line of JSON, without checking for a repeat."""
        if not self._pending:
            self._arrived = time.monotonic()
        # In JSON, a line break can only be white space.
        self._pending += line.replace(b"\n", b" ") + b"\n"
        if len(self._pending) >= _MAX_PENDING_BYTES:
            self.flush()

    def flush(self) -> None:
        """Record and queue the lines that have been accepted."""
        lines = bytes(self._pending)
        self._pending.clear()
        if lines:
            if self._recorder:
                lines = self._recorder.write(lines)
                self.health.recording = str(self._recorder.path)
            self._outbox.put(lines, self._arrived)

    async def keep_flushing(self) -> None:
        """Flush five times a second, for ever."""
        while True:
            await asyncio.sleep(FLUSH_EVERY)
            self.flush()

    async def wait_for_room(self) -> None:
        """Wait until the analysis has caught up. Use it where the service holds the events meanwhile."""
        while self._outbox.is_crowded:
            await asyncio.sleep(0.05)
            self.heard()

    def safe(self, message: str) -> str:
        """Make a message fit to show, whatever a server put in it: one short line, with no token."""
        return " ".join(clean(self._service.token.redact(message)).split())[:_MAX_MESSAGE_CHARS]
