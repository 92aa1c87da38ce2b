"""Merges topics with nearly the same authors, such as one viral post's five tags, into one row."""

from dataclasses import dataclass

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.common.arrays import Indices, Mask, distinct, locate, run_starts
from trendtop.core.common.hashing import scramble


@dataclass(frozen=True)
class AliasThresholds:
    """Sets when two topics are one (docs/ranking.md)."""

    min_similarity: float = 0.8
    """Shared authors over combined authors (Jaccard). A small topic inside a large one stays below it."""
    min_authors: int = 10
    """Fewer can be the same few friends on two subjects, so the topics must share their posts too."""
    max_window_share: float = 0.25
    """Topics with more of the window's authors overlap by chance, so they must share their posts too."""
    min_agreeing_hashes: int = 7
    """Of 16 min-hashes. A pair at `min_similarity` falls short, and is missed, about once in 4,000."""


THRESHOLDS = AliasThresholds()
_MULTIPLIERS = scramble(np.arange(1, 17, dtype=np.uint64)).astype(np.uint32) | 1
"""One for each min-hash. An odd multiplier permutes the 32-bit numbers."""


def leaders_of(candidates: Candidates, tracked: Mask) -> Indices:
    """Return the topic whose row each topic joins, which for most is itself. Both shapes are (topics,).

    The topic with more authors leads. A tracked topic leads before any other, and never joins one.
    """
    leaders = np.arange(len(candidates))
    by_preference = np.lexsort((candidates.kinds, -candidates.authors, ~tracked))
    for better, worse in by_preference[_likely_pairs(candidates, by_preference)].tolist():
        leader = leaders[better]
        if leaders[worse] == worse and not tracked[worse] and _alike(candidates, int(leader), worse):
            leaders[worse] = leader
    return leaders


def _likely_pairs(candidates: Candidates, order: Indices) -> Indices:
    """Return the pairs worth comparing, shape (pairs, 2), as indices into `order`, sorted by the later one.

    Min-hashing finds them in linear time: a topic is paired with the first and the nearest
    earlier topics that share one of its minimums.
    """
    authors = candidates.window.authors.keys[candidates.slots].astype(np.uint32)
    minimums = np.array(
        [np.minimum.reduceat(authors * factor, candidates.bounds[:-1]) for factor in _MULTIPLIERS]
    )
    minimums, sizes = minimums[:, order], candidates.authors[order]
    found = []
    for hashes in minimums:
        grouped = np.argsort(hashes, kind="stable")
        starts = run_starts(hashes[grouped])
        later = np.flatnonzero(~starts)
        first = np.flatnonzero(starts)[np.cumsum(starts) - 1]
        found += [grouped[later] * len(order) + grouped[earlier] for earlier in (first[later], later - 1)]
    worse, better = np.divmod(distinct(np.concatenate(found)), max(len(order), 1))
    smaller, larger = np.sort([sizes[worse], sizes[better]], axis=0)
    likely = smaller >= THRESHOLDS.min_similarity * larger
    agreeing = (minimums[:, worse[likely]] == minimums[:, better[likely]]).sum(axis=0)
    likely[likely] = agreeing >= THRESHOLDS.min_agreeing_hashes
    return np.stack([better[likely], worse[likely]], axis=1)


def _alike(candidates: Candidates, one: int, other: int) -> bool:
    if not _similar(candidates.author_slots(one), candidates.author_slots(other)):
        return False
    max_authors = THRESHOLDS.max_window_share * len(candidates.window.authors)
    beyond_chance = bool(THRESHOLDS.min_authors <= candidates.authors[one] <= max_authors)
    return beyond_chance or _similar(candidates.rows(one), candidates.rows(other))


def _similar(ones: Indices, others: Indices) -> bool:
    """Tell whether two sorted sets of numbers reach `min_similarity`."""
    shared = int(np.count_nonzero(locate(ones, others) >= 0))
    return shared >= THRESHOLDS.min_similarity * (len(ones) + len(others) - shared)
