"""Mastodon's public and hashtag streams, over a WebSocket or server-sent events."""

from contextlib import aclosing

import aiohttp
import msgspec
from yarl import URL

from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.networks.mastodon import payload_of, read_frame, read_version
from trendtop.core.live.connection import Client
from trendtop.core.live.inbox import Inbox
from trendtop.core.live.policy import Interrupted
from trendtop.core.live.services import Mastodon
from trendtop.core.live.web import CALL_TIMEOUT, Refused, as_http, reason_in, socket_messages

STREAMING_PATH = "/api/v1/streaming"


class MastodonClient(Client):
    """Reads one of a server's streams, by whichever of the two transports works."""

    def __init__(self, service: Mastodon, session: aiohttp.ClientSession, inbox: Inbox) -> None:
        super().__init__(session, inbox)
        self._service = service
        self._address: URL | None = None
        self._may_switch = True
        narrowed = [] if service.timeline == "public" else [service.timeline]
        self._stream = ["hashtag" if service.hashtag else "public", *narrowed]

    async def listen(self) -> None:
        """Connect once, and hand over events until the connection ends."""
        self._address = self._address or await self._discover()
        is_socket = self._address.scheme.startswith("ws")
        try:
            await (self._read_socket if is_socket else self._read_events)(self._address)
        except Refused as refusal:
            if refusal.status not in (401, 403):
                if refusal.status in (400, 404, 426) and self._may_switch and not self._inbox.has_connected:
                    # Some servers and proxies carry only one of the two transports.
                    other = self._address.with_scheme(self._address.scheme.replace("http", "ws"))
                    self._address, self._may_switch = as_http(other) if is_socket else other, False
                    raise Interrupted("network", str(refusal)) from None
                raise
            fault = "refused the token" if self._service.token else "needs a token"
            raise TrendtopError(
                f"{self._address.host} {fault}: {refusal}; set TRENDTOP_MASTODON_TOKEN to a user's access"
                " token with read:statuses, from Preferences > Development on that server"
            ) from None

    async def _discover(self) -> URL:
        """Streams often have a host of their own, which the server names."""
        server = URL(self._service.url)
        if server.scheme.startswith("ws") or server.path != "/":
            return server
        try:
            async with self._session.get(
                server.with_path("/api/v2/instance"), timeout=CALL_TIMEOUT
            ) as response:
                named = URL(msgspec.json.decode(await response.read())["configuration"]["urls"]["streaming"])
        except Refused as refusal:
            if not refusal.is_lasting:
                raise
            return server
        except (ValueError, LookupError, TypeError):
            return server
        if not named.host:
            return server
        in_domain = f".{named.host}".endswith(f".{server.host}")
        if not (in_domain or self._service.may_delegate):
            raise TrendtopError(
                f"{server.host} streams from {named.host}; pass that as --url, or use --server"
            )
        if server.scheme == "https" and as_http(named).scheme != "https":
            raise TrendtopError(
                f"{server.host} names a stream that is not encrypted; pass it as --url to accept that"
            )
        return named

    def _with_tag(self, url: URL) -> URL:
        return url.update_query(tag=self._service.hashtag) if self._service.hashtag else url

    async def _read_socket(self, address: URL) -> None:
        url = address.with_path(STREAMING_PATH) if address.path == "/" else address
        if "stream" not in url.query and url.path.rstrip("/").endswith(STREAMING_PATH):
            url = self._with_tag(url.update_query(stream=":".join(self._stream)))
        async with aclosing(socket_messages(self._session, url, self._service.token.headers)) as messages:
            await anext(messages)
            self._inbox.connected()
            async for line in messages:
                self._inbox.heard()
                if line:
                    self._take(line)

    async def _read_events(self, address: URL) -> None:
        url = address
        if address.path.rstrip("/") in ("", STREAMING_PATH):
            url = self._with_tag(address.with_path("/".join([STREAMING_PATH, *self._stream])))
        async with self._session.get(url, headers=self._service.token.headers) as response:
            if response.content_type == "application/json":
                self._take(await response.read())  # an error inside a 200
                return
            self._inbox.connected()
            event, data = "", list[str]()
            async for raw in response.content:
                self._inbox.heard()
                field, _, value = raw.decode(errors="replace").rstrip("\r\n").partition(":")
                if field == "event":
                    event = value.strip()
                elif field == "data":
                    data.append(value.removeprefix(" "))
                elif raw.isspace() and data:
                    # Recorded in the WebSocket's form, so that there is one to read.
                    payload = "\n".join(data)
                    frame = {"stream": [":".join(self._stream)], "event": event, "payload": payload}
                    self._take(payload.encode() if event in ("", "error") else msgspec.json.encode(frame))
                    event, data = "", []

    def _take(self, line: bytes) -> None:
        try:
            frame = read_frame(line)
            if frame.error:
                if frame.status in (401, 403) or "access token" in frame.error.lower():
                    raise Refused(frame.status or 401, line.decode())
                raise Interrupted("server", reason_in(line))
            is_status = frame.event in ("update", "status.update")
            name = f"{frame.event} {read_version(payload_of(frame)) if is_status else payload_of(frame)}"
        except (ValueError, RecursionError):
            self._inbox.take_damaged(line)
            return
        if self._inbox.take(line, name):
            self._inbox.health.received += frame.event == "update"
