"""Gives the posts that match a tracked query its topic, as they arrive."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from trendtop.core.common.text import fold
from trendtop.core.enrich.matching import Searchable, has_value, holds
from trendtop.core.enrich.topics.extraction import ExtractedTopic, named_topics
from trendtop.core.model.events import Post, ValuePath
from trendtop.core.model.query import Term, Words
from trendtop.core.model.tracks import tracks_of

PostValues: TypeAlias = Mapping[str, Sequence[ValuePath]]
"""For each attribute, the value of each post in a batch."""


class Tracker:
    """Matches posts against the values of `Settings.track`. It is false if there are none."""

    def __init__(self, track: Iterable[str]) -> None:
        self._tracks = [(named_topics([name])[0], query) for name, query in tracks_of(track).values()]

    def __bool__(self) -> bool:
        return bool(self._tracks)

    def topics_of(
        self, source: Post, prose: str, topics: list[ExtractedTopic], values: PostValues, row: int
    ) -> list[ExtractedTopic]:
        """Return the tracked topics of the post in a `row` of `values`, given its other topics.

        `source` is the post or, for a repost, its original, and `prose` is `prose_of` its text.
        """
        if source.repost_of and not (source.text or topics):
            return []  # It takes its original's topics if that ever comes.
        addresses: Callable[[], str] = partial(_with_addresses, source)
        titled = f"{prose} | {source.card.title}" if source.card else prose
        post = Searchable(titled, [topic.name for topic in topics], addresses)

        def test(term: Term) -> bool:
            if isinstance(term, Words):
                return post.has(term)
            return any(has_value(term, values[name][row]) for name in values if fold(name) == term.attribute)

        return [topic for topic, query in self._tracks if holds(query, test)]


def _with_addresses(post: Post) -> str:
    """Return a post's text, its card's link, its author, and the handles of those whom it mentions."""
    handles = [f"@{account.handle}" for account in (post.author, *(post.mentions or ()))]
    return " | ".join([post.text, post.card.url if post.card else "", *handles, f"@{post.author.id}"])
