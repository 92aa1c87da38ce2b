"""Lists the names by which each place is found, and how reliable each name is."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from babel import Locale

from tools.common import corpus, records
from tools.place_list import Place
from trendtop.core.enrich.attributes.place_names import Reliability, is_unspaced, name_key
from trendtop.core.enrich.attributes.places import THRESHOLDS
from trendtop.core.model.tables import rows_of

# A rough guess at the share of a country's people who post, beside that in the United States.
POSTING_SHARES = {
    1.0: "US GB JP CA",
    0.6: "AU IE NZ ES NL SA KW AE QA BH SG AR CL UY PR",
    0.35: "BR MX VE CO TR MY TH KR FR PT SE NO FI DK BE CH EC PY PA CR DO JM ZA ID PH OM",
    0.2: "DE IT AT PE GT SV HN GR PL RS RU IL JO LB HK TW",
    0.05: "IN PK BD",
    0.01: "CN",
}
USUAL_SHARE = 0.1

# Priors from which a name is believed: tenths of a power of ten of the people there who post.
MIN_ALONE_PRIOR, MIN_ANYWHERE_PRIOR, MIN_WORD_ALONE_PRIOR = 35, 49, 50
OTHER_NAME_PENALTY = 4

LANGUAGES = """
    en es pt fr de it nl sv da no pl cs ro hu tr id ms fil vi ca
    ru uk bg sr el ar fa ur he hi th ja ko zh zh_Hant
"""
# A town's name in another script counts only where that script is written, unless the town is famous.
SCRIPTS = {
    "CYRILLIC": "RU UA BY KZ KG BG RS MK MN MD UZ TJ ME",
    "ARABIC": "SA AE KW QA BH OM YE IQ SY JO LB PS EG LY TN DZ MA SD MR IR PK AF",
    "CJK": "JP CN TW HK MO",
    "HIRAGANA": "JP",
    "HANGUL": "KR",
    "THAI": "TH",
    "GREEK": "GR CY",
    "HEBREW": "IL",
    "DEVANAGARI": "IN NP",
    "TAMIL": "IN",
    "BENGALI": "BD",
}
FAMOUS_IN = {"CYRILLIC", "ARABIC", "CJK", "KATAKANA", "HANGUL", "THAI"}

KIND_OF_AREA = re.compile(
    r"^(state of|province of|provincia de|region of|region de|departamento de|republic of|city of) "
    r"| (region|province|department|oblast|krai|kray|governorate|prefecture|state|district|county|republic"
    r"|parish|division|municipality|city|shi|si|do|gun|machi|cho|ku)$|(?<=..)[市区町]$|(?<=..)[시군]$"
)
LONG_ENDING = re.compile(r" (de|del|upon|on|am|an der|im|en|sur) .*")
SHORT_FORMS = [
    ("saint ", "st "),
    ("st ", "saint "),
    ("fort ", "ft "),
    ("mount ", "mt "),
    ("the ", ""),
    ("al ", ""),
]
MARKS = {"?": Reliability.WORD, "^": Reliability.CODE, "=": Reliability.ALONE}


class Spelling(NamedTuple):
    """Pairs a plainly spelled name with one place that it may mean."""

    name: str
    place: Place
    prior: int
    reliability: Reliability


def all_spellings(places: list[Place]) -> Iterator[Spelling]:
    """Yield every name of every place, and then the project's aliases."""
    aliases = list(_aliases(places))
    reserved = {alias.name for alias in aliases if not alias.place.level}
    taken = {name_key(place.name) for place in places if place.level == 3 and place.population >= 50_000}
    likeliest: dict[str, int] = defaultdict(int)
    for place in places[1:]:
        for spelling in _country_names(place) if place.level == 1 else _local_names(place, taken):
            likeliest[spelling.name] = max(likeliest[spelling.name], spelling.prior)
            if spelling.name in reserved:
                yield spelling._replace(reliability=Reliability.WORD)
            elif spelling.name:
                yield spelling
                if spelling.reliability == Reliability.ANYWHERE and spelling.name.count(" ") == 1:
                    yield spelling._replace(name=spelling.name.replace(" ", ""))
    for alias in aliases:
        # What the list says a name means outranks its namesakes, and a town a state: "LA".
        gap = THRESHOLDS.rival_gap
        prior = max(alias.prior, likeliest[alias.name] + gap) + gap * (alias.place.level == 3)
        yield alias._replace(prior=prior) if alias.reliability else alias


def prior_of(place: Place) -> int:
    """Return ten times the base-10 logarithm of roughly how many people in a place post."""
    share = next(
        (share for share, codes in POSTING_SHARES.items() if place.country in codes.split()), USUAL_SHARE
    )
    return round(10 * math.log10(max(place.population * share, 10)))


def _country_names(country: Place) -> Iterator[Spelling]:
    # A country's name nearly always means the country, however few post from there.
    prior = max(prior_of(country) + 5, 58 if country.population > 100_000 else 40)
    english = {
        name_key(name) for name in [*country.other_names, _locale("en").territories.get(country.name, "")]
    }
    for name in english:
        yield Spelling(
            name, country, prior, Reliability.ALONE if _is_word(name) or prior < 50 else Reliability.ANYWHERE
        )
    for language in LANGUAGES.split():
        name = name_key(_locale(language).territories.get(country.name, ""))
        if name not in english:
            obscure = (
                _is_word(name) or country.population < 1_000_000 or len(name) < (5 if name.isascii() else 4)
            )
            sure = (
                Reliability.SMALL if _is_word(name) and country.population < 5_000_000 else Reliability.ALONE
            )
            yield Spelling(name, country, prior - 3, sure if obscure else Reliability.ANYWHERE)
    for code in (country.name, country.code):
        yield Spelling(code.lower(), country, 1, Reliability.WORD)


