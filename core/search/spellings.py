"""Lists the ways in which a text can spell a folded word, so that bytes can be searched without folding.

A character's *variants* fold to just that character and are as long in UTF-8, like "a" and "A". *Odd*
characters bring it about in another way: "𝐚" and "ﬁ" by folding, and an accent by joining the letter before.
"""

import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

from trendtop.core.common.text import fold
from trendtop.core.enrich.matching import APOSTROPHES

_CHANGING_RANGES = (range(0x20000), range(0x2F800, 0x2FB00))
"""No character outside these is changed by folding."""
_BLOCK = 256
_DOT_ABOVE = "\u0307"


@lru_cache(4096)
def variants_of(character: str) -> list[bytes]:
    """Return the UTF-8 of a folded character and of its variants. An apostrophe has either form."""
    if character in APOSTROPHES:
        return [each.encode() for each in APOSTROPHES]
    own = character.encode()
    others = (each.encode() for each in _sources().get(character, ()) if fold(each) == character)
    return [own, *(other for other in others if len(other) == len(own))]


def odd_characters(text: str) -> set[str]:
    """Return the characters without which a text can hold these folded words only as runs of variants."""
    odd: set[str] = set()
    for character in {*text, *(APOSTROPHES if set(text) & set(APOSTROPHES) else "")} - {" "}:
        variants = variants_of(character)
        odd.update(each for each in _sources().get(character, ()) if each.encode() not in variants)
        # Folding joins a letter with the marks after it, and drops the dot above an i.
        for mark in unicodedata.normalize("NFD", character)[1:] + _DOT_ABOVE * (character == "i"):
            odd.update(mark, _sources().get(mark, ()))
    return odd


@cache
def _sources() -> dict[str, list[str]]:
    """For each character, list the others whose folded forms hold it."""
    sources = defaultdict(list)
    for start in (start for span in _CHANGING_RANGES for start in span[::_BLOCK]):
        block = "".join(map(chr, range(start, start + _BLOCK)))
        for character in block if fold(block) != block else "":
            if (folded := fold(character)) != character:
                for part in set(folded):
                    sources[part].append(character)
    return dict(sources)
