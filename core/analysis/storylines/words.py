"""Splits posts into words, and remembers the words of those that were read lately."""

import re

import numpy as np

from trendtop.core.analysis.communities.cache import RefreshCache
from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import Keys, keys_of
from trendtop.core.common.text import fold
from trendtop.core.window.sliding import Window

LINK_OR_MENTION = re.compile(r"https?:\S*|(?<![\w.-])[\w-]++(?:\.[\w-]++)++(?:/\S*|\.\.\.)|@[\w.@-]++")
_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
# `\w` leaves out the combining marks that Thai and the Indic scripts spell with.
_WORD = re.compile(r"[\w\u0900-\u0963\u0971-\u0e4e]{2,}")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_UNSPACED_WORD = re.compile(r"(?=([\u4e00-\u9fff]{2}))|([\u30a1-\u30fa\u30fc]{3,})")
_CAMEL_CASE_PART = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\dA-Z_]{2,}")


def prose_words(text: str) -> list[str]:
    """Return the folded words of a text, without its links and mentions.

    Chinese and Japanese have no spaces, so each pair of Han characters and each run of katakana is a word.
    """
    if "/" in text or "@" in text:
        text = LINK_OR_MENTION.sub(" ", text)
    text = fold(text)
    if text.isascii() or not _UNSPACED_RUN.search(text):
        return _WORD.findall(text)
    return [*_WORD.findall(_UNSPACED_RUN.sub(" ", text)), *map("".join, _UNSPACED_WORD.findall(text))]


def name_word(name: str) -> str:
    """Return a topic's name as one word, which is the same for "#KestrelBridge" and "Kestrel Bridge"."""
    return fold(name).lstrip("#$").replace(" ", "")


def name_parts(name: str) -> list[str]:
    """Return the folded words of a topic's name. A tag is split at its capitals."""
    if name.startswith("#") and name.isascii():
        return [part.lower() for part in _CAMEL_CASE_PART.findall(name)]
    return prose_words(name)


class PostWords:
    """Reads the words of a window's posts. A post is read once, for as long as each refresh asks for it."""

    def __init__(self) -> None:
        self.cache: RefreshCache[bytes] = RefreshCache()

    def of(self, window: Window, rows: Indices) -> tuple[Keys, Indices]:
        """Return the keys of each row's distinct words, end to end, and their number in each row."""

        def read(missing: Indices) -> list[bytes]:
            return [_word_keys(window, row).tobytes() for row in rows[missing].tolist()]

        packed = self.cache.get(reading_keys(window, rows), read)
        sizes = np.fromiter(map(len, packed), np.int64, len(packed)) // 8
        return np.frombuffer(b"".join(packed), np.uint64), sizes


def reading_keys(window: Window, rows: Indices) -> Keys:
    """Return a key for what each row says. It changes when a repost receives its original's text."""
    keys: Keys = window.posts["key"][rows] * np.uint64(3) + window.posts["text"][rows]
    return keys


def _word_keys(window: Window, row: int) -> Keys:
    strings = window.strings(row)
    words = set(prose_words(strings.text))
    # Some topics are not in the text, but in a quoted post or a link's title.
    for name in strings.topics:
        words.add(name_word(name))
        words.update(name_parts(name))
    return keys_of(list(words))
