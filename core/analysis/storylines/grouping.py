"""Groups the topics that tell one story, by average linkage on the cosine of their word vectors."""

from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.vectors import WordVectors, first_of_each
from trendtop.core.common.arrays import Floats, Indices, Mask, group_sums, ranges, run_starts
from trendtop.core.common.hashing import Keys
from trendtop.core.model.settings import SECONDS_IN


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
    order = np.lexsort((-vectors.values, vectors.words))
    order = order[first_of_each(vectors.words[order].view(np.int64), THRESHOLDS.max_topics_per_word)]
    topics, words, weights = vectors.topics[order], vectors.words[order], vectors.values[order]
    after, stops = np.arange(len(words)) + 1, np.searchsorted(words, words, side="right")
    ones, others = np.repeat(after - 1, stops - after), ranges(after, stops)
    return _summed(topics[ones], topics[others], weights[ones] * weights[others])


def average_linkage(pairs: Similarities, count: int, cut: float) -> Indices:
    """Merge groups while the mean similarity between their topics reaches `cut`. Absent pairs count as 0.

    Returns the lowest index in the group of each of `count` topics. Each round merges all the groups that
    are each other's nearest, which gives the same result as merging the best pair at a time.
    """
    groups, sizes = np.arange(count), np.ones(count)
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


def group_topics(
    topics: Candidates, shares: WordVectors, vectors: WordVectors, names: Keys, artificial: Mask
) -> Indices:
    """Return a number for each topic, shape (topics,), which is the same for the topics of one story.

    `shares` and `vectors` hold their words' shares and weights, and `names` their own names as words. The
    topics that apps or empty accounts made, which `artificial` marks, join only each other.
    """
    times = topics.window.posts["time"][topics.first_rows]
    days = group_sums(times - times.min(), topics.bounds) / topics.authors / SECONDS_IN["d"]
    pairs = cosines(vectors)
    near = abs(days[pairs.ones] - days[pairs.others]) <= THRESHOLDS.max_days_apart
    pairs = pairs.only(near & (artificial[pairs.ones] == artificial[pairs.others]))
    return average_linkage(pairs, len(topics), THRESHOLDS.min_similarity)


def _summed(ones: Indices, others: Indices, values: Floats) -> Similarities:
    """Add up the values of each pair, in either order. A topic's pair with itself is dropped."""
    pairs = np.minimum(ones, others) << 32 | np.maximum(ones, others)
    order = np.argsort(pairs, kind="stable")
    starts = np.flatnonzero(run_starts(pairs[order]))
    pairs = pairs[order[starts]]
    summed = Similarities(pairs >> 32, pairs & 0xFFFF_FFFF, np.add.reduceat(values[order], starts))
    return summed.only(summed.ones != summed.others)
