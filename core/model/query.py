"""Reads the query language of `posts --match`, `--track` and the console's search (docs/posts.md)."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from trendtop.core.common.errors import SettingsError
from trendtop.core.common.text import fold
from trendtop.core.model.attributes import BUILT_IN, PRIVATE, SPORTS

MAX_QUERY_CHARS = 1000
MAX_DEPTH = 20
"""Of brackets and minus signs, one within another."""
NEVER_SEARCHED = PRIVATE | {"interest", *SPORTS}
"""These are inferred from what an account is or does, so a list of posts with one would tell it."""

_SHORT_NAMES = {"lang": "language"}
_QUOTES = '"“”„'
_TOKEN = re.compile(
    rf"""[()] | -(?=[^\s)])
    | (?:(?!https?:)(?P<attribute>[^\W\d][\w-]*+):(?=[^\s()/]))?
      (?: [{_QUOTES}](?P<phrase>[^{_QUOTES}]*)(?P<closed>[{_QUOTES}]\*?)? | (?P<word>[^\s()]+) )""",
    re.VERBOSE,
)
_KEYWORDS = ("OR", "AND")
_CONTEXT_CHARS = 24


class Words(Struct, frozen=True):
    """Asks for a word, a tag, a handle or a phrase. `text` is folded, with single spaces."""

    text: str
    prefix: bool = False
    """Whether its last word may go on."""


class Value(Struct, frozen=True):
    """Asks for an attribute's value, at any level of its hierarchy. Both names are folded."""

    attribute: str
    value: str


class Not(Struct, frozen=True):
    """Asks for what its part does not match."""

    part: "Query"


class AllOf(Struct, frozen=True):
    """Asks for what every part matches. With no parts, that is every post."""

    parts: tuple["Query", ...] = ()


class AnyOf(Struct, frozen=True):
    """Asks for what at least one part matches."""

    parts: tuple["Query", ...]


Term: TypeAlias = Words | Value
Query: TypeAlias = Term | Not | AllOf | AnyOf


class QueryError(SettingsError):
    """Raised for a malformed query. The message marks the place with >>>."""


def parse_query(text: str) -> Query:
    """Read a query. `OR` joins its two neighbours, and everything else must all hold.

    Raises `QueryError`.

    >>> parse_query("delay* -train")
    AllOf(parts=(Words(text='delay', prefix=True), Not(part=Words(text='train', prefix=False))))
    """
    return _Parser(text, phrases=False).whole()


def parse_with_phrases(text: str) -> Query:
    """Read a query in which bare words that stand together are one phrase, unless `AND` parts them."""
    return _Parser(text, phrases=True).whole()


def with_words_apart(text: str) -> str:
    """Rewrite a query so that `parse_with_phrases` reads it as `parse_query` does."""
    for left, right in reversed([*pairwise(_tokens(text))]):
        if left.is_bare and right.is_bare:
            text = f"{text[: right.start]}AND {text[right.start :]}"
    return text


def has_operators(text: str) -> bool:
    """Tell whether a text is plainly meant as a query. Brackets and colons alone also occur in phrases."""
    tokens = _tokens(text)
    return any(
        token.phrase is not None
        or token.text in _KEYWORDS
        or (token.text == "-" and token.word is None)
        or (len(token.text) > 1 and token.text.endswith("*"))
        or (token.text[0] in "#@" and token.text[1:] and len(tokens) > 1)
        or token.attribute in (*BUILT_IN, *NEVER_SEARCHED)
        for token in tokens
    )


def terms_of(query: Query) -> Iterator[Term]:
    """Yield a query's words and values, those that it excludes too."""
    if isinstance(query, Term):
        yield query
    else:
        for part in [query.part] if isinstance(query, Not) else query.parts:
            yield from terms_of(part)


class _Token(NamedTuple):
    """Holds a bracket, a minus sign or a term. A term has a `word` or else a quoted `phrase`."""

    text: str
    start: int
    attribute: str
    word: str | None
    phrase: str | None
    closed: bool

    @property
    def is_bare(self) -> bool:
        plain = self.word and not (self.attribute or self.word[0] in "#@" or self.word.endswith("*"))
        return bool(plain) and self.text not in _KEYWORDS


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        name = fold(match["attribute"] or "")
        parts = _SHORT_NAMES.get(name, name), match["word"], match["phrase"], bool(match["closed"])
        tokens.append(_Token(match[0], match.start(), *parts))
    return tokens


