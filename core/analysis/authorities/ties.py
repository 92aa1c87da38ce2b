"""Who reposted, mentioned and answered whom on a topic."""

import numpy as np

from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.common.arrays import Floats, Indices, Mask, locate
from trendtop.core.model.batch import Flag


class Ties:
    """Acts of one account towards another, gathered into distinct pairs. Acts on oneself are left out."""

    def __init__(self, posts: Indices, actors: Indices, targets: Indices, accounts: int) -> None:
        kept = actors != targets
        self.posts = posts[kept]
        """The post that each act was made in."""
        self.accounts = accounts
        codes, pair = np.unique(actors[kept] * accounts + targets[kept], return_inverse=True)
        self.codes: Indices = codes
        self.pair: Indices = pair
        """For each act."""
        self.acts: Indices = np.bincount(pair)
        """For each pair, like `actor` and `target`."""
        self.actor, self.target = np.divmod(codes, accounts)

    def find(self, actors: Indices, targets: Indices) -> Indices:
        """The number of each of these pairs, or -1."""
        return locate(self.codes, actors * self.accounts + targets)

    def given(self, weights: Floats | Indices | Mask | None = None) -> Floats:
        """For each account, the sum over the pairs in which it acts."""
        return totals(self.actor, weights, self.accounts)

    def received(self, weights: Floats | Indices | Mask | None = None) -> Floats:
        return totals(self.target, weights, self.accounts)


class Interactions:
    """Accounts keep their numbers from `OriginalPosts`; those only named or answered come after them."""

    def __init__(self, writings: OriginalPosts) -> None:
        posts, mentions = writings.topic.posts, writings.topic.mentions
        pointing = np.flatnonzero(~writings.reposts & (posts["origin_author"] != 0))
        named, inverse = np.unique(
            np.append(mentions["account"], posts["origin_author"][pointing]), return_inverse=True
        )
        numbers = locate(writings.accounts, named)
        outsiders = numbers < 0
        self.size = len(writings.accounts) + int(outsiders.sum())
        numbers[outsiders] = np.arange(len(writings.accounts), self.size)

        def ties(rows: Indices, targets: Indices) -> Ties:
            return Ties(rows, writings.author[rows], targets, self.size)

        rows, targets = np.append(mentions["post"], pointing), numbers[inverse]
        answers = np.append(np.zeros(len(mentions), np.bool_), writings.flagged(Flag.REPLY)[pointing])
        reposts = np.flatnonzero(writings.reposts)
        reposted = writings.writer[writings.of_post[reposts]]
        self.reposts = ties(reposts, reposted)
        self.replies = ties(rows[answers], targets[answers])
        self.mentions = ties(rows[~answers], targets[~answers])
        """A quote counts as a mention."""
        self.attention = ties(np.append(reposts, rows[~answers]), np.append(reposted, targets[~answers]))
        """Reposts and mentions together."""

        to_another = writings.flagged(Flag.REPLY) & (posts["origin_author"] != posts["author"])
        self.chat: Mask = np.where(writings.reposts, writings.flagged(Flag.REPOSTS_REPLY), to_another)[
            writings.row
        ]
        """For each writing, whether it is conversational. A thread of one's own is a run of originals."""


def totals(groups: Indices, weights: Floats | Indices | Mask | None, count: int) -> Floats:
    return np.bincount(groups, weights, count).astype(np.float64, copy=False)
