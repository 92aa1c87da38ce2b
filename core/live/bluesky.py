"""Bluesky's Jetstream, resumed by cursor."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from math import inf
from statistics import median_low
from typing import NamedTuple

import aiohttp
import msgspec
from yarl import URL

from trendtop.core.common.cache import LruCache
from trendtop.core.formats.networks.jetstream import (
    COLLECTIONS,
    LIKES,
    POSTS,
    REPOSTS,
    RESEND_SECONDS,
    JetstreamMessage,
    is_backdated,
    read_frame,
)
from trendtop.core.live.compression import RETIRED, Dictionary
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
MAX_FAILED_ATTEMPTS = 3
"""In a row, before a server that has worked is left for another."""
MAX_EARLY_SECONDS = 60.0
"""A connection that starts earlier than asked is read past this much; for more, a search is quicker."""
MAX_PROBES = 12
PROBE_SECONDS = 3.0
MAX_SLIP_SECONDS = 60.0
"""Catching up is given up once the events are this much older than when it began."""
MAX_SYNCED_ACCOUNTS = 10_000
_SAMPLE_EVENTS = 9
"""So many events decide where the stream is, since any one may have an absurd time."""


class _Position(NamedTuple):
    """Where an event lies in one server's stream. Version 1 has no sequence numbers."""

    seconds: float
    seq: int | None


