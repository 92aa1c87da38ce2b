"""Finds toponyms, the names of places, in a profile's free text. `location.py` decides what they mean."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from msgspec import Struct

from trendtop.core.enrich.attributes import place_names
from trendtop.core.enrich.attributes.place_names import Reliability, is_unspaced, plain_spelling
from trendtop.core.enrich.attributes.places import NOWHERE, THRESHOLDS, PlaceCandidate, gazetteer

FLAGS = -1
"""Stands for the address of a flag emoji, which goes with any name in the text."""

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
_ANYWHERE, _ALONE, _CODE = int(Reliability.ANYWHERE), int(Reliability.ALONE), int(Reliability.CODE)

_Name: TypeAlias = tuple[str, list[PlaceCandidate]]


class Toponym(Struct, gc=False, eq=False):
    """Describes one place name in a text: what it may mean, and where it stands."""

    index: int
    """Its position among the text's toponyms."""
    candidates: Sequence[PlaceCandidate]
    """What it may mean, likeliest first."""
    min_reliability: int
    """The least `Reliability` at which a candidate is believed here, with nothing to confirm it."""
    isolated: bool
    """Whether only names and fillers share its part of the text."""
    address: int
    """Toponyms between the same two slashes have the same number."""
    follows: bool
    """Whether something else in its address comes before it."""


def toponyms_in(text: str) -> list[Toponym]:
    """Return the place names in a text from left to right, and then its flags."""
    look_up = gazetteer().look_up
    toponyms: list[Toponym] = []
    for address, parts in enumerate(plain_spelling(text).split(place_names.NEXT_PLACE)):
        follows = False
        for part in parts.split(place_names.NEXT_PART):
            if not (part := part.strip()):
                continue
            if candidates := look_up(part)[0]:
                needed = _CODE if len(part) <= 3 and (part.upper() in text or " " in part) else _ALONE
                toponyms.append(Toponym(len(toponyms), candidates, needed, True, address, follows))
            elif " " in part or is_unspaced(part):
                names, others = _names_in(part)
                only_places = not others and (len(names) == 1 or all(map(_is_believable, names)))
                for name, candidates in names:
                    last = others > 0 and part.endswith(name)
                    needed = _ALONE if only_places or (last and _stands_out(name, text)) else _ANYWHERE
                    after = follows or last
                    toponyms.append(Toponym(len(toponyms), candidates, needed, not others, address, after))
            follows = True
    for flag in _FLAG.findall(text) if not text.isascii() else ():
        if country := gazetteer().countries.get(flag.translate(_FLAG_LETTERS)):
            candidates = [PlaceCandidate(country, NOWHERE, country, 0, _ANYWHERE)]
            toponyms.append(Toponym(len(toponyms), candidates, _ALONE, True, FLAGS, False))
    return toponyms


def _is_believable(name: _Name) -> bool:
    return any(candidate.reliability >= _ALONE for candidate in name[1])


def _stands_out(code: str, text: str) -> bool:
    """Tell whether a two-letter code is in capitals among other letters, as in "Smallville GA"."""
    return len(code) == 2 and code.isascii() and code.upper() in text and not text.isupper()


def _names_in(part: str) -> tuple[list[_Name], int]:
    """Return the longest names in one part of an address, and the number of other words in it."""
    words, look_up = part.split(), gazetteer().look_up
    names: list[_Name] = []
    others, at, count = 0, 0, len(words)
    while at < count:
        word = phrase = name = words[at]
        candidates, is_prefix = look_up(word)
        at = end = at + 1
        while is_prefix and end < count:
            phrase = f"{phrase} {words[end]}"
            end += 1
            longer, is_prefix = look_up(phrase)
            if longer:
                name, candidates, at = phrase, longer, end
        if name in _FILLERS:
            # After a town, "in" and "de" are Indiana and Delaware.
            if candidates and names and at == count and len(name) == 2:
                names.append((name, candidates))
        elif candidates:
            names.append((name, candidates))
        elif not word.isdigit():
            others += _split_unspaced(word, names) if is_unspaced(word) else 1
            if others > THRESHOLDS.max_other_words or word in _DENIALS:
                return [], others
    return names, others


def _split_unspaced(word: str, names: list[_Name]) -> bool:
    """Add to `names` those that open a word, one after another. Return whether anything else follows."""
    at, length, look_up = 0, len(word), gazetteer().look_up
    while at < length:
        longest, is_prefix, end = None, True, at + 1
        while is_prefix and end < length:
            end += 1
            candidates, is_prefix = look_up(name := word[at:end])
            if candidates:
                longest = name, candidates
        if longest:
            names.append(longest)
            at += len(longest[0])
        elif filler := _UNSPACED_FILLER.match(word, at):
            at = filler.end()
        else:
            return True
    return False
