"""Describes each topic by the words that its posts use far more than other posts do.

A word's weight in a topic is √q · ln(q / b), where q is its share of the topic's different texts and b its
share of the window's. Both come from samples that are chosen by hash, so that they are the same on every run
and change little from one refresh to the next.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.communities.cache import RefreshCache
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.vocabulary import LABELS
from trendtop.core.analysis.storylines.words import PostWords, name_word, stem_keys
from trendtop.core.common.arrays import (
    Floats,
    Indices,
    Mask,
    among,
    group_sums,
    locate,
    ranges,
    run_starts,
)
from trendtop.core.model.decency import ADULT
from trendtop.core.window.rows import may_have_topics
from trendtop.core.window.sliding import Window, value_column

_UNSEEN_TEXTS = 10
"""Added to each language's sample, so that a word in two of its three texts is not taken for common."""


class WordVectors(NamedTuple):
    """Holds a sparse matrix of topics by words. The arrays have shape (entries,), and are sorted by topic."""

    topics: Indices
    words: Indices
    values: Floats


class Centre(NamedTuple):
    """Holds the words that best sum up a storyline. Both arrays have shape (words,)."""

    words: Indices
    """Their keys, ascending."""
    weights: Floats


class WordBackground:
    """Estimates the share of a window's texts that have each word, from a sample of each language.

    A word's usual share is that in the language where it is commonest, so that two topics are not alike for
    being in Portuguese. The words in `names` belong to no language, and get their share of all texts.
    """

    def __init__(self, window: Window, reader: PostWords, names: Indices) -> None:
        posts, column = window.posts, value_column("language")
        languages = posts[column] if column in posts else np.zeros(len(posts), np.int32)
        worded = may_have_topics(window)
        sizes = np.bincount(np.compress(worded, languages), minlength=languages.max() + 1).clip(min=1)
        # A small language gets more than its share, or its "the" and "and" would pass for rare words.
        rates = np.minimum(THRESHOLDS.background_posts / np.sqrt(sizes * sizes.max()), 1)
        limits = (rates * 0xFFFF_FFFF).astype(np.uint32)
        rows = np.flatnonzero((posts["text"].astype(np.uint32) <= limits.take(languages)) & worded)
        rows = rows[np.unique(posts["text"][rows], return_index=True)[1]]
        texts = np.bincount(languages[rows], minlength=len(rates))

        read, lengths = reader.of(rows)
        words, language, counts = _count_pairs(read.astype(np.int64), np.repeat(languages[rows], lengths), 31)
        starts = np.flatnonzero(run_starts(words))
        self._words = words[starts]
        # Whole numbers add up alike in any order, and the order of the languages is that of their arrival.
        stands_for = np.rint(16 / rates).astype(np.int64)
        overall = np.add.reduceat(counts * stands_for[language], starts) / max(texts @ stands_for, 1)
        at_home = np.maximum.reduceat((counts - 1) / (texts[language] + _UNSEEN_TEXTS), starts)
        shares = np.where(np.isin(self._words, names), overall, np.maximum(overall, at_home))
        self._shares: Floats = np.append(shares, 0) + THRESHOLDS.min_usual_share

    def shares(self, words: Indices) -> Floats:
        """Return each word's usual share of texts; shape (words,)."""
        order, found = np.argsort(words), np.empty(len(words), np.int64)
        found[order] = locate(self._words, words[order])  # In order, the search stays in the cache.
        return self._shares[found]


