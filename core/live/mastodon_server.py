"""Asks a Mastodon server where it streams from, and which of its feeds may be read."""

from collections.abc import Awaitable, Callable
from typing import Literal, TypeAlias

import aiohttp
import msgspec
from msgspec import Struct, field
from yarl import URL

from trendtop.core.common.errors import TrendtopError
from trendtop.core.live.services import Mastodon
from trendtop.core.live.web import CALL_TIMEOUT, Refused, as_http

Origin: TypeAlias = Literal["public", "local", "remote"]
"""Whose posts a feed has: everyone's, the server's own users', or the rest."""

TOKEN_ADVICE = (
    "set TRENDTOP_MASTODON_TOKEN to a user's access token with read:statuses, from Preferences > Development"
    " on that server"
)


class _Access(Struct):
    """Each is "public", "authenticated" or "disabled"."""

    local: str = "public"
    remote: str = "public"


class _TimelinesAccess(Struct):
    live_feeds: _Access = field(default_factory=_Access)
    hashtag_feeds: _Access = field(default_factory=_Access)


class _Urls(Struct):
    streaming: str | None = None


class ServerConfiguration(Struct):
    """Holds what a server says of itself. Before version 4.5 it says nothing of access."""

    urls: _Urls = field(default_factory=_Urls)
    timelines_access: _TimelinesAccess = field(default_factory=_TimelinesAccess)


class _Instance(Struct):
    configuration: ServerConfiguration


async def configuration_of(server: URL, session: aiohttp.ClientSession) -> ServerConfiguration | None:
    """Fetch a server's configuration, or return None if it publishes none."""
    try:
        async with session.get(server.with_path("/api/v2/instance"), timeout=CALL_TIMEOUT) as response:
            return msgspec.json.decode(await response.read(), type=_Instance).configuration
    except Refused as refusal:
        if not refusal.is_lasting:
            raise
    except (ValueError, RecursionError):
        pass
    return None


def streaming_address(service: Mastodon, configuration: ServerConfiguration) -> URL:
    """Return the streaming host that the server names, if the token may safely go there."""
    server = URL(service.url)
    try:
        named = URL(configuration.urls.streaming or "")
    except ValueError:
        return server
    if not named.host:
        return server
    if not (f".{named.host}".endswith(f".{server.host}") or service.may_delegate):
        raise TrendtopError(f"{server.host} streams from {named.host}; pass that as --url, or use --server")
    if server.scheme == "https" and as_http(named).scheme != "https":
        raise TrendtopError(
            f"{server.host} names a stream that is not encrypted; pass it as --url to accept that"
        )
    return named


async def readable_origin(
    service: Mastodon, configuration: ServerConfiguration, has_posts: Callable[[Origin], Awaitable[bool]]
) -> tuple[Origin, str]:
    """Return as much of the wanted feed as may be read, and a note if that is not all of it.

    `has_posts` tries a feed with the token, since a server's staff can read one that is switched off.
    Raises `TrendtopError` if nothing may be read: the stream would open all the same, and send only deletes.
    """
    feeds, host = configuration.timelines_access, URL(service.url).host
    access = feeds.hashtag_feeds if service.hashtag else feeds.live_feeds
    both: list[Origin] = ["local", "remote"]
    wanted = both if service.timeline == "public" else [service.timeline]
    closed: dict[Origin, str] = {}
    for origin in wanted:
        setting = getattr(access, origin)
        if setting == "disabled" and not (service.token and await has_posts(origin)):
            closed[origin] = "has switched off"
        elif setting == "authenticated" and not service.token:
            closed[origin] = "needs a token for"
    if not closed:
        return service.timeline, ""
    feed = "hashtag feed" if service.hashtag else "live feed"
    causes = {
        cause: " and ".join(each for each in closed if closed[each] == cause) for cause in closed.values()
    }
    fault = f"{host} " + ", and ".join(f"{cause} its {feed} of {who} posts" for cause, who in causes.items())
    if left := [origin for origin in wanted if origin not in closed]:
        return left[0], f"{fault}, so these are {left[0]} posts only"
    if "needs a token for" in causes:
        raise TrendtopError(f"{fault}; {TOKEN_ADVICE}")
    has_hashtags = not service.hashtag and feeds.hashtag_feeds != _Access("disabled", "disabled")
    raise TrendtopError(f"{fault}; {'follow a --hashtag, or ' * has_hashtags}name another --server")
