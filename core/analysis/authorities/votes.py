"""This module weighs each person's reposts and mentions of an account.

The slides count every repost and mention, so rings and bought reposts win. Here a person gives an account
one vote at most, and each penalty leaves a part of it:

    vote       = the product of the five penalties' factors
    kept share = the mean vote in the account's audience
    weight     = vote * min(1, kept share / honest share)², the last factor only in a large audience
"""

from enum import Enum
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.authorities.interactions import Edges, sum_by
from trendtop.core.analysis.authorities.thresholds import LIMITS
from trendtop.core.common.arrays import Floats, Indices, Mask


class Penalty(Enum):
    """A penalty is a reason to discount a vote. Its value is the caution shown when it weighs most."""

    FEW_FOLLOWERS = "many reposters have next to no followers"
    AUTOMATED = "many reposts come from automated apps"
    TRADED = "reposts are traded within a circle"
    REPEATED = "the same accounts repost again and again"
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

    Attributes
    ----------
    audience : shape (accounts,)
        The number of people who reposted or mentioned each account.
    kept_share, mean_weight : shape (accounts,)
        The mean of their votes, and of their weights.
    """

    def __init__(self, attention: Edges, stats: AccountStats, automated: Mask) -> None:
        self._edges, self.audience = attention, attention.received()
        by_app = sum_by(attention.edge_of, automated[attention.posts], len(attention.counts))
        self._factors = {
            Penalty.FEW_FOLLOWERS: _follower_factors(stats.followers)[attention.actor],
            Penalty.AUTOMATED: np.where(by_app == attention.counts, LIMITS.automated_vote, 1),
            Penalty.TRADED: np.where(self._is_traded(), LIMITS.traded_vote, 1),
            Penalty.REPEATED: self._repeat_factors(),
        }
        votes: Floats = np.prod(list(self._factors.values()), axis=0)
        honest = self._mean(votes) >= LIMITS.min_honest_share
        self._factors[Penalty.THROWAWAY] = self._throwaway_factors(stats, honest)
        votes *= self._factors[Penalty.THROWAWAY]
        self.kept_share = self._mean(votes)

        # Those who look honest in an audience that is largely bought were probably bought with it.
        shrunk = np.minimum(1, self.kept_share / LIMITS.min_honest_share) ** 2
        audience_factors = np.where(self.audience >= LIMITS.min_large_audience, shrunk, 1)
        self._weights: Floats = votes * audience_factors[attention.target]
        self.mean_weight = self.kept_share * audience_factors

    def of(self, edges: Edges) -> Floats:
        """Return the weight of each edge of the reposts, or of the mentions: shape (edges,)."""
        return self._weights[self._edges.find(edges.actor, edges.target)]

    def main_penalty(self, account: int) -> Penalty:
        """Return the penalty that takes most from an account's votes.

        Voters without followers are never established either, so that more exact cause comes first.
        """
        theirs = np.flatnonzero(self._edges.target == account)
        left = {penalty: float(factors[theirs].mean()) for penalty, factors in self._factors.items()}
        few_followers = left[Penalty.FEW_FOLLOWERS] < LIMITS.min_honest_share
        return Penalty.FEW_FOLLOWERS if few_followers else min(left, key=left.__getitem__)

    def _mean(self, values: Floats | Mask) -> Floats:
        """Average `values`, shape (edges,), over each account's audience."""
        return self._edges.received(values) / np.maximum(self.audience, 1)

    def _is_traded(self) -> Mask:
        """Mark the votes that are returned, and those of peers in an audience that is mostly peers."""
        edges, audience = self._edges, self.audience
        voters_own = audience[edges.actor]
        peers = (
            voters_own >= np.maximum(LIMITS.min_peer_audience, LIMITS.min_peer_ratio * audience)[edges.target]
        )
        circle = (self._mean(peers) > LIMITS.max_peer_share) & (audience >= LIMITS.min_circle_audience)
        traded: Mask = peers & circle[edges.target]
        noticed = np.flatnonzero(voters_own)
        traded[noticed] |= edges.find(edges.target[noticed], edges.actor[noticed]) >= 0
        return traded

    def _repeat_factors(self) -> Floats:
        """Penalise reposting an account far more often than the topic's average voter does."""
        edges = self._edges
        average = edges.received(edges.counts) / max(int(np.count_nonzero(edges.given())), 1)
        free = np.maximum(LIMITS.free_repeats, LIMITS.free_repeat_ratio * average)
        return np.asarray(np.minimum(1, free[edges.target] / edges.counts) ** 2)

    def _throwaway_factors(self, stats: AccountStats, honest: Mask) -> Floats:
        """Penalise an audience with far fewer established accounts than the topic's `honest` ones have.

        Where no counts are stated, whoever does anything else in the window is established. In a short
        or sampled window hardly anybody does, and then no audience falls short.
        """
        edges, say = self._edges, honest * np.minimum(self.audience, LIMITS.min_large_audience)
        if say.sum() < LIMITS.min_reference_votes:
            return np.ones(len(edges.counts))
        followers, lifetime, window = (counts[edges.actor] for counts in stats)
        prolific = (lifetime >= LIMITS.min_established_posts) | (lifetime < 0)
        by_counts = prolific & (followers >= LIMITS.min_established_followers)
        established = np.where(followers < 0, window > edges.counts, by_counts)
        share = self._mean(established)
        expected = (say * share).sum() / say.sum() * self.audience
        found = share * self.audience + LIMITS.established_allowance
        mostly_stated = (followers >= 0).mean() > 0.5
        needed = (LIMITS.min_established_ratio if mostly_stated else LIMITS.min_active_ratio) * expected
        return np.where(established, 1, ((found / np.maximum(needed, found)) ** 2)[edges.target])


def _follower_factors(followers: Indices) -> Floats:
    """Penalise accounts for having few followers; both arrays have shape (accounts,)."""
    enough = min(LIMITS.full_vote_followers, int(followers.max(initial=0)) // LIMITS.small_network_ratio)
    if not enough:
        return np.ones(len(followers))
    return np.where(followers < 0, 1, (followers / enough).clip(LIMITS.min_follower_vote, 1))
