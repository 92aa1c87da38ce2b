"""Finds the character encoding of a file's text."""

import codecs
import json
import re
from typing import IO

from msgspec import Struct

from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.formats.errors import quoted

UTF_8 = "utf-8-sig"
STRAY_BYTES = "some characters are damaged or in another encoding; if it is the latter, pass --encoding"

_NAMES = {
    **{f"cp{page}": f"Windows-{page}" for page in (874, *range(1250, 1258))},
    "mac-roman": "Mac Roman", "koi8-r": "KOI8-R", "cp932": "Shift JIS", "euc_jis_2004": "EUC-JP",
    "gb18030": "GBK", "big5hkscs": "Big5", "cp949": "EUC-KR",
}  # fmt: skip
"""What spreadsheets save in: Python's name for each, and the usual one. Offering chardet every encoding that
it knows makes it misread more short files."""
_WESTERN = "cp1252"
_BLOCK_BYTES = 1 << 12
_SAMPLE_BYTES = 1 << 17
# With more ASCII around each letter, all encodings score nearly alike; with none, no language shows.
_IN_CONTEXT = re.compile(rb"(?:[^\n\x80-\xff]{0,10}+[\x80-\xff])++[^\n\x80-\xff]{0,10}")
_WORD_BEYOND_ASCII = re.compile(rb"\w*+[\x80-\xff][\w\x80-\xff]*")


class EncodingThresholds(Struct, frozen=True):
    """Says when chardet's first choice is believed. Its scores are low even for long texts."""

    min_lead: float = 1.2
    """Its score over that of the best one that gives other letters. Nearly all long tables reach it."""
    min_western_lead: float = 1.05
    """The same for Windows-1252, which is by far the commonest."""
    min_bytes: int = 8
    """Bytes beyond ASCII, for any other choice. Fewer fit some script by chance."""


THRESHOLDS = EncodingThresholds()


class UnsureEncoding(TrendtopError):
    """Raised when text is not UTF-8, and could be in several encodings. The message follows a file's name."""


def detect_encoding(stream: IO[bytes], stated: str | None = None) -> str:
    """Return the name of the codec that reads a stream, judged where it first goes beyond ASCII.

    `stated` is the user's choice. It holds for whatever is not plainly Unicode, so that one option serves a
    mixed folder. Without it, raises `UnsureEncoding` rather than guess.
    """
    stated = stated and _codec_named(stated)
    block = stream.read(_BLOCK_BYTES)
    if (wide := json.detect_encoding(block)) != "utf-8":
        return wide
    while block and block.isascii():
        block = stream.read(_BLOCK_BYTES)
    sample = block + stream.read(_SAMPLE_BYTES)
    text = sample.decode(errors="replace").removesuffix("\ufffd")
    if not stated and "\ufffd" not in text:
        return UTF_8
    invalid = text.count("\ufffd") - sample.count("\ufffd".encode())
    if stated:
        return stated if invalid or text.isascii() else UTF_8
    # chardet rules UTF-8 out at the first bad byte, but posts are often cut in the middle of a character.
    is_mostly_valid = invalid * 2 <= len(text) - len(text.encode("ascii", "ignore"))
    return UTF_8 if is_mostly_valid else _chosen_by_chardet(b" ".join(_IN_CONTEXT.findall(sample)))


def encoding_notes(encoding: str) -> list[str]:
    """Return the note that names an encoding other than Unicode's, or none."""
    name = _NAMES.get(encoding, encoding)
    return [] if encoding.startswith("utf") else [f"the text is not UTF-8, and is read as {name}"]


def _chosen_by_chardet(sample: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_NAMES, compat_names=False)
    readings: dict[str, tuple[str, float]] = {}
    for guess in guesses:
        codec = guess["encoding"] or _WESTERN
        readings.setdefault(sample.decode(codec, "replace"), (codec, guess["confidence"]))
    (text, (best, score)), *others = readings.items()
    is_western = text == sample.decode(_WESTERN, "replace")
    lead = THRESHOLDS.min_western_lead if is_western else THRESHOLDS.min_lead
    leads = all(score >= lead * rival for _, (_, rival) in others)
    if leads and (is_western or sum(byte > 127 for byte in sample) >= THRESHOLDS.min_bytes):
        return _WESTERN if is_western else best
    excerpt = b" ".join(dict.fromkeys(_WORD_BEYOND_ASCII.findall(sample)))[:30]
    ways = {excerpt.decode(codec, "replace"): codec for codec, _ in reversed([*readings.values()][:3])}
    ways[excerpt.decode(_WESTERN, "replace")] = _WESTERN
    shown = ", ".join(f"{quoted(way)} in {codec}" for way, codec in reversed(ways.items()))
    raise UnsureEncoding(
        f"is not UTF-8, and too little of it tells its encoding: it reads {shown}; "
        f"name the right one, as in --encoding {_WESTERN}"
    )


def _codec_named(name: str) -> str:
    try:
        "a".encode(name).decode(name, "replace")
    except (LookupError, ValueError):
        raise SettingsError(f"--encoding: {quoted(name)} is not an encoding; try cp1252 or utf-8") from None
    return UTF_8 if (codec := codecs.lookup(name).name) == "utf-8" else codec
