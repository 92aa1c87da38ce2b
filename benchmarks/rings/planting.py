"""Plants rings and crowds in real streams, and counts who is named."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from benchmarks.storylines.streams import mixed
from trendtop.core import Account, Post, Settings
from trendtop.core.analysis.rings import RingPosts, find_rings
from trendtop.core.common.hashing import key_of
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Batch, Flag, unpack_strings
from trendtop.core.window.sliding import Window
from trendtop.fixtures.planted_rings import CROWDS, NEED_PROFILES, RINGS, Host, Planted, Planter

SAMPLED = 3000
CROWD_SIZES = (50, 3000)


def columns_of(stream: Batch) -> RingPosts:
    """Put a whole stream in a window, and return what rings are found in."""
    window = Window(len(stream) + 1, None)
    window.add(stream)
    window.evict()
    return RingPosts.of(window)


def named_in(stream: Batch) -> set[int]:
    """Return the keys of the accounts that are in a ring."""
    return set(find_rings(columns_of(stream)).membership.accounts.tolist())


def host_of(stream: Batch) -> Host:
    """Sample a stream's profiles and reposted posts."""
    rng, posts = np.random.default_rng(0), stream.posts
    authors = rng.choice(np.unique(posts["author"], return_index=True)[1], SAMPLED)
    profiles = [
        Account(followers=followers, lifetime_posts=lifetime, created=created)
        for followers, lifetime, created in posts[["followers", "lifetime_posts", "created"]][
            authors
        ].tolist()
    ]
    reposted = []
    for row in rng.choice(np.flatnonzero(posts["flags"] & Flag.REPOST), SAMPLED).tolist():
        post = unpack_strings(stream.strings[row])
        if post.origin_id:
            author = Account(post.origin_author_id, post.origin_handle)
            reposted.append(Post(post.origin_id, float(posts["time"][row]), author, post.text))
    return Host(float(stream.times[0]), float(stream.times[-1]), profiles, reposted)


def with_planted(stream: Batch, planted: list[Planted]) -> Batch:
    """Mix the posts of some rings or crowds into a stream."""
    posts = [post for each in planted for post in each.posts]
    return mixed([stream, Pipeline(Settings(), remember=False).from_events(posts)])


def rings_for(host: Host, seed: int) -> dict[str, Planted]:
    """Make one ring of each kind that the host's fields allow. Half of them mix in ordinary posts."""
    planter = Planter(host, seed)
    kinds = [kind for kind in RINGS if host.profiles[0].created or kind not in NEED_PROFILES]
    return {kind: planter.ring(kind, planter.size(), mixed=planter.random.random() < 0.5) for kind in kinds}


def keys_of(planted: Planted) -> set[int]:
    """Return the keys of the members who posted."""
    return {key_of(post.author.id) for post in planted.posts}


@dataclass
class Tally:
    """Counts, for each kind, the planted accounts and those of them that were named."""

    planted: Counter[str] = field(default_factory=Counter)
    named: Counter[str] = field(default_factory=Counter)
    shares: list[float] = field(default_factory=list)
    """The share that was named of each ring or crowd."""
    others: int = 0
    """The host's accounts that were named only once something was planted."""

    def add(self, planted: dict[str, Planted], named: set[int], before: set[int]) -> None:
        """Count one trial. `before` are the accounts that are named in the host alone."""
        for kind, each in planted.items():
            keys = keys_of(each)
            self.planted[kind] += len(keys)
            self.named[kind] += len(keys & named)
            self.shares.append(len(keys & named) / len(keys))
            named = named - keys
        self.others += len(named - before)

    @property
    def recall(self) -> float:
        """Return the share of all planted accounts that were named."""
        return self.named.total() / self.planted.total()

    @property
    def precision(self) -> float:
        """Return the share of the newly named accounts that were planted."""
        return self.named.total() / max(self.named.total() + self.others, 1)


def planted_rings(stream: Batch, seeds: range) -> Tally:
    """Plant rings of each kind once for each seed."""
    host, before, tally = host_of(stream), named_in(stream), Tally()
    for seed in seeds:
        planted = rings_for(host, seed)
        tally.add(planted, named_in(with_planted(stream, [*planted.values()])), before)
    return tally


def planted_crowds(stream: Batch, seeds: range) -> Tally:
    """Plant a crowd of each kind once for each seed."""
    host, before, tally = host_of(stream), named_in(stream), Tally()
    for seed in seeds:
        planter = Planter(host, seed)
        planted = {kind: planter.crowd(kind, planter.size(*CROWD_SIZES)) for kind in CROWDS}
        tally.add(planted, named_in(with_planted(stream, [*planted.values()])), before)
    return tally
