"""Splits posts into words. A word's key is the low 32 bits of the hash of its stem."""

import re
from array import array
from collections.abc import Collection
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.communities.cache import RefreshCache
from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import key_of
from trendtop.core.common.text import fold
from trendtop.core.window.sliding import Window

LINK = re.compile(r"https?:\S*|(?<![\w.@-])[\w-]++(?:\.[\w-]++)++(?:/\S*|\.\.\.)", re.ASCII)
"""Also matches a link without its scheme, as Bluesky shows them."""
LINK_OR_MENTION = re.compile(rf"{LINK.pattern}|@[\w.@-]++", re.ASCII)
_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
# `\w` leaves out the combining marks that Thai and the Indic scripts spell with.
_WORD = re.compile(r"[\w\u0900-\u0963\u0971-\u0e4e]{2,}")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_UNSPACED_WORD = re.compile(r"(?=([\u4e00-\u9fff]{2}))|([\u30a1-\u30fa\u30fc]{3,})")
_CAMEL_CASE_PART = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\dA-Z_]{2,}")
_ENDING = re.compile(r"(?<=\w{4})(?:s|[аеиоуыюя][ймх]?)$")
"""Matches an English plural, and most Russian cases."""


def prose_words(text: str) -> list[str]:
    """Return the folded words of a text, without its links and mentions.

    Chinese and Japanese have no spaces, so each pair of Han characters and each run of katakana is a word.
    """
    if "/" in text or "@" in text:
        # Few parts can hold a link or a mention, and the pattern is slow.
        parts = text.split()
        text = " ".join(
            [LINK_OR_MENTION.sub(" ", each) if "/" in each or "@" in each else each for each in parts]
        )
    text = fold(text)
    if text.isascii() or not _UNSPACED_RUN.search(text):
        return _WORD.findall(text)
    return [*_WORD.findall(_UNSPACED_RUN.sub(" ", text)), *map("".join, _UNSPACED_WORD.findall(text))]


def stem_keys(words: Collection[str]) -> list[int]:
    """Return the key of each word without its ending, so that "Democrat" and "Democrats" are one."""
    return [*map(_stem_key, words)]


@lru_cache(1 << 15)
def _stem_key(word: str) -> int:
    return key_of(_ENDING.sub("", word)) & 0xFFFF_FFFF


def name_word(name: str) -> str:
    """Return a topic's name as one word, which is the same for "#KestrelBridge" and "Kestrel Bridge"."""
    return fold(name).lstrip("#$").replace(" ", "")


class PostWords:
    """Reads the words of a window's posts. A text is read once, for as long as each refresh asks for it."""

    def __init__(self, window: Window, cache: RefreshCache[bytes]) -> None:
        self._window, self._cache = window, cache
        rows, spellings = window.occurrences["post"] - window.posts.first, window.occurrences["spelling"]
        self._topic_sums = np.bincount(rows, spellings, len(window.posts))
        """Tells apart the posts that have one text but other topics, such as "Wow" above two links."""

    def of(self, rows: Indices) -> tuple[NDArray[np.uint32], Indices]:
        """Return the keys of each row's distinct words, end to end, and their number in each row."""
        keys = self._window.posts["text"][rows] + self._topic_sums[rows].astype(np.uint64)
        packed = self._cache.get(keys, lambda missing: [*map(self._read, rows[missing].tolist())])
        sizes = np.fromiter(map(len, packed), np.int64, len(packed)) // 4
        return np.frombuffer(b"".join(packed), np.uint32), sizes

    def _read(self, row: int) -> bytes:
        strings = self._window.strings(row)
        # Some topics are not in the text, but in a quoted post or a link's title.
        keys = set(map(_stem_key, prose_words(strings.text))).union(*map(_name_keys, strings.topics))
        return array("I", keys).tobytes()


@lru_cache(1 << 13)
def _name_keys(name: str) -> list[int]:
    """Return the keys of a topic's name as one word, and of its parts. A tag is split at its capitals."""
    is_tag = name.startswith("#") and name.isascii()
    parts = map(str.lower, _CAMEL_CASE_PART.findall(name)) if is_tag else prose_words(name)
    return stem_keys([name_word(name), *parts])
