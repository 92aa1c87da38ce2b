"""Finds the names that two stories share, such as a state with both a fire and a flood.

Such a name is like the topics of both, and would make one row of them.
"""

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.storylines.linkage import Similarities
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Indices, locate, ranges
from trendtop.core.model.topics import TopicKind


def shared_names(topics: Candidates, pairs: Similarities) -> Indices:
    """Return the names that would take in two *sides* that are not alike, one of them a tag.

    A side is a smaller but sizeable topic, which is like the name and yet seldom in a post with it.
    `pairs` must be in ascending order, as `cosines` gives them.
    """
    authors, (ones, others, _) = topics.authors, pairs.only(pairs.values >= THRESHOLDS.min_similarity)
    names, sides = np.where(authors[ones] > authors[others], [ones, others], [others, ones])
    least = np.maximum(THRESHOLDS.min_side_share * authors[names], THRESHOLDS.min_side_authors)
    kept = np.flatnonzero((authors[sides] >= least) & (topics.kinds[names] == TopicKind.ENTITY))
    kept = kept[np.bincount(names[kept], minlength=len(topics))[names[kept]] > 1]
    kept = kept[np.lexsort((sides[kept], names[kept]))]
    kept = np.compress([_seldom_meet(topics, names[at], sides[at]) for at in kept.tolist()], kept)
    names, sides = names[kept], sides[kept]

    after, stops = np.arange(len(names)) + 1, np.searchsorted(names, names, side="right")
    first, second = np.repeat(after - 1, stops - after), ranges(after, stops)
    at = locate(pairs.ones << 32 | pairs.others, sides[first] << 32 | sides[second])
    # Two names alone are more often a family's, or two spellings.
    tagged = (topics.kinds[sides[first]] == TopicKind.TAG) | (topics.kinds[sides[second]] == TopicKind.TAG)
    unlike = np.append(pairs.values, 0)[at] < THRESHOLDS.max_side_similarity
    shared: Indices = names[first[tagged & unlike]]
    return shared


def _seldom_meet(topics: Candidates, name: int, side: int) -> bool:
    named, own = (topics.first_rows[topics.bounds[each] : topics.bounds[each + 1]] for each in (name, side))
    return bool(np.isin(own, named).mean() < THRESHOLDS.max_side_overlap)
