"""How much each person's reposts and mentions of an account are worth.

Attention can be bought or traded. So a person gives an account one vote at most, and each cause of doubt
takes a part of it away.
"""

from enum import Enum
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.authorities.ties import Ties, totals
from trendtop.core.common.arrays import Floats, Indices, Mask

WHOLE_VOTE_FOLLOWERS = 25
EMPTY_CREDIT, AUTOMATED_CREDIT, TRADED_CREDIT = 0.01, 0.1, 0.1
FREE_REPEATS = 2
"""How often somebody can repost or mention one account before their vote shrinks."""
ESTABLISHED_FOLLOWERS, ESTABLISHED_POSTS = 200, 2000
THIN, THIN_WITHOUT_COUNTS = 0.4, 0.15
"""An audience is doubted below this share of the usual number of established people. Being active in
the window varies more between honest audiences than the stated counts do."""
WHOLE_AUDIENCE = 10
"""From this size on, an audience is judged as a whole, and has a full say in what is usual on the topic."""
SOUND = 0.7
"""Real audiences raise doubts too, but keep this share of their votes."""


class Doubt(Enum):
    """With the words for an account whose audience is much of this kind."""

    EMPTY = "many reposters have next to no followers"
    AUTOMATED = "many reposts come from automated apps"
    TRADED = "reposts are traded within a circle"
    REPEATED = "the same accounts repost again and again"
    THROWAWAY = "few reposters are established accounts"


class Standing(NamedTuple):
    """What is known of each account, on any topic. The stated counts are -1 where unknown."""

    followers: Indices
    lifetime_posts: Indices
    window_posts: Indices


class Credit:
    def __init__(self, attention: Ties, standing: Standing, automated: Mask) -> None:
        """`automated` is for each of the topic's posts."""
        self._pairs = attention
        self.people = attention.received()
        """For each account, how many reposted or mentioned it."""
        by_app = totals(attention.pair, automated[attention.posts], len(attention.acts)) == attention.acts
        self._parts = {
            Doubt.EMPTY: _fullness(standing.followers)[attention.actor],
            Doubt.AUTOMATED: np.where(by_app, AUTOMATED_CREDIT, 1),
            Doubt.TRADED: np.where(self._traded(), TRADED_CREDIT, 1),
            Doubt.REPEATED: self._restraint(),
        }
        credit: Floats = np.prod(list(self._parts.values()), axis=0)
        self._parts[Doubt.THROWAWAY] = self._substance(standing, sound=self._mean(credit) >= SOUND)
        credit *= self._parts[Doubt.THROWAWAY]
        self.soundness = self._mean(credit)
        """For each account, the share of its votes that the doubts leave."""

        # Those who look well in an audience that is largely bought were likely bought with it.
        company = np.where(self.people >= WHOLE_AUDIENCE, np.minimum(1, self.soundness / SOUND) ** 2, 1)
        self._credit = credit * company[attention.target]
        self.worth = self.soundness * company
        """For each account, the mean credit of its people."""

    def of(self, ties: Ties) -> Floats:
        """For each pair of the reposts, or of the mentions."""
        credit: Floats = self._credit[self._pairs.find(ties.actor, ties.target)]
        return credit

    def chief_doubt(self, account: int) -> Doubt:
        """The one that takes most; but near-empty accounts are never established, and that says more."""
        theirs = np.flatnonzero(self._pairs.target == account)
        left = {doubt: float(part[theirs].mean()) for doubt, part in self._parts.items()}
        return Doubt.EMPTY if left[Doubt.EMPTY] < SOUND else min(left, key=left.__getitem__)

    def _mean(self, values: Floats | Mask) -> Floats:
        return self._pairs.received(values) / np.maximum(self.people, 1)

    def _traded(self) -> Mask:
        """Votes that are paid back, and those in a circle: an audience mostly as noticed as its subject."""
        pairs, people = self._pairs, self.people
        theirs = people[pairs.actor]
        peers = (theirs >= 3) & (2 * theirs >= people[pairs.target])
        circle = (self._mean(peers) > 0.5) & (people >= 4)
        traded: Mask = peers & circle[pairs.target]
        noticed = np.flatnonzero(theirs)
        traded[noticed] |= pairs.find(pairs.target[noticed], pairs.actor[noticed]) >= 0
        return traded

    def _restraint(self) -> Floats:
        """Less for reposting an account far more often than the topic's whole crowd does, head for head."""
        pairs = self._pairs
        per_head = pairs.received(pairs.acts) / max(int(np.count_nonzero(pairs.given())), 1)
        free = np.maximum(FREE_REPEATS, 1.5 * per_head)
        restraint: Floats = np.minimum(1, free[pairs.target] / pairs.acts) ** 2
        return restraint

    def _substance(self, standing: Standing, sound: Mask) -> Floats:
        """Less in an audience with far fewer established people than the topic's sound ones have.

        Where no counts are stated, somebody who does anything else in the window is established. In a short
        or sampled window hardly anybody does, and then no audience falls short.
        """
        pairs = self._pairs
        say = sound * np.minimum(self.people, WHOLE_AUDIENCE)
        if say.sum() < 3 * WHOLE_AUDIENCE:
            return np.ones(len(pairs.acts))
        followers, lifetime, window = (count[pairs.actor] for count in standing)
        seasoned = (followers >= ESTABLISHED_FOLLOWERS) & ((lifetime >= ESTABLISHED_POSTS) | (lifetime < 0))
        established = np.where(followers < 0, window > pairs.acts, seasoned)
        share = self._mean(established)
        expected = (say * share).sum() / say.sum() * self.people
        # Adding two keeps chance from condemning a small audience.
        found = share * self.people + 2
        thin = THIN if (followers >= 0).mean() > 0.5 else THIN_WITHOUT_COUNTS
        left = (found / np.maximum(thin * expected, found)) ** 2
        return np.where(established, 1, left[pairs.target])


def _fullness(followers: Indices) -> Floats:
    # On a network so small that nobody has many followers, few are enough.
    enough = min(WHOLE_VOTE_FOLLOWERS, int(followers.max(initial=0)) // 5)
    if not enough:
        return np.ones(len(followers))
    return np.where(followers < 0, 1, (followers / enough).clip(EMPTY_CREDIT, 1))
