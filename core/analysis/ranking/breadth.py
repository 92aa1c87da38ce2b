"""Tells a topic that many people talk about from the echo of one text, account, app or ring.

The community score favours such echoes: whatever a private posting app says has a perfect community.
"""

from dataclasses import dataclass

import numpy as np

from trendtop.core.analysis.candidates import THRESHOLDS as CANDIDATES
from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.one_post import commonest, is_one_post
from trendtop.core.common.arrays import Floats, Mask, group_sums
from trendtop.core.model.batch import Flag
from trendtop.core.model.population import Population
from trendtop.core.model.snapshot import Mark
from trendtop.core.window.rows import writers_of


@dataclass(frozen=True)
class BreadthThresholds:
    """Sets when a topic is demoted (docs/ranking.md). The values were chosen by looking at real captures.

    A topic's *voices* are the effective number of its texts, or of their authors: 1 / Σ share².
    """

    full_voices: int = 5
    """A topic with this many is a conversation, and loses nothing."""
    min_voices: float = 1.5
    """With fewer, one voice has about four fifths of the topic or more, and the topic is marked."""
    min_followers: int = 5
    """An account with fewer is empty, as most that are made in bulk are."""
    min_marked_share: float = 0.6
    """The share of accounts in rings, on apps, or empty, that marks a topic: a clear majority."""
    min_one_app_share: float = 0.4
    """The share of such a topic's authors on one app for the mark to be "one app" rather than "apps"."""


THRESHOLDS = BreadthThresholds()


@dataclass(frozen=True)
class Breadth:
    """Holds how broad each topic is, and what narrows it. Every array has shape (topics,)."""

    factor: Floats
    """From 0 for an echo to 1 for many ordinary people in their own words. It multiplies the score."""
    one_post: Mask
    one_text: Mask
    """Holds for one post too."""
    one_writer: Mask
    ring: Mask
    apps: Mask
    one_app: Mask
    """Where `apps` holds, whether one of them accounts for it."""
    empty_accounts: Mask

    @property
    def artificial(self) -> Mask:
        """Tell which topics were made by rings, apps or empty accounts."""
        return self.ring | self.apps | self.empty_accounts

    @property
    def narrow(self) -> Mask:
        """Tell which topics have any mark."""
        return self.one_text | self.one_writer | self.artificial

    def marks(self, topic: int) -> list[str]:
        """Say why a topic was demoted, if it was."""
        if self.ring[topic]:
            return [Mark.RING.value]
        marks = {
            Mark.ONE_POST if self.one_post[topic] else Mark.SAME_TEXT: self.one_text[topic],
            Mark.ONE_ACCOUNT: self.one_writer[topic] and not self.one_text[topic],
            Mark.ONE_APP if self.one_app[topic] else Mark.APPS: self.apps[topic],
            Mark.EMPTY_ACCOUNTS: self.empty_accounts[topic] and not self.apps[topic],
        }
        return [mark.value for mark, holds in marks.items() if holds]


def breadth_of(topics: Candidates, authors: Population, in_community: Mask) -> Breadth:
    """Score how many independent voices each topic has, judging each author by their latest post on it.

    `in_community` has one flag for each entry of `topics.slots`: whether that author is in its community.
    """
    posts, rows = topics.window.posts, topics.latest_rows
    flags, followers = posts["flags"][rows], posts["followers"][rows]
    writers = writers_of(topics.window, rows)
    by_writer, by_text = topics.voices(writers)[1], topics.voices(posts["text"][rows])[1]
    voices = np.minimum(by_writer, by_text)
    automated, empty = flags & Flag.AUTOMATED != 0, (followers >= 0) & (followers < THRESHOLDS.min_followers)

    def share(chosen: Mask) -> Floats:
        return np.asarray(group_sums(chosen, topics.bounds) / topics.authors)

    # An app's users make a perfect community even in a topic that is mostly other people's.
    unusual = automated | empty | topics.in_ring
    members = np.maximum(group_sums(in_community, topics.bounds), 1)
    ordinary = 1 - np.maximum(share(unusual), group_sums(unusual & in_community, topics.bounds) / members)
    one_post = is_one_post(topics.window, topics.first_rows, topics.bounds)
    one_text, one_writer = one_post | (by_text < THRESHOLDS.min_voices), by_writer < THRESHOLDS.min_voices
    apps, empty_accounts = (share(chosen) >= THRESHOLDS.min_marked_share for chosen in (automated, empty))
    little_else = (topics.authors < CANDIDATES.min_authors) | one_text | one_writer | apps | empty_accounts
    return Breadth(
        factor=np.minimum(1, (voices - 1) / (THRESHOLDS.full_voices - 1)) ** 2 * ordinary,
        one_post=one_post,
        one_text=one_text,
        one_writer=one_writer,
        ring=(topics.ring_share >= THRESHOLDS.min_marked_share) & little_else,
        apps=apps,
        one_app=_on_one_app(topics, authors, automated, apps),
        empty_accounts=empty_accounts,
    )


def _on_one_app(topics: Candidates, authors: Population, automated: Mask, apps: Mask) -> Mask:
    """Tell which of the topics that `apps` marks have many of their authors on the same app."""
    one_app = np.zeros(len(topics), np.bool_)
    if apps.any() and "device" in authors.values:
        marked = topics.only(apps)
        clients = authors.values["device"][marked.slots] * automated[np.repeat(apps, topics.authors)]
        keys = np.where(clients, authors.hierarchies["device"].keys[clients], authors.keys[marked.slots])
        one_app[apps] = commonest(keys, marked.bounds) >= THRESHOLDS.min_one_app_share * marked.authors
    return one_app
