"""Splits a text into lower-case words, for look-ups in the English word lists.

Working on bytes makes this a few calls into C. Letters outside ASCII stay in their words, unfolded.
"""

import string

MAX_READ_CHARS = 1000
"""Only this much of a post or a bio is read. It is enough for any attribute, and bounds the cost."""

_WORD_CHARACTERS = (string.ascii_letters + string.digits + "@_").encode()
_SPACED = bytes(byte if byte in _WORD_CHARACTERS or byte > 127 else ord(" ") for byte in range(256)).lower()

_REWRITES = [
    ("’".encode(), b""),
    ("“".encode(), b" "),
    ("\ufe0f".encode(), b" "),
    ("\u00a0".encode(), b" "),
    ("\u202f".encode(), b" "),
    # The first bytes of typographic signs and of emoji.
    (b"\xe2", b" \xe2"),
    (b"\xf0", b" \xf0"),
]


def words_in(text: str) -> list[bytes]:
    """Return a text's words, in UTF-8.

    Apostrophes go ("dont"), a hashtag becomes its word, a mention keeps its @, and an emoji starts a word.
    """
    encoded = text.encode("utf-8", "ignore")
    if len(encoded) > len(text):
        for old, new in _REWRITES:
            encoded = encoded.replace(old, new)
    return encoded.translate(_SPACED, b"'").split()


def latin_words_in(text: str) -> list[bytes]:
    """Return only the words in Western European alphabets, in Latin-1. This is quicker than `words_in`."""
    return text.replace("\u00a0", " ").encode("latin-1", "replace").translate(_SPACED).split()
