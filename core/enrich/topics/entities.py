"""Names in running text, found by their capitals.

Most capitalised words are no names, so this is mostly about what to leave out.
"""

import re
from functools import cache, lru_cache, partial

from trendtop.core.common.text import fold
from trendtop.core.enrich.topics.name_words import (
    LINKING_WORDS,
    NEVER_IN_A_NAME,
    NOT_A_NAME_ALONE,
    PLACE_ARTICLES,
)
from trendtop.core.model.tables import TABLES

LONGEST_NAME = 4
"""Words. A longer run of capitals is a headline."""

_CAPITALS = "".join(filter(str.isupper, map(chr, [*range(0x530), *range(0x1E00, 0x1F00)])))
_REST_OF_WORD = r"\w*+(?:[-'’&]\w++)*+"
# The run's first letter opens the pattern, so that the regex engine can skip ahead to it. The second
# group is set in mid-sentence, and the third before a word in lower case.
_RUN = re.compile(
    rf"([{_CAPITALS}](?<![\w#＃$/.'’&-].)(?<=[\w,]( ).)?{_REST_OF_WORD}"
    rf"(?: (?:(?:{'|'.join(LINKING_WORDS)}) )?[{_CAPITALS}]{_REST_OF_WORD})*+)(?!…|\.\w)(?=( )[a-z])?"
)
_LONG_LOWER_CASE_WORD = re.compile(r" [a-zß-ÿā-žа-яά-ώ]\w{3}")
_POSSESSIVE = re.compile(r"['’][sS]\b.*")
_CASED_SCRIPTS = re.compile(r"[\x20-\u052f\u1e00-\u1eff’]+")
_DRAWN_OUT = re.compile(r"(.)\1\1|(..)\2\2")


def entities_in(prose: str, language: str) -> list[str]:
    """The names in a text from which links and mentions were removed."""
    runs = _RUN.findall(prose)
    if not runs:
        return []
    names = [*filter(None, map(_NAMERS.get(language, _NAMERS[""]), runs))]
    return names if names and not _mostly_capitals(prose, runs) else []


def _mostly_capitals(prose: str, runs: list[tuple[str, str, str]]) -> bool:
    """Shouted or Title Cased, so that its capitals say nothing."""
    capitalised = len(runs)
    for run, _, _ in runs:
        capitalised += run.count(" ")
    if capitalised <= LONGEST_NAME:
        return False
    # Headlines leave their short words in lower case.
    return capitalised > 3 * len(_LONG_LOWER_CASE_WORD.findall(prose))


def _name_in(language: str, found: tuple[str, str, str]) -> str:
    run, mid_sentence, before_lower_case = found
    # German capitalises every noun; and only English has a word list full enough to trust a first word.
    lone_word_counts = language == "en" or (mid_sentence and language != "de")
    if " " not in run and (not lone_word_counts or run.lower() in _common_words()):
        return ""
    words = _POSSESSIVE.sub("", run).split(" ")
    whole = len(words)
    if whole > LONGEST_NAME + 1 or not _CASED_SCRIPTS.fullmatch(run):
        return ""
    if language == "de" and not mid_sentence and not _is_lone_name(words[0]):
        return ""
    while words and _is_filler(words[0]) and not _opens_place_name(words):
        del words[0]
    while words and _is_filler(words[-1]):
        del words[-1]
    if len(words) == 1:
        return words[0] if lone_word_counts and whole <= 2 and _is_lone_name(words[0]) else ""
    name = " ".join(words)
    if name.isupper() or len(words) > LONGEST_NAME:
        return ""
    if any(_is_filler(word) for word in words[1:-1] if word not in LINKING_WORDS):
        return ""
    # Ordinary words are a name within a sentence ("White House"), and a label outside one ("Full Story").
    return name if mid_sentence or before_lower_case or any(map(_is_lone_name, words)) else ""


_NAMERS = {language: lru_cache(1 << 14)(partial(_name_in, language)) for language in ("en", "de", "")}


def _is_filler(word: str) -> bool:
    folded = fold(word).replace("’", "'")
    shouted = len(word) > 2 and word.isupper() and folded in _common_words()
    return shouted or len(word) == 1 or folded in NEVER_IN_A_NAME or word in LINKING_WORDS


def _opens_place_name(words: list[str]) -> bool:
    """Los Angeles, but not La Vida."""
    return len(words) > 1 and words[0].lower() in PLACE_ARTICLES and _is_lone_name(words[1])


def _is_lone_name(word: str) -> bool:
    folded, common = fold(word), _common_words()
    if len(word) < 3 or folded in common or (word.isupper() and len(word) > 6):
        return False
    if (
        folded.removesuffix("s") in NOT_A_NAME_ALONE
        or folded in NOT_A_NAME_ALONE
        or _DRAWN_OUT.search(folded)
    ):
        return False
    return word.isalnum() or not all(part in common or len(part) < 3 for part in re.split("[-'’]", folded))


@cache
def _common_words() -> frozenset[str]:
    """Words that are usually written in lower case."""
    table = TABLES / "common_words.txt"
    return frozenset(table.read_text("utf-8").split())
