"""Numbers the accounts in a copy of the interactions, and drops those that say nothing."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.interests.inputs import InteractionColumns, Writing
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Mask, among, distinct, run_starts
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import Flag
from trendtop.core.window.slots import Slots

Numbers = NDArray[np.int32]
"""Accounts' slots. There are millions of them here, so they are kept at half the usual size."""


class InteractionNetwork(NamedTuple):
    """Holds who attended to whom.

    Attributes
    ----------
    accounts : Slots
        The numbers depend only on which accounts there are, and not on their order of arrival.
    actors, targets : shape (interactions,)
    topical, posts : shape (n,)
        The interactions whose post has a topic or may get one, ascending, and that post.
    authors : shape (posts,)
    reposted : shape (accounts,)
        Whether a repost in the window names the account.
    """

    accounts: Slots
    actors: Numbers
    targets: Numbers
    topical: NDArray[np.int32]
    posts: Keys
    authors: Numbers
    reposted: Mask

    @classmethod
    def of(cls, interactions: InteractionColumns, writing: Writing) -> Self:
        """Leave out withdrawn likes, attention to oneself, and follows that were made in bulk."""
        actors, targets, posts = interactions
        followers, follows = np.unique(actors[posts == 0], return_counts=True)
        kept = (actors != 0) & (targets != 0) & (actors != targets)
        in_bulk = among(actors, followers[follows > THRESHOLDS.max_follows])
        kept[in_bulk[posts[in_bulk] == 0]] = False
        accounts, authors = Slots(), np.maximum(writing.authors, 1)
        accounts.acquire(distinct(np.concatenate([distinct(actors[kept]), distinct(targets[kept]), authors])))
        of_actors, of_targets, posts = accounts.find(actors)[kept], accounts.find(targets)[kept], posts[kept]
        reposted = np.zeros(len(accounts.keys), np.bool_)
        reposted[of_targets[among(posts, distinct(writing.originals[writing.flags & Flag.REPOST != 0]))]] = (
            True
        )
        # A repost whose original is not known yet may still turn out to have topics.
        rows = np.append(writing.rows, np.flatnonzero(writing.flags & Flag.UNRESOLVED))
        topical = among(posts, distinct(writing.originals[rows])).astype(np.int32)
        return cls(accounts, of_actors, of_targets, topical, posts[topical], accounts.find(authors), reposted)

    def pairs(self) -> tuple[Numbers, Numbers]:
        """Return the actor and the target of each distinct pair, sorted."""
        codes = np.column_stack([self.targets, self.actors]).view("<i8").ravel()
        codes.sort()
        is_first, halves = run_starts(codes), codes.view("<i4")
        return halves[1::2][is_first], halves[::2][is_first]
