"""X's filtered and sampled streams, through tweepy.

tweepy retries on terms of its own (a 401 for ever, a closed stream at once), ends silently when a
callback raises, and logs its token. So it gets one attempt at a time, and never sees the token.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NoReturn

import aiohttp
import msgspec
from msgspec import Struct
from tweepy import StreamRule
from tweepy.asynchronous import AsyncStreamingClient
from yarl import URL

from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.times import time_or_zero
from trendtop.core.live.connection import Client, Finished
from trendtop.core.live.inbox import Inbox
from trendtop.core.live.policy import Interrupted
from trendtop.core.live.services import DOLLARS_A_POST, Token, X
from trendtop.core.live.web import NETWORK_ERRORS, Refused, as_http, reason_in
from trendtop.core.live.x_budget import (
    MAX_LINE_PRICE,
    SAVE_SECONDS,
    TOP_RATE,
    Spending,
    least_budget,
    price_of,
)
from trendtop.core.live.x_counts import counted_rate

API = "https://api.x.com"
RULE_TAG = "trendtop"
# Lists, because tweepy turns a tuple into repeated keys.
FIELDS = {
    "tweet_fields": [
        *("created_at", "author_id", "lang", "entities", "geo", "referenced_tweets", "in_reply_to_user_id"),
        *("conversation_id", "note_tweet", "public_metrics", "edit_history_tweet_ids"),
    ],
    # Fields are free, and whatever an expansion brings is billed.
    "expansions": ["author_id", "referenced_tweets.id", "referenced_tweets.id.author_id", "geo.place_id"],
    "user_fields": ["location", "description", "public_metrics", "created_at"],
    "place_fields": ["country_code", "full_name", "geo", "place_type"],
}
_LEAVE_WITHIN = 5.0


class _Identified(Struct):
    id: str | int
    created_at: str | None = None


class _Line(Struct):
    data: _Identified | None = None
    includes: dict[str, list[msgspec.Raw]] | None = None
    errors: list[Any] | None = None
    title: str = ""


class _Rule(Struct):
    id: str | int
    value: str
    tag: str | None = None


class _Rules(Struct):
    data: list[_Rule] | None = None
    errors: list[dict[str, Any]] = []


_read_line = msgspec.json.Decoder(_Line).decode


class _Session:
    """All that tweepy uses of a session. It replaces tweepy's fixed host, and adds the token."""

    closed = False
    """Or tweepy would open a session of its own, to its own host."""

    def __init__(self, session: aiohttp.ClientSession, base: URL, token: Token) -> None:
        self.headers: dict[str, str] = {}
        self._session, self._base, self._token = session, base, token

    def request(self, method: str, url: str, *, params: Any, json: Any = None, **_: Any) -> Any:
        address = self._base.with_path(self._base.path.rstrip("/") + URL(url).path)
        return self._session.request(method, address, params=params, json=json, headers=self._token.headers)

    async def close(self) -> None:
        pass


class _Stream(AsyncStreamingClient):  # type: ignore[misc]
    """Every way for a connection to end raises, which is what leaves tweepy's own loop."""

    def __init__(self, session: _Session, opened: Callable[[], None], heard: Callable[[bytes], None]) -> None:
        super().__init__("withheld", return_type=aiohttp.ClientResponse)
        self.session = session
        self.ending: Exception | None = None
        self._opened, self._heard = opened, heard

    async def on_connect(self) -> None:
        self._opened()

    async def on_data(self, raw_data: bytes) -> None:
        self._heard(raw_data)

    async def on_keep_alive(self) -> None:
        self._heard(b"")

    async def on_closed(self, resp: aiohttp.ClientResponse) -> NoReturn:
        raise Interrupted("network", "X closed the connection")

    async def on_connection_error(self) -> NoReturn:
        raise  # the error that tweepy has just caught

    async def on_request_error(self, status_code: int) -> NoReturn:
        raise Refused(status_code)

    async def on_exception(self, exception: Exception) -> None:
        self.ending = exception


