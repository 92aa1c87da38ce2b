"""Merges a Mastodon stream with its timeline, which has what the stream did not bring."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from itertools import dropwhile
from math import inf
from statistics import median_low

import msgspec

from trendtop.core.common.cache import LruCache
from trendtop.core.formats.networks.mastodon import payload_of, read_frame, read_version
from trendtop.core.formats.times import time_or_zero
from trendtop.core.live.inbox import MAX_CLOCK_SKEW, MAX_REMEMBERED_EVENTS, Inbox
from trendtop.core.live.mastodon_timeline import (
    MAX_PAGE_STATUSES,
    MAX_TRIES,
    ListedStatus,
    Position,
    Timeline,
    TimelineClosed,
    TimelineReading,
    position_of,
)
from trendtop.core.live.policy import Interrupted
from trendtop.core.live.services import Mastodon
from trendtop.core.live.web import NETWORK_ERRORS

MAX_LATE_SECONDS = 900.0
"""Most statuses federate in seconds. Older ones come from a server's backlog, or because of a boost."""
RESUME_OVERLAP_SECONDS = 60.0
"""A status may reach a server a little after others that were written later."""
_MAX_POLL_SLOWING = 8
"""A quiet timeline is polled this many times less often than a busy one."""


class StreamMerger:
    """Hands each status to the inbox once, from the stream or the timeline, and records what neither had.

    The timeline gives the backfill, and the statuses missed in an outage. The stream's frames wait meanwhile,
    so that posts stay in order of time. `stream` names the feed in the recording.
    """

    def __init__(self, service: Mastodon, stream: str, timeline: Timeline | None, inbox: Inbox) -> None:
        self.timeline = timeline
        self.notes: list[str] = []
        """What the user should know about this feed."""
        self._service, self._stream, self._inbox = service, stream, inbox
        self._started = time.time()
        self._earliest = self._read_until = self._started - service.backfill.total_seconds()
        self._position: Position | None = None
        """In the timeline, at the time `_read_until`."""
        self._streamed: deque[Position] = deque(maxlen=MAX_PAGE_STATUSES)
        self._outages: list[tuple[float, float]] = []
        """The spans without a stream that the timeline has yet to fill. The last may be endless."""
        self._held: list[bytes] | None = None
        self._reopened = asyncio.Event()
        self._deleted: LruCache[bool] = LruCache(MAX_REMEMBERED_EVENTS)
        self._latest = -inf
        """The latest believable date, by which lateness is judged: this machine's clock may be wrong."""
        self._poll_interval = service.min_poll_interval

    def resume(self, lines: list[bytes], last_time: float) -> None:
        """Take the time since an earlier run's last post as an outage, and its last lines as seen."""
        self._started = self._read_until = last_time
        self._earliest, self._outages = last_time - RESUME_OVERLAP_SECONDS, [(last_time, inf)]
        for line in lines:
            with suppress(ValueError, RecursionError):
                if (frame := read_frame(line)).event == "update":
                    self._inbox.has_seen(f"update {read_version(payload_of(frame)).id}")
                elif frame.event == "delete":
                    self._deleted.put(payload_of(frame), True)

    def stream_opened(self) -> None:
        """Note that the stream has opened, and hold its frames until the timeline has been read."""
        self._outages = [(start, min(end, time.time())) for start, end in self._outages]
        self._held = self._held or []
        self._reopened.set()

    def stream_closed(self, heard_at: float) -> None:
        """Note that the stream has ended, and the Unix time at which it was last heard."""
        if self._held is None and not self._is_polled and self._streamed:
            # The median, because statuses are not streamed quite in the order of their ids.
            self._position, self._read_until = median_low(self._streamed), heard_at
        self._outages.append((heard_at, inf))

    def take(self, line: bytes) -> None:
        """Accept a frame of the stream."""
        if self._held is None:
            self._take(line)
        else:
            self._held.append(line)

    def finish(self) -> None:
        """Hand over the frames that are still held, after a gap for the outages that were not yet filled."""
        self._outages = [outage for outage in self._outages if outage[1] < inf]
        self._record_gaps(inf)
        self._release()

    def note(self, text: str) -> None:
        """Add to what the status line says of this feed."""
        if text and text not in self.notes:
            self.notes.append(text)
            if self._inbox.health.state == "live":
                self._inbox.health.message = "; ".join(self.notes)

    async def poll(self, timeline: Timeline) -> None:
        """Read the timeline in place of a stream, until a call fails."""
        is_connected = False
        while True:
            began = time.time()
            reading = await timeline.back_to(self._position, self._earliest)
            if not is_connected:
                self._inbox.connected("; ".join(self.notes))
                self._outages, is_connected = [(self._started, inf)], True
            await self._take_reading(reading, began)
            due = time.monotonic() + max(self._poll_interval, timeline.min_wait)
            while (wait := due - time.monotonic()) > 0:
                await asyncio.sleep(min(wait, self._service.policy.stall / 2))
                self._inbox.heard()  # waiting is no stall

    async def accompany_stream(self) -> None:
        """Read the timeline each time that the stream opens, for ever.

        A timeline that needs no token is also polled, since the token owner's filters do not apply to it.
        """
        await self._reopened.wait()
        while True:
            self._reopened.clear()
            began = time.time()
            reading = await self._try_reading()
            if reading is not None:
                await self._take_reading(reading, began)
            elif self._held is not None:
                if self._read_until < self._started:
                    self.note("the server allowed no backfill")
                self._record_gaps(began)
                self._outages = [outage for outage in self._outages if outage[1] > began]
                self._position, self._earliest, self._read_until = None, began, began
            if self._service.token and not self._is_polled:
                self.note("the token owner's languages, blocks and mutes filter these posts")
            if not self._reopened.is_set():
                self._release()
            wait = max(self._poll_interval, self.timeline.min_wait) if self.timeline else None
            with suppress(TimeoutError):
                await asyncio.wait_for(self._reopened.wait(), wait if self._is_polled else None)

    @property
    def _is_polled(self) -> bool:
        return self.timeline is not None and not self.timeline.needs_token

    async def _try_reading(self) -> TimelineReading | None:
        """The stream goes on whatever happens to the timeline."""
        for failures in range(MAX_TRIES):
            if self.timeline is None or self.timeline.is_spent:
                break
            if failures:
                await asyncio.sleep(self._service.policy.server.delay(failures))
            try:
                with suppress(Interrupted, *NETWORK_ERRORS):
                    return await self.timeline.back_to(self._position, self._earliest)
            except TimelineClosed:
                self.timeline = None
        return None

    async def _take_reading(self, reading: TimelineReading, began: float) -> None:
        now, position = time.time(), self._position

        def is_new(status: ListedStatus) -> bool:
            return position is not None and status.position > position

        if not reading.is_whole:
            reached = min(now, median_low(status.time for status in reading.statuses[:9]))
            self._record_gaps(reached)
            if self._read_until < min(reached, self._started):
                self.note(
                    f"the rate limit allowed a backfill of only {max(0, self._started - reached):,.0f} s"
                )
        # A future date does not make a status recent if it is listed among old ones.
        recent = dropwhile(
            lambda status: not (is_new(status) or self._earliest <= status.time <= now + MAX_CLOCK_SKEW),
            reading.statuses,
        )
        wanted = [status for status in recent if is_new(status) or status.time >= self._earliest]
        for status in sorted(wanted, key=lambda status: status.time):
            if not self._deleted.get(status.position[1]):
                self._take(self._frame("update", status.json.decode(errors="replace")))
                await self._inbox.wait_for_room()
        if position:
            # Aim at half a page for each call, so that a sudden rush seldom needs a second.
            rate = sum(map(is_new, wanted)) / max(began - self._read_until, 1e-3)
            shortest = self._service.min_poll_interval
            longest = min(2 * self._poll_interval, _MAX_POLL_SLOWING * shortest)
            self._poll_interval = min(max(MAX_PAGE_STATUSES / 2 / max(rate, 1e-3), shortest), longest)
        if reading.statuses:
            self._position = max(reading.statuses[-1].position, position or (0, ""))
        self._read_until = began
        self._outages = [outage for outage in self._outages if outage[1] > began]

    def _record_gaps(self, reached: float) -> None:
        """Record the outages between the last reading and the time to which this one reached back."""
        for start, end in self._outages:
            self._inbox.add_gap(max(start, self._read_until), min(end, reached))

    def _release(self) -> None:
        held, self._held = self._held or [], None
        for line in held:
            self._take(line)

    def _take(self, line: bytes) -> None:
        try:
            frame = read_frame(line)
            payload = payload_of(frame)
            version = read_version(payload) if frame.event in ("update", "status.update") else None
        except (ValueError, RecursionError):
            self._inbox.take_damaged(line)
            return
        now = time.time()
        if version is None:
            if frame.event == "delete":
                self._deleted.put(payload, True)  # a page that is on its way may still list it
            self._inbox.take(line, f"{frame.event} {payload}")
        elif frame.event == "status.update":
            if time_or_zero(version.edited_at or version.created_at) > now + MAX_CLOCK_SKEW:
                line = self._frame(frame.event, payload, arrived=round(now, 3))
            self._inbox.take(line, f"edit {version.id} {version.edited_at}")
        elif 0 < (dated := time_or_zero(version.created_at)) < self._latest - MAX_LATE_SECONDS:
            self._inbox.take(self._frame("late", str(version.id)), f"update {version.id}")
        elif self._inbox.take(line, f"update {version.id}", dated):
            self._inbox.health.received += 1
            self._streamed.append(position_of(version.id))
            if dated <= now + MAX_CLOCK_SKEW:
                self._latest = max(self._latest, dated)

    def _frame(self, event: str, payload: str, **more: float) -> bytes:
        """All is recorded in the WebSocket's form, so that there is one form to read."""
        return msgspec.json.encode({"stream": [self._stream], "event": event, "payload": payload, **more})