class _Parser:
    """Reads tokens by recursive descent. With `phrases`, it joins the bare words that stand together."""

    def __init__(self, text: str, *, phrases: bool) -> None:
        if len(text) > MAX_QUERY_CHARS:
            raise QueryError(f"a query may have {MAX_QUERY_CHARS:,} characters, and this has {len(text):,}")
        self._text, self._phrases = text, phrases
        self._left = _tokens(text)[::-1]

    def whole(self) -> Query:
        query = self._all(0)
        if self._left:
            raise self._error(self._left[-1], "this bracket was never opened")
        return query

    def _next_is(self, *texts: str) -> bool:
        return bool(self._left) and self._left[-1].text in texts

    def _all(self, depth: int) -> Query:
        parts: list[Query] = []
        while self._left and not self._next_is(")"):
            parts.append(self._any(self._left.pop() if parts and self._next_is("AND") else None, depth))
        return parts[0] if len(parts) == 1 else AllOf(tuple(parts))

    def _any(self, after: _Token | None, depth: int) -> Query:
        parts = [self._one(after, depth)]
        while self._next_is("OR"):
            parts.append(self._one(self._left.pop(), depth))
        return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))

    def _one(self, after: _Token | None, depth: int, *, alone: bool = False) -> Query:
        """Read a term, a bracket or an exclusion. `after` is the operator that calls for it, if any."""
        if after and (not self._left or self._next_is(")", *_KEYWORDS)):
            raise self._error(after, f"{after.text} needs a word after it")
        token = self._left.pop()
        if depth > MAX_DEPTH:
            raise self._error(token, f"this lies more than {MAX_DEPTH} brackets deep")
        if token.text in _KEYWORDS:
            raise self._error(token, f"{token.text} needs a word before it")
        if token.text == "-" and token.word is None:
            return Not(self._one(token, depth + 1, alone=True))
        if token.text != "(":
            return self._term(token, joining=self._phrases and not alone)
        if self._next_is(")"):
            raise self._error(token, "these brackets are empty")
        inner = self._all(depth + 1)
        if not self._left:
            raise self._error(token, "this bracket is never closed")
        self._left.pop()
        return inner

    def _term(self, token: _Token, *, joining: bool) -> Term:
        if token.attribute in NEVER_SEARCHED:
            raise self._error(token, f"{token.attribute} is private to an account, and cannot be searched")
        if token.phrase is not None and not token.closed:
            raise self._error(token, "this quote is never closed")
        text, prefix = token.phrase or (token.word or "").removesuffix("*"), token.text.endswith("*")
        while joining and token.is_bare and self._left and self._left[-1].is_bare:
            text += " " + self._left.pop().text
        if token.word and ("*" in text or not text):
            raise self._error(token, "* may only end a word, as in delay*")
        if token.word and text[-1] in _QUOTES:
            raise self._error(token, "this word ends in a quote that was never opened")
        if token.word and text in ("-", "#", "@"):
            raise self._error(token, f"{text} needs a word right after it")
        if token.word and text.endswith(":") and fold(text[:-1]) in (*BUILT_IN, *_SHORT_NAMES):
            raise self._error(token, f"{text} needs a value right after it")
        if not (text := " ".join(fold(text).split())):
            raise self._error(token, "these quotes are empty")
        if token.attribute and prefix:
            raise self._error(token, "a value is matched whole, without *")
        return Value(token.attribute, text) if token.attribute else Words(text, prefix)

    def _error(self, token: _Token, problem: str) -> QueryError:
        before, rest = self._text[: token.start], self._text[token.start :]
        before = "…" + before[-_CONTEXT_CHARS:] if len(before) > _CONTEXT_CHARS else before
        rest = rest[:_CONTEXT_CHARS] + "…" if len(rest) > _CONTEXT_CHARS else rest
        return QueryError(f"{problem}, at character {token.start + 1} of the query: {before}>>>{rest}")
