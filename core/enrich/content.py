"""What each post of a batch says. A repost says what its original does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import Keys, keys_of
from trendtop.core.enrich.topics.extraction import (
    Found,
    Tracker,
    card_topics,
    handles_in,
    named_topics,
    prose_of,
    topics_in,
)
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings


class PostContents(NamedTuple):
    """An entry for each post."""

    texts: list[str]
    keys: Keys
    """Of the text without its links and mentions; 0 if nothing else is there."""
    topics: list[list[Found]]
    links: Indices
    hashtags: Indices


class ContentReader:
    def __init__(self, settings: Settings) -> None:
        self._tracker = Tracker(settings.track) if settings.track else None
        self._mention_topics = settings.mention_topics

    def read(self, posts: Sequence[Post]) -> PostContents:
        # Some sources give a repost's original by id alone, and put its text in the repost.
        sources = [
            original
            if (original := post.repost_of) and (original.text or original.card or original.topics)
            else post
            for post in posts
        ]
        texts = [source.text for source in sources]
        # A popular post comes many times in one batch, and is read once.
        numbers: dict[tuple[str, str], int] = {}
        order = [numbers.setdefault((source.text, source.language), len(numbers)) for source in sources]
        proses = [prose_of(text) for text, _ in numbers]
        found = list(map(topics_in, proses, [language[:2] for _, language in numbers]))
        topics = [found[number] for number in order]
        links = np.array([text.count("://") for text, _ in numbers], np.int64)[order]

        always = self._tracker is not None or self._mention_topics
        for row, (post, source) in enumerate(zip(posts, sources, strict=True)):
            given = post.topics is not None or source.topics is not None
            if always or given or source.quote_of or source.card or source.tags or post.tags:
                topics[row] = self._beyond_the_text(post, source, topics[row], proses[order[row]])
                if source.card:
                    texts[row] = texts[row] or source.card.title
                    links[row] = links[row] or 1
        return PostContents(
            texts,
            keys_of([prose.strip("|: \n") for prose in proses])[order],
            [
                each if len(each) < 2 else list({topic.key: topic for topic in each}.values())
                for each in topics
            ],
            links,
            np.array([prose.count("#") for prose in proses], np.int64)[order],
        )

    def _beyond_the_text(self, post: Post, source: Post, in_text: list[Found], prose: str) -> list[Found]:
        given = source.topics if post.topics is None else post.topics
        topics = in_text + _attached(source) if given is None else named_topics([*given, *source.tags])
        if given is None and (quoted := source.quote_of):
            in_quoted = topics_in(prose_of(quoted.text), quoted.language[:2])
            topics += in_quoted + _attached(quoted)
        if post is not source:
            topics += named_topics(post.tags)
        if self._mention_topics:
            topics += named_topics(["@" + handle for handle in handles_in(source.text)])
        if self._tracker:
            topics += self._tracker.find(f"{prose} | {source.card.title}" if source.card else prose)
        return topics


def _attached(post: Post) -> list[Found]:
    """The topics that come with a post, but not in its text."""
    tags = named_topics(post.tags) if post.tags else []
    return card_topics(post.card, post.language[:2]) + tags if post.card else tags
