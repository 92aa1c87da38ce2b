"""An author's age band, where the profile states an age."""

import re
from collections.abc import Sequence
from functools import lru_cache

from trendtop.core.enrich.attributes.given import age_band
from trendtop.core.enrich.attributes.tokens import LONGEST_TEXT
from trendtop.core.model.events import Post, ValuePath

YOUNGEST = 13
OLDEST_BARE_NUMBER = 39
"""Above this, a number with no unit is more often a birth year or a shirt than an age."""

_NUMBER = re.compile(r"[1-7](?<![\dA-Za-z#$@_+:].)(?<!\d[-./,~•・ ].)\d(?!\d|[-./,:~•・]\d)")
_MARK = r"[^\w\s'’\"#$%+&@()↑↓⬆<>=*-]|[\n\r]"
_CLAUSE_OPENS = re.compile(rf"(?:^|{_MARK})\s*+$")
_CLAUSE_ENDS = re.compile(rf"[ \u3000]*+(?:$|{_MARK}|- )")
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
    find = _NUMBER.search
    return [_stated(bio[:LONGEST_TEXT]) if find(bio := post.author.bio) else () for post in posts]


@lru_cache(1 << 11)
def _stated(bio: str) -> ValuePath:
    bare = []
    number = _NUMBER.search(bio)
    while number:
        years, (start, end) = int(number[0]), number.span()
        before, after = bio[max(start - 16, 0) : start].lower(), bio[end : end + 16].lower()
        if years >= YOUNGEST:
            if _EASTERN_AGE.match(bio, start):
                return age_band(years)
            if _UNIT.match(after):
                # Not "mother of a 16 year old", nor "married for 20 years".
                if _CLAUSE_OPENS.search(before) or _SAYS_AGE.search(before) or _ARTICLE.search(before):
                    return age_band(years)
            elif _CLAUSE_ENDS.match(after) or after.startswith(" and "):
                if _SAYS_AGE.search(before):
                    return age_band(years)
                if years <= OLDEST_BARE_NUMBER and _CLAUSE_OPENS.search(before):
                    bare.append(years)
        number = _NUMBER.search(bio, end)
    return age_band(bare[0]) if len(bare) == 1 else ()
