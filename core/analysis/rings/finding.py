"""Runs the whole search for rings, and gives each ring an id."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from trendtop.core.analysis.membership import NO_RING, NOBODY, Membership
from trendtop.core.analysis.periodic import Job
from trendtop.core.analysis.rings.evidence import Evidence, Examiner
from trendtop.core.analysis.rings.grouping import ring_numbers
from trendtop.core.analysis.rings.posts import RingPosts
from trendtop.core.analysis.rings.texts import text_groups
from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import Keys
from trendtop.core.window.sliding import Window


@dataclass(frozen=True)
class FoundRings:
    """Holds the rings of some posts, numbered from the largest. By default there are none."""

    membership: Membership = NOBODY
    evidence: Sequence[Evidence] = ()
    namesakes: Sequence[int] = ()
    """The key of the account that gives each ring its id: at first, the one that posted first."""


def ring_job(window: Window, previous: FoundRings | None) -> Job[FoundRings]:
    """Copy what is needed from a window that has just been evicted, and return a job that finds its rings."""
    return partial(find_rings, RingPosts.of(window), previous)


def find_rings(posts: RingPosts, previous: FoundRings | None = None) -> FoundRings:
    """Find the rings among some posts. Only their ids depend on `previous`, from which they are kept."""
    texts = text_groups(posts.text, posts.sketch)
    numbers = ring_numbers(posts, texts)
    members = np.flatnonzero(numbers != NO_RING)
    if not len(members):
        return FoundRings()
    keys, authors = posts.accounts
    membership = Membership(keys[members], numbers[members])
    examiner = Examiner(posts, texts, numbers[authors])
    namesakes = posts.author[[rows[0] for rows in examiner.rows]]
    if previous:
        _keep_namesakes(namesakes, np.array(previous.namesakes, np.uint64), membership)
    return FoundRings(membership, [*map(examiner.evidence, range(len(namesakes)))], namesakes.tolist())


def _keep_namesakes(namesakes: Keys, earlier: Keys, membership: Membership) -> None:
    """Name each ring after the largest earlier ring whose namesake it has."""
    rings: Indices = membership.of(earlier)
    kept, first = np.unique(rings, return_index=True)
    namesakes[kept[kept != NO_RING]] = earlier[first[kept != NO_RING]]
