"""Reads the text, topics, links and hashtags of each post in a batch. A repost has its original's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import Keys, keys_of
from trendtop.core.enrich.markup import first_link, handles_in, prose_of
from trendtop.core.enrich.sketches import sketches_of
from trendtop.core.enrich.texts import BatchTexts
from trendtop.core.enrich.topics.extraction import (
    ExtractedTopic,
    card_topics,
    distinct_topics,
    named_topics,
    topics_in,
)
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings


class PostContents(NamedTuple):
    """Holds what the posts of a batch say. Each field has one entry for each post."""

    texts: list[str]
    keys: Keys
    """The hash of the text without its links and mentions; 0 if nothing else is there."""
    topics: list[list[ExtractedTopic]]
    """The post's distinct topics."""
    links: Indices
    """How many links the post has."""
    hashtags: Indices
    """How many # signs its prose has."""
    sketches: NDArray[np.uint8]
    """See `sketches_of`."""
    link_keys: Keys
    """The hash of the first link's address; 0 if there is none."""


class ContentReader:
    """Finds the topics of posts, including their mentions if the settings ask for those."""

    def __init__(self, settings: Settings) -> None:
        self._mention_topics = settings.mention_topics

    def read(self, posts: Sequence[Post], read: BatchTexts) -> PostContents:
        """Return the contents of the posts, whose texts are `read`."""
        sources, proses, order = read.sources, read.proses, read.order
        texts = [source.text for source in sources]
        in_text = list(map(topics_in, proses, [language[:2] for _, language in read.distinct]))
        topics, links = [*map(in_text.__getitem__, order.tolist())], read.links[order]

        always = self._mention_topics
        for row, (post, source) in enumerate(zip(posts, sources, strict=True)):
            given = post.topics is not None or source.topics is not None
            if always or given or source.quote_of or source.card or source.tags or post.tags:
                topics[row] = self._all_topics(post, source, topics[row])
                if source.card:
                    texts[row] = texts[row] or source.card.title
                    links[row] = links[row] or 1
        topics = [each if len(each) < 2 else distinct_topics(each) for each in topics]
        keys = keys_of([prose.strip("|: \n") for prose in proses])[order]
        hashtags = np.array([prose.count("#") for prose in proses], np.int64)[order]
        link_keys, linking = np.zeros(len(posts), np.uint64), np.flatnonzero(links)
        link_keys[linking] = keys_of([_link_of(sources[row]) for row in linking.tolist()])
        return PostContents(texts, keys, topics, links, hashtags, sketches_of(read.words)[order], link_keys)

    def _all_topics(self, post: Post, source: Post, in_text: list[ExtractedTopic]) -> list[ExtractedTopic]:
        """Add the topics from outside the text to those in it. `source` is the post or its original."""
        given = source.topics if post.topics is None else post.topics
        topics = in_text + _attached(source) if given is None else named_topics([*given, *source.tags])
        if given is None and (quoted := source.quote_of):
            topics += topics_in(prose_of(quoted.text), quoted.language[:2]) + _attached(quoted)
        if post is not source:
            topics += named_topics(post.tags)
        if self._mention_topics:
            topics += named_topics(["@" + handle for handle in handles_in(source.text)])
        return topics


def _link_of(post: Post) -> str:
    return first_link(post.card.url if post.card else post.link or post.text)


def _attached(post: Post) -> list[ExtractedTopic]:
    """Return the topics that come with a post but are not in its text: its card's and its tags."""
    tags = named_topics(post.tags) if post.tags else []
    return card_topics(post.card, post.language[:2]) + tags if post.card else tags
