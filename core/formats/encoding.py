"""The one place where bytes become text."""

import io
import json
import re
from functools import lru_cache
from math import inf
from typing import IO

UTF_8 = "utf-8-sig"
WINDOWS = "cp1252"

_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")
_SAMPLE_BYTES = 1 << 20


def unicode_form(head: bytes) -> str:
    """UTF-16 or UTF-32 where a file's first bytes say so, and else `UTF_8`."""
    return json.detect_encoding(head).removesuffix("-sig").replace("utf-8", UTF_8)


def encoding_of(sample: bytes) -> str:
    """UTF-8, unless the sample makes sense only as Windows-1252."""
    from charset_normalizer import from_bytes

    # Posts are so full of symbols that the library would take any of them for noise.
    matches = from_bytes(sample, cp_isolation=["utf_8", WINDOWS], threshold=inf, preemptive_behaviour=False)
    return WINDOWS if [match.encoding for match in matches] == [WINDOWS] else UTF_8


def file_encoding(stream: IO[bytes]) -> str:
    """Judged on the first line that is not ASCII, however late it comes."""
    block = stream.read(_SAMPLE_BYTES)
    if (form := unicode_form(block)) != UTF_8:
        return form
    while block and block.isascii():
        block = stream.read(_SAMPLE_BYTES)
    lines = (block + stream.readline(_SAMPLE_BYTES)).splitlines()
    return next((encoding_of(line) for line in lines if not line.isascii()), UTF_8)


def as_utf8(record: bytes) -> bytes:
    """Each stretch beyond ASCII is judged alone, so that one bad byte cannot garble the rest."""
    return _BEYOND_ASCII.sub(lambda stretch: _recoded(stretch[0]), record)


@lru_cache(maxsize=1024)
def _recoded(stretch: bytes) -> bytes:
    return stretch.decode(encoding_of(stretch), "replace").encode()


def as_text(stream: IO[bytes], encoding: str) -> IO[str]:
    """With every kind of line ending read as a newline."""
    return io.TextIOWrapper(stream, encoding, errors="replace")
