"""What a text is about: its hashtags, cashtags, names, shared link and tracked phrases."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import Struct

from trendtop.core.common.hashing import key_of
from trendtop.core.common.text import fold
from trendtop.core.enrich.topics.entities import entities_in
from trendtop.core.model.events import Card
from trendtop.core.model.topics import MAX_TOPIC_CHARS, TopicKind, topic_name

_REMEMBERED = 1 << 13

# `\w` leaves out the combining marks that Thai and the Indic scripts spell with.
_MARKS = "".join(
    mark for mark in map(chr, range(0x300, 0x3100)) if unicodedata.category(mark) in ("Mn", "Mc")
)
_HASHTAG = re.compile(rf"#(?<![\w&/#].)[\d_]*+[^\W\d_][\w{_MARKS}\u200c\u200d・]*+(?!…)")
_CASHTAG = re.compile(r"\$(?<![\w$].)[A-Za-z]{1,6}+(?:[._][A-Za-z]{1,2}\b)?+(?![\w…])")
_HANDLE = re.compile(r"@(?<![A-Za-z0-9_/].)([A-Za-z0-9_]+)")
_MENTION = re.compile(r"@[A-Za-z0-9_]+")
_LINK = re.compile(r"https?://\S*")
_BARE_LINK = re.compile(r"pic\.twitter\.com/\S*")
_WITHOUT_CAPITALS = frozenset({"ar", "fa", "hi", "ja", "ko", "th", "ur", "zh"})
_FIRST_UNSPACED_SCRIPT = "\u0e00"


class Found(Struct, frozen=True, gc=False):
    key: int
    spelling: int
    kind: int
    name: str


def handles_in(text: str) -> list[str]:
    return _HANDLE.findall(text) if "@" in text else []


def prose_of(text: str) -> str:
    """The text with a bar for each link and mention, so that the next word opens a sentence."""
    # Apart, each pattern opens with a literal, which the regex engine finds far sooner.
    if "/" in text:
        text = _LINK.sub("|", text)
        if "/" in text:
            text = _BARE_LINK.sub("|", text)
    return _MENTION.sub("|", text) if "@" in text else text


def topics_in(prose: str, language: str) -> list[Found]:
    topics = [] if language in _WITHOUT_CAPITALS else [*map(_entity, entities_in(prose, language))]
    if "#" in prose or "＃" in prose:
        topics += map(_tag, _HASHTAG.findall(prose.replace("＃", "#")))
    if "$" in prose:
        topics += map(_tag, _CASHTAG.findall(prose))
    return topics


def named_topics(names: Iterable[str]) -> list[Found]:
    return [
        _named(name, TopicKind.TAG if name[0] in "#$" else TopicKind.GIVEN) for name in names if name.strip()
    ]


def card_topics(card: Card, language: str) -> list[Found]:
    """The link, under its title, and the names in that title."""
    title = " ".join(card.title.split())
    if not title:
        return []
    names = list(map(_entity, entities_in(title, language)))
    if title.count(" ") < 2 and title.isascii():
        # A site's own name heads all its pages, which are not one topic.
        title += f" ({card.url.partition('://')[2]})"
    return [*names, _named(title, TopicKind.LINK)]


class Tracker:
    """Finds tracked phrases, as whole words in the scripts that have spaces."""

    def __init__(self, phrases: Sequence[str]) -> None:
        self._patterns = [(self._pattern(topic.name), topic) for topic in named_topics(phrases)]

    def find(self, text: str) -> list[Found]:
        folded = fold(text)
        return [topic for pattern, topic in self._patterns if pattern.search(folded)]

    @staticmethod
    def _pattern(phrase: str) -> re.Pattern[str]:
        folded = fold(phrase)
        opening = r"(?<!\w)" if folded[0] < _FIRST_UNSPACED_SCRIPT else ""
        closing = r"(?!\w)" if folded[-1] < _FIRST_UNSPACED_SCRIPT else ""
        return re.compile(opening + r"\s+".join(map(re.escape, folded.split())) + closing)


@lru_cache(maxsize=_REMEMBERED)
def _tag(spelled: str) -> Found:
    return _found(spelled, TopicKind.TAG)


@lru_cache(maxsize=_REMEMBERED)
def _entity(name: str) -> Found:
    return _found(name, TopicKind.ENTITY)


@lru_cache(maxsize=_REMEMBERED)
def _named(spelled: str, kind: TopicKind) -> Found:
    return _found(topic_name(spelled), kind)


def _found(name: str, kind: TopicKind) -> Found:
    name = name[:MAX_TOPIC_CHARS].rstrip()
    return Found(key_of(fold(name)), key_of(name) & 0xFFFFFFFF, kind.value, name)
