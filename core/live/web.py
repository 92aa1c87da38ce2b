"""The one way in which live sources use HTTP."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import suppress
from datetime import datetime
from typing import Any

import aiohttp
import msgspec
from yarl import URL

from trendtop.core.formats.limits import MAX_RECORD_BYTES
from trendtop.core.live.policy import Interrupted

CALL_TIMEOUT = aiohttp.ClientTimeout(total=10)
NETWORK_ERRORS = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)
_CLOSING_SECONDS = 0.2
_MAX_ERROR_BYTES = 1 << 14


class Refused(Interrupted):
    """Raised for an HTTP status other than success."""

    def __init__(self, status: int, body: str = "", wait: float = 0.0) -> None:
        reason = f"HTTP {status} ({said})" if (said := reason_in(body)) else f"HTTP {status}"
        super().__init__("limit" if status in (420, 429) else "server", reason, wait)
        self.status, self.body = status, body

    @property
    def is_lasting(self) -> bool:
        """Whether the request itself is at fault, so that the same one will fail again."""
        return self.status < 500 and self.status not in (408, 420, 425, 429)


def open_session(*, use_proxy: bool) -> aiohttp.ClientSession:
    """Open an HTTP session that raises `Refused` for a failure.

    It follows no redirect, since that would contact a host that the user did not name.
    """
    tracing = aiohttp.TraceConfig()
    tracing.on_request_redirect.append(_refuse_redirect)
    return aiohttp.ClientSession(
        headers={"User-Agent": "trendtop"},
        timeout=aiohttp.ClientTimeout(total=None),
        raise_for_status=_check_status,
        trace_configs=[tracing],
        trust_env=use_proxy,
        read_bufsize=1 << 21,  # half the longest line
    )


async def socket_messages(
    session: aiohttp.ClientSession,
    url: URL,
    headers: dict[str, str],
    protocols: tuple[str, ...] = (),
    *,
    deflate: bool = False,
) -> AsyncGenerator[bytes | None, None]:
    """Yield a WebSocket's messages, with None for its opening and for each ping."""
    socket = await session.ws_connect(
        url,
        headers=headers,
        protocols=protocols,
        autoping=False,
        max_msg_size=MAX_RECORD_BYTES,
        compress=15 * deflate,
    )
    try:
        yield None
        async for message in socket:
            if message.type is aiohttp.WSMsgType.TEXT:
                yield message.data.encode()
            elif message.type is aiohttp.WSMsgType.BINARY:
                yield bytes(message.data)
            elif message.type is aiohttp.WSMsgType.PING:
                await socket.pong(message.data)
                yield None
    finally:
        # aiohttp's own limit on closing starts again with each message, and a stream never runs out of them.
        with suppress(TimeoutError):
            await asyncio.wait_for(socket.close(), _CLOSING_SECONDS)


def as_http(url: str | URL) -> URL:
    """Turn a WebSocket's address into the HTTP one of the same server."""
    url = URL(url)
    return url.with_scheme(url.scheme.replace("ws", "http"))


def reason_in(body: str | bytes) -> str:
    """Return the words of an error object, in any of the services' spellings."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        problem = msgspec.json.decode(body)
        problem = problem.get("errors", [problem])[0]
        parts = (problem.get(key) for key in ("title", "error", "detail", "details", "message"))
        return ": ".join(dict.fromkeys(str(part) for part in parts if part))
    return ""


async def _refuse_redirect(
    _: aiohttp.ClientSession, __: Any, event: aiohttp.TraceRequestRedirectParams
) -> None:
    target = event.response.headers.get("Location", "").partition("?")[0]
    event.response.close()
    raise Refused(event.response.status, msgspec.json.encode({"error": f"moved to {target}"}).decode())


async def _check_status(response: aiohttp.ClientResponse) -> None:
    if response.status >= 300:
        body = b""
        with suppress(*NETWORK_ERRORS):
            while len(body) < _MAX_ERROR_BYTES and (more := await response.content.readany()):
                body += more
        response.close()
        raise Refused(response.status, body.decode(errors="replace"), _asked_wait(response))


def _asked_wait(response: aiohttp.ClientResponse) -> float:
    headers = response.headers
    with suppress(ValueError):
        if "Retry-After" in headers:
            return float(int(headers["Retry-After"]))
        for prefix in ("x-rate-limit", "ratelimit", "x-ratelimit"):  # X, Bluesky, Mastodon
            reset = headers.get(f"{prefix}-reset")
            if reset and response.status == 429 and headers.get(f"{prefix}-remaining", "0") == "0":
                return (
                    int(reset) if reset.isdecimal() else datetime.fromisoformat(reset).timestamp()
                ) - time.time()
    return 0.0
