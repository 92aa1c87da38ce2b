"""Defines what is remembered of a post and of a profile. Packed, each is one object instead of a dozen."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from trendtop.core.enrich.topics.extraction import ExtractedTopic
from trendtop.core.enrich.tracking import TermNumbers
from trendtop.core.model.events import Account, ValuePath

pack = msgspec.msgpack.Encoder().encode


class Original(msgspec.Struct, array_like=True, gc=False):
    """Holds what enrichment found in a post, for the reposts and quotes that name it only by its id."""

    record: bytes
    """One `ORIGINAL` record."""
    text: str
    """As much as is shown."""
    topics: list[ExtractedTopic]
    values: tuple[ValuePath, ...]
    """One for each of `TEXT_ATTRIBUTES`."""
    language: str
    """With `terms`, its `BurstInput` for bursts."""
    terms: bytes
    tracked: TermNumbers


unpack_original = msgspec.msgpack.Decoder(Original).decode
_unpack_account = msgspec.msgpack.Decoder(tuple[list[Any], dict[str, ValuePath] | None]).decode


class KnownAccount(NamedTuple):
    """Holds an account's profile. Its id is not packed, since it is remembered by that."""

    account: Account
    values: Mapping[str, ValuePath] | None = None
    """The attributes that the profile shows; None if they are to be inferred at each use."""

    def packed(self) -> bytes:
        """Return the bytes that `unpack_account` reads."""
        return pack((msgspec.structs.astuple(self.account)[1:], self.values))


def unpack_account(packed: bytes, account_id: str = "") -> KnownAccount:
    """Read what `KnownAccount.packed` wrote."""
    fields, values = _unpack_account(packed)
    return KnownAccount(Account(account_id, *fields), values)
