"""Reads a Mastodon timeline backwards from the present, within the server's rate limits.

By default a server allows 300 calls in 5 minutes, and only 300 in 15 minutes that name a position. So each
reading starts with the newest page, which names none, and pages back only if that does not reach far enough.
"""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

import aiohttp
import msgspec
from yarl import URL

from trendtop.core.formats.networks.mastodon import read_version
from trendtop.core.formats.times import parse_time, time_or_zero
from trendtop.core.live.mastodon_server import Origin
from trendtop.core.live.policy import Interrupted
from trendtop.core.live.services import Mastodon
from trendtop.core.live.web import CALL_TIMEOUT, NETWORK_ERRORS, Refused

MAX_PAGE_STATUSES = 40
MAX_PAGES = 150
"""For one reading: half of the usual allowance, so that polling can go on afterwards."""
MIN_SPARE_CALLS = 10
"""Paging leaves these for polling, and for the user's other programs."""
MAX_TRIES = 3
_MAX_RESET_SECONDS = 900.0

Position = tuple[int, str]
"""Sorts as a status's id does. Ids are text, and on some servers not numbers."""


def position_of(status_id: str | int) -> Position:
    """Return the sort key of a status's id."""
    return len(str(status_id)), str(status_id)


class ListedStatus(NamedTuple):
    """Holds a status of a timeline, and the time that it states."""

    position: Position
    time: float
    json: bytes


class TimelineReading(NamedTuple):
    """Holds statuses in the timeline's order, oldest first, and whether they reach as far back as asked."""

    statuses: list[ListedStatus]
    is_whole: bool


class TimelineClosed(Exception):
    """Raised when the server has no such timeline, or will not show it."""


class _Allowance(NamedTuple):
    calls: float = float("inf")
    until: float = 0.0

    @property
    def can_page(self) -> bool:
        return self.calls > MIN_SPARE_CALLS or time.time() >= self.until


class Timeline:
    """Fetches the public or a hashtag's timeline. It sends the token only if the server demands one.

    `heard` is called for each answer. With `is_mastodon`, a hashtag that is not found is one not yet used.
    """

    def __init__(
        self,
        service: Mastodon,
        server: URL,
        origin: Origin,
        session: aiohttp.ClientSession,
        heard: Callable[[], None],
        *,
        is_mastodon: bool,
    ) -> None:
        self.needs_token = False
        """Whether it is read as the token's owner, whose filters then apply."""
        self._service, self._session, self._heard = service, session, heard
        self._may_be_missing = is_mastodon and bool(service.hashtag)
        path = f"tag/{service.hashtag}" if service.hashtag else "public"
        query = {"limit": str(MAX_PAGE_STATUSES)} | ({} if origin == "public" else {origin: "true"})
        self._url = server.with_path(f"/api/v1/timelines/{path}").with_query(query)
        self._newest = self._older = _Allowance()

    @property
    def min_wait(self) -> float:
        """The seconds between readings at which the calls that are left will last until they are renewed."""
        return max(0.0, self._newest.until - time.time()) / max(self._newest.calls, 1)

    @property
    def is_spent(self) -> bool:
        """Whether the server would refuse even the newest page just now."""
        return self._newest.calls <= 0 and time.time() < self._newest.until

    async def newest(self) -> list[ListedStatus]:
        """Return the newest page, newest first. Raises `TimelineClosed`, or the failure of the call."""
        try:
            return await self._page(None)
        except Refused as refusal:
            if not refusal.is_lasting:
                raise
            if refusal.status == 404 and self._may_be_missing:
                return []
            if refusal.status in (401, 403, 422) and self._service.token and not self.needs_token:
                self.needs_token = True
                return await self.newest()
            raise TimelineClosed(str(refusal)) from None
        except (ValueError, RecursionError):
            if self._newest.until:  # it has answered properly before
                raise Interrupted("server", "the timeline could not be read") from None
            raise TimelineClosed("the answer is no timeline") from None

    async def back_to(self, position: Position | None, start: float) -> TimelineReading:
        """Read back to a position or, without one, to the time `start`. It raises as `newest` does."""
        page = await self.newest()
        statuses, pages = list(page), 1
        while page and not _reaches(page, position, start):
            older = await self._before(page[-1].position) if pages < MAX_PAGES else None
            if older is None:
                return TimelineReading(statuses[::-1], False)
            page, pages = [status for status in older if status.position < page[-1].position], pages + 1
            statuses += page
        return TimelineReading(statuses[::-1], True)

    async def _before(self, position: Position) -> list[ListedStatus] | None:
        """Return the page before a position, or None if the limits or the server do not allow it."""
        for failures in range(MAX_TRIES):
            if failures:
                await asyncio.sleep(self._service.policy.server.delay(failures))
            if self._newest.can_page and self._older.can_page:
                with suppress(Interrupted, ValueError, RecursionError, *NETWORK_ERRORS):
                    return await self._page(position)
            else:
                break
        return None

    async def _page(self, before: Position | None) -> list[ListedStatus]:
        url = self._url.update_query(max_id=before[1]) if before else self._url
        headers = self._service.token.headers if self.needs_token else {}
        try:
            async with self._session.get(url, headers=headers, timeout=CALL_TIMEOUT) as response:
                listed = msgspec.json.decode(await response.read(), type=list[msgspec.Raw])
        except Refused as refusal:
            if refusal.kind == "limit":
                wait = refusal.wait or self._service.policy.limit.first
                self._allow(_Allowance(0, time.time() + min(wait, _MAX_RESET_SECONDS)), before)
            raise
        self._heard()
        self._allow(_allowance_in(response.headers), before)
        return sorted(filter(None, map(_listed, listed)), reverse=True)

    def _allow(self, allowance: _Allowance, before: Position | None) -> None:
        if before:
            self._older = allowance
            self._newest = self._newest._replace(calls=self._newest.calls - 1)
        else:
            self._newest = allowance


def _listed(raw: msgspec.Raw) -> ListedStatus | None:
    try:
        version = read_version(raw)
    except ValueError:
        return None
    return ListedStatus(position_of(version.id), time_or_zero(version.created_at), bytes(raw))


def _reaches(page: list[ListedStatus], position: Position | None, start: float) -> bool:
    if position:
        return page[-1].position <= position
    # One old date proves nothing, since statuses are listed as they reached the server.
    now = time.time()
    return max((status.time for status in page if status.time <= now), default=start) < start


def _allowance_in(headers: Mapping[str, str]) -> _Allowance:
    try:
        until = min(parse_time(headers["X-RateLimit-Reset"]), time.time() + _MAX_RESET_SECONDS)
        return _Allowance(int(headers["X-RateLimit-Remaining"]), until)
    except (KeyError, ValueError):
        return _Allowance(until=time.time())
