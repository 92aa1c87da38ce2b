"""Decides whether one post matches a query. Tracking and the search of the window both end here."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from trendtop.core.common.text import fold
from trendtop.core.model.events import ValuePath
from trendtop.core.model.query import AllOf, Not, Query, Term, Value, Words
from trendtop.core.wording.attributes import value_name

APOSTROPHES = "'’"
"""Either stands for the other, since keyboards differ."""
FIRST_UNSPACED_SCRIPT = "\u0e00"
"""Most scripts from here on have no spaces between words, so a word may begin and end anywhere."""

_ADDRESS = re.compile(r"[@/]|\w\.\w")
_TAG = re.compile(r"[#$][^\s*]+")


class Searchable:
    """Holds the parts of an original post that a query's words are looked for in.

    `prose` is its text without links and mentions, and then its link's title. `topics` are its topics' names.
    `addresses` gives its whole text, and its author as "@name"; it is called only if a term needs that.
    """

    __slots__ = ("_addresses", "_prose", "_topics")

    def __init__(self, prose: str, topics: Iterable[str], addresses: Callable[[], str]) -> None:
        self._prose, self._topics, self._addresses = fold(prose), topics, addresses

    def has(self, words: Words) -> bool:
        """Tell whether the post has a word, a phrase, a tag or a handle."""
        start, pattern, addressed = _compiled(words)
        if start in self._prose and pattern.search(self._prose):
            return True
        if addressed:
            return bool(pattern.search(fold(self._addresses())))
        if words.text[0] not in "#$":
            return False
        # A service may keep a post's tags apart from its text.
        tags = (fold(name) for name in self._topics if _TAG.fullmatch(name))
        return any(tag.startswith(words.text) if words.prefix else tag == words.text for tag in tags)


def holds(query: Query, test: Callable[[Term], bool]) -> bool:
    """Tell whether a query holds for a post, given a test of one term."""
    if isinstance(query, Term):
        return test(query)
    if isinstance(query, Not):
        return not holds(query.part, test)
    return (all if isinstance(query, AllOf) else any)(holds(part, test) for part in query.parts)


def is_address(words: Words) -> bool:
    """Tell whether a term may lie in a mention or a link, which are not part of the prose."""
    return bool(_ADDRESS.search(words.text))


@lru_cache(4096)
def has_value(term: Value, path: ValuePath) -> bool:
    """Tell whether a term names a value or one of its ancestors: `ca` and `canada` both name Ottawa's."""
    return bool(path) and term.value in map(fold, (*path, value_name(term.attribute, path[:1])))


@lru_cache(1024)
def _compiled(words: Words) -> tuple[str, re.Pattern[str], bool]:
    """Return a literal that every match holds, the pattern for folded text, and whether it is an address."""
    text = words.text
    opening = r"(?<!\w)" if text[0] < FIRST_UNSPACED_SCRIPT else ""
    closing = r"(?!\w)" if text[-1] < FIRST_UNSPACED_SCRIPT and not words.prefix else ""
    body = re.sub(f"[{APOSTROPHES}]", f"[{APOSTROPHES}]", r"\s+".join(map(re.escape, text.split())))
    return re.split(f"[ {APOSTROPHES}]", text)[0], re.compile(opening + body + closing), is_address(words)
