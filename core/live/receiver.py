"""The process that receives and records. It ends when told to, or when its parent is gone."""

import asyncio
import logging
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path

import aiohttp

from trendtop.core.common.errors import TrendtopError
from trendtop.core.live.bluesky import BlueskyClient
from trendtop.core.live.connection import Client, Finished, stay_connected
from trendtop.core.live.inbox import Inbox
from trendtop.core.live.lookups import Lookups
from trendtop.core.live.mastodon import MastodonClient
from trendtop.core.live.outbox import KILLED, LookupRequest, Outbox
from trendtop.core.live.recorder import Recorder
from trendtop.core.live.services import Bluesky, LiveSource, Mastodon, Service
from trendtop.core.live.web import open_session
from trendtop.core.model.messages import Health

SIGNAL_GRACE_SECONDS = 5.0
"""A signal to the whole run reaches the parent too, which has this long to ask for the stop."""


def receive(requests: Connection, deliveries: Connection, source: LiveSource) -> None:
    """Receive a stream until `requests` ends, sending its lines and health through `deliveries`."""
    # The libraries' logs would be drawn over the console, and can quote headers.
    logging.disable()
    health = Health()
    outbox = Outbox(health, source.queue_bytes)
    sender = threading.Thread(target=outbox.send_all, args=(deliveries,))
    sender.start()
    inbox, error = Inbox(source.service, health, outbox), ""
    try:
        with ExitStack() as stack:
            recorder = None
            if source.recording:
                recorder = Recorder(source.recording, source.service.name)
                stack.callback(recorder.close)
                inbox.record_with(recorder)
            stack.callback(inbox.flush)
            asyncio.run(_run(source, inbox, recorder, requests))
    except TrendtopError as failure:
        error = inbox.safe(str(failure))
    except Exception as failure:
        # A traceback could show the token.
        error = inbox.safe(f"the receiver failed unexpectedly: {type(failure).__name__}: {failure}")
    finally:
        health.state, health.message = "stopped", error or health.message
        outbox.finish(error)
    sender.join()


async def _run(source: LiveSource, inbox: Inbox, recorder: Recorder | None, requests: Connection) -> None:
    service, stopping, signalled = source.service, asyncio.Event(), asyncio.Event()
    has_own_address = service.may_delegate if isinstance(service, Mastodon) else service.url is None
    async with open_session(use_proxy=has_own_address) as session:
        client = client_for(service, session, inbox)
        jobs = [stopping.wait(), stay_connected(client, service.policy, inbox), inbox.keep_flushing()]
        jobs.append(_fail_after(signalled))
        if recorder and source.recording and source.recording.store:
            _resume(client, source.recording.store.folder)
            jobs.append(_keep_rotating(recorder, inbox))
        lookups = None
        if isinstance(service, Bluesky) and service.lookups:
            lookups = Lookups(service.lookups, service.policy, session, inbox, service.lookup_speed)
            jobs.append(lookups.run())
        _forward_requests(requests, lookups, stopping.set, signalled.set)
        tasks = [asyncio.create_task(job) for job in jobs]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        inbox.health.message = ""
        try:
            for task in done:
                task.result()
        except Finished as end:
            inbox.health.message = str(end)
        finally:
            try:
                inbox.flush()  # before a farewell that may be slow
            finally:
                await client.leave()


def _resume(client: Client, store: Path) -> None:
    from trendtop.core.store.parts import last_lines, last_time_in

    if last_time := last_time_in(lines := last_lines(store)):
        client.resume(lines.split(b"\n")[:-1], last_time)


async def _keep_rotating(recorder: Recorder, inbox: Inbox) -> None:
    """End a store's parts on time even in a silence, since their deletes wait for that."""
    while True:
        await asyncio.sleep(1)
        recorder.rotate_if_due()
        inbox.health.recording = str(recorder.path)


async def _fail_after(signalled: asyncio.Event) -> None:
    """End the run as a failure, if this process was told to end and its parent was not."""
    await signalled.wait()
    await asyncio.sleep(SIGNAL_GRACE_SECONDS)
    raise TrendtopError(KILLED)


def client_for(service: Service, session: aiohttp.ClientSession, inbox: Inbox) -> Client:
    """Make the client that speaks a service's protocol."""
    if isinstance(service, Bluesky):
        return BlueskyClient(service, session, inbox)
    if isinstance(service, Mastodon):
        return MastodonClient(service, session, inbox)
    from trendtop.core.live.x import XClient

    return XClient(service, session, inbox)


def _forward_requests(
    requests: Connection, lookups: Lookups | None, stop: Callable[[], None], on_signal: Callable[[], None]
) -> None:
    """Pass the feed's requests, and the signals to end, to the event loop."""
    loop = asyncio.get_running_loop()

    def soon(call: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # the loop has closed already
            loop.call_soon_threadsafe(call)

    def read() -> None:
        with suppress(EOFError, OSError):
            while True:
                request: LookupRequest = requests.recv()
                if lookups:
                    with suppress(RuntimeError):
                        loop.call_soon_threadsafe(lookups.want, request)
        soon(stop)

    for name in ("SIGTERM", "SIGHUP"):
        # Under nohup, a hang-up is to be ignored.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda *_: soon(on_signal))
    threading.Thread(target=read, daemon=True).start()
