"""Reads Mastodon statuses, bare or inside the streaming API's frames.

A server's own numbers mean nothing elsewhere, so posts are named by `uri` and accounts by their URL.
"""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from trendtop.core.formats.fields import count_of, unescape
from trendtop.core.formats.links import address_card
from trendtop.core.formats.networks.bio_location import stated_location
from trendtop.core.formats.times import parse_time, time_or_zero
from trendtop.core.formats.unresolved import LocalDelete, LocalEdit, LocalId
from trendtop.core.model.events import Account, Event, Post

NAME = "Mastodon"

# Servers clean their HTML down to a few tags, and escape every other < and >.
_BREAK = re.compile(r"<(?:br|/p|/li|/blockquote|/h\d|/pre)\b[^<>]*>")
_TAG = re.compile(r"<[^<>]*>")
# Other servers do not mark a mention or a tag with a class, but its text still starts with @ or #.
_LINK = re.compile(r'<a ([^<>]*?)href="(https?://[^"<>]++)"([^<>]*+)>(?:<[^<>]*+>)*+(?![#@])')
_NOT_A_LINK = re.compile(r"mention|hashtag|\btag\b")
# For clients that cannot show a quote, a server adds a link to the quoted post.
_QUOTE_LINK = re.compile(r'<(p|span) class="quote-inline">.{0,2000}?</a>', re.S)
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLACE_FIELD = re.compile(
    r"\W*(?:📍|location|based in|home ?base|lives in|city|country|where|ort|wohnort|standort"
    r"|lieu|ville|localisation|ubicación|ciudad|localização|cidade|locatie|woonplaats|場所|居住地|所在地)\W*",
    re.I,
)


class _Field(Struct, gc=False, frozen=True):
    name: str = ""
    value: str = ""


class _Account(Struct, gc=False):
    """An author, or the little that a mention says."""

    acct: str
    id: str | int = ""
    url: str | None = None
    display_name: str | None = None
    note: str | None = None
    fields: tuple[_Field, ...] | None = None
    followers_count: int | None = None
    statuses_count: int | None = None
    created_at: str | None = None
    noindex: bool | None = None
    """Sent for the server's own users only. The next two travel with an account."""
    indexable: bool | None = None
    discoverable: bool | None = None


class _Named(Struct, gc=False):
    name: str | None = None


class _Card(Struct, gc=False):
    url: str | None = None


class _Quote(Struct, gc=False):
    quoted_status: "_Status | None" = None


class _Status(Struct, gc=False):
    id: str | int
    created_at: str
    account: _Account
    uri: str = ""
    edited_at: str | None = None
    content: str | None = None
    spoiler_text: str | None = None
    language: str | None = None
    sensitive: bool | None = None
    favourites_count: int | None = None
    reblogs_count: int | None = None
    visibility: str = "public"
    in_reply_to_account_id: str | int | None = None
    application: _Named | None = None
    mentions: list[_Account] | None = None
    tags: list[_Named] | None = None
    card: _Card | None = None
    reblog: "_Status | None" = None
    quote: _Quote | None = None


class MastodonMessage(Struct, gc=False):
    """Holds one frame of the streaming API."""

    event: str = ""
    payload: Raw = field(default_factory=Raw)
    """JSON inside a JSON string, or a deleted post's number."""
    error: str = ""
    status: int = 0
    arrived: float = inf
    """Added by trendtop to an edit that is dated in the future."""


class Version(Struct, gc=False):
    """Holds enough of a status to tell a repeat from an edit, and a current one from an old one."""

    id: str | int
    created_at: str | None = None
    edited_at: str | None = None


read_frame = msgspec.json.Decoder(MastodonMessage, strict=False).decode
read_version = msgspec.json.Decoder(Version).decode
_read_status = msgspec.json.Decoder(_Status, strict=False).decode
_NO_FRAME = MastodonMessage()


def matches(record: dict[str, Any]) -> bool:
    """Return whether a parsed record is a status or a streaming frame."""
    if "event" in record and "payload" in record:
        return "stream" in record or record["event"] in ("update", "status.update", "delete")
    return "content" in record and isinstance(record.get("account"), dict) and "acct" in record["account"]


