"""A quick split into lower-case words, for the English word lists.

Working on UTF-8 makes it a few calls into C. Letters outside ASCII stay in their words, unfolded.
"""

import string

LONGEST_TEXT = 1000
"""Characters read of a post or a bio: enough for any attribute, and a bound on what one can cost."""

_WORD_CHARACTERS = (string.ascii_letters + string.digits + "@_").encode()
_SPACED = bytes(byte if byte in _WORD_CHARACTERS or byte > 127 else ord(" ") for byte in range(256)).lower()

_REWRITES = [
    ("’".encode(), b""),
    ("“".encode(), b" "),
    ("\ufe0f".encode(), b" "),
    # The first bytes of typographic signs and of emoji.
    (b"\xe2", b" \xe2"),
    (b"\xf0", b" \xf0"),
]


def words_in(text: str) -> list[bytes]:
    """Apostrophes go ("dont"), a hashtag is its word, a mention keeps its @, and an emoji starts a word."""
    encoded = text.encode("utf-8", "ignore")
    if len(encoded) > len(text):
        for old, new in _REWRITES:
            encoded = encoded.replace(old, new)
    return encoded.translate(_SPACED, b"'").split()


def latin_words_in(text: str) -> list[bytes]:
    """Quicker still: only the words of Western European alphabets, in Latin-1."""
    return text.encode("latin-1", "replace").translate(_SPACED).split()
