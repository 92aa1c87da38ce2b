"""Splits posts into words. A word's key is the low 32 bits of the hash of its stem."""

import re
from array import array
from collections.abc import Collection
from functools import lru_cache

import numpy as np

from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import Keys, key_of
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


def stem(word: str) -> str:
    """Return a folded word without its ending, so that "democrat" and "democrats" are one."""
    return _ENDING.sub("", word)


def stem_keys(words: Collection[str]) -> list[int]:
    """Return the key of each folded word."""
    return [*map(_stem_key, words)]


@lru_cache(1 << 15)
def _stem_key(word: str) -> int:
    return key_of(stem(word)) & 0xFFFF_FFFF


def name_word(name: str) -> str:
    """Return a topic's name as one word, which is the same for "#KestrelBridge" and "Kestrel Bridge"."""
    return fold(name).lstrip("#$").replace(" ", "")


class PostWords:
    """Reads the words of a window's posts, and remembers those that the latest refreshes asked for."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._known: dict[int, bytes] = {}
        self._asked: list[int] = []
        self._topic_sums: Keys = np.zeros(0, np.uint64)
        """For each row, tells apart the posts with one text but other topics: "Wow" above two links."""

    def start_refresh(self) -> None:
        """Take note that the window has changed."""
        # `RefreshCache` copies every entry at every refresh, which takes too long for so many.
        if len(self._known) > 2 * len(self._asked):
            self._known = {key: self._known[key] for key in self._asked}
        occurrences, posts = self._window.occurrences, self._window.posts
        sums = np.bincount(occurrences["post"] - posts.first, occurrences["spelling"], len(posts))
        self._topic_sums = sums.astype(np.uint64)
        self._asked = []

    def of(self, rows: Indices) -> tuple[Indices, Indices]:
        """Return the keys of each row's distinct words, end to end, and their number in each row."""
        keys = (self._window.posts["text"][rows] + self._topic_sums[rows]).tolist()
        known = self._known.get
        packed = [known(key) or self._read(key, row) for key, row in zip(keys, rows.tolist(), strict=True)]
        self._asked += keys
        sizes = np.fromiter(map(len, packed), np.int64, len(packed)) // 4
        return np.frombuffer(b"".join(packed), np.uint32).astype(np.int64), sizes

    def _read(self, key: int, row: int) -> bytes:
        if key not in self._known:
            strings = self._window.strings(row)
            # Some topics are not in the text, but in a quoted post or a link's title.
            words = set(map(_stem_key, prose_words(strings.text))).union(*map(_name_keys, strings.topics))
            self._known[key] = array("I", words).tobytes()
        return self._known[key]


@lru_cache(1 << 13)
def _name_keys(name: str) -> list[int]:
    """Return the keys of a topic's name as one word, and of its parts. A tag is split at its capitals."""
    is_tag = name.startswith("#") and name.isascii()
    parts = map(str.lower, _CAMEL_CASE_PART.findall(name)) if is_tag else prose_words(name)
    return stem_keys([name_word(name), *parts])
