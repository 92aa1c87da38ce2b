"""Finds who reposted, mentioned and answered whom on a topic."""

import numpy as np

from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.common.arrays import Floats, Indices, Mask, locate
from trendtop.core.model.batch import Flag


class Edges:
    """Edges gather interactions into distinct pairs of accounts. Those with oneself are left out.

    Parameters
    ----------
    posts, actors, targets : shape (n,)
        For each interaction: the post that it was made in, who made it, and towards whom.
    accounts : int
        The number of accounts.

    Attributes
    ----------
    posts, edge_of : shape (interactions,)
        The post and the edge of each interaction that was kept.
    actor, target, counts, codes : shape (edges,)
        Each edge's two accounts, its number of interactions, and its ascending sort key.
    """

    def __init__(self, posts: Indices, actors: Indices, targets: Indices, accounts: int) -> None:
        kept = actors != targets
        self.posts, self._accounts = posts[kept], accounts
        self.codes, self.edge_of = np.unique(actors[kept] * accounts + targets[kept], return_inverse=True)
        self.counts: Indices = np.bincount(self.edge_of)
        self.actor, self.target = np.divmod(self.codes, accounts)

    def find(self, actors: Indices, targets: Indices) -> Indices:
        """Return the index of the edge from each actor to each target, or -1; shapes are (n,)."""
        return locate(self.codes, actors * self._accounts + targets)

    def given(self, weights: Floats | Indices | Mask | None = None) -> Floats:
        """Sum `weights`, shape (edges,), or else 1, over each account's outgoing edges: shape (accounts,)."""
        return sum_by(self.actor, weights, self._accounts)

    def received(self, weights: Floats | Indices | Mask | None = None) -> Floats:
        """Sum `weights`, shape (edges,), or else 1, over each account's incoming edges: shape (accounts,)."""
        return sum_by(self.target, weights, self._accounts)


class Interactions:
    """This class sorts a topic's interactions by kind.

    Accounts keep their numbers from `OriginalPosts`. Those only named or answered are numbered after them.

    Attributes
    ----------
    size : int
        The number of accounts, those included.
    reposts, replies, mentions, attention : Edges
        A quote counts as a mention. `attention` is reposts and mentions together.
    conversational : shape (originals,)
        Whether each original post answers somebody else. A thread of one's own does not.
    """

    def __init__(self, originals: OriginalPosts) -> None:
        posts, mentions = originals.topic.posts, originals.topic.mentions
        referring = np.flatnonzero(~originals.reposts & (posts["origin_author"] != 0))  # Replies and quotes.
        keys = np.append(mentions["account"], posts["origin_author"][referring])
        named, inverse = np.unique(keys, return_inverse=True)
        numbers = locate(originals.accounts, named)
        outsiders = numbers < 0
        self.size = len(originals.accounts) + int(outsiders.sum())
        numbers[outsiders] = np.arange(len(originals.accounts), self.size)

        def edges(rows: Indices, targets: Indices) -> Edges:
            return Edges(rows, originals.author[rows], targets, self.size)

        rows, targets = np.append(mentions["post"], referring), numbers[inverse]
        is_reply = np.append(np.zeros(len(mentions), np.bool_), originals.flagged(Flag.REPLY)[referring])
        reposts = np.flatnonzero(originals.reposts)
        reposted = originals.writer[originals.of_post[reposts]]
        self.reposts = edges(reposts, reposted)
        self.replies = edges(rows[is_reply], targets[is_reply])
        self.mentions = edges(rows[~is_reply], targets[~is_reply])
        self.attention = edges(np.append(reposts, rows[~is_reply]), np.append(reposted, targets[~is_reply]))

        to_another = originals.flagged(Flag.REPLY) & (posts["origin_author"] != posts["author"])
        answers = np.where(originals.reposts, originals.flagged(Flag.REPOSTS_REPLY), to_another)
        self.conversational: Mask = answers[originals.row]


def sum_by(groups: Indices, weights: Floats | Indices | Mask | None, count: int) -> Floats:
    """Sum `weights`, or else 1, by `groups`, both of shape (n,), into floats of shape (count,)."""
    return np.bincount(groups, weights, count).astype(np.float64, copy=False)
