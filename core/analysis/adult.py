"""Decides which topics are adult. They are counted, and listed only if the settings ask for them."""

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.common.arrays import Mask, group_sums
from trendtop.core.model.attributes import INTEREST, UNLISTED_INTEREST
from trendtop.core.model.batch import Flag
from trendtop.core.model.population import Population

MIN_ADULT_POSTS = 0.4
"""The share of a topic's authors whose post on it is labelled or tagged as adult. #art has a tenth."""
MIN_ADULT_AUTHORS = 0.6
"""Or the share who are in an adult interest group, since most such posts have no label and no tag."""


def is_adult(topics: Candidates, authors: Population) -> Mask:
    """Mark the topics whose posts or authors are largely adult; shape (topics,)."""
    flagged = topics.window.posts["flags"][topics.latest_rows] & Flag.ADULT != 0
    adult: Mask = group_sums(flagged, topics.bounds) >= MIN_ADULT_POSTS * topics.authors
    if INTEREST in authors.values and (node := authors.hierarchies[INTEREST].find((UNLISTED_INTEREST,))):
        members = group_sums(np.equal(authors.values[INTEREST][topics.slots], node), topics.bounds)
        adult |= members >= MIN_ADULT_AUTHORS * topics.authors
    return adult
