"""Finds the candidates: the topics with enough authors to be ranked, and who those authors are."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.membership import NO_RING, NOBODY, Membership
from trendtop.core.common.arrays import (
    Bounds,
    Floats,
    Indices,
    Mask,
    bounds_of,
    group_sums,
    paired,
    ranges,
    run_starts,
)
from trendtop.core.common.hashing import Keys
from trendtop.core.model.topics import TopicKind
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT


@dataclass(frozen=True)
class CandidateThresholds:
    """Sets how large a topic must be to be ranked (docs/ranking.md)."""

    min_authors: int = 10
    """The floor in a small window: fewer authors are too few to show a community."""
    window_posts_per_author: int = 10_000
    """A larger window asks for more. This gives the communities paper's 50 authors at 500,000 posts."""
    min_entity_texts: int = 3
    """Capitalised words in only one or two texts, however often reposted, are seldom a name in use."""


THRESHOLDS = CandidateThresholds()


def authors_needed(posts: int) -> int:
    """Return how many authors a candidate needs by default, in a window of so many posts."""
    return max(THRESHOLDS.min_authors, posts // THRESHOLDS.window_posts_per_author)


@dataclass(frozen=True)
class Candidates:
    """Lists some topics of a window with their posts and authors. It is valid until the window changes.

    A topic is known by its index in `keys`. Its occurrences and its authors are in two ragged layouts (see
    `Bounds`). A *pair* is one author in one topic: the arrays of shape (pairs,) are all cut by `bounds`.

    A ring counts as one author: the member that posted on the topic first. The other members' posts are
    *echoes*, which are kept apart, so that they count for nothing unless they are asked for.
    """

    window: Window
    keys: Keys
    """The topics' keys, which `gather` and `find` put in ascending order; shape (topics,)."""
    occurrence_bounds: Bounds
    occurrences: Indices
    """Indices into `window.occurrences`, one for each post of each topic. An author's lie together."""
    bounds: Bounds
    slots: NDArray[np.int32]
    """The slots of each topic's distinct authors, ascending; shape (pairs,)."""
    first_rows: Indices
    """The row of the author's first post on the topic; shape (pairs,)."""
    latest_rows: Indices
    """The row of the author's latest post on the topic; shape (pairs,)."""
    rings: NDArray[np.int32]
    """The ring of the author in each of the window's slots, or `NO_RING`."""
    echo_bounds: Bounds
    echoes: Indices
    """Like `occurrences`."""
    echo_accounts: Indices
    """How many accounts made each topic's echoes; shape (topics,)."""

    @classmethod
    def gather(cls, window: Window, topic_slots: Indices, rings: Membership = NOBODY) -> Self:
        """Collect the topics that have these slots in `window.topics`, whatever their size."""
        return cls._of_slots(window, rings.by_slot(window), topic_slots)

    def others(self, topic_slots: Indices) -> Self:
        """`gather` other topics of the same window, with the same rings."""
        return self._of_slots(self.window, self.rings, topic_slots)

    @classmethod
    def _of_slots(cls, window: Window, rings: NDArray[np.int32], topic_slots: Indices) -> Self:
        topic_slots = topic_slots[np.argsort(window.topics.keys[topic_slots])]
        topic_of_slot = np.full(len(window.topics.keys), -1, np.int32)
        topic_of_slot[topic_slots] = np.arange(len(topic_slots))
        topics = topic_of_slot[window.occurrences["slot"]]
        occurrences, keys = np.flatnonzero(topics >= 0), window.topics.keys[topic_slots]
        return cls._of_occurrences(window, rings, keys, occurrences, topics[occurrences])

    @classmethod
    def _of_occurrences(
        cls, window: Window, rings: NDArray[np.int32], keys: Keys, occurrences: Indices, topics: Indices
    ) -> Self:
        """Sort occurrences by topic and author. `topics` has an index into `keys` for each occurrence."""
        rows = window.rows_of(occurrences)
        # The topic in the high half and the author in the low half, so that one sort orders both.
        pairs = topics.astype(np.int64) << 32 | window.posts["slot"][rows]
        order = np.argsort(pairs)
        pairs, rows = pairs[order], rows[order]
        starts = np.flatnonzero(run_starts(pairs))
        return cls(
            window=window,
            keys=keys,
            occurrence_bounds=bounds_of(np.bincount(topics, minlength=len(keys))),
            occurrences=occurrences[order],
            bounds=np.searchsorted(pairs[starts], np.arange(len(keys) + 1) << 32),
            slots=pairs[starts].astype(np.int32),
            first_rows=np.minimum.reduceat(rows, starts),
            latest_rows=np.maximum.reduceat(rows, starts),
            rings=rings,
            echo_bounds=np.zeros(len(keys) + 1, np.int64),
            echoes=np.zeros(0, np.int64),
            echo_accounts=np.zeros(len(keys), np.int64),
        )._without_echoes(starts)

    def _without_echoes(self, starts: Indices) -> Self:
        """Leave one member of each ring in each topic. `starts` has each pair's first occurrence."""
        if not len(members := np.flatnonzero(self.in_ring)):
            return self
        topics = np.searchsorted(self.bounds, members, "right") - 1
        voices = topics << 32 | self.rings[self.slots[members]]
        order = np.lexsort((self.first_rows[members], voices))
        later = np.sort(order[~run_starts(voices[order])])
        pairs, topics = members[later], topics[later]
        stops = np.append(starts, len(self.occurrences))[pairs + 1]
        echoes, accounts = ranges(starts[pairs], stops), np.bincount(topics, minlength=len(self))
        echo_bounds = np.searchsorted(echoes, self.occurrence_bounds)
        return replace(
            self,
            occurrence_bounds=self.occurrence_bounds - echo_bounds,
            occurrences=np.delete(self.occurrences, echoes),
            bounds=self.bounds - bounds_of(accounts),
            slots=np.delete(self.slots, pairs),
            first_rows=np.delete(self.first_rows, pairs),
            latest_rows=np.delete(self.latest_rows, pairs),
            echo_bounds=echo_bounds,
            echoes=self.occurrences[echoes],
            echo_accounts=accounts,
        )

    @classmethod
    def find(cls, window: Window, min_authors: int, tracked: Keys, rings: Membership = NOBODY) -> Self:
        """Collect the topics with at least `min_authors` accounts, and the tracked ones of any size."""
        enough_posts = window.topics.counts >= min_authors
        enough_posts[window.topics.find(tracked)] = True
        enough_posts[NO_SLOT] = False
        found = cls.gather(window, np.flatnonzero(enough_posts), rings)
        texts, _ = found.voices(window.posts["text"][found.latest_rows])
        real = (found.kinds != TopicKind.ENTITY) | (texts >= THRESHOLDS.min_entity_texts)
        return found.only(((found.accounts >= min_authors) & real) | np.isin(found.keys, tracked))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def authors(self) -> Indices:
        """Count each topic's distinct authors; shape (topics,)."""
        return np.diff(self.bounds)

    @cached_property
    def posts(self) -> Indices:
        """Count each topic's posts, without echoes; shape (topics,)."""
        return np.diff(self.occurrence_bounds)

    @cached_property
    def accounts(self) -> Indices:
        """Count each topic's accounts, a ring's one by one; shape (topics,)."""
        return self.authors + self.echo_accounts

    @cached_property
    def all_posts(self) -> Indices:
        """Count each topic's posts, with echoes; shape (topics,)."""
        return self.posts + np.diff(self.echo_bounds)

    @cached_property
    def in_ring(self) -> Mask:
        """Tell which authors stand for a ring; shape (pairs,)."""
        return np.asarray(self.rings[self.slots] != NO_RING)

    @cached_property
    def ring_share(self) -> Floats:
        """Return the share of each topic's accounts that are in rings; shape (topics,)."""
        return np.asarray((group_sums(self.in_ring, self.bounds) + self.echo_accounts) / self.accounts)

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        """Return the lowest `TopicKind` among each topic's occurrences; shape (topics,)."""
        return np.minimum.reduceat(
            self.window.occurrences["kind"][self.occurrences], self.occurrence_bounds[:-1]
        )

    @cached_property
    def topic_of(self) -> Indices:
        """Return the topic of each pair; shape (pairs,)."""
        return np.repeat(np.arange(len(self)), self.authors)

    def made_by(self, rings: Indices) -> Mask:
        """Tell which topics have most of their accounts in these rings, and too few others to rank."""
        if not len(rings):
            return np.zeros(len(self), np.bool_)
        theirs = np.isin(self.rings, rings)
        echoes = self.window.posts["slot"][self.window.rows_of(self.echoes)]
        is_first = run_starts(np.repeat(np.arange(len(self)), np.diff(self.echo_bounds)) << 32 | echoes)
        accounts = group_sums(theirs[echoes] & is_first, self.echo_bounds)
        return np.asarray(
            (2 * accounts >= self.accounts) & (self.authors < authors_needed(len(self.window.posts)))
        )

    def only(self, kept: Mask) -> Self:
        """Return the topics that `kept`, shape (topics,), marks."""
        if kept.all():
            return self
        pairs, echoes = np.repeat(kept, self.authors), np.diff(self.echo_bounds)
        return type(self)(
            self.window,
            self.keys[kept],
            bounds_of(self.posts[kept]),
            self.occurrences[np.repeat(kept, self.posts)],
            bounds_of(self.authors[kept]),
            self.slots[pairs],
            self.first_rows[pairs],
            self.latest_rows[pairs],
            self.rings,
            bounds_of(echoes[kept]),
            self.echoes[np.repeat(kept, echoes)],
            self.echo_accounts[kept],
        )

    def followed_by(self, others: Self) -> Self:
        """Return these topics and then the others."""
        if not len(others):
            return self
        return type(self)(
            self.window,
            np.append(self.keys, others.keys),
            bounds_of(np.append(self.posts, others.posts)),
            np.append(self.occurrences, others.occurrences),
            bounds_of(np.append(self.authors, others.authors)),
            np.append(self.slots, others.slots),
            np.append(self.first_rows, others.first_rows),
            np.append(self.latest_rows, others.latest_rows),
            self.rings,
            np.append(self.echo_bounds, others.echo_bounds[1:] + len(self.echoes)),
            np.append(self.echoes, others.echoes),
            np.append(self.echo_accounts, others.echo_accounts),
        )

    def united(self, unions: Indices, keys: Keys) -> Self:
        """Make a topic for each of `keys`, from the posts of several of these. A post counts once in each.

        `unions`, shape (topics,), has each topic's index into `keys`, or -1 to leave it out.
        """
        chosen = np.flatnonzero(unions >= 0)
        parts = []
        for values, bounds in ((self.occurrences, self.occurrence_bounds), (self.echoes, self.echo_bounds)):
            starts, stops = bounds[chosen], bounds[chosen + 1]
            parts.append(np.repeat(unions[chosen], stops - starts) << 32 | values[ranges(starts, stops)])
        pairs = np.sort(np.concatenate(parts))
        topics, occurrences = pairs >> 32, pairs & 0xFFFF_FFFF
        once = run_starts(topics) | run_starts(self.window.rows_of(occurrences))
        return self._of_occurrences(self.window, self.rings, keys, occurrences[once], topics[once])

    def voices(self, keys: Keys) -> tuple[Indices, Floats]:
        """Measure how varied some keys, shape (pairs,), are within each topic: its texts, for example.

        Returns the number of distinct keys, and their effective number 1 / Σ share², both of shape (topics,).
        """
        pairs = np.sort(paired(self.topic_of, keys))
        starts = np.flatnonzero(run_starts(pairs))
        runs, bounds = np.diff(starts, append=len(pairs)), np.searchsorted(starts, self.bounds)
        return np.diff(bounds), self.authors**2 / np.maximum(group_sums(runs**2, bounds), 1)

    def author_slots(self, topic: int) -> Indices:
        """Return the slots of one topic's authors, ascending."""
        return self.slots[self.bounds[topic] : self.bounds[topic + 1]].astype(np.int64)

    def rows(self, topic: int) -> Indices:
        """Return the rows of one topic's posts, echoes included, in order of arrival."""
        echoes = self.echoes[self.echo_bounds[topic] : self.echo_bounds[topic + 1]]
        return np.sort(self.window.rows_of(np.append(self._occurrences_of(topic), echoes)))

    def name(self, topic: int) -> str:
        """Return one topic's commonest spelling."""
        window, occurrences = self.window, self._occurrences_of(topic)
        if name := window.late_names.get(int(self.keys[topic])):
            return name
        spellings = window.occurrences["spelling"][occurrences]
        distinct, counts = np.unique(spellings, return_counts=True)
        example = occurrences[(spellings == distinct[counts.argmax()]).argmax()]
        sequence = window.occurrences["post"][example]
        index_in_post = example - np.searchsorted(window.occurrences["post"], sequence)
        return window.strings(int(sequence - window.posts.first)).topics[int(index_in_post)]

    def _occurrences_of(self, topic: int) -> Indices:
        return self.occurrences[self.occurrence_bounds[topic] : self.occurrence_bounds[topic + 1]]