class TopicVectors:
    """Holds the words of one or more topics.

    Attributes
    ----------
    names : shape (topics,)
        The key of each topic's own name, as a word.
    shares : WordVectors
        Each recurring word's share of the topic's texts.
    weights : WordVectors
        The topic's most telling words, at unit length.
    labels : shape (topics,)
        True for a topic such as #BREAKING, which names no subject.
    adult : shape (topics,)
        True for a topic whose texts are pornography.
    focus : shape (topics,)
        The share of a topic's texts that have one of its telling words, beside its name. It is high where
        they all tell of one event, and low for a country or a party.
    background : WordBackground
    """

    def __init__(self, topics: Candidates, reader: PostWords, names: RefreshCache[int]) -> None:
        def read_names(missing: Indices) -> list[int]:
            return stem_keys([name_word(topics.name(topic)) for topic in missing.tolist()])

        self.names: Indices = np.array(names.get(topics.keys, read_names))
        self.labels: Mask = np.isin(self.names, stem_keys(LABELS))
        self.background = WordBackground(topics.window, reader, self.names)
        rows, owners = _sample_texts(topics)
        (read, lengths), texts = reader.of(rows), np.bincount(owners)
        owners, words, counts = _count_pairs(np.repeat(owners, lengths), read, 32)
        # One text proves little, unless the topic has hardly any others.
        kept = np.flatnonzero(counts >= np.where(texts > THRESHOLDS.min_texts, 2, 1)[owners])
        self.shares = WordVectors(owners[kept], words[kept], counts[kept] / texts[owners[kept]])
        self._usual = self.background.shares(self.shares.words)
        self._usual[np.isin(self.shares.words, self.names[self.labels])] = 1
        self.weights = _weighted(self.shares, self._usual)
        self.focus = _focus(self.shares, self._usual, len(topics))
        adult = among(self.shares.words.view(np.uint64), np.array(stem_keys(ADULT), np.uint64))
        use = np.bincount(self.shares.topics[adult], self.shares.values[adult], len(topics))
        self.adult: Mask = use >= THRESHOLDS.min_adult_use
        self._authors = topics.authors
        self._bounds = np.searchsorted(self.shares.topics, np.arange(len(topics) + 1))

    def centre(self, members: list[int]) -> Centre:
        """Return the words that best sum up these topics.

        A word weighs its share of their texts, times its rarity. It need not be commoner there than in the
        window, which may hold nothing else.
        """
        at = ranges(self._bounds[members], self._bounds[1:][members])
        rarity = np.log(THRESHOLDS.max_telling_share / self._usual[at]).clip(min=0)
        words, inverse = np.unique(self.shares.words[at], return_inverse=True)
        weights = np.bincount(
            inverse, self.shares.values[at] * rarity * self._authors[self.shares.topics[at]]
        )
        best = np.sort(np.argsort(-weights, kind="stable")[: THRESHOLDS.max_centre_words])
        return Centre(words[best], np.sqrt(weights[best] / max(weights[best].sum(), 1)))


def rank_in_run(groups: Indices) -> Indices:
    """Number the items of each run of equal `groups`, from 0. Both arrays have shape (n,)."""
    starts = np.flatnonzero(run_starts(groups))
    return np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))


def _sample_texts(topics: Candidates) -> tuple[Indices, Indices]:
    """Choose some different texts of each topic, from each author's first post on it.

    Returns a row of the window for each text, and its topic.
    """
    posts, rows = topics.window.posts, topics.first_rows
    # The topic, the top of the text's hash and the row fit one word, which sorts quickest.
    row_bits = len(posts).bit_length()
    hash_bits = min(24, 63 - row_bits - len(topics).bit_length())
    hashes = (posts["text"][rows] >> np.uint64(64 - hash_bits)).view(np.int64)
    # A ring lends no words, unless the topic is all its own.
    lending = ~topics.in_ring | (group_sums(~topics.in_ring, topics.bounds) == 0)[topics.topic_of]
    packed = np.sort(((topics.topic_of << hash_bits | hashes) << row_bits | rows)[lending])
    packed = packed[run_starts(packed >> row_bits)]
    most = THRESHOLDS.texts_factor * np.sqrt(topics.authors)
    most = most.clip(THRESHOLDS.min_topic_texts, THRESHOLDS.max_topic_texts)
    owners = packed >> row_bits + hash_bits
    packed = packed[rank_in_run(owners) < most[owners]]
    return packed & (1 << row_bits) - 1, packed >> row_bits + hash_bits


def _count_pairs(high: Indices, low: NDArray[np.integer], low_bits: int) -> tuple[Indices, Indices, Indices]:
    """Return the two parts of each distinct pair, in order, and how often it occurs."""
    pairs = np.sort(high << low_bits | low)
    starts = np.flatnonzero(run_starts(pairs))
    return pairs[starts] >> low_bits, pairs[starts] & (1 << low_bits) - 1, np.diff(starts, append=len(pairs))


def _weighted(shares: WordVectors, usual: Floats) -> WordVectors:
    """Turn shares into weights, given each entry's `usual` share. A topic keeps its best, at unit length."""
    kept = np.flatnonzero(shares.values > THRESHOLDS.min_lift * usual)
    topics, words, share = shares.topics[kept], shares.words[kept], shares.values[kept]
    weights = np.sqrt(share) * np.log(share / usual[kept])
    order = np.argsort(topics + 1 / (2 + weights), kind="stable")
    best = order[rank_in_run(topics) < THRESHOLDS.max_words]
    topics, words, weights = topics[best], words[best], weights[best]
    return WordVectors(topics, words, weights / np.sqrt(np.bincount(topics, weights**2))[topics])


def _focus(shares: WordVectors, usual: Floats, count: int) -> Floats:
    """Average the shares of each of `count` topics' commonest telling words, after those of its name."""
    kept = np.flatnonzero(shares.values > THRESHOLDS.min_telling_lift * usual)
    topics, values = shares.topics[kept], np.sort(2 * shares.topics[kept] - shares.values[kept])
    first, last = THRESHOLDS.focus_ranks
    counted = (first <= (ranks := rank_in_run(topics))) & (ranks < last)
    return np.bincount(topics, (2 * topics - values) * counted, count).round(6) / (last - first)
