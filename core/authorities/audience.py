"""Who reposted or mentioned whom, and how much that is worth.

Attention can be bought or traded. So each person gives an account one vote at most, and less if they
are a near-empty account, are paid back in kind, or repost it over and over.
"""

import numpy as np

from trendtop.core.arrays import Floats, Indices, Mask, locate
from trendtop.core.batch import Flag
from trendtop.core.writings import Writings, flagged

ESTABLISHED_FOLLOWERS = 30
"""An account with this many followers has a whole vote."""
LEAST_CREDIT = 0.01
TRADED_CREDIT = 0.2
FREE_REPEATS = 2
"""How many times somebody can repost an account before their vote starts to shrink."""


class Ties:
    """Acts of one account towards another, gathered into distinct pairs. Acts on oneself are left out."""

    def __init__(self, posts: Indices, actors: Indices, targets: Indices, accounts: int) -> None:
        kept = (actors != targets) & (targets >= 0)
        self.posts = posts[kept]
        """The post that each act was made in."""
        self.accounts = accounts
        codes, pair, acts = np.unique(
            actors[kept] * accounts + targets[kept], return_inverse=True, return_counts=True
        )
        self.codes: Indices = codes
        self.pair: Indices = pair
        """For each act."""
        self.acts: Indices = acts
        """For each pair, like `actor` and `target`."""
        self.actor, self.target = np.divmod(codes, accounts)

    def find(self, actors: Indices, targets: Indices) -> Indices:
        """The number of each of these pairs, or -1."""
        return locate(self.codes, actors * self.accounts + targets)

    def given(self, weights: Floats | Indices | Mask | None = None) -> Floats:
        """For each account, the sum over the pairs in which it acts."""
        return np.bincount(self.actor, weights, self.accounts).astype(np.float64)

    def received(self, weights: Floats | Indices | Mask | None = None) -> Floats:
        return np.bincount(self.target, weights, self.accounts).astype(np.float64)


class Audience:
    """The ties among a topic's accounts, and the credit of each one in `attention`."""

    def __init__(self, writings: Writings) -> None:
        topic, author = writings.topic, writings.author
        posts = topic.posts
        # Those who are only named or answered are numbered after those who took part.
        pointing = np.flatnonzero(~writings.reposts & (posts["origin_author"] != 0))
        named = np.append(topic.mentions["account"], posts["origin_author"][pointing])
        targets = locate(writings.accounts, named)
        outsiders, numbers = np.unique(named[targets < 0], return_inverse=True)
        targets[targets < 0] = len(writings.accounts) + numbers
        self.size = len(writings.accounts) + len(outsiders)

        def ties(rows: Indices, towards: Indices) -> Ties:
            return Ties(rows, author[rows], towards, self.size)

        rows = np.append(topic.mentions["post"], pointing)
        answers = np.append(np.zeros(len(topic.mentions), np.bool_), flagged(posts, Flag.REPLY)[pointing])
        reposts = np.flatnonzero(writings.reposts)
        reposted = writings.writer[writings.of_post[reposts]]
        self.replies = ties(rows[answers], targets[answers])
        self.mentions = ties(rows[~answers], targets[~answers])
        """A quote counts as a mention."""
        self.reposts = ties(reposts, reposted)
        self.attention = pairs = ties(
            np.append(reposts, rows[~answers]), np.append(reposted, targets[~answers])
        )
        """Reposts and mentions together."""

        followers = np.full(self.size, -1)
        np.maximum.at(followers, author, posts["followers"].astype(np.int64))
        standing = np.where(followers < 0, 1, (followers / ESTABLISHED_FOLLOWERS).clip(LEAST_CREDIT, 1))
        self.doubts: dict[str, Floats] = {
            "empty": standing[pairs.actor],
            "traded": np.where(pairs.find(pairs.target, pairs.actor) < 0, 1, TRADED_CREDIT),
            "repeated": np.minimum(1, FREE_REPEATS / pairs.acts),
        }
        """For each cause of doubt, the part of each pair's vote that it leaves."""
        self.credit: Floats = np.prod(list(self.doubts.values()), axis=0)

    def credit_of(self, ties: Ties) -> Floats:
        """For each pair of `reposts` or `mentions`."""
        return self.credit[self.attention.find(ties.actor, ties.target)]