def decode(raw: bytes) -> Sequence[Event]:
    """Return the events of a status, an edit or a delete; other frames give none. Raises ValueError."""
    frame = read_frame(raw) if b'"event"' in raw else _NO_FRAME
    if frame.event == "delete" and frame.payload:
        return (LocalDelete(payload_of(frame)),)
    if frame.event not in ("", "update", "status.update"):
        return ()
    status = _read_status(payload_of(frame) if frame.event else raw)
    post = _post(status)
    if frame.event != "status.update":
        return (LocalId(str(status.id), post.id), post)
    # A fragment gives the new version an id of its own that still opens the post.
    edited = parse_time(status.edited_at or status.created_at)
    post.id += f"#{edited:.3f}"
    post.time = min(edited, frame.arrived)
    return (LocalEdit(str(status.id), post),)


def payload_of(frame: MastodonMessage) -> str:
    """Return a frame's payload as text, also where a tool that saved it has unwrapped the inner JSON."""
    text = str(frame.payload, "utf-8")
    return msgspec.json.decode(text, type=str) if text.startswith('"') else text


def plain_text(markup: str | None) -> str:
    """Return the text of a status's or a bio's HTML, with its line breaks."""
    if markup and "<" in markup:
        # One paragraph, once unwrapped, often has no tag left for the slower patterns.
        markup = markup.removeprefix("<p>").removesuffix("</p>")
        if "<" in markup:
            markup = _TAG.sub("", _BREAK.sub("\n", markup))
    return html.unescape(markup).strip() if markup else ""


def _post(status: _Status) -> Post:
    author = _author(status.account)
    mentions = {str(mention.id): _named(mention) for mention in status.mentions} if status.mentions else {}
    text = plain_text(status.content)
    post = Post(
        status.uri or str(status.id),
        parse_time(status.created_at),
        author,
        f"{status.spoiler_text}\n{text}" if status.spoiler_text and text else status.spoiler_text or text,
        "mastodon",
        status.language or "",
        (status.application and status.application.name) or "",
        repost_of=_post(status.reblog) if status.reblog else None,
        mentions=list(mentions.values()),
        hidden=bool(status.sensitive) or status.visibility not in ("public", "unlisted"),
    )
    post.likes, post.reposts = count_of(status.favourites_count), count_of(status.reblogs_count)
    post.tags = []
    if status.tags:
        # The list is in lower case and often without accents, so the text's own spelling is preferred.
        lowered = _unaccented(post.text)
        tags = (f"#{tag.name}" for tag in status.tags if tag.name)
        post.tags = [tag for tag in tags if _unaccented(tag) not in lowered]
    if status.quote and status.quote.quoted_status:
        post.quote_of = _post(status.quote.quoted_status)
    if (answered := status.in_reply_to_account_id) is not None and (
        addressee := (mentions | {str(status.account.id): author}).get(str(answered))
    ):
        post.reply_to = Post("", 0.0, addressee, network="mastodon")
    # A status is streamed before its card is fetched, so only the address can give a link one name.
    link = (status.content and _first_link(status.content)) or (status.card and status.card.url)
    post.card = address_card(link) if link else None
    return post


def _unaccented(text: str) -> str:
    text = text.casefold()
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def _first_link(markup: str) -> str:
    """Return the link for which a server would make a card: the first that is no mention, tag or quote."""
    if "<a " not in markup:
        return ""
    if "quote-inline" in markup:
        markup = _QUOTE_LINK.sub("", markup)
    for anchor in _LINK.finditer(markup):
        if not _NOT_A_LINK.search(anchor[1] + anchor[3]):
            return unescape(anchor[2])
    return ""


def _named(account: _Account) -> Account:
    """A server leaves its own domain out of its users' handles."""
    url, handle = account.url or "", account.acct
    if "@" not in handle and url.count("/") > 2:
        handle += "@" + url.split("/")[2]
    return Account(url, handle)


def _author(account: _Account) -> Account:
    author = _named(account)
    author.name = account.display_name or ""
    author.bio, author.location = _profile(account.note, account.fields)
    author.followers = count_of(account.followers_count)
    author.lifetime_posts = count_of(account.statuses_count)
    author.created = time_or_zero(account.created_at)
    author.hidden = bool(account.noindex) or False in (account.indexable, account.discoverable)
    return author


@lru_cache(1 << 13)
def _profile(note: str | None, given: tuple[_Field, ...] | None) -> tuple[str, str]:
    """Return an account's bio and location. Each of its statuses, and each boost of them, repeats these."""
    bio, place = plain_text(note), ""
    for entry in given or ():
        value = plain_text(entry.value)
        bio += f"\n{entry.name}: {value}"
        place = place or (value if _PLACE_FIELD.fullmatch(entry.name) else "")
    return bio.strip(), place or stated_location(bio.strip())
