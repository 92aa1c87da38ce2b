"""Detects bursting words: terms that suddenly fill many people's posts, and so become topics.

Each term is watched by Page's CUSUM for a rise over its baseline, which is its usual share of the posts in
its language. The term's run, its posts since the rise began, is then compared with all before it by a
G-test. That asks for more evidence the less history there is, so no warm-up is needed. Rare terms are
forgotten by lossy counting (Manku and Motwani). Time is measured in posts, so the stream's speed has no
effect.
"""

from array import array
from collections import Counter, deque
from collections.abc import Sequence
from itertools import takewhile
from math import log
from statistics import mode

from msgspec import Struct

from trendtop.core.common.text import fold, key_of
from trendtop.core.common.words import MAX_TEXT_CHARS
from trendtop.core.enrich.topics.terms import Terms, is_laughter, spelled_terms, terms_of, whole_word
from trendtop.core.model.events import Post


class BurstThresholds(Struct, frozen=True):
    """Holds the thresholds that decide when a term bursts, what the burst is called, and when it ends."""

    min_rise: int = 6
    """How many times its baseline a term's share must be. Daily rhythms move a word by less."""
    min_log_likelihood: float = 15.0
    """The G-test's log-likelihood ratio. It is high because every term is tested at every use."""
    min_authors: int = 8
    """Fewer people than this are a conversation, not news."""
    min_name_share: float = 0.8
    """The share of a run's posts that must hold a term for it to name them all."""
    max_cusum: float = 30.0
    """Caps a burst's CUSUM, and so how long the burst outlives its story."""
    prune_every: int = 5000
    """Posts between prunings. A term that is used less often than this is forgotten."""
    decay: float = 0.95
    """The weight that history keeps at each pruning, so that baselines follow slow change."""
    max_languages: int = 200
    """Bounds memory, since a post can give any code. Further languages are counted together."""


THRESHOLDS = BurstThresholds()
_CUSUM_STEP = log(THRESHOLDS.min_rise)


class BurstInput(Struct, array_like=True, omit_defaults=True, gc=False):
    """Holds what the detector needs of a post. For a repost, only the original's language and terms."""

    language: str
    terms: Terms
    """Those of its text, and then that of its link if it has one."""
    text: str = ""
    author: str = ""
    """For a reply, the account that is answered: replies echo its words, so together they count once."""
    is_new: bool = False
    """Whether it is neither a repost nor an edit."""
    hidden: bool = False


def burst_input_of(post: Post, of_text: Terms) -> BurstInput | None:
    """Return what the detector needs, given the terms of the post's text; None for a repost with none."""
    if original := post.repost_of:
        return BurstInput(original.language, _with_link(of_text, original)) if original.text else None
    terms, author = _with_link(of_text, post), (post.reply_to or post).author.id
    return BurstInput(
        post.language, terms, post.text[:MAX_TEXT_CHARS], author, not post.replaces, post.hidden
    )


class _Term(Struct, gc=False):
    """Counts one term. `start` and `last` are the positions of its run's first and latest posts."""

    before: float
    """Posts that held the term before the present run."""
    start: int
    last: int
    run: int = 1
    """Posts that hold it in the present run."""
    cusum: float = _CUSUM_STEP


class _Burst(Struct, gc=False):
    """Follows a term that has burst, until its CUSUM falls to zero."""

    name: str
    """Empty for a hashtag or a link, which is a topic already."""
    baseline: float
    last: int
    cusum: float = THRESHOLDS.max_cusum


class _RecentPost(Struct, gc=False):
    """Keeps a post, to examine the run that it is part of."""

    language: "_LanguageCounts"
    position: int
    post: BurstInput


