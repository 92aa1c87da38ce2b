"""Finds the names of places in a profile's free text."""

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from msgspec import Struct

from trendtop.core.enrich.attributes.place_names import (
    NEXT_PART,
    NEXT_PLACE,
    Trust,
    is_unspaced,
    plain_spelling,
)
from trendtop.core.enrich.attributes.places import NOWHERE, Entry, Sense, gazetteer

FLAGS = -1
"""The address of a flag, which goes with any name in the text."""
MOST_STRAY_WORDS = 3
"""With more words than this around it, a name is in a sentence, not an address."""

# Words that an address may hold without being any less of an address.
_FILLER_WORDS = """
    in at from near the of a somewhere based living live lives born raised currently now mostly usually and
    north south east west northern southern eastern western central northeast northwest southeast southwest
    n s e w upstate downtown uptown midtown greater metro rural suburban outside sunny beautiful coastal
    city town county co area region state province district republic suburbs coast side
    de del da do en em el la los y desde ciudad cidade estado edo provincia capital cd zona norte sur sul
    leste oeste centro interior gran grande ville kota kab kabupaten di provinsi jl shi ku ken fu si
    merkez г город обл область край республика مدينة محافظة منطقة دولة ولاية في شمال جنوب شرق غرب จ อ
"""
_FILLERS = frozenset(plain_spelling(_FILLER_WORDS).split())
# Words that say the writer is not there, or that the name is a person's.
_DENIALS = frozenset(
    {"not", "wish", "wishing", "dreaming", "dreams", "far", "mentally", "anti", "bed", "closet", "pants"}
)
_UNSPACED_FILLER = re.compile(
    "[都府県市区町村省]|在住|出身|在学|[内民人圏産]|付近|周辺|近郊|あたり|辺り|らへん|地方|[東西南北]部|の.*|[とやか]"
    "|특별시|광역시|[시도군구]|어딘가|จังหวัด|อำเภอ|เมือง|เขต|ประเทศ"
)
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
_FLAG_LETTERS = {0x1F1E6 + letter: ord("A") + letter for letter in range(26)}
_ANYWHERE, _ALONE, _CODE = int(Trust.ANYWHERE), int(Trust.ALONE), int(Trust.CODE)

_Name: TypeAlias = tuple[str, list[Sense]]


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
    look_up = gazetteer().look_up
    mentions: list[Mention] = []
    for address, parts in enumerate(plain_spelling(text).split(NEXT_PLACE)):
        follows = False
        for part in parts.split(NEXT_PART):
            if not (part := part.strip()):
                continue
            if senses := look_up(part)[0]:
                needs = _CODE if len(part) <= 3 and (part.upper() in text or " " in part) else _ALONE
                mentions.append(Mention(len(mentions), senses, needs, True, address, follows))
            elif " " in part or is_unspaced(part):
                names, strays = _names_in(part, look_up)
                only_places = not strays and (len(names) == 1 or all(map(_is_believable, names)))
                for name, senses in names:
                    last = strays > 0 and part.endswith(name)
                    needs = _ALONE if only_places or (last and _stands_out(name, text)) else _ANYWHERE
                    mentions.append(
                        Mention(len(mentions), senses, needs, not strays, address, follows or last)
                    )
            follows = True
    if not text.isascii() and _FLAG.search(text):
        for flag in _FLAG.findall(text):
            if country := gazetteer().countries.get(flag.translate(_FLAG_LETTERS)):
                senses = [Sense(country, NOWHERE, country, 0, _ANYWHERE)]
                mentions.append(Mention(len(mentions), senses, _ALONE, True, FLAGS, False))
    return mentions


def _is_believable(name: _Name) -> bool:
    return any(sense.trust >= _ALONE for sense in name[1])


def _stands_out(code: str, text: str) -> bool:
    """As the state does in "Smallville GA"."""
    return len(code) == 2 and code.isascii() and code.upper() in text and not text.isupper()


def _names_in(part: str, look_up: Callable[[str], Entry]) -> tuple[list[_Name], int]:
    """The longest names from left to right, and how many other words there are."""
    words = part.split()
    names: list[_Name] = []
    strays, at, count = 0, 0, len(words)
    while at < count:
        word = phrase = name = words[at]
        senses, opens = look_up(word)
        at = end = at + 1
        while opens and end < count:
            phrase = f"{phrase} {words[end]}"
            end += 1
            longer, opens = look_up(phrase)
            if longer:
                name, senses, at = phrase, longer, end
        if name in _FILLERS:
            # After a town, "in" and "de" are Indiana and Delaware.
            if senses and names and at == count and len(name) == 2:
                names.append((name, senses))
        elif senses:
            names.append((name, senses))
        elif not word.isdigit():
            strays += _split_unspaced(word, names, look_up) if is_unspaced(word) else 1
            if strays > MOST_STRAY_WORDS or word in _DENIALS:
                return [], strays
    return names, strays


def _split_unspaced(word: str, names: list[_Name], look_up: Callable[[str], Entry]) -> bool:
    """Add the names that open a word, one after another. True if something else follows them."""
    at, length = 0, len(word)
    while at < length:
        found, opens, end = None, True, at + 1
        while opens and end < length:
            end += 1
            senses, opens = look_up(name := word[at:end])
            if senses:
                found = name, senses
        if found:
            names.append(found)
            at += len(found[0])
        elif filler := _UNSPACED_FILLER.match(word, at):
            at = filler.end()
        else:
            return True
    return False
