"""Asks Bluesky for what its stream leaves out: profiles, and the posts that people repost."""

import asyncio
import re
import time
from collections.abc import Sequence
from itertools import islice

import aiohttp
import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace
from yarl import URL

from trendtop.core.common.cache import LruCache
from trendtop.core.formats.networks import recording
from trendtop.core.formats.networks.jetstream import PostView, ProfileView
from trendtop.core.live.inbox import Inbox
from trendtop.core.live.outbox import LookupRequest, is_sampled
from trendtop.core.live.policy import Interrupted, Retries, RetryPolicy
from trendtop.core.live.web import CALL_TIMEOUT, NETWORK_ERRORS, Refused, as_http

BATCH = 25
CALL_EVERY = 0.25
"""Seconds: well inside the 3,000 calls in five minutes that Bluesky's other servers allow."""
GATHER_FOR = 1.0
MIN_REPOSTS = 3
ASK_AGAIN_AFTER = 900.0
MAX_WAITING_NAMES = 10_000
MAX_REMEMBERED_NAMES = 100_000

# One malformed name would have its whole batch refused.
_WELL_FORMED = re.compile(
    r"(?:at://)?did:[a-z]+:[\w.:%-]{1,200}(?:/app\.bsky\.feed\.post/[\w.:~-]{1,100})?", re.A
)


class _Answer(Struct):
    profiles: list[Raw] = []
    posts: list[Raw] = []


class Lookups:
    """Queues the accounts and posts that the analysis asks about, and adds the answers to the stream."""

    def __init__(
        self, address: str, policy: RetryPolicy, session: aiohttp.ClientSession, inbox: Inbox
    ) -> None:
        url = as_http(address)
        self._base: URL = url.with_path(url.path.rstrip("/").removesuffix("/xrpc") + "/xrpc")
        self._retries, self._session, self._inbox = Retries(policy), session, inbox
        self._failure = ""
        """What this last put in the status line."""
        # Names waiting, each with the time since when.
        self._shown: dict[str, float] = {}
        self._subjects: dict[str, float] = {}
        self._sampled: dict[str, float] = {}
        self._asked: LruCache[float] = LruCache(MAX_REMEMBERED_NAMES)
        self._reposts: LruCache[int] = LruCache(MAX_REMEMBERED_NAMES)

    def want(self, request: LookupRequest) -> None:
        """Queue those of the names that are worth a call, and were not asked about lately."""
        popular = []
        for uri in request.subjects:
            self._reposts.put(uri, count := (self._reposts.get(uri) or 0) + 1)
            if count >= MIN_REPOSTS:
                popular.append(uri)
        now = time.monotonic()
        for queue, names in (
            (self._shown, request.shown),
            (self._subjects, popular),
            (self._sampled, request.sampled),
        ):
            for name in names:
                if len(queue) < MAX_WAITING_NAMES and self._is_stale(name) and _WELL_FORMED.fullmatch(name):
                    queue.setdefault(name, now)

    async def run(self) -> None:
        """Make calls for ever, within the rate limit."""
        while True:
            for queue in self._shown, self._subjects, self._sampled:
                # Each kind has its turn, so that a flood of one starves no other.
                if len(queue) >= BATCH or (
                    queue and next(iter(queue.values())) < time.monotonic() - GATHER_FOR
                ):
                    await asyncio.sleep(await self._serve(queue))
            await asyncio.sleep(CALL_EVERY / 5)

    def _is_stale(self, name: str) -> bool:
        asked = self._asked.get(name)
        return asked is None or asked < time.monotonic() - ASK_AGAIN_AFTER

    async def _serve(self, queue: dict[str, float]) -> float:
        """Make one call, and return the seconds until the next. Names stay queued if it may work later."""
        batch = list(islice(queue, BATCH))
        try:
            await self._call(batch, of_posts=queue is self._subjects)
            self._retries.succeeded()
        except Refused as refusal:
            if refusal.status != 400:
                return self._failed(refusal)
        except (*NETWORK_ERRORS, ValueError, RecursionError):
            return self._failed(Interrupted("server", "no usable answer"))
        if self._inbox.health.message is self._failure:
            self._inbox.health.message = ""
        for name in batch:
            self._asked.put(name, time.monotonic())
            for each in self._shown, self._subjects, self._sampled:
                each.pop(name, None)
        return CALL_EVERY

    def _failed(self, cause: Interrupted) -> float:
        if self._inbox.health.state == "live":
            self._inbox.health.message = self._failure = self._inbox.safe(f"look-ups are failing: {cause}")
        return max(CALL_EVERY, self._retries.delay(cause, time.monotonic()))

    async def _call(self, names: Sequence[str], *, of_posts: bool) -> None:
        method, parameter = ("feed.getPosts", "uris") if of_posts else ("actor.getProfiles", "actors")
        url = (self._base / f"app.bsky.{method}").with_query({parameter: names})
        async with self._session.get(url, timeout=CALL_TIMEOUT) as response:
            answer = msgspec.json.decode(await response.read(), type=_Answer)
        for raw in answer.posts or answer.profiles:
            try:
                line = _post_line(raw) if answer.posts else _profile_line(raw)
            except ValueError:
                continue  # one odd entry must not cost the other 24
            self._inbox.add(line)


def _profile_line(raw: Raw) -> bytes:
    profile = msgspec.json.decode(raw, type=ProfileView)
    return recording.encode("bluesky.profile", profile if is_sampled(profile.did) else _without_bio(profile))


def _post_line(raw: Raw) -> bytes:
    post = msgspec.json.decode(raw, type=PostView)
    return recording.encode("bluesky.post", replace(post, author=_without_bio(post.author)))


def _without_bio(profile: ProfileView) -> ProfileView:
    """Attributes come from the sample alone; else more would be known of a topic than of its background."""
    return replace(profile, display_name=None, description=None)