class _LanguageCounts:
    """Counts the terms of one language. Counted together, every word would burst as a country wakes."""

    def __init__(self) -> None:
        self.terms: dict[int, _Term] = {}
        self.bursts: dict[int, _Burst] = {}
        self._used_once: dict[int, int] = {}
        """The position of each new term's only use since the last pruning. Most terms get no further."""
        self.position = 0
        """The number of posts seen in this language."""
        self._origin = -1.0
        """The position at which history would start, if all of it had its full weight."""
        self._floor = 0.0
        """The most posts that a forgotten term can have had."""

    def count(self, terms: list[int]) -> list[int]:
        """Count one post's terms, and return those whose runs are now too dense for chance."""
        now, origin, known, first_use = self.position, self._origin, self.terms, self._used_once.setdefault
        excess, min_run = THRESHOLDS.min_rise - 1, THRESHOLDS.min_authors
        significant = []
        for key in terms:
            term = known.get(key)
            if term is None:
                if (first := first_use(key, now)) == now:
                    continue
                term = known[key] = _Term(self._floor, first, first)
            # This loop runs for every word, so `baseline` and `end_run` are written out.
            span = term.start - origin
            cusum = term.cusum - excess * (term.before + 1) / (span if span > 1 else 1) * (now - term.last)
            if cusum <= 0:
                term.before += term.run
                term.start = term.last = now
                term.run, term.cusum = 1, _CUSUM_STEP
                continue
            term.run += 1
            term.cusum, term.last = cusum + _CUSUM_STEP, now
            if term.run >= min_run and self.log_likelihood(term) >= THRESHOLDS.min_log_likelihood:
                significant.append(key)
        return significant

    def baseline(self, term: _Term) -> float:
        """Return the term's share of the posts before its run."""
        return (term.before + 1) / max(term.start - self._origin, 1)

    def log_likelihood(self, term: _Term) -> float:
        """Return the log-likelihood ratio of a rise at the run's start; 0 if the rise is too small."""
        # A run starts at a use of the term by definition, so that use is no evidence.
        seen, posts = term.run - 1, max(self.position - term.start, 1)
        baseline = self.baseline(term)
        if seen < THRESHOLDS.min_rise * baseline * posts:
            return 0.0
        earlier = term.before + 1
        pooled = (seen + earlier) / (posts + earlier / baseline)
        return seen * log(seen / posts / pooled) + earlier * log(baseline / pooled)

    def end_run(self, term: _Term) -> None:
        """Move the term's run into its history."""
        term.before += term.run
        term.start, term.run, term.cusum = self.position, 0, 0.0

    def cusum(self, burst: _Burst) -> float:
        """Return the burst's CUSUM now. It has fallen with every post since the term's last use."""
        return burst.cusum - (THRESHOLDS.min_rise - 1) * burst.baseline * (self.position - burst.last)

    def active_bursts(self, terms: list[int]) -> list[_Burst]:
        """Return the bursts that are under way among these terms."""
        bursts = self.bursts
        if not bursts or bursts.keys().isdisjoint(terms):
            return []
        return [bursts[key] for key in terms if key in bursts and self.cusum(bursts[key]) > 0]

    def forget(self, uses: Counter[int]) -> None:
        """Drop the terms that have no more than these uses, unless they are bursting."""
        for key in uses:
            self._used_once.pop(key, None)
        for key in (uses.keys() & self.terms.keys()) - self.bursts.keys():
            if self.terms[key].before + self.terms[key].run <= self._floor + uses[key]:
                del self.terms[key]

    def prune(self) -> None:
        """Drop ended bursts and rare terms, and let history decay."""
        now, decay = self.position, THRESHOLDS.decay
        for key, burst in list(self.bursts.items()):
            if self.cusum(burst) <= 0:
                del self.bursts[key]
                self.terms[key] = _Term(burst.baseline * (now - self._origin), now, now)
        self._floor += 1
        self._used_once = {}
        self.terms = {key: term for key, term in self.terms.items() if term.before + term.run > self._floor}
        for term in self.terms.values():
            if term.last < now - THRESHOLDS.prune_every or term.start < self._origin:
                self.end_run(term)
            term.before *= decay
        self._floor *= decay
        self._origin += (1 - decay) * (now - self._origin)


