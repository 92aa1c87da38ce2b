"""Finds the names of places in a profile's free text."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from trendtop.core.attributes.place_names import NEXT_PART, NEXT_PLACE, Trust, is_unspaced, plain_spelling
from trendtop.core.attributes.places import NOWHERE, Sense, gazetteer

FLAGS = -1
"""The address of a flag, which goes with any name in the text."""
MOST_STRAY_WORDS = 3
"""With more words than this around it, a name is in a sentence, not an address."""

# Words that an address may hold without being any less of an address.
_FILLERS = frozenset(
    plain_spelling(
        """
        in at from near the of a somewhere based living live lives born raised currently now mostly usually and
        north south east west northern southern eastern western central northeast northwest southeast southwest
        n s e w upstate downtown uptown midtown greater metro rural suburban outside sunny beautiful coastal
        city town county co area region state province district republic suburbs coast side
        de del da do en em el la los y desde ciudad cidade estado edo provincia capital cd zona norte sur sul
        leste oeste centro interior gran grande region ville kota kab kabupaten di provinsi jl shi ku ken fu si
        merkez г город обл область край республика مدينة محافظة منطقة دولة ولاية في شمال جنوب شرق غرب จ อ
        """
    ).split()
)
# Words that say the writer is not there.
_DENIALS = frozenset(
    ["not", "wish", "wishing", "dreaming", "dreams", "far", "mentally", "heart", "fuck", "anti"]
)
_UNSPACED_FILLER = re.compile(
    "[都府県市区町村省]|在住|出身|在学|[内民人圏産]|付近|周辺|近郊|あたり|辺り|らへん|地方|[東西南北]部|の.*|[とやか]"
    "|특별시|광역시|[시도군구]|어딘가|จังหวัด|อำเภอ|เมือง|เขต|ประเทศ"
)
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
_FLAG_LETTERS = {0x1F1E6 + letter: ord("A") + letter for letter in range(26)}
_ANYWHERE, _ALONE, _CODE = int(Trust.ANYWHERE), int(Trust.ALONE), int(Trust.CODE)


class Mention(Struct, gc=False, eq=False):
    number: int
    senses: Sequence[Sense]
    needs: int
    """The least trust at which a sense is believed here, with nothing to confirm it."""
    tidy: bool
    """Nothing but names and fillers share its part of the text."""
    address: int
    """Mentions between the same two slashes have the same number."""
    follows: bool
    """Another part of its address comes before it."""


def mentions_in(text: str) -> list[Mention]:
    mentions: list[Mention] = []
    for address, parts in enumerate(plain_spelling(text).split(NEXT_PLACE)):
        follows = False
        for part in parts.split(NEXT_PART):
            if not (part := part.strip()):
                continue
            if senses := _look_up(part)[0]:
                is_code = len(part) <= 3 and (part.upper() in text or " " in part)
                mentions.append(
                    Mention(len(mentions), senses, _CODE if is_code else _ALONE, True, address, follows)
                )
            else:
                names, strays = _names_in(part)
                only_places = not strays and (
                    len(names) == 1 or all(_is_believable(senses) for _, senses in names)
                )
                for name, senses in names:
                    # "Smallville GA" ends in a state, whatever comes before.
                    ends_in_code = len(name) == 2 and part.endswith(" " + name) and _stands_out(name, text)
                    needs = _ALONE if only_places or ends_in_code else _ANYWHERE
                    after = follows or (strays > 0 and part.endswith(name))
                    mentions.append(Mention(len(mentions), senses, needs, not strays, address, after))
            follows = True
    if not text.isascii():
        for flag in _FLAG.findall(text):
            if country := gazetteer().countries.get(flag.translate(_FLAG_LETTERS)):
                senses = [Sense(country, NOWHERE, country, 0, _ANYWHERE)]
                mentions.append(Mention(len(mentions), senses, _ALONE, True, FLAGS, False))
    return mentions


def _is_believable(senses: list[Sense]) -> bool:
    return any(sense.trust >= _ALONE for sense in senses)


def _stands_out(code: str, text: str) -> bool:
    return code.isascii() and code.upper() in text and not text.isupper()


@lru_cache(1 << 15)
def _look_up(name: str) -> tuple[list[Sense], bool]:
    return gazetteer().senses(name)


def _names_in(part: str) -> tuple[list[tuple[str, list[Sense]]], int]:
    """The longest names from left to right, and how many other words there are."""
    words = part.split()
    names: list[tuple[str, list[Sense]]] = []
    strays = at = 0
    while at < len(words):
        word = phrase = name = words[at]
        senses, opens = _look_up(word)
        at = end = at + 1
        while opens and end < len(words):
            phrase += " " + words[end]
            end += 1
            longer, opens = _look_up(phrase)
            if longer:
                name, senses, at = phrase, longer, end
        if name in _FILLERS:
            # After a town, "in" and "de" are Indiana and Delaware.
            if senses and names and at == len(words) and len(name) == 2:
                names.append((name, senses))
        elif senses:
            names.append((name, senses))
        elif word in _DENIALS:
            return [], 0
        elif is_unspaced(word):
            strays += _split_unspaced(word, names)
        elif not word.isdigit():
            strays += 1
    return (names if strays <= MOST_STRAY_WORDS else []), strays


def _split_unspaced(word: str, names: list[tuple[str, list[Sense]]]) -> bool:
    """Add the names that open a word, one after another. True if something else follows them."""
    at = 0
    while at < len(word):
        name, senses, opens, end = "", None, True, at + 1
        while opens and end < len(word):
            end += 1
            longer, opens = _look_up(word[at:end])
            if longer:
                name, senses = word[at:end], longer
        if senses is not None:
            names.append((name, senses))
            at += len(name)
        elif filler := _UNSPACED_FILLER.match(word, at):
            at = filler.end()
        else:
            return True
    return False
