"""Words that suddenly fill many people's posts, and so become topics.

Each term is watched by Page's CUSUM for a rise to `RISE` times its usual share of the posts in its
language. The run of posts since the rise began is then compared with all before it by a G-test, which
asks for more evidence the less history there is: so no warm-up is needed. Rare terms are forgotten by
lossy counting (Manku and Motwani). Everything is measured in posts, so the stream's speed is of no account.
"""

from collections import Counter, deque
from itertools import takewhile
from math import log
from typing import NamedTuple

from msgspec import Struct

from trendtop.core.common.text import fold
from trendtop.core.enrich.topics.terms import LONGEST_TEXT, SHARED, says_nothing, terms_of, whole_name
from trendtop.core.model.events import Post

RISE = 6
EVIDENCE = 15.0
"""The log likelihood ratio at which a run is no longer chance."""
MIN_VOICES = 8
MIN_TEXTS = 3
EPOCH = 5000
"""Posts between prunings."""
KEPT = 0.95
"""The weight that history keeps at each pruning."""
MOST_LANGUAGES = 200

_STEP = log(RISE)
_MOST_CREDIT = 30.0
"""Bounds how long a burst outlives its story."""


class _Term(Struct, gc=False):
    before: float
    """Posts that held it before the present run."""
    start: int
    last: int
    run: int = 1
    credit: float = _STEP


class _Burst(Struct, gc=False):
    name: str
    """Empty for a hashtag or a link, which is a topic already."""
    usual: float
    last: int
    credit: float = _MOST_CREDIT


class _Heard(NamedTuple):
    language: "_Language"
    position: int
    voice: str
    text: str
    link: str


class _Language:
    """Terms are counted against their own language, or every word would burst as a country wakes."""

    def __init__(self) -> None:
        self.terms: dict[str, _Term] = {}
        self.bursts: dict[str, _Burst] = {}
        self.position = 0
        self._origin = -1.0
        """Where history would start, if all of it had its full weight."""
        self._floor = 0.0
        """The most posts that a forgotten term can have had."""

    def count(self, terms: dict[str, str]) -> list[str]:
        """Returns the terms whose runs are now too dense for chance."""
        now, origin, known = self.position, self._origin, self.terms
        ripe = []
        for name in terms:
            term = known.get(name)
            if term is None:
                known[name] = _Term(self._floor, now, now)
                continue
            credit = term.credit - (RISE - 1) * (term.before + 1) / max(term.start - origin, 1) * (
                now - term.last
            )
            if credit <= 0:
                term.before += term.run
                term.start, term.run, credit = now, 0, 0.0
            term.run += 1
            term.credit, term.last = credit + _STEP, now
            if term.run >= MIN_VOICES and self.evidence(term) >= EVIDENCE:
                ripe.append(name)
        return ripe

    def usual(self, term: _Term) -> float:
        return (term.before + 1) / max(term.start - self._origin, 1)

    def evidence(self, term: _Term) -> float:
        # A run starts at a sighting by definition, so that one is no evidence.
        seen, posts = term.run - 1, max(self.position - term.start, 1)
        usual = self.usual(term)
        if seen < RISE * usual * posts:
            return 0.0
        earlier = term.before + 1
        pooled = (seen + earlier) / (posts + earlier / usual)
        return seen * log(seen / posts / pooled) + earlier * log(usual / pooled)

    def end_run(self, term: _Term) -> None:
        term.before += term.run
        term.start, term.run, term.credit = self.position, 0, 0.0

    def credit(self, burst: _Burst) -> float:
        return burst.credit - (RISE - 1) * burst.usual * (self.position - burst.last)

    def prune(self) -> None:
        for name, burst in list(self.bursts.items()):
            if self.credit(burst) <= 0:
                del self.bursts[name]
                self.terms[name] = _Term(
                    burst.usual * (self.position - self._origin), self.position, self.position
                )
        self._floor += 1
        self.terms = {name: term for name, term in self.terms.items() if term.before + term.run > self._floor}
        for term in self.terms.values():
            if term.last < self.position - EPOCH or term.start < self._origin:
                self.end_run(term)
            term.before *= KEPT
        self._floor *= KEPT
        self._origin += (1 - KEPT) * (self.position - self._origin)


