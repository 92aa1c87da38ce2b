"""Reads an author's age band from a bio that states an age."""

import re
from collections.abc import Sequence
from functools import lru_cache

from trendtop.core.enrich.attributes.given import age_band
from trendtop.core.enrich.attributes.tokens import MAX_READ_CHARS
from trendtop.core.model.events import Post, ValuePath

MIN_AGE = 13
"""The services admit nobody younger, so a lower number is something else."""
MAX_BARE_AGE = 39
"""Above this, a number with no unit is more often a birth year or a shirt than an age."""

_NUMBER = re.compile(r"[1-7](?<![\dA-Za-z#$@_+:].)(?<!\d[-./,~•・ ].)\d(?!\d|[-./,:~•・]\d)")
_PUNCTUATION = r"[^\w\s'’\"#$%+&@()↑↓⬆<>=*-]|[\n\r]"
_CLAUSE_OPENS = re.compile(rf"(?:^|{_PUNCTUATION})\s*+$")
_CLAUSE_ENDS = re.compile(rf"[ \u3000]*+(?:$|{_PUNCTUATION}|- )")
_SAYS_AGE = re.compile(
    r"(?:\b(?:i['’]?m|i am|aged?|tengo|tenho|j['’]ai|edad|idade|мне|umur)|年齢|나이|อายุ)[ :：]*+$"
)
_ARTICLE = re.compile(r"(?:^|\bi['’]?m |\bi am |\bjust |[^\w\s] ?)an? $")
_UNIT = re.compile(
    # These are ages whatever follows them,
    r"[ -]?(?:(?:years?|yrs?)[ -](?:old|young)|y[./]?o\b|jahre alt|yaşında"
    r"|anos de idade|años de edad|aninhos|añitos)"
    # and these only at the end of a clause, unlike "20 years in sales".
    r"| ?(?:years|yrs|años|anos|ans|anni|jahre|jaar|tahun|лет|года?|yaş|سنة|ปี)(?=\s*+(?:$|[^\w\s])| [ye] )"
)
# Japanese and Korean mark a limit, or a child's age, by what follows.
_EASTERN_AGE = re.compile(
    r"(?:\d\d[歳才살]|[3-7]0代)"
    r"(?! ?(?:以|未|から|まで|で[^す]|[↑差年児]|이상|미만|.{0,3}(?:[娘息母父]|の子)))"
)


def ages(posts: Sequence[Post]) -> list[ValuePath]:
    """Return the age band of each post's author; empty where the bio states no age."""
    find = _NUMBER.search
    return [_stated(bio[:MAX_READ_CHARS]) if (bio := post.author.bio) and find(bio) else () for post in posts]


@lru_cache(1 << 11)
def _stated(bio: str) -> ValuePath:
    """Return the band of the first number that is called an age, or else of the only bare number."""
    bare = []
    for number in _NUMBER.finditer(bio):
        years, (start, end) = int(number[0]), number.span()
        if years < MIN_AGE:
            continue
        before, after = bio[max(start - 16, 0) : start].lower(), bio[end : end + 16].lower()
        unit, clause_ends = _UNIT.match(after), _CLAUSE_ENDS.match(after) or after.startswith(" and ")
        if _EASTERN_AGE.match(bio, start) or ((unit or clause_ends) and _SAYS_AGE.search(before)):
            return age_band(years)
        # Not "mother of a 16 year old", nor "married for 20 years".
        if unit and (_CLAUSE_OPENS.search(before) or _ARTICLE.search(before)):
            return age_band(years)
        if clause_ends and years <= MAX_BARE_AGE and _CLAUSE_OPENS.search(before):
            bare.append(years)
    return age_band(bare[0]) if len(bare) == 1 else ()
