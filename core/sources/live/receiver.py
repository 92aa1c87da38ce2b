"""The process that receives and records. It ends when told to, or when its parent is gone."""

import asyncio
import logging
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection

import aiohttp

from trendtop.core.errors import TrendtopError
from trendtop.core.session.messages import Health
from trendtop.core.sources.live.bluesky import BlueskyClient
from trendtop.core.sources.live.connection import Client, Finished, stay_connected
from trendtop.core.sources.live.feed import LiveSource
from trendtop.core.sources.live.intake import Intake
from trendtop.core.sources.live.lookups import Lookups
from trendtop.core.sources.live.mastodon import MastodonClient
from trendtop.core.sources.live.outbox import Outbox, Wanted
from trendtop.core.sources.live.recorder import Recorder
from trendtop.core.sources.live.services import Bluesky, Mastodon, Service
from trendtop.core.sources.live.web import open_session


def receive(source: LiveSource, requests: Connection, deliveries: Connection) -> None:
    # The libraries' logs would be drawn over the console, and can quote headers.
    logging.disable()
    health = Health()
    outbox = Outbox(health, source.queue_bytes)
    sender = threading.Thread(target=outbox.send_all, args=(deliveries,))
    sender.start()
    intake, error = Intake(source.service, health, outbox), ""
    try:
        with ExitStack() as stack:
            if source.recording:
                recorder = Recorder(source.recording, source.service.name)
                stack.callback(recorder.close)
                intake.record_with(recorder)
            stack.callback(intake.flush)
            asyncio.run(_run(source.service, intake, requests))
    except TrendtopError as failure:
        error = intake.safe(str(failure))
    except Exception as failure:
        # A traceback could show the token.
        error = intake.safe(f"the receiver failed unexpectedly: {type(failure).__name__}: {failure}")
    finally:
        health.state, health.message = "stopped", error or health.message
        outbox.finish(error)
    sender.join()


async def _run(service: Service, intake: Intake, requests: Connection) -> None:
    stopping = asyncio.Event()
    has_own_address = service.may_delegate if isinstance(service, Mastodon) else service.url is None
    async with open_session(use_proxy=has_own_address) as session:
        client = client_for(service, session, intake)
        jobs = [stopping.wait(), stay_connected(client, service.policy, intake), intake.keep_flushing()]
        lookups = None
        if isinstance(service, Bluesky) and service.lookups:
            lookups = Lookups(service.lookups, service.policy, session, intake)
            jobs.append(lookups.run())
        _obey(requests, lookups, stopping.set)
        tasks = [asyncio.create_task(job) for job in jobs]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        intake.health.message = ""
        try:
            for task in done:
                task.result()
        except Finished as end:
            intake.health.message = str(end)
        finally:
            try:
                intake.flush()  # before a farewell that may be slow
            finally:
                await client.leave()


def client_for(service: Service, session: aiohttp.ClientSession, intake: Intake) -> Client:
    if isinstance(service, Bluesky):
        return BlueskyClient(service, session, intake)
    if isinstance(service, Mastodon):
        return MastodonClient(service, session, intake)
    from trendtop.core.sources.live.x import XClient  # tweepy is slow to import

    return XClient(service, session, intake)


def _obey(requests: Connection, lookups: Lookups | None, stop: Callable[[], None]) -> None:
    """Pass the feed's requests, and the signals to end, to the event loop."""
    loop = asyncio.get_running_loop()

    def stop_soon(*_: object) -> None:
        with suppress(RuntimeError):  # the loop has closed already
            loop.call_soon_threadsafe(stop)

    def read() -> None:
        with suppress(EOFError, OSError):
            while True:
                wanted: Wanted = requests.recv()
                if lookups:
                    with suppress(RuntimeError):
                        loop.call_soon_threadsafe(lookups.want, wanted)
        stop_soon()

    for name in ("SIGTERM", "SIGHUP"):
        # Under nohup, a hang-up is to be ignored.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), stop_soon)
    threading.Thread(target=read, daemon=True).start()
