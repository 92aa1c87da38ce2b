"""Finds the bursting words in the posts of a batch.

What bursts depends on all that came before. So enrichment only notes each post's `BurstInput`, from the words
that it has cut already, and these are shown to the detector later, in the stream's order.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, TypeAlias

import msgspec

from trendtop.core.enrich.texts import BatchTexts
from trendtop.core.enrich.topics.bursts import BurstDetector, BurstInput, burst_input_of
from trendtop.core.enrich.topics.terms import terms_in
from trendtop.core.model.events import Post

BURSTING_NETWORKS = frozenset({"bluesky", "mastodon"})
"""The others' words are watched in the window instead, by `search/rising_words.py`."""

Bursts: TypeAlias = dict[int, list[str]]
"""The bursting words of the posts that have any, by row."""


class BurstInputs(list[BurstInput | None]):
    """Lists each post's `BurstInput`, if it has one. It is pickled as MessagePack, which is far quicker."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (msgspec.msgpack.encode(self),)


def _unpacked(packed: bytes) -> BurstInputs:
    return BurstInputs(msgspec.msgpack.decode(packed, type=list[BurstInput | None]))


def burst_inputs_of(posts: Sequence[Post], texts: BatchTexts) -> BurstInputs:
    """Return what the detector needs of some posts with these texts."""
    if BURSTING_NETWORKS.isdisjoint([post.network for post in posts]):
        return BurstInputs([None] * len(posts))
    terms = map(terms_in(texts.words).__getitem__, texts.order.tolist())
    return BurstInputs(
        burst_input_of(post, own) if post.network in BURSTING_NETWORKS else None
        for post, own in zip(posts, terms, strict=True)
    )


def find_bursts(
    posts: BurstInputs, look_ups: Iterable[tuple[int, int, BurstInput | None]], detector: BurstDetector
) -> tuple[Bursts, Bursts]:
    """Show the next posts to the detector. Return their bursts, and those of the posts that were looked up.

    Each of `look_ups` has the row of the stream's next post, a row of its own, and its `BurstInput`.
    """
    in_posts: Bursts = {}
    in_looked_up: Bursts = {}
    coming, done, observe = enumerate(posts), 0, detector.observe
    for stop, own_row, looked_up in [*look_ups, (len(posts), 0, None)]:
        for row, post in islice(coming, stop - done):
            if post and (names := observe(post)):
                in_posts[row] = names
        if looked_up and (names := detector.tag(looked_up)):
            in_looked_up[own_row] = names
        done = stop
    return in_posts, in_looked_up
