"""How much each person's reposts and mentions of an account are worth.

Attention can be bought or traded. So a person gives an account one vote at most, and each cause of doubt
takes a part of it away.
"""

from enum import Enum
from typing import NamedTuple

import numpy as np

from trendtop.core.arrays import Floats, Indices, Mask
from trendtop.core.authorities.ties import Ties, totals

WHOLE_VOTE_FOLLOWERS = 20
EMPTY_CREDIT = 0.01
USUAL_FULLNESS = 0.75
"""Real audiences hold near-empty accounts too, but are worth this share of their size or more."""
AUTOMATED_CREDIT = 0.1
TRADED_CREDIT = 0.1
FREE_REPEATS = 2
"""How often somebody can repost or mention one account before their vote shrinks."""
ESTABLISHED_FOLLOWERS, ESTABLISHED_POSTS = 200, 2000
SOUND = 0.7
"""An audience is sound when the other doubts leave it this share of its votes."""
THIN = 0.4
"""An audience is doubted below this share of the usual number of established people."""
TELLING_AUDIENCE = 10
"""From this size on, an audience is judged as a whole, and has a full say in what is usual on the topic."""


class Doubt(Enum):
    """With the words for an account whose audience is much of this kind."""

    EMPTY = "many reposters have next to no followers"
    AUTOMATED = "many reposts come from automated apps"
    TRADED = "reposted within a closed circle"
    REPEATED = "the same accounts repost it again and again"
    THROWAWAY = "few of its reposters are established accounts"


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
            Doubt.EMPTY: self._fullness(standing.followers),
            Doubt.AUTOMATED: np.where(by_app, AUTOMATED_CREDIT, 1),
            Doubt.TRADED: np.where(self._traded(), TRADED_CREDIT, 1),
            Doubt.REPEATED: np.minimum(1, FREE_REPEATS / attention.acts) ** 2,
        }
        credit: Floats = np.prod(list(self._parts.values()), axis=0)
        self._parts[Doubt.THROWAWAY] = self._throwaways(standing, attention.received(credit))
        self._credit = credit * self._parts[Doubt.THROWAWAY]
        self.votes = attention.received(self._credit)
        """For each account, what its people are worth."""
        people = np.maximum(self.people, 1)
        self.worth = self.votes / people
        self.left = {doubt: attention.received(part) / people for doubt, part in self._parts.items()}
        """The share of each account's votes that each doubt alone would leave."""

    def of(self, ties: Ties) -> Floats:
        """For each pair of the reposts, or of the mentions."""
        return self._credit[self._pairs.find(ties.actor, ties.target)]

    def chief_doubt(self, account: int) -> Doubt:
        return min(Doubt, key=lambda doubt: self.left[doubt][account])

    def _traded(self) -> Mask:
        """Votes that are paid back, and those within a circle: an audience mostly as noticed as its subject."""
        pairs, people = self._pairs, self.people
        theirs = people[pairs.actor]
        peers = (theirs >= 3) & (2 * theirs >= people[pairs.target])
        circle = (2 * pairs.received(peers) > people) & (people >= 4)
        traded: Mask = peers & circle[pairs.target]
        noticed = np.flatnonzero(theirs)
        traded[noticed] |= pairs.find(pairs.target[noticed], pairs.actor[noticed]) >= 0
        return traded

    def _fullness(self, followers: Indices) -> Floats:
        """Less for a near-empty account, and for the rest of an audience that is full of them."""
        pairs, people = self._pairs, self.people
        # On a network so small that nobody has many followers, few are enough.
        enough = min(WHOLE_VOTE_FOLLOWERS, int(followers.max(initial=0)) // 5)
        if not enough:
            return np.ones(len(pairs.acts))
        theirs = followers[pairs.actor]
        own = np.where(theirs < 0, 1, (theirs / enough).clip(EMPTY_CREDIT, 1))
        company = np.minimum(1, pairs.received(own) / (USUAL_FULLNESS * np.maximum(people, 1))) ** 2
        return own * np.where(people >= TELLING_AUDIENCE, company, 1)[pairs.target]

    def _throwaways(self, standing: Standing, votes: Floats) -> Floats:
        """Doubts an audience with far fewer established people than the topic's sound ones have.

        Where no counts are stated, somebody who does anything else in the window is established. In a short
        or sampled window hardly anybody does, and then no audience falls short.
        """
        pairs, people = self._pairs, self.people
        say = np.where(votes >= SOUND * people, np.minimum(people, TELLING_AUDIENCE), 0)
        if say.sum() < 3 * TELLING_AUDIENCE:
            return np.ones(len(pairs.acts))
        followers, lifetime, window = (count[pairs.actor] for count in standing)
        seasoned = (followers >= ESTABLISHED_FOLLOWERS) & ((lifetime >= ESTABLISHED_POSTS) | (lifetime < 0))
        established = np.where(followers < 0, window > pairs.acts, seasoned)
        found = pairs.received(established)
        usual = (say * found / np.maximum(people, 1)).sum() / say.sum()
        # Adding two keeps chance from condemning a small audience.
        left = ((found + 2) / np.maximum(THIN * usual * people, found + 2)) ** 2
        return np.where(established, 1, left[pairs.target])
