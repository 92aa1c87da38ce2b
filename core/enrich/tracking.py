"""Gives the posts that match a tracked query its topic, as they arrive.

It takes two steps, since a post's author and attributes may be known only after its text has been read.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import TypeAlias

from trendtop.core.common.text import fold
from trendtop.core.enrich.matching import Searchable, has_value, holds
from trendtop.core.enrich.texts import BatchTexts
from trendtop.core.enrich.topics.extraction import ExtractedTopic, named_topics
from trendtop.core.model.batch import Batch
from trendtop.core.model.events import Post
from trendtop.core.model.query import Value, Words, terms_of
from trendtop.core.model.tracks import tracks_of

TermNumbers: TypeAlias = tuple[int, ...]
"""Lists the terms that hold for a post, by their places among those of all the tracked queries."""


class Tracker:
    """Matches posts against the values of `Settings.track`."""

    def __init__(self, track: Iterable[str]) -> None:
        self._tracks = [(named_topics([name])[0], query) for name, query in tracks_of(track).values()]
        self._terms = [*dict.fromkeys(term for _, query in self._tracks for term in terms_of(query))]
        self._words = [(at, term) for at, term in enumerate(self._terms) if isinstance(term, Words)]
        self._values = [(at, term) for at, term in enumerate(self._terms) if isinstance(term, Value)]
        self._topics = lru_cache(1 << 12)(self._topics_given)

    def terms_in(self, texts: BatchTexts, topics: Sequence[list[ExtractedTopic]]) -> list[TermNumbers | None]:
        """Return the tracked words in each post with these texts and topics; none if nothing is tracked.

        A repost that lacks its original gives None. It takes the original's topics if that ever comes.
        """
        if not self._tracks:
            return []
        found: list[TermNumbers | None] = []
        for source, text, own in zip(texts.sources, texts.order.tolist(), topics, strict=True):
            prose = f"{texts.proses[text]} | {source.card.title}" if source.card else texts.proses[text]
            post = Searchable(prose, [topic.name for topic in own], partial(_with_addresses, source))
            found.append(None if source.repost_of and not (source.text or own) else self._words_in(post))
        return found

    def terms_beside(self, handle: str, topics: Iterable[str]) -> TermNumbers:
        """Return the tracked words in what was learned of a post later: its author's handle, or topics."""
        return self._words_in(Searchable("", topics, lambda: f"@{handle}"))

    def topics_by_row(
        self, words: Sequence[TermNumbers | None], batch: Batch
    ) -> Iterator[tuple[int, list[ExtractedTopic]]]:
        """Yield the rows that match a query, with their tracked topics, given each row's tracked words."""
        asked = {term.attribute for _, term in self._values}
        columns = [column.tolist() for name, column in batch.values.items() if fold(name) in asked]
        of_values = [
            tuple(at for at, term in self._values if fold(name) == term.attribute and has_value(term, path))
            for name, path in (batch.vocabulary if columns else ())
        ]
        for row, terms in enumerate(words):
            if terms is not None:
                for column in columns:
                    terms += of_values[column[row]]
                if topics := self._topics(terms):
                    yield row, topics

    def _words_in(self, post: Searchable) -> TermNumbers:
        return tuple([at for at, words in self._words if post.has(words)])

    def _topics_given(self, terms: TermNumbers) -> list[ExtractedTopic]:
        held = {self._terms[at] for at in terms}
        return [topic for topic, query in self._tracks if holds(query, held.__contains__)]


def _with_addresses(post: Post) -> str:
    """Return a post's text, its card's link, its author, and the handles of those whom it mentions."""
    handles = [f"@{account.handle}" for account in (post.author, *(post.mentions or ()))]
    return " | ".join([post.text, post.card.url if post.card else "", *handles, f"@{post.author.id}"])
