"""One spelling for a place's name, shared by the gazetteer's builder and its readers."""

import unicodedata
from enum import IntEnum

NEXT_PART = ","
"""Parts of one address: "Kenton, TN"."""
NEXT_PLACE = "/"
"""Perhaps another place altogether: "London / Lagos"."""


class Trust(IntEnum):
    """What a name needs before it is believed to mean a place."""

    WORD = 0
    """Also an ordinary word or a country's code: its region beside it, or a town to confirm."""
    SMALL = 1
    """Its region or its country beside it."""
    CODE = 2
    """A part of its own, in capitals: "IN", "OR"."""
    ALONE = 3
    """A part of its own."""
    ANYWHERE = 4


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
    """A table for `str.translate` that works each character out on first meeting it."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        kind = unicodedata.category(character)[0]
        if character in _SIGNS:
            plain = _SIGNS[character]
        elif kind not in "LMN":
            plain = " " if character.isspace() else NEXT_PART
        elif (letters := unicodedata.normalize("NFD", character.casefold()))[
            0
        ] <= _LAST_ALPHABET_WITH_ACCENTS:
            plain = "".join(
                _PLAIN_LETTERS.get(part, part) for part in letters if not unicodedata.combining(part)
            )
        else:
            plain = character
        self[code] = plain
        return plain


_SPELLING = _Spelling()
# The same as bytes, which are several times quicker to translate.
_ASCII_SPELLING = "".join(_SPELLING[code][:1] or " " for code in range(128)).encode().ljust(256)


def plain_spelling(text: str) -> str:
    """Lower case without accents, with all punctuation reduced to spaces and the two separators."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    elif "&" not in text:
        return text.replace(" - ", NEXT_PART).encode().translate(_ASCII_SPELLING, b"'`").decode()
    return text.replace(" - ", NEXT_PART).translate(_SPELLING)


def name_key(name: str) -> str:
    """A name as the gazetteer files it."""
    return " ".join(plain_spelling(name).replace(NEXT_PART, " ").replace(NEXT_PLACE, " ").split())


def is_unspaced(word: str) -> bool:
    """Thai, Japanese and Chinese run an address together; Korean joins suffixes to it."""
    return word[0] >= "\u3040" or "\u0e00" <= word[0] <= "\u0e7f"
