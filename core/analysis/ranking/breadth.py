"""Tells a topic that many people talk about from the echo of one text, account or app.

The community score favours such echoes: whatever a private posting app says has a perfect community.
"""

from dataclasses import dataclass

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.one_post import is_one_post
from trendtop.core.common.arrays import Floats, Mask, group_sums
from trendtop.core.model.attributes import HANDSETS
from trendtop.core.model.batch import Flag
from trendtop.core.model.population import Population
from trendtop.core.model.snapshot import Mark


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
    """The share of authors on apps, or empty, that marks a topic: a clear majority."""
    min_one_app_share: float = 0.4
    """Of those on apps, the share in rings for the mark to be "one app" rather than "apps"."""
    min_ring_share: float = 0.25
    """A client's users in a topic are a *ring* if they are this share of those whose client is known."""
    min_ring_lift: int = 5
    """The client must also be this many times commoner there than elsewhere, or any popular one would be."""
    min_ring_authors: int = 5
    """Fewer on one client can be chance."""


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
    apps: Mask
    one_client: Mask
    """Where `apps` holds, whether a ring accounts for it."""
    empty_accounts: Mask

    @property
    def artificial(self) -> Mask:
        """Tell which topics were made by apps or empty accounts."""
        return self.apps | self.empty_accounts

    @property
    def narrow(self) -> Mask:
        """Tell which topics have any mark."""
        return self.one_text | self.one_writer | self.artificial

    def marks(self, topic: int, *, one_post: bool = True) -> list[str]:
        """Say why a topic was demoted, if it was. `one_post` matters only for a topic with `one_text`."""
        marks = {
            Mark.ONE_POST if one_post and self.one_post[topic] else Mark.SAME_TEXT: self.one_text[topic],
            Mark.ONE_ACCOUNT: self.one_writer[topic] and not self.one_text[topic],
            Mark.ONE_APP if self.one_client[topic] else Mark.APPS: self.apps[topic],
            Mark.EMPTY_ACCOUNTS: self.empty_accounts[topic] and not self.apps[topic],
        }
        return [mark.value for mark, holds in marks.items() if holds]


def breadth_of(topics: Candidates, authors: Population, in_community: Mask) -> Breadth:
    """Score how many independent voices each topic has, judging each author by their latest post on it.

    `in_community` has one flag for each entry of `topics.slots`: whether that author is in its community.
    """
    posts, rows = topics.window.posts, topics.latest_rows
    flags, followers = posts["flags"][rows], posts["followers"][rows]
    writers = np.where(flags & Flag.REPOST, posts["origin_author"][rows], posts["author"][rows])
    by_writer, by_text = topics.voices(writers)[1], topics.voices(posts["text"][rows])[1]
    voices = np.minimum(by_writer, by_text)
    members = np.maximum(group_sums(in_community, topics.bounds), 1)

    def share(chosen: Mask) -> Floats:
        """Return the chosen authors' share of each topic or of its community, whichever is greater."""
        of_topic = group_sums(chosen, topics.bounds) / topics.authors
        return np.asarray(np.maximum(of_topic, group_sums(chosen & in_community, topics.bounds) / members))

    automated = flags & Flag.AUTOMATED != 0
    in_ring = _in_rings(topics, authors, automated)
    on_apps = in_ring | automated
    empty = (followers >= 0) & (followers < THRESHOLDS.min_followers)
    on_apps_share, ordinary = share(on_apps), 1 - share(on_apps | empty)
    one_post = is_one_post(topics.window, topics.first_rows, topics.bounds)
    return Breadth(
        factor=np.minimum(1, (voices - 1) / (THRESHOLDS.full_voices - 1)) ** 2 * ordinary,
        one_post=one_post,
        one_text=one_post | (by_text < THRESHOLDS.min_voices),
        one_writer=by_writer < THRESHOLDS.min_voices,
        apps=on_apps_share >= THRESHOLDS.min_marked_share,
        one_client=share(in_ring) >= THRESHOLDS.min_one_app_share * on_apps_share,
        empty_accounts=share(empty) >= THRESHOLDS.min_marked_share,
    )


def _in_rings(topics: Candidates, authors: Population, automated: Mask) -> Mask:
    """Flag the authors in `topics.slots` who use a rare or automated client that crowds their topic."""
    in_ring = np.zeros(len(topics.slots), np.bool_)
    if "device" not in authors.values:
        return in_ring
    hierarchy, counts = authors.hierarchies["device"], authors.counts["device"]
    clients = authors.values["device"][topics.slots]
    known = group_sums(clients != 0, topics.bounds)
    # A handset, or a bare class such as "mobile", is no ring's tool.
    is_client = (hierarchy.lineage[1:2, : len(counts)] != 0).any(axis=0)
    is_client[[node for node in map(hierarchy.find, HANDSETS) if node and node < len(counts)]] = False
    is_rare = counts * THRESHOLDS.min_ring_lift <= counts.sum()
    users = np.flatnonzero(is_client[clients] & (automated | is_rare[clients]))
    pairs = topics.topic_of[users] * len(counts) + clients[users]
    distinct, inverse, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
    topic, client = np.divmod(distinct, len(counts))
    elsewhere = (counts[client] - sizes) / np.maximum(counts.sum() - known[topic], 1)
    min_share = np.maximum(THRESHOLDS.min_ring_share, THRESHOLDS.min_ring_lift * elsewhere)
    in_ring[users] = ((sizes / known[topic] >= min_share) & (sizes >= THRESHOLDS.min_ring_authors))[inverse]
    return in_ring