class BurstDetector:
    """Watches the posts of one stream, in order, and names the terms that are bursting in each."""

    def __init__(self) -> None:
        self._languages: dict[str, _LanguageCounts] = {}
        self._recent: deque[_RecentPost] = deque(maxlen=2 * THRESHOLDS.prune_every)
        self._posts = 0

    def observe(self, post: BurstInput) -> list[str]:
        """Count a post's terms if it is new, and return the names of the bursting ones."""
        if not post.is_new:
            return self.tag(post)
        language, terms = self._language(post), array("I", post.terms).tolist()
        language.position += 1
        self._posts += 1
        if self._posts % THRESHOLDS.prune_every == 0:
            for each in self._languages.values():
                each.prune()
        bursts = language.active_bursts(terms)
        # A story has one name: the other words of its posts ("felt", "shaking") are not counted.
        if not bursts and not post.hidden:
            self._recent.append(_RecentPost(language, language.position, post))
            if significant := language.count(terms):
                self._start_burst(significant, language)
                bursts = language.active_bursts(terms)
        for burst in bursts:
            burst.cusum = min(language.cusum(burst) + _CUSUM_STEP, THRESHOLDS.max_cusum)
            burst.last = language.position
        return _names(bursts)

    def tag(self, post: BurstInput) -> list[str]:
        """Return what `observe` does without counting the post, as befits one that was looked up."""
        return _names(self._language(post).active_bursts(array("I", post.terms).tolist()))

    def forget(self, posts: Sequence[Post]) -> None:
        """Drop the texts of some withdrawn posts, and the terms that no other post is known to have used."""
        texts = {post.text[:MAX_TEXT_CHARS] for post in posts}
        kept = (each for each in self._recent if each.post.text not in texts)
        self._recent = deque(kept, self._recent.maxlen)
        uses = Counter(array("I", b"".join(map(_with_link, terms_of([post.text for post in posts]), posts))))
        for language in self._languages.values():
            language.forget(uses)

    def _language(self, post: BurstInput) -> _LanguageCounts:
        code = post.language[:2].lower()
        if code not in self._languages and len(self._languages) >= THRESHOLDS.max_languages:
            code = ""
        return self._languages.get(code) or self._languages.setdefault(code, _LanguageCounts())

    def _start_burst(self, significant: list[int], language: _LanguageCounts) -> None:
        """Start a burst if many people are behind the longest run. Rings are told later, in the window."""
        trigger = max(significant, key=lambda key: language.terms[key].run)
        run = self._run_of(trigger, language)
        texts = [post.text for post in run]
        # Only a link's term is in no text. Like a tag, it is a topic already.
        spelled = spelled_terms(texts) if len(run) >= THRESHOLDS.min_authors else []
        names = {key: fold(spelling) for terms in spelled for key, spelling in terms.items()}
        if spelled and not is_laughter(names.get(trigger, "#")):
            counts = Counter(key for post in run for key in array("I", post.terms) if key in language.terms)
            min_count = THRESHOLDS.min_name_share * len(run)
            shared = [key for key, count in counts.items() if count >= min_count]
            best = max(shared, key=lambda key: _name_rank(names.get(key, "#"), language.terms[key], language))
            spelling = mode([terms[best] for terms in spelled if best in terms] or "#")
            name = "" if spelling[0] in "#$" else whole_word(spelling, texts, min_count)
            language.bursts[best] = _Burst(name, language.baseline(language.terms[best]), language.position)
            # Terms that owe at least half of their runs to this story must not start bursts of their own.
            for other, count in counts.items():
                if 2 * count >= language.terms[other].run:
                    language.end_run(language.terms[other])
        elif language.terms[trigger].run >= 2 * THRESHOLDS.min_authors:  # until then, more authors may join
            for key in significant:
                language.end_run(language.terms[key])

    def _run_of(self, key: int, language: _LanguageCounts) -> list[BurstInput]:
        """Return the posts in a term's run, one for each author."""
        start, packed = language.terms[key].start, array("I", [key]).tobytes()
        same_language = (post for post in reversed(self._recent) if post.language is language)
        since = (each.post for each in takewhile(lambda each: each.position >= start, same_language))
        # Searching the bytes is quick, but could match across two keys.
        found = (post for post in since if packed in post.terms and key in array("I", post.terms))
        return [*{post.author: post for post in found}.values()]


def _with_link(terms: Terms, post: Post) -> Terms:
    """Add the term for a post's link, if it has one, to those of its text."""
    return terms + array("I", [key_of(post.card.title) & 0xFFFF_FFFF]).tobytes() if post.card else terms


def _name_rank(name: str, term: _Term, language: _LanguageCounts) -> tuple[bool, float, float, int]:
    """Rank a term as a story's name: a tag or link first, then the term in most posts, then the rarest."""
    if language.log_likelihood(term) < THRESHOLDS.min_log_likelihood / 2 or is_laughter(name):
        return (False, 0.0, 0.0, 0)
    # A pair says more than either of its words, so it wins with slightly fewer posts.
    posts = term.run / THRESHOLDS.min_name_share if " " in name else term.run
    return (name[0] in "#$", posts, -term.before, len(name))


def _names(bursts: list[_Burst]) -> list[str]:
    return [burst.name for burst in bursts if burst.name] if bursts else []
