"""What to connect to. These are plain settings: the network libraries load only in the receiver."""

import re
from dataclasses import dataclass, replace
from datetime import timedelta
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, TypeAlias
from urllib.parse import urlsplit

from trendtop.core.common.errors import SettingsError
from trendtop.core.live.policy import BLUESKY_POLICY, MASTODON_POLICY, X_POLICY, RetryPolicy

if TYPE_CHECKING:
    from trendtop.core.live.recorder import RecordingPlan

DOLLARS_A_POST = 0.005
"""What X charges for one post. It is the unit of a budget."""
DEFAULT_BUDGET = 5000
DEFAULT_BACKFILL = timedelta(minutes=5)


class Token:
    """A secret that shows in no repr, and so in no traceback."""

    def __init__(self, secret: str = "") -> None:
        secret = re.sub(r"(?i)^bearer\s+", "", secret.strip().strip("\"'"))
        if not re.fullmatch(r"[!-~]*", secret):
            raise SettingsError("the token holds spaces or characters that no token has; copy it again")
        self._secret = secret

    def __bool__(self) -> bool:
        return bool(self._secret)

    def __repr__(self) -> str:
        return "Token(...)"

    @property
    def headers(self) -> dict[str, str]:
        """The HTTP headers that carry the token, if there is one."""
        return {"Authorization": f"Bearer {self._secret}"} if self else {}

    def redact(self, text: str) -> str:
        """Strike the token from a text, since servers quote one that they refuse."""
        return text.replace(self._secret, "[token]") if self else text


NO_TOKEN = Token()


@dataclass(frozen=True, kw_only=True)
class Bluesky:
    """How to read Bluesky's Jetstream."""

    name: ClassVar[str] = "bluesky"
    token: ClassVar[Token] = NO_TOKEN

    url: str | None = None
    """A Jetstream server, in place of Bluesky's own."""
    lookup_url: str | None = None
    lookup_speed: float = 1.0
    """Times the pace that Bluesky allows, for a stand-in server that plays a stream faster."""
    backfill: timedelta = DEFAULT_BACKFILL
    likes: bool = True
    """Whether to subscribe to likes, which are two thirds of the events."""
    policy: RetryPolicy = BLUESKY_POLICY

    @property
    def lookups(self) -> str | None:
        """Where to look things up. With `url`, nothing else is contacted unasked."""
        return self.lookup_url or (None if self.url else "https://public.api.bsky.app")


@dataclass(frozen=True, kw_only=True)
class Mastodon:
    """Which Mastodon server and stream to read."""

    name: ClassVar[str] = "mastodon"

    url: str
    """The server, which must have issued any token, or its streaming address."""
    may_delegate: bool = False
    """Whether the server may name a streaming host outside its own domain."""
    token: Token = NO_TOKEN
    timeline: Literal["public", "local", "remote"] = "public"
    hashtag: str = ""
    backfill: timedelta = DEFAULT_BACKFILL
    min_poll_interval: float = 1.25
    """Seconds between calls to a busy timeline: 240 of the 300 that are usually allowed in five minutes."""
    policy: RetryPolicy = replace(MASTODON_POLICY, retention=inf)  # noqa: RUF009
    """A timeline keeps every post, so it is for the client to say what it could not fetch."""


@dataclass(frozen=True, kw_only=True)
class X:
    """Which of X's streams to read, and how much may be spent on it."""

    name: ClassVar[str] = "x"

    token: Token
    url: str | None = None
    rules: tuple[str, ...] = ()
    """In X's own syntax; added for as long as the stream runs."""
    sample: bool = False
    budget: int | None = DEFAULT_BUDGET
    """The most to spend, as a multiple of `DOLLARS_A_POST`."""
    ledger: Path | None = None
    """A file that keeps the amount spent, so that the budget covers every run that names it."""
    policy: RetryPolicy = X_POLICY


Service: TypeAlias = Bluesky | Mastodon | X


def rule_for(phrase: str) -> str:
    """Make the X rule that matches a phrase as it stands, whatever operators it seems to hold."""
    phrase = " ".join(phrase.split())
    if re.fullmatch(r"[#$@]?\w+", phrase) and phrase not in ("OR", "AND"):
        return phrase
    return '"' + phrase.replace("\\", " ").replace('"', '\\"') + '"'


def parse_address(text: str, option: str) -> str:
    """Make a whole URL from what a user typed. Errors do not repeat it, since it may hold a secret."""
    text = text.strip()
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        usable = parts.hostname and parts.port != 0 and parts.scheme in ("", "http", "https", "ws", "wss")
    except ValueError:
        usable = False
    if not usable or re.search(r"\s", text):
        raise SettingsError(f"{option} is not an address; write it as https://HOST or ws://HOST:PORT")
    if "@" in parts.netloc or "token=" in parts.query.lower():
        raise SettingsError(f"{option} holds a name or a token; give the address alone (see docs/live.md)")
    on_this_machine = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return parts._replace(scheme=parts.scheme or ("http" if on_this_machine else "https")).geturl()


@dataclass(frozen=True)
class LiveSource:
    """A service to receive from, and what to do with its events before they are analysed."""

    service: Service
    recording: "RecordingPlan | None" = None
    queue_bytes: int = 32 << 20
    """What may wait for analysis: about ten seconds of a stream at 5,000 events a second."""
    kept_open: tuple[int, ...] = ()
    """Descriptors that the receiving process is to hold, such as a store's lock."""

    @property
    def looks_up(self) -> bool:
        """Whether handles, and wishes not to be shown, are known only by looking accounts up."""
        return isinstance(self.service, Bluesky) and self.service.lookups is not None
