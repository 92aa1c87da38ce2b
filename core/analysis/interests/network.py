"""This module numbers the accounts in a copy of the interactions, and drops those that say nothing."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.interests.inputs import InteractionColumns, Writing
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Indices, Mask, among, distinct
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import Flag
from trendtop.core.window.slots import Slots

Numbers = NDArray[np.int32]
"""Accounts' slots. There are millions of them here, so they are kept at half the usual size."""
_FOUND_AT_ONCE = 1 << 16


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
    topical: Indices
    posts: Keys
    authors: Indices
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

        def numbers(keys: Keys) -> Numbers:
            parts = np.array_split(keys, len(keys) // _FOUND_AT_ONCE + 1)
            return np.concatenate([*map(accounts.find, parts)])

        of_targets, posts = numbers(targets)[kept], posts[kept]
        reposted = np.zeros(len(accounts.keys), np.bool_)
        reposted[of_targets[among(posts, distinct(writing.originals[writing.flags & Flag.REPOST != 0]))]] = (
            True
        )
        # A repost whose original is not known yet may still turn out to have topics.
        rows = np.append(writing.rows, np.flatnonzero(writing.flags & Flag.UNRESOLVED))
        topical = among(posts, distinct(writing.originals[rows]))
        of_authors = numbers(authors).astype(np.int64)
        return cls(accounts, numbers(actors)[kept], of_targets, topical, posts[topical], of_authors, reposted)

    def pairs(self) -> tuple[Numbers, Numbers]:
        """Return the actor and the target of each distinct pair, sorted."""
        codes = distinct(self.actors.astype(np.int64) << 32 | self.targets)
        return (codes >> 32).astype(np.int32), codes.astype(np.int32)
