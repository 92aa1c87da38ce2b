"""The one place where bytes become text."""

import io
import json
import re
from math import inf
from typing import IO

UTF_8 = "utf-8-sig"
WINDOWS = "cp1252"

_STRAY_BYTES = re.compile(r"[\udc80-\udcff]+")
_SAMPLE_BYTES = 1 << 20


def unicode_form(head: bytes) -> str:
    """UTF-16 or UTF-32 where a file's first bytes say so, and else `UTF_8`."""
    return json.detect_encoding(head).removesuffix("-sig").replace("utf-8", UTF_8)


def _encoding_of(sample: bytes) -> str:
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
    return next((_encoding_of(line) for line in lines if not line.isascii()), UTF_8)


def record_text(record: bytes) -> str:
    """JSON is UTF-8, so only the bytes that cannot be are taken for the work of a Windows editor."""
    return _STRAY_BYTES.sub(
        lambda stray: stray[0].encode(errors="surrogateescape").decode(WINDOWS, "replace"),
        record.decode(errors="surrogateescape"),
    )


def as_text(stream: IO[bytes], encoding: str) -> IO[str]:
    """With every kind of line ending read as a newline."""
    return io.TextIOWrapper(stream, encoding, errors="replace")
