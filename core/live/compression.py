"""Jetstream 2's compression: each message is one zstd frame, made with a dictionary that the server gives."""

from typing import Self

import aiohttp
from yarl import URL

from trendtop.core.common.streams import zstd
from trendtop.core.formats.limits import MAX_RECORD_BYTES
from trendtop.core.live.policy import Interrupted
from trendtop.core.live.web import CALL_TIMEOUT, Refused, as_http

DICTIONARY_METHOD = "network.bsky.jetstream.getZstdDictionary"
RETIRED = "UnknownZstdDictionary"
"""The error with which a server refuses a dictionary that it has replaced."""
MAX_DICTIONARY_BYTES = 1 << 20
"""Bluesky's has 64 kB."""


class Dictionary:
    """Holds one server's dictionary, and unpacks the messages that were made with it."""

    def __init__(self, content: bytes) -> None:
        self._dictionary = zstd.ZstdDict(content)
        self.id = self._dictionary.dict_id

    @classmethod
    async def fetch(cls, session: aiohttp.ClientSession, stream: URL) -> Self | None:
        """Get the dictionary of the server of a stream, or None if it has none to give."""
        address, content = as_http(stream).with_name(DICTIONARY_METHOD), b""
        try:
            async with session.get(address, timeout=CALL_TIMEOUT) as response:
                while len(content) <= MAX_DICTIONARY_BYTES and (more := await response.content.readany()):
                    content += more
            return cls(content) if len(content) <= MAX_DICTIONARY_BYTES else None
        except (Refused, ValueError):
            return None

    def unpack(self, message: bytes) -> bytes:
        """Return a message's JSON. Raises `Interrupted` if it is damaged, since resuming fetches it again."""
        if message.startswith(b"{"):  # Errors come as plain text.
            return message
        try:
            return zstd.ZstdDecompressor(self._dictionary.as_digested_dict).decompress(
                message, MAX_RECORD_BYTES
            )
        except zstd.ZstdError:
            raise Interrupted("server", "an event could not be decompressed") from None
