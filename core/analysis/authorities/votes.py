"""Weighs each person's reposts and mentions of an account.

The slides count every repost and mention, so rings and bought reposts win. Here a person, or a whole ring,
gives an account one vote at most, and each penalty leaves a part of it:

    vote       = the product of the four penalties' factors
    kept share = the mean vote in the account's audience; 0 if it is in a ring, or its audience nearly all is
    weight     = vote * min(1, kept share / honest share)², the last factor only in a large audience
"""

from enum import Enum
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.authorities.interactions import Edges, sum_by
from trendtop.core.analysis.authorities.thresholds import LIMITS
from trendtop.core.analysis.membership import NO_RING
from trendtop.core.common.arrays import Floats, Indices, Mask


class Penalty(Enum):
    """A penalty is a reason to discount a vote. Its value is the caution shown when it weighs most."""

    MEMBER = "in a ring"
    RING = "many reposters are in a ring"
    FEW_FOLLOWERS = "many reposters have next to no followers"
    TRADED = "reposts are traded within a circle"
    AUTOMATED = "many reposts come from automated apps"
    THROWAWAY = "few reposters are established accounts"


class AccountStats(NamedTuple):
    """These arrays of shape (accounts,) hold counts that do not depend on the topic; -1 is unknown."""

    followers: Indices
    lifetime_posts: Indices
    window_posts: Indices


class VoteWeights:
    """This class gives each edge of attention a weight from 0 to 1.

    Parameters
    ----------
    attention : Edges
        The topic's reposts and mentions.
    stats : AccountStats
    automated : shape (posts,)
        Whether each of the topic's posts came from an automated app.
    rings : shape (authors,)
        The ring of each account that has a post, or `NO_RING`.
    traders : shape (n,)
        The accounts that are among `Membership.traders`.

    Attributes
    ----------
    audience : shape (accounts,)
        The number of people who reposted or mentioned each account.
    kept_share, mean_weight : shape (accounts,)
        The mean of their votes, and of their weights.
    ring_share : shape (accounts,)
        The share of them who only echo another member of their ring.
    """

    def __init__(
        self,
        attention: Edges,
        stats: AccountStats,
        automated: Mask,
        rings: Indices | None = None,
        traders: Indices | None = None,
    ) -> None:
        self._edges, self.audience = attention, attention.received()
        self._members = np.zeros(len(self.audience), np.bool_)
        self._voices = np.ones(len(attention.counts))
        """Each edge's part of one voice: the members of a ring who attend to one account share theirs."""
        if rings is not None and (rings != NO_RING).any():
            self._members[: len(rings)] = rings != NO_RING
            theirs = np.flatnonzero(self._members[attention.actor])
            pairs = attention.target[theirs] << 32 | rings[attention.actor[theirs]]
            _, inverse, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
            self._voices[theirs] = 1 / sizes[inverse]
        self._voters = attention.received(self._voices)
        self.ring_share = (self.audience - self._voters) / np.maximum(self.audience, 1)
        by_app = sum_by(attention.edge_of, automated[attention.posts], len(attention.counts))
        self._factors = {
            Penalty.FEW_FOLLOWERS: _follower_factors(stats.followers)[attention.actor],
            Penalty.AUTOMATED: np.where(by_app == attention.counts, LIMITS.automated_vote, 1),
        }
        if traders is not None and len(traders):
            is_traded = np.isin(attention.actor, traders) & np.isin(attention.target, traders)
            self._factors[Penalty.TRADED] = np.where(is_traded, LIMITS.traded_vote, 1)
        votes: Floats = np.prod(list(self._factors.values()), axis=0)
        honest = self._mean(votes) >= LIMITS.min_honest_share
        self._factors[Penalty.THROWAWAY] = self._throwaway_factors(stats, honest)
        votes *= self._factors[Penalty.THROWAWAY]
        self.kept_share = self._mean(votes) * ~self._members * (self.ring_share < LIMITS.max_ring_share)

        # Those who look honest in an audience that is largely bought were probably bought with it.
        shrunk = np.minimum(1, self.kept_share / LIMITS.min_honest_share) ** 2
        audience_factors = np.where(self.audience >= LIMITS.min_large_audience, shrunk, 1)
        self._weights: Floats = votes * self._voices * audience_factors[attention.target]
        self.mean_weight = self.kept_share * audience_factors * (1 - self.ring_share)

    def of(self, edges: Edges) -> Floats:
        """Return the weight of each edge of the reposts, or of the mentions: shape (edges,)."""
        return self._weights[self._edges.find(edges.actor, edges.target)]

    def main_penalty(self, account: int) -> Penalty:
        """Return the penalty that takes most from an account's votes.

        Voters without followers are never established either, so that more exact cause comes first.
        """
        if self._members[account]:
            return Penalty.MEMBER
        if self.ring_share[account] >= LIMITS.caution_ring_share:
            return Penalty.RING
        theirs = np.flatnonzero(self._edges.target == account)
        left = {penalty: float(factors[theirs].mean()) for penalty, factors in self._factors.items()}
        few_followers = left[Penalty.FEW_FOLLOWERS] < LIMITS.min_honest_share
        return Penalty.FEW_FOLLOWERS if few_followers else min(left, key=left.__getitem__)

    def _mean(self, values: Floats | Mask) -> Floats:
        """Average `values`, shape (edges,), over each account's audience."""
        return self._edges.received(values * self._voices) / np.maximum(self._voters, 1)

    def _throwaway_factors(self, stats: AccountStats, honest: Mask) -> Floats:
        """Penalise an audience with far fewer established accounts than the topic's `honest` ones have.

        Where no counts are stated, whoever does anything else in the window is established. In a short
        or sampled window hardly anybody does, and then no audience falls short.
        """
        edges, say = self._edges, honest * np.minimum(self._voters, LIMITS.min_large_audience)
        if say.sum() < LIMITS.min_reference_votes:
            return np.ones(len(edges.counts))
        followers, lifetime, window = (counts[edges.actor] for counts in stats)
        prolific = (lifetime >= LIMITS.min_established_posts) | (lifetime < 0)
        by_counts = prolific & (followers >= LIMITS.min_established_followers)
        established = np.where(followers < 0, window > edges.counts, by_counts)
        share = self._mean(established)
        expected = (say * share).sum() / say.sum() * self._voters
        found = share * self._voters + LIMITS.established_allowance
        mostly_stated = (followers >= 0).mean() > 0.5
        needed = (LIMITS.min_established_ratio if mostly_stated else LIMITS.min_active_ratio) * expected
        return np.where(established, 1, ((found / np.maximum(needed, found)) ** 2)[edges.target])


def _follower_factors(followers: Indices) -> Floats:
    """Penalise accounts for having few followers; both arrays have shape (accounts,)."""
    enough = min(LIMITS.full_vote_followers, int(followers.max(initial=0)) // LIMITS.small_network_ratio)
    if not enough:
        return np.ones(len(followers))
    return np.where(followers < 0, 1, (followers / enough).clip(LIMITS.min_follower_vote, 1))
