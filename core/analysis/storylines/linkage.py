"""Compares word vectors by their cosine, and clusters them by average linkage."""

from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.vectors import WordVectors, rank_in_run
from trendtop.core.common.arrays import Floats, Indices, Mask, ranges, run_starts


class Similarities(NamedTuple):
    """Lists pairs of topics, each once and the lower index first. The arrays have shape (pairs,)."""

    ones: Indices
    others: Indices
    values: Floats

    def only(self, kept: Mask) -> "Similarities":
        """Return the pairs that `kept` marks."""
        return Similarities(self.ones[kept], self.others[kept], self.values[kept])


def cosines(vectors: WordVectors) -> Similarities:
    """Return the cosine of each pair of topics that share a word."""
    order = np.argsort(vectors.words + (1 - vectors.values) / 2, kind="stable")
    order = order[rank_in_run(vectors.words[order]) < THRESHOLDS.max_topics_per_word]
    topics, words, weights = vectors.topics[order], vectors.words[order], vectors.values[order]
    after, stops = np.arange(len(words)) + 1, np.searchsorted(words, words, side="right")
    ones, others = np.repeat(after - 1, stops - after), ranges(after, stops)
    return _summed(topics[ones], topics[others], weights[ones] * weights[others])


def average_linkage(pairs: Similarities, groups: Indices, weights: Floats, cut: float) -> Indices:
    """Merge groups while the weighted mean similarity between their topics reaches `cut`.

    `groups` has the index of a topic that stands for each topic's group at the start, and the result has the
    same at the end; both have the shape of `weights`, (topics,). Absent pairs count as 0. Each round merges
    all the groups that are each other's nearest, which is the same as merging the best pair at a time.
    """
    count, values = len(groups), pairs.values * weights[pairs.ones] * weights[pairs.others]
    sizes, pairs = (
        np.bincount(groups, weights, count),
        _summed(groups[pairs.ones], groups[pairs.others], values),
    )
    while True:
        means = pairs.values / (sizes[pairs.ones] * sizes[pairs.others])
        close = np.flatnonzero(means >= cut)
        if not len(close):
            return groups
        close = close[np.argsort(-means[close], kind="stable")]
        ones, others, ranks = pairs.ones[close], pairs.others[close], np.arange(len(close))
        best = np.full(count, len(close))
        np.minimum.at(best, ones, ranks)
        np.minimum.at(best, others, ranks)
        mutual = (best[ones] == ranks) & (best[others] == ranks)
        merged = np.arange(count)
        merged[others[mutual]] = ones[mutual]
        sizes[ones[mutual]] += sizes[others[mutual]]
        groups = merged[groups]
        # A mean never exceeds its parts, so a group with nothing close now will never merge.
        is_open = best < len(close)
        pairs = pairs.only(is_open[pairs.ones] & is_open[pairs.others])
        pairs = _summed(merged[pairs.ones], merged[pairs.others], pairs.values)


def between_centres(pairs: Similarities, groups: Indices, weights: Floats) -> Similarities:
    """Turn the cosines of topics into those of their groups' weighted means. Arguments are as above."""
    ones, others = groups[pairs.ones], groups[pairs.others]
    values = pairs.values * weights[pairs.ones] * weights[pairs.others]
    within = np.bincount(ones, values * (ones == others), len(groups))
    lengths = np.sqrt(np.bincount(groups, weights**2, len(groups)) + 2 * within)
    summed = _summed(ones, others, values)
    return summed._replace(values=summed.values / (lengths[summed.ones] * lengths[summed.others]))


def _summed(ones: Indices, others: Indices, values: Floats) -> Similarities:
    """Add up the values of each pair, in either order. A topic's pair with itself is dropped."""
    pairs = np.minimum(ones, others) << 32 | np.maximum(ones, others)
    order = np.argsort(pairs)
    starts = np.flatnonzero(run_starts(pairs[order]))
    pairs = pairs[order[starts]]
    summed = Similarities(pairs >> 32, pairs & 0xFFFF_FFFF, np.add.reduceat(values[order], starts))
    return summed.only(summed.ones != summed.others)
