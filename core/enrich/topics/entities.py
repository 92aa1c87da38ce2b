"""Finds named entities in running text by their capital letters.

Most capitalised words are not names, so this is mostly about what to leave out.
"""

import re
from functools import cache, lru_cache, partial

from msgspec import Struct

from trendtop.core.common.text import fold
from trendtop.core.enrich.topics import name_words
from trendtop.core.model.tables import TABLES


class EntityThresholds(Struct, frozen=True):
    """Holds the thresholds that tell a name from a headline, an abbreviation or shouting."""

    max_words: int = 4
    """A longer run of capitalised words is a headline."""
    max_capitalised_ratio: int = 3
    """Capitalised words for each long lower-case one. A text with more is shouted or in Title Case."""
    min_letters: int = 3
    """A shorter word is an initial or a code, too ambiguous to be a name alone."""
    max_acronym_letters: int = 6
    """A longer word in capitals is shouted."""


THRESHOLDS = EntityThresholds()

_CAPITALS = "".join(filter(str.isupper, map(chr, [*range(0x530), *range(0x1E00, 0x1F00)])))
_LINKING_WORD = "|".join(name_words.LINKING_WORDS)
_REST_OF_WORD = r"\w*+(?:[-'’&]\w++)*+"
# The run's first letter opens the pattern, so that the regex engine can skip ahead to it. The second
# group is set in mid-sentence, and the third before a word in lower case.
_RUN = re.compile(
    rf"([{_CAPITALS}](?<![\w#＃$/.'’&-].)(?<=[\w,]( ).)?{_REST_OF_WORD}"
    rf"(?: (?:(?:{_LINKING_WORD}) )?[{_CAPITALS}]{_REST_OF_WORD})*+)(?!…|\.\w)(?=( )[a-z])?"
)
_LONG_LOWER_CASE_WORD = re.compile(r" [a-zß-ÿā-žа-яά-ώ]\w{3}")
_POSSESSIVE = re.compile(r"['’][sS]\b.*")
_CASED_SCRIPTS = re.compile(r"[\x20-\u052f\u1e00-\u1eff’]+")
_DRAWN_OUT = re.compile(r"(.)\1\1|(..)\2\2")


def entities_in(prose: str, language: str) -> list[str]:
    """Return the names in the result of `prose_of`, given its two-letter language code or ""."""
    runs = _RUN.findall(prose)
    if not runs:
        return []
    names = [*filter(None, map(_NAME_FINDERS.get(language, _NAME_FINDERS[""]), runs))]
    return names if names and not _mostly_capitals(prose, runs) else []


def _mostly_capitals(prose: str, runs: list[tuple[str, str, str]]) -> bool:
    """Tell whether a text is shouted or in Title Case, so that its capitals say nothing."""
    capitalised = len(runs)
    for run, _, _ in runs:
        capitalised += run.count(" ")
    if capitalised <= THRESHOLDS.max_words:
        return False
    # Headlines leave their short words in lower case.
    return capitalised > THRESHOLDS.max_capitalised_ratio * len(_LONG_LOWER_CASE_WORD.findall(prose))


def _name_in(language: str, match: tuple[str, str, str]) -> str:
    """Return the name in one match of `_RUN`, without filler at its ends; "" if it holds none."""
    run, mid_sentence, before_lower_case = match
    # German capitalises every noun; and only English has a word list full enough to trust a first word.
    lone_word_counts = language == "en" or (mid_sentence and language != "de")
    if " " not in run and (not lone_word_counts or run.lower() in _common_words()):
        return ""
    words = (_POSSESSIVE.sub("", run) if "'" in run or "’" in run else run).split(" ")
    run_length = len(words)
    if run_length > THRESHOLDS.max_words + 1 or not _CASED_SCRIPTS.fullmatch(run):
        return ""
    if language == "de" and not mid_sentence and not _is_lone_name(words[0]):
        return ""
    while words and _is_filler(words[0]) and not _opens_place_name(words):
        del words[0]
    while words and _is_filler(words[-1]):
        del words[-1]
    if len(words) == 1:
        return words[0] if lone_word_counts and run_length <= 2 and _is_lone_name(words[0]) else ""
    name = " ".join(words)
    if name.isupper() or len(words) > THRESHOLDS.max_words:
        return ""
    for word in words[1:-1]:
        if word not in name_words.LINKING_WORDS and _is_filler(word):
            return ""
    # Ordinary words are a name within a sentence ("White House"), and a label outside one ("Full Story").
    return name if mid_sentence or before_lower_case or any(map(_is_lone_name, words)) else ""


_NAME_FINDERS = {language: lru_cache(1 << 14)(partial(_name_in, language)) for language in ("en", "de", "")}


@lru_cache(1 << 13)
def _is_filler(word: str) -> bool:
    """Tell whether a word cannot start or end a name."""
    folded = fold(word).replace("’", "'")
    shouted = len(word) > 2 and word.isupper() and folded in _common_words()
    return (
        shouted or len(word) == 1 or folded in name_words.NEVER_IN_A_NAME or word in name_words.LINKING_WORDS
    )


def _opens_place_name(words: list[str]) -> bool:
    """Tell whether the leading article is part of the name, as in Los Angeles but not La Vida."""
    return len(words) > 1 and words[0].lower() in name_words.PLACE_ARTICLES and _is_lone_name(words[1])


@lru_cache(1 << 13)
def _is_lone_name(word: str) -> bool:
    """Tell whether a word is a name even with no capitalised word beside it."""
    folded, common, shortest = fold(word), _common_words(), THRESHOLDS.min_letters
    shouted = word.isupper() and len(word) > THRESHOLDS.max_acronym_letters
    if len(word) < shortest or folded in common or shouted or _DRAWN_OUT.search(folded):
        return False
    if not name_words.NOT_A_NAME_ALONE.isdisjoint((folded, folded.removesuffix("s"))):
        return False
    return word.isalnum() or not all(
        part in common or len(part) < shortest for part in re.split("[-'’]", folded)
    )


@cache
def _common_words() -> frozenset[str]:
    """Load the words that are usually written in lower case."""
    return frozenset((TABLES / "common_words.txt").read_text("utf-8").split())
