"""Judges how much a text reads like a report, whatever story it is in."""

import re
from typing import NamedTuple

from trendtop.core.analysis.storylines import vocabulary
from trendtop.core.analysis.storylines.words import LINK, LINK_OR_MENTION, prose_words, stem_keys
from trendtop.core.common.text import clean, fold

MIN_SENTENCE_WORDS = 9
"""A shorter text seldom says who did what."""
MAX_SEEN_WORDS = 22
"""A list shows about this much of a headline, so the story must be in there."""
MAX_PLAIN_TAGS = 2
"""Each further tag counts against a text."""
MIN_PILED_TAGS = 4
"""So many tags, if they outnumber the other words, are a pile and never a headline."""

_TAG = re.compile(r"[#＃]\w+|\$[A-Za-z]+")
_PLAIN_WORD = re.compile(r"\w+")
_PICTOGRAPH = re.compile(r"[\u2600-\u27bf\U0001f300-\U0001faff]")
_CUT_SHORT = re.compile(r"(?:…|\.\.\.|:)$")
_QUOTATION = re.compile(r'"[^"]*"|“[^”]*”')


class Wording(NamedTuple):
    """Holds what a text is worth as a headline."""

    words: frozenset[int]
    """The keys of its first words."""
    form: float
    """From 0, for a text that may never be a headline, to 1 for one that reads like a report."""


def headline_text(text: str) -> str:
    """Return a post's text as one safe line, without its links."""
    return " ".join(LINK.sub(" ", clean(text)).split())


def wording_of(text: str) -> Wording:
    """Judge a post's text as a headline."""
    words, line = prose_words(text), headline_text(text)
    prose, tags = _TAG.subn(" ", LINK_OR_MENTION.sub(" ", line))
    plain = max(len(words) - tags, 0)
    unfit = not (vocabulary.ADULT.isdisjoint(words) and vocabulary.OFFENSIVE.isdisjoint(words))
    if unfit or not plain or tags >= max(MIN_PILED_TAGS, plain):
        return Wording(frozenset(), 0.0)

    # A report may quote somebody who says "I", and "US" is a country.
    own_words = {fold(word) for word in _PLAIN_WORD.findall(_QUOTATION.sub(" ", prose)) if word != "US"}
    flaws = (
        len(own_words & vocabulary.PERSONAL)
        + 2 * len(own_words & vocabulary.PROMOTIONAL)
        + 2 * ("?" in prose or "？" in prose)
        + ("!" in prose or "！" in prose)
        + min(line.count("@"), 4) / 2
        + min(len(_PICTOGRAPH.findall(prose)), 4) / 2
        + max(tags - MAX_PLAIN_TAGS, 0) / 2
        + (line[:1].islower() or line[:1] == "@")
        + (2 * sum(map(str.isupper, prose)) > sum(map(str.isalpha, prose)))
        + (5 * sum(map(str.isdigit, prose)) > sum(map(str.isalpha, prose)))
        + bool(_CUT_SHORT.search(line)) / 2
    )
    variety = len(set(words)) / len(words)
    form = min(1, plain / MIN_SENTENCE_WORDS) ** 2 * min(1, variety / 0.75) ** 2 * 0.55 ** min(flaws, 8)
    return Wording(frozenset(stem_keys(words[:MAX_SEEN_WORDS])), form)