class XClient(Client):
    """Reads the filtered or the sampled stream, adds and removes its rules, and stops at the budget."""

    def __init__(self, service: X, session: aiohttp.ClientSession, inbox: Inbox) -> None:
        super().__init__(session, inbox)
        self._service = service
        url = as_http(service.url or API)
        base = url.with_path((url.path + "/").partition("/2/")[0])
        self._api = _Session(session, base, service.token)
        self._stream = _Stream(self._api, self._opened, self._heard)
        self._sample = service.sample or url.path.endswith("/sample/stream")
        self._prepared = self._sample
        self._added: set[str] = set()
        self._left_over: list[_Rule] = []
        """Tagged rules that this run did not ask for."""
        self._note = ""
        self._is_open = asyncio.Event()
        self._delivering: list[str] = []
        """Every rule of the project."""
        self._unsaved: TrendtopError | None = None
        self._rate: float | None = None
        """The posts a second that the stream is expected to start with."""
        self._spending = spending = Spending(service.budget, service.ledger)
        inbox.health.budget, inbox.health.cost = spending.expected_posts, spending.dollars

    async def listen(self) -> None:
        """Set the rules if need be, connect once, and hand over posts until the connection ends."""
        try:
            if self._spending.earlier and self._spending.is_exhausted:
                raise self._at_budget()
            if not self._prepared:
                await self._prepare()
            if self._rate is None:
                self._rate = await self._affordable_rate()
            self._stream.ending = None
            self._is_open.clear()
            # A crash must find the ledger ahead of the bill.
            self._spending.save(at_least=least_budget(self._rate) + MAX_LINE_PRICE)
            tidying, saving = map(asyncio.create_task, (self._remove_left_overs(), self._keep_saving()))
            try:
                await (self._stream.sample if self._sample else self._stream.filter)(**FIELDS)
            finally:
                tidying.cancel()
                saving.cancel()
                self._spending.save()
            if self._stream.ending:
                raise self._stream.ending
        except Refused as refusal:
            if hint := self._hint(refusal):
                raise TrendtopError(f"X answered {refusal}; {hint}") from None
            raise

    async def leave(self) -> None:
        """Remove the rules that trendtop added."""
        # Only one connection is allowed, so tagged rules are surely ours once we have had it.
        ours = self._added | set(self._service.rules if self._inbox.has_connected else ())
        if not ours and not (self._left_over and self._inbox.has_connected):
            return
        try:
            async with asyncio.timeout(_LEAVE_WITHIN):
                tagged = [rule for rule in await self._rules() if rule.tag == RULE_TAG]
                await self._delete(
                    [rule for rule in tagged if self._inbox.has_connected or rule.value in ours]
                )
        except (Interrupted, *NETWORK_ERRORS):
            note = f"the rules tagged {RULE_TAG} could not be removed; the next run will remove them"
            self._inbox.health.message = "; ".join(filter(None, (self._inbox.health.message, note)))

    async def _prepare(self) -> None:
        wanted, rules = self._service.rules, await self._rules()
        others = [rule for rule in rules if rule.tag != RULE_TAG]
        self._left_over = [rule for rule in rules if rule.tag == RULE_TAG and rule.value not in wanted]
        if missing := [
            value for value in dict.fromkeys(wanted) if all(rule.value != value for rule in rules)
        ]:
            self._added.update(missing)
            answer = await self._call(
                self._stream.add_rules([StreamRule(value, RULE_TAG) for value in missing])
            )
            for error in answer.errors:
                if error.get("title") != "DuplicateRule":
                    reason = reason_in(msgspec.json.encode(error))
                    raise TrendtopError(f"X refused the rule {error.get('value')!r} ({reason}); reword it")
        if others:
            self._note = f"{len(others)} of the project's own rules also deliver billed posts"
        self._delivering = list(dict.fromkeys([*wanted, *(rule.value for rule in rules)]))
        self._sample, self._prepared = not (wanted or others), True

    async def _affordable_rate(self) -> float:
        """Return the posts a second to expect. Raises `Finished` if the budget cannot bear their start.

        What X has sent is billed whether it is read or not, so too fast a stream must never be opened.
        """
        spending = self._spending
        if spending.left >= least_budget(TOP_RATE):
            return TOP_RATE
        if (counted := await counted_rate(self._api.request, self._delivering, spending)) is None:
            return TOP_RATE
        if spending.left < (needed := least_budget(counted)):
            raise Finished(
                f"did not connect: the rules bring about {counted:,.1f} posts a second, which can cost"
                f" {needed:,} before the stream can be stopped, and the budget has {spending.left:,} left;"
                " narrow the rules, or raise --budget"
            )
        return counted

    async def _keep_saving(self) -> None:
        """Keep the ledger ahead of an open stream. If it cannot be written, the next line ends the stream."""
        await self._is_open.wait()
        try:
            while True:
                await asyncio.sleep(SAVE_SECONDS)
                self._spending.advance(time.monotonic())
                self._spending.save(ahead=SAVE_SECONDS, at_least=MAX_LINE_PRICE)
        except TrendtopError as error:
            self._unsaved = error

    async def _remove_left_overs(self) -> None:
        """Not before the stream is ours: they might belong to a trendtop that is still running."""
        await self._is_open.wait()
        with suppress(Interrupted, *NETWORK_ERRORS):
            await self._delete(self._left_over)
            self._left_over = []

    async def _rules(self) -> list[_Rule]:
        answer = await self._call(self._stream.get_rules())
        if answer.errors and not answer.data:
            raise Interrupted("server", "X could not list the rules")
        return answer.data or []

    async def _delete(self, rules: list[_Rule]) -> None:
        if rules:
            await self._call(self._stream.delete_rules([rule.id for rule in rules]))

    async def _call(self, request: Awaitable[aiohttp.ClientResponse]) -> _Rules:
        try:
            return msgspec.json.decode(await (await request).text(), type=_Rules)
        except ValueError:
            raise Interrupted("server", "X's answer about the rules could not be read") from None

    def _opened(self) -> None:
        self._is_open.set()
        self._inbox.connected(self._note)

    def _heard(self, line: bytes) -> None:
        self._inbox.heard()
        if self._unsaved:
            raise self._unsaved
        if not line:
            return
        try:
            parsed = _read_line(line)
        except (ValueError, RecursionError):
            self._inbox.take_damaged(line)
            self._charge(MAX_LINE_PRICE)
            return
        if parsed.data:
            self._inbox.take(line, str(parsed.data.id), time_or_zero(parsed.data.created_at))
            self._inbox.health.received += 1
            self._charge(price_of(parsed.includes or {}))
        elif parsed.errors or parsed.title:
            refusal = Refused(429 if b"TooManyConnections" in line else 503, line.decode(errors="replace"))
            if hint := self._hint(refusal):
                raise TrendtopError(f"X said {reason_in(line)}; {hint}")
            raise Interrupted("limit" if refusal.status == 429 else "network", f"X said {reason_in(line)}")

    def _charge(self, price: int) -> None:
        """Repeats and damaged lines are charged too: better to stop early than to overspend."""
        health, spending = self._inbox.health, self._spending
        spending.add(price, time.monotonic())
        health.cost, health.budget = spending.dollars, spending.expected_posts
        if spending.is_exhausted:
            raise self._at_budget()

    def _at_budget(self) -> Finished:
        spending, budget, received = self._spending, self._spending.budget or 0, self._inbox.health.received
        spenders = [f"{received:,} posts, with their authors and originals,"] * bool(received)
        spenders += ["the store's earlier runs"] * bool(spending.earlier)
        return Finished(
            f"stopped at the budget of {budget:,} (${budget * DOLLARS_A_POST:,.2f}):"
            f" {' and '.join(spenders) or 'unreadable lines'} cost up to ${spending.dollars:,.2f};"
            " --budget sets another"
        )

    def _hint(self, refusal: Refused) -> str:
        """Say what the user can do about a refusal; nothing if trying again may help."""
        if refusal.status == 401:
            return "set TRENDTOP_X_TOKEN to your app's bearer token, from X's developer console"
        if refusal.status == 402 or "credits-depleted" in refusal.body:
            return "the account's credit is spent: add some in X's developer console"
        if "usage-capped" in refusal.body:
            return "the project has reached its monthly cap on posts: raise it, or wait for the next month"
        if refusal.status == 403 and self._sample:
            return "the sample stream needs Enterprise access: name what to follow with --track PHRASE"
        if refusal.status == 403:
            return "the token has no access to the filtered stream: use an app that belongs to a paid project"
        if refusal.status == 409:
            return "the stream has no rules: name what to follow with --track PHRASE"
        if refusal.status in (400, 422) and not self._prepared:
            return "check the rules given with --track and --rule"
        return ""
