"""Looks for words in the window's packed strings as they lie, with no index and without unpacking them.

Unpacking and folding half a million texts takes seconds. A scan with NumPy settles most posts in a twentieth
of that: they cannot have a word, or they surely do. The few others are left for `Searchable` to judge.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import reduce
from operator import iand, or_
from typing import NamedTuple

import numpy as np

from trendtop.core.common.arrays import Bounds, Indices, Mask, run_starts
from trendtop.core.enrich.matching import APOSTROPHES, FIRST_UNSPACED_SCRIPT, is_address
from trendtop.core.model.query import Words
from trendtop.core.search.packed import EMPTY_LIST, LOOKAHEAD_BYTES, Bytes, PackedBlock, number_of
from trendtop.core.search.spellings import odd_characters, variants_of

_LINK_START = re.compile(r"(h|ht|htt|https?:?|p|pi|pic\.?)$")
_OPENING_BYTES = 3
"""So many of a term's bytes are looked for everywhere. One more costs more than it rules out."""
_COMMON_SCRIPTS = (range(0x400, 0x1000), range(0x3040, 0x3100), range(0x4000, 0xA000))
"""Cyrillic to Tibetan, kana, and most ideographs. Few terms have an odd character among them."""


def _table(characters: str) -> Mask:
    return np.isin(np.arange(256), list(characters.encode()))


_SPACE = _table(" \t\n\v\f\r\x1c\x1d\x1e\x1f")
_IN_WORD = _table("".join(filter(re.compile(r"\w").match, map(chr, range(128)))))
_SPACE_LEAD = np.isin(np.arange(256), [0xC2, 0xE1, 0xE2, 0xE3])
_OPENER = _table('"(#$')


class Verdicts(NamedTuple):
    """Holds what a scan tells of one term. Both arrays have shape (posts,)."""

    possible: Mask
    certain: Mask


class Scanner:
    """Scans blocks of packed `Strings` for some terms."""

    def __init__(self, terms: Sequence[Words]) -> None:
        self._needles = [_Needle(term) for term in terms]
        self._openings = {needle.columns[:_OPENING_BYTES] for needle in self._needles if needle.columns}
        self._free_bits = {free for columns in self._openings for free, _ in columns}
        self._odd_starts = np.zeros(1 << 16, np.bool_)
        for needle in self._needles:
            self._odd_starts[needle.odd & 0xFFFF] = True
        odd = {ord(each) for needle in self._needles for each in needle.odd_characters}
        self._skips_common = not any(each in script for each in odd for script in _COMMON_SCRIPTS)

    def scan(self, parts: Sequence[bytes], bounds: Bounds) -> list[Verdicts]:
        """Judge each term in the posts that `bounds` cuts the joined `parts` into."""
        block = PackedBlock(parts, bounds)
        leads = block.offsets_where(self._may_be_odd)
        leads = leads[self._odd_starts[block.quads[leads] & 0xFFFF]]
        codes = block.quads[leads]
        lengths = 2 + (codes & 0xFF >= 0xE0) + (codes & 0xFF >= 0xF0)
        characters = codes & (1 << 8 * lengths) - 1
        starts = block.offsets_where(self._may_start)
        quads, verdicts = block.quads[starts], []
        for needle in self._needles:
            possible, certain = needle.judge(block, starts[quads | needle.free == needle.leading])
            possible[block.posts_at(leads[np.isin(characters, needle.odd)])] = True
            verdicts.append(Verdicts(possible, certain))
        return verdicts

    def _may_start(self, data: Bytes) -> Mask:
        """Mark where any term may start, by its first few bytes. The terms share most of the work."""
        size, blurred = len(data) - LOOKAHEAD_BYTES, {free: data | free for free in self._free_bits}
        marked = np.zeros(size, np.bool_)
        for columns in self._openings:
            marked |= reduce(
                iand, (blurred[free][at : at + size] == byte for at, (free, byte) in enumerate(columns))
            )
        return marked

    def _may_be_odd(self, data: Bytes) -> Mask:
        """Mark the first byte of each character beyond ASCII, less those of `_COMMON_SCRIPTS` if it can."""
        first, second = data[:-LOOKAHEAD_BYTES], data[1 : 1 - LOOKAHEAD_BYTES]
        if not self._skips_common:
            return first >= 0xC2
        # Bytes wrap around, so one comparison tests a range.
        marked: Mask = (first - 0xC2 < 0xD0 - 0xC2) | (first - 0xE1 < 2) | (first >= 0xEA)
        marked |= (first == 0xE3) & (second - 0x81 > 2)
        return marked


