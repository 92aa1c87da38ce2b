"""The accounts that could be a topic's authorities, with their metrics and features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from trendtop.core.analysis.authorities.credit import Credit, Standing
from trendtop.core.analysis.authorities.features import derive
from trendtop.core.analysis.authorities.metrics import Columns, measure
from trendtop.core.analysis.authorities.ties import Interactions, totals
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.common.arrays import Indices
from trendtop.core.model.batch import Flag

MOST_CANDIDATES = 300
"""Those with the most votes are kept."""
SMALL_TOPIC = 100
"""Below so many accounts, two people's notice makes a candidate; from there on it takes three."""
LEAST_WORTH = 0.75
"""Their votes must come to this share of that number."""
SHAM = 0.35
"""An account is left out when bought or traded votes leave it less than this share of its audience."""


@dataclass(frozen=True)
class Candidates:
    accounts: Indices
    metrics: Columns
    """As counted."""
    features: Columns
    """From the metrics, with the attention received counted by its credit."""
    standing: Standing


class Field:
    """A topic's accounts, before any is chosen."""

    def __init__(self, writings: OriginalPosts) -> None:
        self.writings = writings
        self.interactions = interactions = Interactions(writings)
        count = len(writings.accounts)
        self.quorum = 2 if count < SMALL_TOPIC else 3
        # Somebody who only answers is mentioned by everyone further down the thread.
        published = interactions.reposts.received()[:count] > 0
        published[writings.writer[~interactions.chat]] = True
        people = interactions.attention.received()[:count]
        self.noticed = np.flatnonzero(published & (people >= self.quorum) & (writings.accounts != 0))
        """Writers whom enough people reposted or mentioned, whatever those people are worth."""

    @cached_property
    def standing(self) -> Standing:
        window_posts = self.writings.topic.window_posts(self.writings.accounts)
        return Standing(self._stated("followers"), self._stated("lifetime_posts"), window_posts)

    @cached_property
    def credit(self) -> Credit:
        automated = self.writings.flagged(Flag.AUTOMATED)
        return Credit(self.interactions.attention, self.standing, automated)

    @cached_property
    def credible(self) -> Indices:
        """Those of the noticed whose audience stands up, most votes first."""
        votes = (self.credit.people * self.credit.worth)[self.noticed]
        kept = (votes >= self.quorum * LEAST_WORTH) & (self.credit.soundness[self.noticed] >= SHAM)
        return self.noticed[kept][np.argsort(-votes[kept], kind="stable")]

    def candidates(self, most: int = MOST_CANDIDATES) -> Candidates:
        accounts = self.credible[:most]
        metrics = measure(self.writings, self.interactions, accounts)
        credited = {name: column[accounts] for name, column in self._credited().items()}
        # Whoever buys reposts buys followers too.
        credited |= {name: metrics[name] * self.credit.worth[accounts] for name in ("G1", "G3")}
        standing = Standing(*(count[accounts] for count in self.standing))
        return Candidates(accounts, metrics, derive(metrics | credited, standing.window_posts), standing)

    def _credited(self) -> Columns:
        """A vote is shared among the voter's reposts, and a writing earns one at most."""
        writings, reposts, mentions = self.writings, self.interactions.reposts, self.interactions.mentions
        reposting, mentioning = self.credit.of(reposts), self.credit.of(mentions)
        earned = totals(
            writings.of_post[reposts.posts], (reposting / reposts.acts)[reposts.pair], len(writings.row)
        )
        return {
            "RT2": totals(writings.writer, np.minimum(earned, 1), len(writings.accounts)),
            "RT3": reposts.received(reposting),
            "M3": mentions.received(mentioning * mentions.acts),
            "M4": mentions.received(mentioning),
        }

    def _stated(self, count: str) -> Indices:
        """The greatest count that any post gives for each account; -1 where none does."""
        writings, posts = self.writings, self.writings.topic.posts
        stated = np.full(len(writings.accounts), -1)
        np.maximum.at(stated, writings.author, posts[count].astype(np.int64))
        embedded = np.flatnonzero(writings.embedded)
        np.maximum.at(stated, writings.writer[embedded], posts[f"origin_{count}"][writings.row[embedded]])
        return stated
