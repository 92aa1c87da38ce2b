"""Bluesky's Jetstream, resumed by cursor."""

import time
from collections import deque
from contextlib import aclosing
from statistics import median_low

import aiohttp
import msgspec
from yarl import URL

from trendtop.core.formats.networks.jetstream import COLLECTIONS, POSTS, REPOSTS, JetstreamMessage, read_frame
from trendtop.core.live.connection import Client
from trendtop.core.live.inbox import Inbox
from trendtop.core.live.policy import Interrupted
from trendtop.core.live.services import Bluesky
from trendtop.core.live.web import Refused, reason_in, socket_messages

V1_PATH = "/subscribe"
V2_PATH = "/xrpc/network.bsky.jetstream.subscribeEvents"
SERVERS = (
    f"wss://jetstream.us-east.bsky.network{V2_PATH}",
    f"wss://jetstream2.us-west.bsky.network{V1_PATH}",
    f"wss://jetstream.us-west.bsky.network{V2_PATH}",
    f"wss://jetstream1.us-east.bsky.network{V1_PATH}",
)
REWIND = 3.0
"""Seconds. Events are not quite in order of time, and servers' clocks differ."""


class BlueskyClient(Client):
    """Reads Jetstream, version 1 or 2, and moves to another of Bluesky's servers when one fails."""

    def __init__(self, service: Bluesky, session: aiohttp.ClientSession, inbox: Inbox) -> None:
        super().__init__(session, inbox)
        self._addresses = deque(_addresses(service.url))
        self._may_move = service.url is None
        self._opened = time.time()
        self._earliest = self._opened - service.backfill.total_seconds()
        self._times: deque[float] = deque(maxlen=9)
        """Of the latest events: their median is a cursor that one absurd time cannot spoil."""
        self._seq: int | None = None
        """Version 2's exact cursor, which holds for one server only."""

    async def listen(self) -> None:
        """Connect once, from where the last connection ended, and hand over events until it ends."""
        events = self._inbox.events
        try:
            await self._read(self._addresses[0])
        except Refused as refusal:
            if refusal.status == 400:
                self._seq = None  # too old; a time is clamped instead
            if refusal.is_lasting and not self._inbox.has_connected and len(self._addresses) > 1:
                self._addresses.popleft()
                raise Interrupted("network", str(refusal)) from None
            raise
        finally:
            if self._may_move and self._inbox.events == events:
                self._addresses.rotate(-1)
                self._seq = None

    async def _read(self, address: URL) -> None:
        is_v2 = "/xrpc/" in address.path
        query = {
            "collections" if is_v2 else "wantedCollections": COLLECTIONS,
            "cursor": self._cursor(address),
        }
        protocols = ("xrpc.v1.json",) if is_v2 else ()
        async with aclosing(
            socket_messages(self._session, address.update_query(query), {}, protocols)
        ) as messages:
            await anext(messages)
            self._inbox.connected()
            async for line in messages:
                # History comes as fast as it is read, and the server keeps it: there is no need to drop any.
                if line and self._earliest - REWIND <= self._take(line) < self._opened - REWIND:
                    await self._inbox.wait_for_room()

    def _cursor(self, address: URL) -> str:
        if self._seq is not None:
            return str(self._seq)
        if self._times:
            return str(int((median_low(self._times) - REWIND) * 1e6))
        return address.query.get("cursor") or str(int(self._earliest * 1e6))

    def _take(self, line: bytes) -> float:
        """Returns the event's time; 0 if it has none."""
        try:
            frame = read_frame(line)
        except (ValueError, RecursionError) as error:
            is_cut = line.startswith(b"{") and not isinstance(error, msgspec.ValidationError)
            # Resuming fetches it again. If it comes back the same, it is passed over as a repeat.
            if self._inbox.take_damaged(line) and is_cut:
                raise Interrupted("network", "an event was cut short") from None
            return 0.0
        if frame.error:
            raise Interrupted("network" if frame.error == "ConsumerTooSlow" else "server", reason_in(line))
        event = frame.payload or frame
        commit = event.commit or event
        if not event.did:
            self._inbox.take(line, line.decode(errors="replace"))
        elif self._inbox.take(line, _name(event, commit)):
            self._inbox.health.received += commit.operation == "create" and commit.collection in (
                POSTS,
                REPOSTS,
            )
            if event.seconds:
                self._times.append(event.seconds)
            self._seq = event.seq if frame.payload else None
        return event.seconds


def _addresses(given: str | None) -> list[URL]:
    if given is None:
        return [URL(server) for server in SERVERS]
    url = URL(given)
    if url.path != "/":
        return [url]
    return [url.with_path(path).with_query(url.query) for path in (V1_PATH, V2_PATH)]


def _name(event: JetstreamMessage, commit: JetstreamMessage) -> str:
    """The same on every server and in both versions, which a time or a sequence number is not."""
    if commit.rkey:
        return f"{event.did}/{commit.collection}/{commit.rkey} {commit.operation} {commit.rev}"
    return f"{event.did} {event.identity or event.account or event.seconds}"