class _Needle:
    """Finds the runs of variants that spell one term."""

    def __init__(self, term: Words) -> None:
        self._addressed = is_address(term)
        # A handle is stored without its @, a bar stands for a link, and folding may reorder marks.
        # Every "…" folds to dots, so looking for a dot would leave too many posts in doubt.
        marks = "".join(filter(unicodedata.combining, term.text))
        pieces = re.split(f"[@|{'.' * self._addressed}{marks}]", term.text)
        self._text = text = max(pieces, key=len).strip(" " + APOSTROPHES)
        whole = text == term.text
        self._is_exact = whole and not self._addressed
        self._opens = whole and text[0].isascii() and text[0].isalnum()
        self._closes = whole and text[-1] < FIRST_UNSPACED_SCRIPT and not term.prefix
        self.odd_characters = odd_characters(text)
        self.odd = np.array([number_of(each.encode()) for each in self.odd_characters], np.int64)
        self._variants = [None if each == " " else variants_of(each) for each in text]
        first_word = re.split(f"[ {APOSTROPHES}]", text)[0]
        columns = [column for each in first_word for column in zip(*variants_of(each), strict=True)]
        frees = [reduce(or_, (byte ^ column[0] for byte in column)) for column in columns[:LOOKAHEAD_BYTES]]
        self.columns = tuple((free, column[0] | free) for free, column in zip(frees, columns, strict=False))
        """For each leading byte, the bits in which its variants differ, and the byte with those set."""
        self.free = number_of(bytes(frees).ljust(LOOKAHEAD_BYTES, b"\xff"))
        self.leading = number_of(bytes(byte for _, byte in self.columns).ljust(LOOKAHEAD_BYTES, b"\xff"))
        """The same as two numbers, which let any byte pass after the last."""

    def judge(self, block: PackedBlock, starts: Indices) -> Verdicts:
        """Judge a block's posts, given the offsets that have the term's `leading` bytes."""
        size, data = len(block.bounds) - 1, block.data
        possible, certain = np.full(size, not self._text), np.zeros(size, np.bool_)
        if not self._text:
            return Verdicts(possible, certain)
        starts, stops = self._spelled(block, starts, possible)
        if self._addressed:
            possible[block.posts_at(starts)] = True
            return Verdicts(possible, certain)
        starts, stops = self._whole_words(block, starts, stops)
        posts = block.posts_at(starts)
        firsts = run_starts(posts)
        nth = firsts.cumsum() - 1
        text_starts, text_stops = (each[nth] for each in block.text_spans(posts[firsts]))
        inside = np.flatnonzero((starts >= text_starts) & (stops <= text_stops))
        possible[posts[inside]] = True
        later = np.flatnonzero((starts >= text_stops) & (data[text_stops] != EMPTY_LIST) & ~possible[posts])
        possible[posts[later[starts[later] < block.topics_stops(text_stops[later])]]] = True
        if self._is_exact:
            sure = self._in_prose(block, *(each[inside] for each in (starts, stops, text_starts, text_stops)))
            certain[posts[inside[sure]]] = True
        return Verdicts(possible, certain)

    def _whole_words(self, block: PackedBlock, starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
        """Leave out the hits that have a plain letter or digit before or after them."""
        data = block.data
        if self._opens:
            # The last byte of a long field's header, which gives its size, may look like a letter.
            near = block.quads[starts - 4]
            kept = ~_IN_WORD[near >> 24] | (near & 0xFF0000 == 0xD90000) | (near & 0xFF00 == 0xDA00)
            starts, stops = starts[kept], stops[kept]
        if self._closes:
            kept = ~_IN_WORD[data[stops]] | block.starts_link(stops)
            starts, stops = starts[kept], stops[kept]
        return starts, stops

    def _in_prose(
        self, block: PackedBlock, starts: Indices, stops: Indices, text_starts: Indices, text_stops: Indices
    ) -> Mask:
        """Tell which hits surely count. After a space, a word is in no mention, and only begins a link."""
        data, before = block.data, block.data[starts - 1]
        spaced = _SPACE[data[starts - 2]] | (starts - 1 == text_starts)
        sure: Mask = (starts == text_starts) | _SPACE[before] | _OPENER[before] & spaced
        sure &= (stops == text_stops) | (data[stops] < 0x80)
        if link := _LINK_START.search(self._text):
            sure &= ~block.starts_link(stops - len(link[0]))
        return sure

    def _spelled(self, block: PackedBlock, starts: Indices, possible: Mask) -> tuple[Indices, Indices]:
        """Walk the whole term from each start, and return where those that spell it start and stop.

        A post is marked as `possible` if a phrase meets what may be a space beyond ASCII.
        """
        stops = starts
        for variants in self._variants:
            if not len(starts):
                break
            steps = np.zeros(len(stops), np.int64)
            if variants is None:
                while (spaces := _SPACE[block.data[stops + steps]]).any():
                    steps += spaces
                possible[block.posts_at(starts[_SPACE_LEAD[block.data[stops + steps]]])] = True
            else:
                codes = block.quads[stops]
                for variant in variants:
                    steps[codes & (1 << 8 * len(variant)) - 1 == number_of(variant)] = len(variant)
            spelled = np.flatnonzero(steps)
            starts, stops = starts[spelled], (stops + steps)[spelled]
        return starts, stops
