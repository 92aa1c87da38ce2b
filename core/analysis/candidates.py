"""The topics with enough authors to be ranked, and those authors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Floats, Indices, Mask, bounds_of, group_sums, ranges, run_starts
from trendtop.core.common.hashing import Keys
from trendtop.core.model.topics import TopicKind
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT

FEWEST_AUTHORS = 10
POSTS_PER_AUTHOR_NEEDED = 10_000
TEXTS_FOR_AN_ENTITY = 3


def authors_needed(posts: int) -> int:
    """The paper's 50 at its full window, and fewer in a smaller one."""
    return max(FEWEST_AUTHORS, posts // POSTS_PER_AUTHOR_NEEDED)


@dataclass(frozen=True)
class Candidates:
    """Topics in the order of their keys, with their links and their authors end to end."""

    window: Window
    keys: Keys
    link_bounds: Indices
    links: Indices
    """Places in `window.links`, in no order within a topic."""
    bounds: Indices
    slots: NDArray[np.int32]
    """Each topic's distinct authors, ascending."""
    first_rows: Indices
    latest_rows: Indices
    """Beside `slots`: the author's first and latest posts on the topic."""

    @classmethod
    def gather(cls, window: Window, topic_slots: Indices) -> Self:
        topic_slots = topic_slots[np.argsort(window.topics.keys[topic_slots])]
        numbers = np.full(len(window.topics.keys), -1, np.int32)
        numbers[topic_slots] = np.arange(len(topic_slots))
        topics = numbers[window.links["slot"]]
        links = np.flatnonzero(topics >= 0)
        rows = window.link_rows(links)
        pairs = topics[links].astype(np.int64) << 32 | window.posts["slot"][rows]
        order = np.argsort(pairs)
        pairs, rows = pairs[order], rows[order]
        starts = np.flatnonzero(run_starts(pairs))
        pairs = pairs[starts]
        return cls(
            window=window,
            keys=window.topics.keys[topic_slots],
            link_bounds=bounds_of(window.topics.counts[topic_slots]),
            links=links[order],
            bounds=np.searchsorted(pairs, np.arange(len(topic_slots) + 1) << 32),
            slots=pairs.astype(np.int32),
            first_rows=np.minimum.reduceat(rows, starts),
            latest_rows=np.maximum.reduceat(rows, starts),
        )

    @classmethod
    def find(cls, window: Window, min_authors: int, tracked: Keys) -> Self:
        """Those with enough authors, and the tracked ones whatever their size."""
        enough_posts = window.topics.counts >= min_authors
        enough_posts[window.topics.find(tracked)] = True
        enough_posts[NO_SLOT] = False
        found = cls.gather(window, np.flatnonzero(enough_posts))
        real = (found.kinds != TopicKind.ENTITY) | (found.voices("text")[0] >= TEXTS_FOR_AN_ENTITY)
        return found.only(((found.authors >= min_authors) & real) | np.isin(found.keys, tracked))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def authors(self) -> Indices:
        return np.diff(self.bounds)

    @cached_property
    def posts(self) -> Indices:
        return np.diff(self.link_bounds)

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        return np.minimum.reduceat(self.window.links["kind"][self.links], self.link_bounds[:-1])

    @cached_property
    def topic_of(self) -> Indices:
        """Beside `slots`."""
        return np.repeat(np.arange(len(self)), self.authors)

    def only(self, kept: Mask) -> Self:
        if kept.all():
            return self
        links = ranges(self.link_bounds[:-1][kept], self.link_bounds[1:][kept])
        authors = np.repeat(kept, self.authors)
        return type(self)(
            self.window,
            self.keys[kept],
            bounds_of(self.posts[kept]),
            self.links[links],
            bounds_of(self.authors[kept]),
            self.slots[authors],
            self.first_rows[authors],
            self.latest_rows[authors],
        )

    def voices(self, of: str | Keys) -> tuple[Indices, Floats]:
        """How many different keys each topic's authors have, and the effective number, 1 / Σ share².

        The keys are a column's, in each author's latest post, or are given beside `slots`.
        """
        keys = self.window.posts[of][self.latest_rows] if isinstance(of, str) else of
        # A topic's number and the top of the hash fit one word, which sorts quickest.
        pairs = np.sort(self.topic_of << 36 | (keys >> np.uint64(28)).view(np.int64))
        starts = np.flatnonzero(run_starts(pairs))
        runs, bounds = np.diff(starts, append=len(pairs)), np.searchsorted(starts, self.bounds)
        return np.diff(bounds), self.authors**2 / np.maximum(group_sums(runs**2, bounds), 1)

    def members(self, topic: int) -> slice:
        """A topic's part of `slots`."""
        return slice(self.bounds[topic], self.bounds[topic + 1])

    def rows(self, topic: int) -> Indices:
        """Its posts, in order of arrival."""
        return np.sort(self.window.link_rows(self._links_of(topic)))

    def name(self, topic: int) -> str:
        """Its commonest spelling."""
        window, links = self.window, self._links_of(topic)
        spellings = window.links["spelling"][links]
        distinct, counts = np.unique(spellings, return_counts=True)
        link = links[(spellings == distinct[counts.argmax()]).argmax()]
        sequence = window.links["post"][link]
        place_in_post = link - np.searchsorted(window.links["post"], sequence)
        return window.strings(int(sequence - window.posts.first)).topics[int(place_in_post)]

    def _links_of(self, topic: int) -> Indices:
        return self.links[self.link_bounds[topic] : self.link_bounds[topic + 1]]
