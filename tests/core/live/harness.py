import asyncio
import time
from dataclasses import replace
from itertools import islice

import psutil

from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.live.connection import stay_connected
from trendtop.core.live.inbox import Inbox
from trendtop.core.live.policy import Backoff, RetryPolicy
from trendtop.core.live.receiver import client_for
from trendtop.core.live.web import open_session
from trendtop.core.model.events import Post
from trendtop.core.model.messages import Health
from trendtop.fixtures.loopback.traffic import traffic

SECRET = "AAAAinvented%2Ftoken0123456789"
PATIENCE = 60
_AT_ONCE = Backoff(0.001, 0.004)


def hurried(service, stall=30.0):
    policy = RetryPolicy(_AT_ONCE, _AT_ONCE, _AT_ONCE, 1000, 0.001, stall, service.policy.retention)
    return replace(service, policy=policy)


def items(count, rate=100, **details):
    """The latest `count` events, all within Bluesky's backfill."""
    return list(islice(traffic(time.time() - count / rate - 10, rate, **details), count))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def recorder_of(pid, path):
    """The process, among those that `pid` has started, that has this recording open."""
    children = psutil.Process(pid).children(recursive=True)
    running = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
    return next(
        child for child in running if any(file.path == str(path.resolve()) for file in child.open_files())
    )


class WatchedHealth(Health):
    """Remembers every state, however brief."""

    states: list = []  # noqa: RUF012

    def __setattr__(self, name, value):
        super().__setattr__(name, value)
        if name in ("state", "message"):
            self.states.append((self.state, self.message))


class Listener:
    """A client in this process, and what it would have queued."""

    is_crowded = False

    def __init__(self, service):
        self.service, self.health, self.data = service, WatchedHealth(), b""
        self.inbox = Inbox(service, self.health, self)
        self.states = self.health.states
        self._counts = []

    def put(self, lines, arrived):
        self.data += lines

    @property
    def settled(self):
        """Whether no event has come over the last 30 times that this was asked."""
        self._counts.append(self.inbox.events)
        return self._counts[-30:] == [self.inbox.events] * 30

    @property
    def events(self):
        return decode_lines(self.data).events

    @property
    def post_ids(self):
        return [event.id for event in self.events if isinstance(event, Post)]

    async def until(self, condition):
        async with open_session(use_proxy=False) as session:
            client = client_for(self.service, session, self.inbox)
            task = asyncio.create_task(stay_connected(client, self.service.policy, self.inbox))
            try:
                async with asyncio.timeout(PATIENCE):
                    while not condition():
                        if (await asyncio.wait([task], timeout=0.01))[0]:
                            task.result()
            finally:
                task.cancel()
                await asyncio.gather(task, return_exceptions=True)
                await client.leave()
                self.inbox.flush()
        return self

    async def until_it_fails(self):
        await self.until(lambda: False)
