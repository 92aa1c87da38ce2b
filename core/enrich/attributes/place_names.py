"""Normalises the spelling of place names, in the same way for the gazetteer's builder and its readers."""

import unicodedata
from enum import IntEnum
from itertools import filterfalse

NEXT_PART = ","
"""Separates the parts of one address: "Kenton, TN"."""
NEXT_PLACE = "/"
"""Separates what may be two addresses: "London / Lagos"."""


class Reliability(IntEnum):
    """Says how surely a name means a place. The lower it is, the more context the name needs."""

    WORD = 0
    """Also an ordinary word or a country's code. It needs its region beside it, or a town to confirm."""
    SMALL = 1
    """A small place, which needs its region or its country beside it."""
    CODE = 2
    """Must be a whole part of the address, in capitals: "IN", "OR"."""
    ALONE = 3
    """Must be a whole part of the address."""
    ANYWHERE = 4
    """Counts even among other words."""


_PLAIN_LETTERS = {
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ð": "d",
    "ı": "i",
    "ħ": "h",
    "æ": "ae",
    "œ": "oe",
    # Arabic letters that writers swap, and their Persian and Urdu forms.
    "\u0629": "\u0647",
    "\u06c1": "\u0647",
    "\u0649": "\u064a",
    "\u06cc": "\u064a",
    "\u06a9": "\u0643",
}
_SIGNS = {
    "&": " and ",
    **dict.fromkeys("'’‘`´ʼʻʿـ\ufe0f\u200d", ""),
    **dict.fromkeys(".-_‐#\u200c", " "),
    **dict.fromkeys("/\\|+~<>•·・→⇄⇔↔➡✈", NEXT_PLACE),
}
_LAST_ALPHABET_WITH_ACCENTS = "\u06ff"


class _Spelling(dict[int, str]):
    """Serves as a table for `str.translate`, and works out each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        letters = unicodedata.normalize("NFD", character.casefold())
        if unicodedata.category(character)[0] not in "LMN":
            self[code] = " " if character.isspace() else NEXT_PART
        elif letters[0] <= _LAST_ALPHABET_WITH_ACCENTS:
            unaccented = filterfalse(unicodedata.combining, letters)
            self[code] = "".join(_PLAIN_LETTERS.get(letter, letter) for letter in unaccented)
        else:
            self[code] = character
        return self[code]


_SPELLING = _Spelling(str.maketrans(_SIGNS))
# The same table for bytes, which are several times quicker to translate.
_ASCII_SPELLING = "".join(_SPELLING[code][:1] or " " for code in range(128)).encode().ljust(256)


def plain_spelling(text: str) -> str:
    """Return text in lower case without accents, with punctuation reduced to spaces and separators."""
    if text.isascii() and "&" not in text:
        return text.replace(" - ", NEXT_PART).encode().translate(_ASCII_SPELLING, b"'`").decode()
    return unicodedata.normalize("NFKC", text).replace(" - ", NEXT_PART).translate(_SPELLING)


def name_key(name: str) -> str:
    """Return the spelling under which the gazetteer files a name."""
    return " ".join(plain_spelling(name).replace(NEXT_PART, " ").replace(NEXT_PLACE, " ").split())


def is_unspaced(word: str) -> bool:
    """Tell whether a word may hold several names, as in Thai, Japanese, Chinese and Korean."""
    return word[0] >= "\u3040" or "\u0e00" <= word[0] <= "\u0e7f"
