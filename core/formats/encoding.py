"""This module finds the character encoding of a table."""

import json
from typing import IO

UTF_8 = "utf-8-sig"

LEGACY_ENCODINGS = {
    **{f"cp{page}": f"Windows-{page}" for page in (874, *range(1250, 1258))},
    "mac-roman": "Mac Roman", "koi8-r": "KOI8-R", "cp932": "Shift JIS", "euc_jis_2004": "EUC-JP",
    "gb18030": "GBK", "big5hkscs": "Big5", "cp949": "EUC-KR",
}  # fmt: skip
"""What spreadsheets save in: Python's name for each, and the usual one. Offering chardet every encoding that
it knows makes it misread more short files."""

_PRIORS = {"cp1252": 1.5}
"""It is by far the commonest, and a word or two ("naïve") fits its neighbours about as well."""
_BLOCK_BYTES = 1 << 12
_SAMPLE_BYTES = 1 << 17


def detect_encoding(stream: IO[bytes]) -> str:
    """Return the name of the codec that reads a stream, judged where it first goes beyond ASCII."""
    block = stream.read(_BLOCK_BYTES)
    if (wide := json.detect_encoding(block)) != "utf-8":
        return wide
    while block and block.isascii():
        block = stream.read(_BLOCK_BYTES)
    sample = block + stream.read(_SAMPLE_BYTES)
    # chardet rules UTF-8 out at the first bad byte, but posts are often cut in the middle of a character.
    # So text is UTF-8 if at least half of what lies beyond ASCII is valid in it.
    text = sample.decode(errors="replace").removesuffix("\ufffd")
    invalid = text.count("\ufffd") - sample.count("\ufffd".encode())
    if invalid * 2 <= len(text) - len(text.encode("ascii", "ignore")):
        return UTF_8
    import chardet

    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=LEGACY_ENCODINGS, compat_names=False
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _PRIORS.get(guess["encoding"] or "", 1))
    return best["encoding"] or UTF_8
