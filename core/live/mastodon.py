"""Mastodon's public and hashtag feeds: streamed with a token, and polled without one."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

import aiohttp
import msgspec
from yarl import URL

from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.networks.mastodon import read_frame
from trendtop.core.live.connection import Client, Stalled
from trendtop.core.live.inbox import Inbox
from trendtop.core.live.mastodon_merge import StreamMerger
from trendtop.core.live.mastodon_server import (
    TOKEN_ADVICE,
    Origin,
    ServerConfiguration,
    configuration_of,
    readable_origin,
    streaming_address,
)
from trendtop.core.live.mastodon_timeline import Timeline, TimelineClosed
from trendtop.core.live.policy import Interrupted
from trendtop.core.live.services import Mastodon
from trendtop.core.live.web import NETWORK_ERRORS, Refused, as_http, reason_in, socket_messages

STREAMING_PATH = "/api/v1/streaming"


class MastodonClient(Client):
    """Reads one of a server's feeds, from its timeline and by whichever transport of its stream works."""

    def __init__(self, service: Mastodon, session: aiohttp.ClientSession, inbox: Inbox) -> None:
        super().__init__(session, inbox)
        self._service = service
        url = URL(service.url)
        self._address = url if url.scheme.startswith("ws") or url.path != "/" else None
        """The stream's, once it is known."""
        self._may_stream_freely = self._address is not None
        """Whether to try the stream without a token before the timeline, since the user named it."""
        self._configuration = ServerConfiguration()
        self._stream: list[str] = []
        self._may_switch = True
        self._earlier_run: tuple[list[bytes], float] | None = None
        self._merger: StreamMerger | None = None
        self._accompanying: asyncio.Task[None] | None = None

    def resume(self, lines: list[bytes], last_time: float) -> None:
        """Carry on from an earlier run, by reading the timeline back to its last post."""
        self._earlier_run = lines, last_time

    async def listen(self) -> None:
        """Connect once, and hand over events until the connection ends."""
        merger = self._merger = self._merger or await self._discover()
        if merger.timeline and not (self._service.token or self._may_stream_freely):
            try:
                await merger.poll(merger.timeline)
            except TimelineClosed as closed:
                if self._inbox.has_connected:
                    raise Interrupted("server", str(closed)) from None
                merger.timeline = None  # before version 4.2, the stream may still need no token
        self._address = self._address or streaming_address(self._service, self._configuration)
        # It outlives a connection, so that a stream which keeps breaking does not waste its calls.
        self._accompanying = self._accompanying or asyncio.create_task(merger.accompany_stream())
        reading = asyncio.create_task(self._read_stream(self._address, merger))
        try:
            done, _ = await asyncio.wait([reading, self._accompanying], return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)

    async def leave(self) -> None:
        """Stop reading the timeline, and hand over the frames that were waiting for it."""
        if self._accompanying and self._merger:
            self._accompanying.cancel()
            await asyncio.gather(self._accompanying, return_exceptions=True)
            self._merger.finish()

    async def _discover(self) -> StreamMerger:
        """Learn which feed may be read. An address that chooses its own stream has no known timeline."""
        service, url = self._service, URL(self._service.url)
        server, origin, note, timeline = as_http(url).origin(), service.timeline, "", None

        async def has_posts(origin: Origin) -> bool:
            tried = Timeline(service, server, origin, self._session, self._inbox.heard, is_mastodon=True)
            tried.needs_token = True
            with suppress(TimelineClosed):
                return bool(await tried.newest())
            return False

        if "stream" not in url.query and url.path.rstrip("/") in ("", STREAMING_PATH):
            configuration = None
            try:
                configuration = await configuration_of(server, self._session)
            except (Refused, *NETWORK_ERRORS):
                if not self._address:  # a host that only streams need not answer
                    raise
            if configuration:
                self._configuration = configuration
                origin, note = await readable_origin(service, configuration, has_posts)
            timeline = Timeline(
                service, server, origin, self._session, self._inbox.heard, is_mastodon=bool(configuration)
            )
        # There is no stream of a hashtag's remote posts, but the server leaves out what may not be read.
        is_whole = origin == "public" or (origin == "remote" and service.hashtag)
        self._stream = ["hashtag" if service.hashtag else "public", *([] if is_whole else [origin])]
        merger = StreamMerger(service, ":".join(self._stream), timeline, self._inbox)
        merger.note(note)
        if self._earlier_run:
            merger.resume(*self._earlier_run)
            self._earlier_run = None
        return merger

    async def _read_stream(self, address: URL, merger: StreamMerger) -> None:
        is_socket = address.scheme.startswith("ws")
        try:
            async with aclosing(
                (self._socket_frames if is_socket else self._event_frames)(address)
            ) as frames:
                await anext(frames)
                await self._hand_over(frames, merger)
        except Refused as refusal:
            if refusal.status not in (401, 403):
                if refusal.status in (400, 404, 426) and self._may_switch and not self._inbox.has_connected:
                    # Some servers and proxies carry only one of the two transports.
                    other = address.with_scheme(address.scheme.replace("http", "ws"))
                    self._address, self._may_switch = as_http(other) if is_socket else other, False
                    raise Interrupted("network", str(refusal)) from None
                raise
            if merger.timeline and not (self._service.token or self._inbox.has_connected):
                self._may_stream_freely = False
                raise Interrupted("network", "the stream needs a token, which the timeline may not") from None
            fault = "refused the token" if self._service.token else "needs a token"
            raise TrendtopError(f"{address.host} {fault}: {refusal}; {TOKEN_ADVICE}") from None

    async def _hand_over(self, frames: AsyncGenerator[bytes | None, None], merger: StreamMerger) -> None:
        """The timeline's answers are signs of life too, so the stream's own silence is timed here."""
        self._inbox.connected("; ".join(merger.notes))
        merger.stream_opened()
        heard_at, stall = time.time(), self._service.policy.stall
        try:
            async with asyncio.timeout(stall) as silence:
                async for line in frames:
                    heard_at = time.time()
                    silence.reschedule(asyncio.get_running_loop().time() + stall)
                    self._inbox.heard()
                    if line:
                        _raise_if_error(line)
                        merger.take(line)
        except TimeoutError:
            raise Stalled("network", f"nothing came for {time.time() - heard_at:.0f} s") from None
        finally:
            merger.stream_closed(heard_at)

    def _with_tag(self, url: URL) -> URL:
        return url.update_query(tag=self._service.hashtag) if self._service.hashtag else url

    def _socket_frames(self, address: URL) -> AsyncGenerator[bytes | None, None]:
        url = address.with_path(STREAMING_PATH) if address.path == "/" else address
        if "stream" not in url.query and url.path.rstrip("/").endswith(STREAMING_PATH):
            url = self._with_tag(url.update_query(stream=":".join(self._stream)))
        return socket_messages(self._session, url, self._service.token.headers)

    async def _event_frames(self, address: URL) -> AsyncGenerator[bytes | None, None]:
        """Yield server-sent events as a WebSocket's frames, with None for the opening and any other line."""
        url = address
        if address.path.rstrip("/") in ("", STREAMING_PATH):
            url = self._with_tag(address.with_path("/".join([STREAMING_PATH, *self._stream])))
        async with self._session.get(url, headers=self._service.token.headers) as response:
            if response.content_type == "application/json":
                _raise_if_error(await response.read())
                raise Interrupted("server", "the address does not answer as a stream")
            yield None
            event, data = "", list[str]()
            async for raw in response.content:
                field, _, value = raw.decode(errors="replace").rstrip("\r\n").partition(":")
                if field == "event":
                    event = value.strip()
                elif field == "data":
                    data.append(value.removeprefix(" "))
                elif raw.isspace() and data:
                    payload = "\n".join(data)
                    frame = {"stream": [":".join(self._stream)], "event": event, "payload": payload}
                    yield payload.encode() if event in ("", "error") else msgspec.json.encode(frame)
                    event, data = "", []
                else:
                    yield None


def _raise_if_error(line: bytes) -> None:
    try:
        frame = read_frame(line)
    except (ValueError, RecursionError):
        return
    if frame.error:
        if frame.status in (401, 403) or "access token" in frame.error.lower():
            raise Refused(frame.status or 401, line.decode())
        raise Interrupted("server", reason_in(line))