class BlueskyClient(Client):
    """Reads Jetstream, version 1 or 2, and moves to another of Bluesky's servers when one keeps failing."""

    def __init__(self, service: Bluesky, session: aiohttp.ClientSession, inbox: Inbox) -> None:
        super().__init__(session, inbox)
        self._addresses = deque(_addresses(service.url))
        self._may_move = service.url is None
        self._collections = (*COLLECTIONS, LIKES) if service.likes else COLLECTIONS
        self._dictionaries: dict[URL, Dictionary | None] = {}
        self._failures = 0
        self._backfill = service.backfill.total_seconds()
        has_own_cursor = "cursor" in self._addresses[0].query
        self._earliest = time.time() - self._backfill if self._backfill and not has_own_cursor else 0.0
        """The time at which to start; 0 for wherever the server does."""
        self._times: deque[float] = deque(maxlen=_SAMPLE_EVENTS)
        self._seqs: dict[URL, int] = {}
        """The exact cursor, under the one server for which it holds."""
        self._unconfirmed = 0
        """How many events in a row must yet be of the wanted time, before none is passed over as early."""
        self._synced: LruCache[float] = LruCache(MAX_SYNCED_ACCOUNTS)
        self._erased: dict[tuple[str, str], float] = {}
        """When an earlier run saw records or accounts go. Their lines may be out of its recording by now."""
        self._erased_until = -inf
        self._resumed_at, self._retention = inf, service.policy.retention

    def resume(self, lines: list[bytes], last_time: float) -> None:
        """Carry on from where an earlier run's recording ends, as after a lost connection."""
        for line in lines:
            with suppress(ValueError, RecursionError):
                frame = read_frame(line)
                if (event := frame.payload or frame).did and (seconds := event.seconds):
                    self._inbox.has_seen(_name(event, commit := event.commit or event))
                    self._is_resent(event, seconds)
                    self._times.append(seconds)
                    if commit.operation == "delete" or (event.account and not event.account.active):
                        self._erased[event.did, commit.rkey] = seconds
        self._erased_until = max(self._erased.values(), default=-inf)
        self._resumed_at = median_low(self._times) if self._times else inf

    async def listen(self) -> None:
        """Connect, from where the last connection ended, and hand over events until the connection ends."""
        events, address = self._inbox.events, self._addresses[0]
        try:
            if early := await self._read(address, is_first=True):
                await self._search(address, early)
                await self._read(address, is_first=False)
        except Refused as refusal:
            if RETIRED in refusal.body:
                self._dictionaries.pop(address, None)
                raise Interrupted("network", "the server has a new dictionary") from None
            if refusal.status == 400:
                self._seqs.pop(address, None)  # too old; a time is clamped instead
            if refusal.is_lasting and not self._inbox.has_connected and len(self._addresses) > 1:
                self._addresses.popleft()
                raise Interrupted("network", str(refusal)) from None
            raise
        finally:
            self._failures = 0 if self._inbox.events > events else self._failures + 1
            # Until a server has sent something, there is nothing to lose by leaving it.
            patience = MAX_FAILED_ATTEMPTS if events else 1
            if self._may_move and self._failures >= patience and address == self._addresses[0]:
                self._addresses.rotate(-1)
                self._failures = 0

    @property
    def _wanted(self) -> float:
        """The time from which events are needed; 0 if any will do."""
        return median_low(self._times) - REWIND if self._times else self._earliest

    async def _read(self, address: URL, *, is_first: bool) -> _Position | None:
        """Read one connection. If an attempt's first starts far too early, return at once with where."""
        wanted, seq = self._wanted, self._seqs.get(address)
        if seq is None and wanted:
            self._unconfirmed = _SAMPLE_EVENTS
        cursor = seq if seq is not None else int(wanted * 1e6) if wanted else None
        may_search, max_age = is_first, time.time() - (wanted or -inf) + MAX_SLIP_SECONDS
        async with aclosing(self._connect(address, cursor)) as messages:
            await anext(messages)
            if is_first:
                self._inbox.connected()
            async for line in messages:
                if not line or not (event := self._event_in(line)):
                    continue
                seconds = event.seconds
                if may_search and 0 < seconds < wanted - MAX_EARLY_SECONDS:
                    self._unconfirmed = _SAMPLE_EVENTS
                    return _Position(seconds, event.position)
                may_search = False
                if self._is_early(seconds, wanted) | self._is_resent(event, seconds):
                    self._inbox.heard()
                else:
                    self._take(line, event, seconds)
                self._seqs = {} if event.position is None else {address: event.position}
                # History comes as fast as it is read, and the server keeps it: there is no need to drop any.
                if max_age and self._times:
                    if REWIND < time.time() - median_low(self._times) < max_age:
                        await self._inbox.wait_for_room()
                    elif len(self._times) == _SAMPLE_EVENTS:
                        max_age = 0.0
        return None

    async def _connect(self, address: URL, cursor: int | None) -> AsyncGenerator[bytes | None, None]:
        """Yield a connection's messages as `socket_messages` does, compressed on the wire.

        Version 2 has only zstd. Version 1's dictionary for that cannot be fetched, so it is offered deflate.
        """
        is_v2 = "/xrpc/" in address.path
        url = address.update_query({"collections" if is_v2 else "wantedCollections": self._collections})
        if cursor is not None:
            url = url.update_query(cursor=cursor)
        server = self._addresses[0]
        if is_v2 and not self._dictionaries.get(server):
            self._dictionaries[server] = await Dictionary.fetch(self._session, server)
        if dictionary := self._dictionaries.get(server):
            url = url.update_query(zstdDictionary=dictionary.id)
        protocols = ("xrpc.v1.json",) if is_v2 else ()
        async with aclosing(
            socket_messages(self._session, url, {}, protocols, deflate=not is_v2)
        ) as messages:
            async for message in messages:
                yield dictionary.unpack(message) if dictionary and message else message

    async def _search(self, address: URL, low: _Position) -> None:
        """Find a sequence number just before the wanted time, starting from an event that is too early.

        Given a recent time, Jetstream 2 starts where its open segment does, which can be an hour earlier. It
        is exact with a sequence number, so a few short connections save reading that hour.
        """
        high = await self._probe(address, None)
        if high and not self._times:
            # If our clock is ahead, every event seems early.
            self._earliest = min(self._earliest, high.seconds - self._backfill)
        target = self._wanted - MAX_EARLY_SECONDS / 2
        for number in range(MAX_PROBES):
            if not high or low.seq is None or high.seq is None or high.seq - low.seq < 2:
                break
            if low.seconds >= self._wanted - MAX_EARLY_SECONDS:
                break
            # A steady rate is found at once in proportion, and halving gets past a flood.
            is_steady = number % 2 == 0 and high.seconds > target
            share = (target - low.seconds) / (high.seconds - low.seconds) if is_steady else 0.5
            guess = low.seq + max(1, int(share * (high.seq - low.seq)))
            if not (found := await self._probe(address, guess)):
                break
            if found.seconds < self._wanted:
                low = _Position(found.seconds, guess)
            else:
                high = _Position(found.seconds, guess)
        self._seqs = {} if low.seq is None else {address: low.seq}

    async def _probe(self, address: URL, seq: int | None) -> _Position | None:
        """Return where the first event from this number lies, or the next live one; None if none comes."""
        messages = self._connect(address.without_query_params("cursor"), seq)
        try:
            async with aclosing(messages), asyncio.timeout(PROBE_SECONDS):
                async for line in messages:
                    with suppress(ValueError, RecursionError):
                        frame = read_frame(line or b"")
                        if (event := frame.payload or frame).seconds:
                            return _Position(event.seconds, event.position)
        except TimeoutError:
            pass
        finally:
            self._inbox.heard()
        return None

    def _event_in(self, line: bytes) -> JetstreamMessage | None:
        """Return an account's event. Any other line is dealt with here."""
        try:
            frame = read_frame(line)
        except (ValueError, RecursionError) as error:
            is_cut = line.startswith(b"{") and not isinstance(error, msgspec.ValidationError)
            # Resuming fetches it again. If it comes back the same, it is passed over as a repeat.
            if self._inbox.take_damaged(line) and is_cut:
                raise Interrupted("network", "an event was cut short") from None
            return None
        if frame.error:
            raise Interrupted("network" if frame.error == "ConsumerTooSlow" else "server", reason_in(line))
        if (event := frame.payload or frame).did:
            return event
        self._inbox.take(line, line.decode(errors="replace"))
        return None

    def _is_early(self, seconds: float, wanted: float) -> bool:
        """Tell whether an event is among those that a server sends before the time that was asked for."""
        if not self._unconfirmed or not seconds:
            return False
        self._unconfirmed = _SAMPLE_EVENTS if seconds < wanted else self._unconfirmed - 1
        return seconds < wanted

    def _is_resent(self, event: JetstreamMessage, seconds: float) -> bool:
        """Tell whether this is one of an account's old records, which all follow its `#sync` as if new."""
        if event.sync:
            self._synced.put(event.did, seconds)
        synced, commit = self._synced.get(event.did), event.commit or event
        if not synced or seconds > synced + RESEND_SECONDS or commit.operation != "create":
            return False
        return is_backdated(commit, seconds)

    def _was_erased(self, event: JetstreamMessage, commit: JetstreamMessage, seconds: float) -> bool:
        """Tell whether an earlier run saw this record go. Notices of that are kept, and known as repeats."""
        is_notice = event.account or (commit.operation == "delete" and commit.collection in (POSTS, REPOSTS))
        gone_at = max(self._erased.get((event.did, key), -1) for key in ("", commit.rkey))
        return not is_notice and seconds <= gone_at

    def _take(self, line: bytes, event: JetstreamMessage, seconds: float) -> None:
        commit = event.commit or event
        is_post = commit.operation == "create" and commit.collection in (POSTS, REPOSTS)
        if seconds <= self._erased_until and self._was_erased(event, commit, seconds):
            return
        if seconds > self._resumed_at:
            if (
                seconds > self._resumed_at + MAX_SLIP_SECONDS
                and time.time() > self._resumed_at + self._retention
            ):
                self._inbox.add_gap(self._resumed_at, seconds)
            self._resumed_at = inf
        if self._inbox.take(line, _name(event, commit), seconds if is_post else 0.0):
            self._inbox.health.received += is_post
            if seconds:
                self._times.append(seconds)


def _addresses(given: str | None) -> list[URL]:
    if given is None:
        return [URL(server) for server in SERVERS]
    url = URL(given)
    if url.path != "/":
        return [url]
    return [url.with_path(path).with_query(url.query) for path in (V2_PATH, V1_PATH)]


def _name(event: JetstreamMessage, commit: JetstreamMessage) -> str:
    """The same on every server and in both versions, which a time or a sequence number is not."""
    if commit.rkey:
        return f"{event.did}/{commit.collection}/{commit.rkey} {commit.operation} {commit.rev}"
    return f"{event.did} {event.identity or event.account or event.sync or event.seconds}"