class Bursts:
    def __init__(self) -> None:
        self._languages: dict[str, _Language] = {}
        self._heard: deque[_Heard] = deque(maxlen=2 * EPOCH)
        self._posts = 0

    def observe(self, post: Post) -> None:
        """Count a post's words, and add those that are bursting to its tags."""
        language, terms = self._language(post), _terms(post)
        language.position += 1
        self._posts += 1
        if self._posts % EPOCH == 0:
            for each in self._languages.values():
                each.prune()
        bursts = _bursts_among(terms, language)
        # A story has one name: the other words of its posts ("felt", "shaking") are not counted.
        if not bursts and not post.hidden:
            # The answers to one account echo its words, so together they are one voice.
            voice = (post.reply_to or post).author.id
            self._heard.append(
                _Heard(language, language.position, voice, post.text[:LONGEST_TEXT], _link(post))
            )
            if ripe := language.count(terms):
                self._judge(ripe, language)
                bursts = _bursts_among(terms, language)
        for burst in bursts:
            burst.credit, burst.last = min(language.credit(burst) + _STEP, _MOST_CREDIT), language.position
        _tag(post, bursts)

    def stamp(self, post: Post) -> None:
        """Tag a post without counting it: it is reposted or edited, and was not written just now."""
        language = self._language(post)
        if language.bursts:
            _tag(post, _bursts_among(_terms(post), language))

    def _language(self, post: Post) -> _Language:
        code = post.language[:2].lower()
        if code not in self._languages and len(self._languages) >= MOST_LANGUAGES:
            code = ""
        return self._languages.get(code) or self._languages.setdefault(code, _Language())

    def _judge(self, ripe: list[str], language: _Language) -> None:
        """Start a burst if many people are behind the densest run, in words of their own."""
        trigger = max(ripe, key=lambda name: language.terms[name].run)
        story = self._story(trigger, language)
        texts = [heard.text for heard, _ in story]
        holders = Counter(name for _, terms in story for name in terms if name in language.terms)
        # "Earthquake!" is typed alike by many; a whole sentence is pasted.
        varied = len({tuple(terms) for _, terms in story}) >= MIN_TEXTS or len(holders) <= MIN_TEXTS
        if len(story) >= MIN_VOICES and varied and not says_nothing(trigger):
            shared = [name for name, count in holders.items() if count >= SHARED * len(story)]
            best = max(shared, key=lambda name: _fitness(name, language))
            spellings = Counter(terms[best] for _, terms in story if best in terms)
            name = "" if _is_topic(best) else whole_name(spellings.most_common(1)[0][0], texts)
            language.bursts[best] = _Burst(name, language.usual(language.terms[best]), language.position)
            for other, count in holders.items():
                if 2 * count >= language.terms[other].run:
                    language.end_run(language.terms[other])
        elif language.terms[trigger].run >= 2 * MIN_VOICES:  # until then, more voices may join
            for name in ripe:
                language.end_run(language.terms[name])

    def _story(self, name: str, language: _Language) -> list[tuple[_Heard, dict[str, str]]]:
        """The posts of a term's run, one for each voice."""
        start = language.terms[name].start
        same_language = (heard for heard in reversed(self._heard) if heard.language is language)
        story = {}
        for heard in takewhile(lambda heard: heard.position >= start, same_language):
            if name == heard.link or name in fold(heard.text).replace("’", "'"):
                terms = terms_of(heard.text) | ({heard.link: ""} if heard.link else {})
                if name in terms:
                    story[heard.voice] = (heard, terms)
        return list(story.values())


def _link(post: Post) -> str:
    return f"#{post.card.title}" if post.card else ""


def _terms(post: Post) -> dict[str, str]:
    terms = terms_of(post.text)
    if post.card:
        terms[_link(post)] = ""
    return terms


def _is_topic(name: str) -> bool:
    return name[0] in "#$"


def _fitness(name: str, language: _Language) -> tuple[bool, float, float, int]:
    """To name a story: a topic that it has already, else the term in most of its posts, else the rarest."""
    term = language.terms[name]
    if language.evidence(term) < EVIDENCE / 2 or says_nothing(name):
        return (False, 0.0, 0.0, 0)
    return (_is_topic(name), term.run / SHARED if " " in name else term.run, -term.before, len(name))


def _bursts_among(terms: dict[str, str], language: _Language) -> list[_Burst]:
    bursts = language.bursts
    return [bursts[name] for name in terms if name in bursts and language.credit(bursts[name]) > 0]


def _tag(post: Post, bursts: list[_Burst]) -> None:
    if names := [burst.name for burst in bursts if burst.name]:
        post.tags = [*post.tags, *names]
