"""Describes each topic by the words that its posts use far more than other posts do.

A word's weight in a topic is √q · ln(q / b), where q is its share of the topic's different texts and b its
share of the window's. Both come from samples that are chosen by hash, so that they are the same on every run
and change little from one refresh to the next.
"""

from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.communities.cache import RefreshCache
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.words import PostWords, name_word, reading_keys
from trendtop.core.common.arrays import Bounds, Floats, Indices, group_sums, locate, run_starts
from trendtop.core.common.hashing import Keys, key_of, scramble
from trendtop.core.model.batch import Flag
from trendtop.core.window.sliding import Window, value_column
from trendtop.core.window.slots import NO_SLOT

_LANGUAGE_BITS = np.uint64(0xFFF)
"""The low bits of a word's key, where its language goes while words are counted."""


class TopicWords(NamedTuple):
    """Holds the words that recur in a sample of one topic's texts."""

    words: Keys
    shares: Floats
    """Each word's share of the texts."""
    name: int
    """The key of the topic's own name, as a word."""


class WordVectors(NamedTuple):
    """Holds a sparse matrix of topics by words. The arrays have shape (entries,), and are sorted by topic."""

    topics: Indices
    words: Keys
    values: Floats


class WordBackground:
    """Estimates the share of a window's texts that have each word, from a sample of each language."""

    def __init__(self, window: Window, reader: PostWords) -> None:
        posts, column = window.posts, value_column("language")
        languages = posts[column] if column in posts else np.zeros(len(posts), np.int32)
        worded = (posts["slot"] != NO_SLOT) & (posts["flags"] & Flag.UNRESOLVED.value == 0)
        sizes = np.bincount(languages[worded], minlength=languages.max(initial=0) + 1).clip(min=1)
        # A small language gets more than its share, or its "the" and "and" would pass for rare words.
        rates = np.minimum(THRESHOLDS.background_posts / np.sqrt(sizes * sizes.max()), 1)
        limits = (rates * 0xFFFF_FFFF).astype(np.uint32)
        rows = np.flatnonzero((posts["text"].astype(np.uint32) <= limits[languages]) & worded)
        rows = rows[np.unique(posts["text"][rows], return_index=True)[1]]
        used, language_of, texts = np.unique(languages[rows], return_inverse=True, return_counts=True)

        words, lengths = reader.of(window, rows)
        language_of = np.minimum(language_of, int(_LANGUAGE_BITS)).astype(np.uint64)
        pairs, counts = np.unique(
            words & ~_LANGUAGE_BITS | np.repeat(language_of, lengths), return_counts=True
        )
        language = (pairs & _LANGUAGE_BITS).astype(np.int64)
        starts = np.flatnonzero(run_starts(pairs & ~_LANGUAGE_BITS))
        self._words = pairs[starts] & ~_LANGUAGE_BITS
        self._floor = 1 / (THRESHOLDS.background_posts / 3)
        total = (texts / rates[used]).sum()
        self._overall = np.append(np.add.reduceat(counts / rates[used][language], starts) / total, 0)
        self._at_home = np.append(np.maximum.reduceat((counts - 1) / (texts[language] + 10), starts), 0)

    def shares(self, words: Keys, names: Keys) -> Floats:
        """Return each word's usual share of texts; shape (words,).

        That is its share in the language where it is commonest, so that two topics are not alike for being
        in Portuguese. The words in `names` belong to no language, and get their share of all texts.
        """
        shares = np.maximum(self._overall, self._at_home)
        named = locate(self._words, names & ~_LANGUAGE_BITS)
        shares[named] = self._overall[named]
        found: Floats = shares[locate(self._words, words & ~_LANGUAGE_BITS)] + self._floor
        return found


def first_of_each(groups: Indices, most: int) -> Indices:
    """Return the indices of the first `most` items of each run of equal `groups`."""
    starts = np.flatnonzero(run_starts(groups))
    within = np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))
    return np.flatnonzero(within < most)


def sample_texts(topics: Candidates, most: int) -> tuple[Indices, Bounds]:
    """Choose up to `most` different texts of each topic, from each author's first post on it.

    Returns a row of the window for each text, and the `Bounds` that cut those rows into topics.
    """
    posts, rows = topics.window.posts, topics.first_rows
    # The topic, the top of the text's hash and the row fit one word, which sorts quickest.
    row_bits = len(posts).bit_length()
    hash_bits = min(24, 63 - row_bits - len(topics).bit_length())
    hashes = (posts["text"][rows] >> np.uint64(64 - hash_bits)).view(np.int64)
    packed = np.sort((topics.topic_of << hash_bits | hashes) << row_bits | rows)
    packed = packed[run_starts(packed >> row_bits)]
    packed = packed[first_of_each(packed >> row_bits + hash_bits, most)]
    bounds = np.searchsorted(packed >> row_bits + hash_bits, np.arange(len(topics) + 1))
    return packed & (1 << row_bits) - 1, bounds


def topic_words(topics: Candidates, reader: PostWords, cache: RefreshCache[TopicWords]) -> list[TopicWords]:
    """Count the words of each topic. Only those whose sample of texts has changed are counted again."""
    rows, bounds = sample_texts(topics, THRESHOLDS.topic_texts)

    def count(topic: int) -> TopicWords:
        own = rows[bounds[topic] : bounds[topic + 1]]
        words, counts = np.unique(reader.of(topics.window, own)[0], return_counts=True)
        # One text proves little, unless the topic has hardly any others.
        kept = counts >= min(2, len(own) / 3)
        return TopicWords(words[kept], counts[kept] / len(own), key_of(name_word(topics.name(topic))))

    fingerprints = group_sums(scramble(reading_keys(topics.window, rows)), bounds) + topics.keys
    return cache.get(fingerprints, lambda missing: [*map(count, missing.tolist())])


def word_shares(counted: list[TopicWords]) -> WordVectors:
    """Put the words of one or more topics in a matrix, whose values are their shares."""
    topics = np.repeat(np.arange(len(counted)), [len(each.words) for each in counted])
    words, shares, _ = zip(*counted, strict=True)
    return WordVectors(topics, np.concatenate(words), np.concatenate(shares))


def weighted(shares: WordVectors, usual: Floats) -> WordVectors:
    """Turn shares into weights, given each entry's `usual` share. A topic keeps its best, at unit length."""
    kept = np.flatnonzero(shares.values > THRESHOLDS.min_lift * usual)
    topics, words, share = shares.topics[kept], shares.words[kept], shares.values[kept]
    weights = np.sqrt(share) * np.log(share / usual[kept])
    order = np.argsort(topics + 1 / (2 + weights), kind="stable")
    best = order[first_of_each(topics, THRESHOLDS.max_words)]
    topics, words, weights = topics[best], words[best], weights[best]
    return WordVectors(topics, words, weights / np.sqrt(np.bincount(topics, weights**2))[topics])
