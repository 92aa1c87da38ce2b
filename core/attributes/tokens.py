"""A quick split into lower-case words, for the English word lists.

Working on UTF-8 makes it three calls into C. Letters outside ASCII stay in their words, unfolded.
"""

import string

_WORD_CHARACTERS = (string.ascii_letters + string.digits + "@_").encode()
_SPACED = bytes(byte if byte in _WORD_CHARACTERS or byte > 127 else ord(" ") for byte in range(256)).lower()


def words_in(text: str) -> list[bytes]:
    """Apostrophes go ("dont"), a hashtag is its word, and a mention keeps its @."""
    return text.encode("utf-8", "ignore").translate(_SPACED, b"'").split()
