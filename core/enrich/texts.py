"""Reads each distinct text of a batch once, for its topics, its sentiment, its sketch and its terms."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from trendtop.core.common.arrays import Indices
from trendtop.core.common.words import WordSpans
from trendtop.core.enrich.markup import prose_of
from trendtop.core.model.events import Post


class BatchTexts:
    """Holds the texts of some posts. A repost has its original's, and a popular one comes many times.

    Attributes
    ----------
    sources : list of Post
        For each post, the one that has its text: itself or its original.
    distinct : list of (text, language)
    order : shape (posts,)
        Each post's index into `distinct`, and so into `proses` and the texts of `words`.
    """

    def __init__(self, posts: Sequence[Post]) -> None:
        # Some sources give a repost's original by id alone, and put its text in the repost.
        self.sources = [
            original
            if (original := post.repost_of) and (original.text or original.card or original.topics)
            else post
            for post in posts
        ]
        numbers: dict[tuple[str, str], int] = {}
        order = [numbers.setdefault((source.text, source.language), len(numbers)) for source in self.sources]
        self.order: Indices = np.array(order, np.int64)
        self.distinct = [*numbers]

    @cached_property
    def proses(self) -> list[str]:
        """Return each distinct text without its links and mentions."""
        return [prose_of(text) for text, _ in self.distinct]

    @cached_property
    def links(self) -> Indices:
        """Count the links in each distinct text."""
        return np.array([text.count("://") if "/" in text else 0 for text, _ in self.distinct], np.int64)

    @cached_property
    def words(self) -> WordSpans:
        """Return the words of `proses`."""
        return WordSpans(self.proses)
