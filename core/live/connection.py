"""Keeps a client connected, whichever service it speaks to."""

import asyncio
import time
from abc import ABC, abstractmethod
from math import ceil

import aiohttp

from trendtop.core.common.errors import TrendtopError
from trendtop.core.live.inbox import Inbox
from trendtop.core.live.policy import Interrupted, Retries, RetryPolicy
from trendtop.core.live.web import NETWORK_ERRORS, Refused


class Finished(Exception):
    """Raised when a stream has run its course, as at its budget. The message says why."""


class Stalled(Interrupted):
    """A connection was given up because nothing came through it."""


class Client(ABC):
    """Speaks one service's protocol, and hands what it hears to an `Inbox`."""

    def __init__(self, session: aiohttp.ClientSession, inbox: Inbox) -> None:
        self._session, self._inbox = session, inbox

    @abstractmethod
    async def listen(self) -> None:
        """Connect once, and hand over events until the connection ends. `TrendtopError` stops for good."""

    def resume(self, lines: list[bytes], last_time: float) -> None:
        """Carry on from an earlier run, given the end of its recording and the time of its last post.

        Unless the service can go back, the time between is a gap.
        """
        self._inbox.lost_since(last_time)

    async def leave(self) -> None:  # noqa: B027
        """Undo whatever was set up at the service."""


async def stay_connected(client: Client, policy: RetryPolicy, inbox: Inbox) -> None:
    """Listen, and connect again after each interruption, until a failure that another try cannot mend."""
    retries, health = Retries(policy), inbox.health
    while True:
        began, events = time.monotonic(), inbox.events
        cause = await _attempt(client, policy, inbox)
        inbox.disconnected()
        # Once a request has worked, a refusal is more likely a passing fault of the network or the server.
        if isinstance(cause, Refused) and cause.is_lasting and not inbox.has_connected:
            raise TrendtopError(f"the server answered {cause}; check the address")
        # A connection that opens and closes with nothing said is a failure too.
        if inbox.events > events or inbox.heard_at - began > policy.stall:
            retries.succeeded()
        delay = retries.delay(cause, time.monotonic())
        health.state = "stalled" if isinstance(cause, Stalled) else "waiting"
        reason = inbox.safe(str(cause))
        health.message = f"{reason}; trying again in {ceil(delay)} s"
        await asyncio.sleep(delay)
        health.message = f"{reason}; trying again"
        if health.state == "waiting":
            health.state = "connecting"


async def _attempt(client: Client, policy: RetryPolicy, inbox: Inbox) -> Interrupted:
    inbox.heard_at = time.monotonic()
    listening = asyncio.create_task(client.listen())
    try:
        while not listening.done():
            silence = time.monotonic() - inbox.heard_at
            if silence >= policy.stall:
                return Stalled("network", f"nothing came for {silence:.0f} s")
            await asyncio.wait([listening], timeout=policy.stall - silence)
        listening.result()
    except Interrupted as cause:
        return cause
    except aiohttp.WSServerHandshakeError:
        return Interrupted("server", "the address does not answer as a WebSocket")
    except NETWORK_ERRORS as error:
        return Interrupted(
            "network", str(error) if isinstance(error, OSError) and str(error) else "the connection broke"
        )
    finally:
        listening.cancel()
        await asyncio.gather(listening, return_exceptions=True)
    return Interrupted("network", "the server closed the connection")
