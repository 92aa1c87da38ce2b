"""Reads the files of posts whose authors are described in a file beside them.

A personal X archive has `account.js` and `profile.js` beside `tweets.js`. academictwitteR saves each page of
results as `data_N.json`, and what X included with it as `users_N.json`.
"""

import io
import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import msgspec

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.streams import Content
from trendtop.core.formats.json.objects import outermost_objects
from trendtop.core.formats.json.records import repaired_json
from trendtop.core.formats.nested import flattened
from trendtop.core.formats.networks import twitter, x_api
from trendtop.core.model.events import Event

ARCHIVE_START = re.compile(rb"(?:\xef\xbb\xbf)?window\.YTD\.(?:tweets?|community_tweet)\.part")
_COMPANIONS = {
    re.compile(r"(?:community-)?tweets?(?:-part\d+)?\.js(\.\w+)?", re.I): (r"account.js\1", r"profile.js\1"),
    re.compile(r"data_(\w*\.json(?:\.\w+)?)", re.I): (r"users_\1",),
}
_ARCHIVED_USER = {
    "id_str": "account.accountId",
    "screen_name": "account.username",
    "name": "account.accountDisplayName",
    "created_at": "account.createdAt",
    "location": "profile.description.location",
    "description": "profile.description.bio",
}
"""Where an archive has each field of a v1.1 user."""
_read_object = msgspec.json.Decoder(dict[str, Any]).decode


class Companion(Hashable, Protocol):
    """A file that describes the authors of another's posts. It can be hashed and pickled."""

    @property
    def name(self) -> str:
        """What messages call it."""

    def open(self) -> Content:
        """Open its bytes, decompressed."""


def companion_names(name: str) -> list[str]:
    """Return the names that a file's companions would have, in its own folder."""
    return [
        found.expand(each)
        for posts in _COMPANIONS
        if (found := posts.fullmatch(name))
        for each in _COMPANIONS[posts]
    ]


@dataclass(frozen=True)
class PersonalArchive:
    """Reads the posts of one account's archive. Without its account file, they are by `unnamed`."""

    companions: tuple[Companion, ...]
    unnamed: str
    NAME = "personal X archive"

    def matches(self, record: dict[str, Any]) -> bool:
        """Return whether a parsed record is a post. Before 2020 they were not wrapped."""
        return "tweet" in record or "full_text" in record

    def decode(self, raw: bytes) -> Sequence[Event]:
        """Return the post in a record, or raise ValueError."""
        record = msgspec.json.decode(raw, type=dict)
        status = msgspec.convert(record.get("tweet", record), dict)
        user = _archived_user(self.companions) or {"id_str": self.unnamed}
        return twitter.decode(msgspec.json.encode(status | {"user": user}))


@dataclass(frozen=True)
class JoinedPages:
    """Reads X API v2 posts, with the accounts, posts and places that their companion lists."""

    companion: Companion
    NAME = f"{x_api.NAME} with a file of its users"

    def matches(self, record: dict[str, Any]) -> bool:
        """Return whether a parsed record is a post."""
        return x_api.matches(record)

    def decode(self, raw: bytes) -> Sequence[Event]:
        """Return the post in a record, or raise ValueError."""
        return x_api.decode(raw, _included(self.companion))


@lru_cache(4)
def _archived_user(companions: tuple[Companion, ...]) -> dict[str, Any]:
    fields = {name: value for each in companions for name, value in flattened(_first_record(each)).items()}
    user = {name: fields[path] for name, path in _ARCHIVED_USER.items() if path in fields}
    return user if "id_str" in user or "screen_name" in user else {}


@lru_cache(4)
def _included(companion: Companion) -> x_api.Included:
    return x_api.included_in(msgspec.json.encode(_first_record(companion)))


def _first_record(companion: Companion) -> dict[str, Any]:
    records = outermost_objects(io.BufferedReader(companion.open()), "utf-8")
    with suppress(ValueError, RecursionError):
        for _, raw in records:
            if raw.startswith(b"{"):
                with suppress(ValueError):
                    return _read_object(raw)
                return _read_object(b"".join(repaired_json(raw)))
    raise TrendtopError(f"{companion.name} is empty or damaged; fetch it again, or move it away")
