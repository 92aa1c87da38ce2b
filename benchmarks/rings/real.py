"""Measures ring finding on what real captures hold. The truth was found by reading them (model-labelled)."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.rings.planting import named_in
from benchmarks.storylines.streams import mixed
from trendtop.core import Engine, Settings
from trendtop.core.common.hashing import key_of
from trendtop.core.model.batch import Batch, Flag, unpack_strings
from trendtop.core.model.snapshot import Ring, Topic

GREETING = re.compile(
    r"(?i)^\W*(good (morning|night)|happy (monday|birthday)|bom dia|buenos d[ií]as|おはよう)"
)
SHARED = re.compile(
    r"(?i)^wordle [\d,.]+ |^connections\s+puzzle|via @?youtube|i liked a @youtube|#peing|#gameinsight"
)
FUNDS = ("$SPY", "$QQQ", "$DIA", "$IWM", "$USO", "$GLD")
"""These are among the largest cashtags, but are no companies."""
HOAXES = ("#phosphorusdisaster", "#kochfarms")


class Share(NamedTuple):
    """Counts how many of some accounts were named."""

    named: int
    of: int

    def __str__(self) -> str:
        return f"{self.named:,} of {self.of:,} ({self.named / max(self.of, 1):.2%})"


def share_named(accounts: set[int], named: set[int]) -> Share:
    """Count the accounts that are named."""
    return Share(len(accounts & named), len(accounts))


def writers_of(stream: Batch, pattern: re.Pattern[str], least: int = 1) -> set[int]:
    """Return the accounts that posted or reposted at least so many texts with this pattern."""
    texts = (unpack_strings(packed).text for packed in stream.strings)
    authors = Counter(stream.posts["author"][[bool(pattern.search(text)) for text in texts]].tolist())
    return {author for author, posts in authors.items() if posts >= least}


def bluesky_ring(stream: Batch) -> set[int]:
    """Return the 104 accounts that paste texts about one sect."""
    return writers_of(stream, re.compile("(?i)kailasa"), 10)


def ordinary_people(stream: Batch, named: set[int]) -> dict[str, Share]:
    """Count who is named of the 20 most reposted posts' reposters, greeters, and share buttons' users."""
    reposts = stream.posts[stream.posts["flags"] & Flag.REPOST != 0]
    originals, counts = np.unique(reposts["origin"], return_counts=True)
    viral = np.isin(reposts["origin"], originals[np.argsort(-counts, kind="stable")[:20]])
    return {
        "viral posts": share_named(set(reposts["author"][viral].tolist()), named),
        "greetings": share_named(writers_of(stream, GREETING), named),
        "share buttons": share_named(writers_of(stream, SHARED), named),
    }


class Cashtags:
    """Reads the verdicts on the capture of cashtags."""

    def __init__(self, stream: Batch) -> None:
        self.engine = Engine(Settings(top=0)).add_all([stream])
        self.topics = self.engine.snapshot(authorities=False).topics

    def ring_behind(self, name: str) -> tuple[Ring, Share]:
        """Return the ring that has the most of a topic's accounts, and how many of them it has."""
        posts = self.engine.topic_posts(name)
        assert posts is not None
        accounts = np.unique(posts.posts["author"])
        rings = posts.rings.of(accounts)
        number, size = Counter(rings[rings >= 0].tolist()).most_common(1)[0]
        return self.engine.rings()[number], Share(size, len(accounts))

    def members_among_authorities(self, names: list[str]) -> Share:
        """Count the authorities of these topics who are in a ring."""
        keys = set()
        for detail in filter(None, map(self.engine.detail, names)):
            keys |= {key_of(authority.id) for authority in detail.topic.authorities}
        rings = filter(None, (self.engine.ring(ring.id) for ring in self.engine.rings()))
        return share_named(keys, {key_of(member.id) for ring in rings for member in ring.members})

    def largest_companies(self) -> list[Topic]:
        """Return the 20 companies' cashtags with the most people."""
        companies = [topic for topic in self.topics if topic.topic[0] == "$" and topic.topic not in FUNDS]
        return sorted(companies, key=lambda topic: -topic.authors)[:20]


def hoaxes(trolls: Batch, ordinary: Batch) -> Iterator[tuple[str, Share]]:
    """Mix the trolls' two days with an ordinary capture, and count who is named of each group."""
    moved = ordinary.take(np.arange(len(ordinary)))
    moved.times[:] += np.median(trolls.times) - moved.times[0]
    named = named_in(mixed([trolls, moved]))
    for tag in HOAXES:
        yield f"accounts that posted {tag}", share_named(writers_of(trolls, re.compile(f"(?i){tag}")), named)
    yield "all the agency's accounts", share_named(set(trolls.posts["author"].tolist()), named)
    yield "the ordinary capture's accounts", share_named(set(ordinary.posts["author"].tolist()), named)
