"""Whether a topic is many people's talk, or the echo of one post, one app or a ring of empty accounts.

The paper's score loves such echoes: whatever a private posting app says has a perfect community.
"""

from dataclasses import dataclass

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.common.arrays import Floats, Mask, group_sums, locate
from trendtop.core.model.attributes import HANDSETS
from trendtop.core.model.batch import Flag
from trendtop.core.model.population import Population

FULL_VOICES = 5
"""A topic with this many effective voices loses nothing for narrowness."""
LONE_VOICE = 1.5
MOSTLY = 0.6
RING_LIFT, RING_SHARE, SMALLEST_RING = 5, 0.25, 5
"""An ordinary client is a ring's tool in a topic where it is this much commoner than usual, and this big."""
FEWEST_FOLLOWERS = 5
ONE_CLIENT = 0.4


@dataclass(frozen=True)
class Breadth:
    """An entry for each topic."""

    factor: Floats
    one_text: Mask
    one_writer: Mask
    apps: Mask
    one_client: Mask
    empty_accounts: Mask

    @property
    def artificial(self) -> Mask:
        return self.apps | self.empty_accounts

    @property
    def narrow(self) -> Mask:
        return self.one_text | self.one_writer | self.artificial

    def marks(self, topic: int) -> list[str]:
        marks = {
            "one post": self.one_text[topic],
            "one account": self.one_writer[topic] and not self.one_text[topic],
            "one app" if self.one_client[topic] else "apps": self.apps[topic],
            "empty accounts": self.empty_accounts[topic] and not self.apps[topic],
        }
        return [mark for mark, holds in marks.items() if holds]


def breadth_of(topics: Candidates, authors: Population, in_community: Mask) -> Breadth:
    """`in_community` lies beside `topics.slots`."""
    posts, rows = topics.window.posts, topics.latest_rows
    flags, followers = posts["flags"][rows], posts["followers"][rows]
    writers = np.where(flags & Flag.REPOST, posts["origin_author"][rows], posts["author"][rows])
    by_writer, by_text = topics.voices(writers)[1], topics.voices("text")[1]
    voices = np.minimum(by_writer, by_text)
    members = np.maximum(group_sums(in_community, topics.bounds), 1)

    def share(chosen: Mask) -> Floats:
        """Of the topic or of its community, whichever is greater."""
        of_topic = group_sums(chosen, topics.bounds) / topics.authors
        return np.asarray(np.maximum(of_topic, group_sums(chosen & in_community, topics.bounds) / members))

    automated = flags & Flag.AUTOMATED != 0
    in_ring = _in_rings(topics, authors, automated)
    on_apps = in_ring | automated
    empty = (followers >= 0) & (followers < FEWEST_FOLLOWERS)
    on_apps_share, ordinary = share(on_apps), 1 - share(on_apps | empty)
    return Breadth(
        factor=np.minimum(1, (voices - 1) / (FULL_VOICES - 1)) ** 2 * ordinary,
        one_text=by_text < LONE_VOICE,
        one_writer=by_writer < LONE_VOICE,
        apps=on_apps_share >= MOSTLY,
        one_client=share(in_ring) >= ONE_CLIENT * on_apps_share,
        empty_accounts=share(empty) >= MOSTLY,
    )


def _in_rings(topics: Candidates, authors: Population, automated: Mask) -> Mask:
    """Beside `topics.slots`: who uses a rare or automated client that crowds their topic."""
    in_ring = np.zeros(len(topics.slots), np.bool_)
    if "device" not in authors.values:
        return in_ring
    tree, counts = authors.trees["device"], authors.counts["device"]
    clients = authors.values["device"][topics.slots]
    known = group_sums(clients != 0, topics.bounds)
    # A handset, or a bare class such as "mobile", is no ring's tool.
    is_client = (tree.lineage[1:2, : len(counts)] != 0).any(axis=0)
    is_client[[node for path in HANDSETS if (node := tree.find(path)) and node < len(counts)]] = False
    users = np.flatnonzero(is_client[clients] & (automated | (counts * RING_LIFT <= counts.sum())[clients]))
    pairs = topics.topic_of[users] * len(counts) + clients[users]
    distinct, sizes = np.unique(pairs, return_counts=True)
    topic, client = np.divmod(distinct, len(counts))
    elsewhere = (counts[client] - sizes) / np.maximum(counts.sum() - known[topic], 1)
    crowding = sizes / known[topic] >= np.maximum(RING_SHARE, RING_LIFT * elsewhere)
    in_ring[users] = locate(distinct[crowding & (sizes >= SMALLEST_RING)], pairs) >= 0
    return in_ring