def _local_names(place: Place, taken: set[str]) -> Iterator[Spelling]:
    """Yield a region's or town's names, but no old one that a large town has `taken`: Austin was Waterloo."""
    prior = prior_of(place) - OTHER_NAME_PENALTY * bool(place.part_of)
    assert place.parent
    own = name_key(place.name)
    namesake_region = place.level == 3 and _shortened(own) & _shortened(name_key(place.parent.name))
    share = 0.4 if place.country in ("JP", "US") else 0.2
    if namesake_region and place.population >= min(1_500_000, share * place.parent.population):
        # "Madrid" is the city, but "Chiba" the prefecture.
        prior = prior_of(place.parent) + 1
    names = dict.fromkeys(_shortened(own), prior)
    for other in place.other_names:
        if place.level == 2 or (_is_worth_keeping(other, place) and name_key(other) not in taken):
            for name in (
                _shortened(name_key(other)) if place.level == 2 or not other.isascii() else [name_key(other)]
            ):
                names.setdefault(name, prior - OTHER_NAME_PENALTY * (name.isascii() and place.level == 3))
    if place.population >= 50_000 and place.level == 3:
        names.setdefault(LONG_ENDING.sub("", own), prior - OTHER_NAME_PENALTY)
    for name, weight in names.items():
        if len(name) >= 2 + name.isascii() or name == own:
            reliability = _reliability(name, weight, place)
            yield Spelling(name, place, weight, reliability)
            if namesake_region:
                # Regions come without other names, so they borrow their namesakes'.
                yield Spelling(name, place.parent, min(weight - 1, prior_of(place.parent)), reliability)


def _reliability(name: str, prior: int, place: Place) -> Reliability:
    short = len(name) < (2 if is_unspaced(name) else 4) or (
        name[0] > "\u0600" and len(name) < 3 and name[0] < "\u3000"
    )
    if _is_word(name) or short:
        if prior >= MIN_WORD_ALONE_PRIOR + 5 * short:
            return Reliability.ALONE
        return Reliability.SMALL if place.population >= 30_000 else Reliability.WORD
    if all(word in _words()[0] for word in name.split()) and prior < 58:
        return Reliability.ALONE if prior >= MIN_ALONE_PRIOR + 8 else Reliability.SMALL
    if prior >= MIN_ANYWHERE_PRIOR + 12 * (is_unspaced(name) and len(name) == 2) or name.endswith("市"):
        return Reliability.ANYWHERE
    return Reliability.ALONE if prior >= MIN_ALONE_PRIOR else Reliability.SMALL


def _is_worth_keeping(name: str, town: Place) -> bool:
    """GeoNames' other names include airport codes, machine transliterations and names long disused."""
    if not name or not name[0].isalpha():
        return False
    script = unicodedata.name(name[0], "").split()[0]
    if script == "LATIN":
        return town.population >= 50_000 and not name.isupper() and not name.islower()
    return town.country in SCRIPTS.get(script, "").split() or (script in FAMOUS_IN and prior_of(town) >= 58)


def _shortened(name: str) -> set[str]:
    names = {name, KIND_OF_AREA.sub("", name)}
    return names | {short + name.removeprefix(full) for full, short in SHORT_FORMS if name.startswith(full)}


def _aliases(places: list[Place]) -> Iterator[Spelling]:
    """Yield the project's own list, and the postal codes of states and provinces."""
    by_path = {place.path: place for place in sorted(places, key=lambda place: place.population)}
    listed = set()
    for line in Path(__file__).with_name("place_aliases.tsv").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            path, names = line.split("\t")
            place = by_path[tuple(filter(None, path.split("/")))]
            for name in names.split("|"):
                reliability = MARKS.get(name[0], Reliability.ANYWHERE)
                key = name_key(name.lstrip("".join(MARKS)))
                listed.add((key, place))
                yield from _with_dots(Spelling(key, place, max(prior_of(place), 58), reliability))
    regions = {place.code: place for place in places if place.level == 2}
    for row in records(corpus() / "tables/geonames-admin1/admin1_abbreviations.csv"):
        key, region = row["abbreviation"].lower(), regions[row["admin1_key"]]
        if (key, region) not in listed:
            yield from _with_dots(Spelling(key, region, prior_of(region), Reliability.WORD))


def _with_dots(spelling: Spelling) -> Iterator[Spelling]:
    yield spelling
    if len(spelling.name) <= 3 and spelling.name.isascii() and spelling.name.isalpha():
        yield spelling._replace(name=" ".join(spelling.name))


def _is_word(name: str) -> bool:
    """Tell whether a name is also an ordinary word or a common first name."""
    words, first_names = _words()
    return name in words or name in first_names


@cache
def _words() -> tuple[set[str], set[str]]:
    common = {name_key(word) for (word,) in rows_of("common_words.txt")}
    names = records(corpus() / "tables/first-names/names.csv")
    return common, {row["name"] for row in names if int(row["count"]) >= 20_000}


@cache
def _locale(language: str) -> Locale:
    return Locale.parse(language)
