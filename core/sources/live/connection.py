"""Keeps a client connected, whichever service it speaks to."""

import asyncio
import time
from abc import ABC, abstractmethod
from math import ceil

import aiohttp

from trendtop.core.errors import TrendtopError
from trendtop.core.sources.live.intake import Intake
from trendtop.core.sources.live.policy import Interrupted, Policy, Retries
from trendtop.core.sources.live.web import NETWORK_ERRORS, Refused


class Finished(Exception):
    """The stream has run its course; the message says why."""


class Stalled(Interrupted):
    pass


class Client(ABC):
    def __init__(self, session: aiohttp.ClientSession, intake: Intake) -> None:
        self._session, self._intake = session, intake

    @abstractmethod
    async def listen(self) -> None:
        """Connect once, and hand over events until the connection ends. `TrendtopError` stops for good."""

    async def leave(self) -> None:  # noqa: B027
        """Undo whatever was set up at the service."""


async def stay_connected(client: Client, policy: Policy, intake: Intake) -> None:
    retries, health = Retries(policy), intake.health
    while True:
        began, events = time.monotonic(), intake.events
        cause = await _attempt(client, policy, intake)
        intake.disconnected()
        # Once a request has worked, a refusal is more likely a passing fault of the network or the server.
        if isinstance(cause, Refused) and cause.is_lasting and not intake.has_connected:
            raise TrendtopError(f"the server answered {cause}; check the address")
        # A connection that opens and closes with nothing said is a failure too.
        if intake.events > events or intake.heard_at - began > policy.stall:
            retries.succeeded()
        delay = retries.delay(cause, time.monotonic())
        health.state = "stalled" if isinstance(cause, Stalled) else "waiting"
        reason = intake.safe(str(cause))
        health.message = f"{reason}; trying again in {ceil(delay)} s"
        await asyncio.sleep(delay)
        health.message = f"{reason}; trying again"
        if health.state == "waiting":
            health.state = "connecting"


async def _attempt(client: Client, policy: Policy, intake: Intake) -> Interrupted:
    intake.heard_at = time.monotonic()
    listening = asyncio.create_task(client.listen())
    try:
        while not listening.done():
            silence = time.monotonic() - intake.heard_at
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
