"""Topics with nearly the same authors, such as one viral post's five tags, become one row."""

import numpy as np

from trendtop.core.analysis.candidates import FEWEST_AUTHORS, Candidates
from trendtop.core.common.arrays import Indices, Mask, distinct, run_starts
from trendtop.core.common.hashing import scramble

SIMILARITY = 0.8
"""Shared authors, as a share of the authors of either."""
_MULTIPLIERS = scramble(np.arange(1, 17, dtype=np.uint64)).astype(np.uint32) | 1
_AGREEING = 7
"""Of 16 min-hashes. A pair at the threshold of similarity falls short about once in 4,000."""


def leaders_of(candidates: Candidates, tracked: Mask) -> Indices:
    """For each topic, the one whose row it joins; mostly itself. A tracked topic keeps its own row."""
    leaders = np.arange(len(candidates))
    by_preference = np.lexsort((candidates.kinds, -candidates.authors, ~tracked))
    for better, worse in by_preference[_likely_pairs(candidates, by_preference)].tolist():
        leader = leaders[better]
        if leaders[worse] == worse and not tracked[worse] and _alike(candidates, int(leader), worse):
            leaders[worse] = leader
    return leaders


def _likely_pairs(candidates: Candidates, order: Indices) -> Indices:
    """Places in `order` of pairs worth comparing, the earlier first, sorted by the later.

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
    likely = (sizes[worse] >= SIMILARITY * sizes[better]) & (sizes[better] >= SIMILARITY * sizes[worse])
    likely[likely] = (minimums[:, worse[likely]] == minimums[:, better[likely]]).sum(axis=0) >= _AGREEING
    return np.stack([better[likely], worse[likely]], axis=1)


def _alike(candidates: Candidates, one: int, other: int) -> bool:
    ones, others = candidates.members(one), candidates.members(other)
    slots, other_slots = candidates.slots[ones], candidates.slots[others]
    places = np.searchsorted(slots, other_slots).clip(max=len(slots) - 1)
    shared = np.count_nonzero(slots[places] == other_slots)
    if shared < SIMILARITY * (len(slots) + len(other_slots) - shared):
        return False
    # Among a handful of accounts, or most of the window, the same authors are no sign of one subject.
    if FEWEST_AUTHORS <= len(slots) <= len(candidates.window.authors) // 4:
        return True
    rows, other_rows = candidates.rows(one), candidates.rows(other)
    together = len(np.intersect1d(rows, other_rows, assume_unique=True))
    return together >= SIMILARITY * (len(rows) + len(other_rows) - together)
