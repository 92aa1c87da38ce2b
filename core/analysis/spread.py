"""Who drove a topic, which is another question than whom to read.

Each of a topic's distinct authors is credited once: to the writing through which they first came,
their own or the one they reposted, and so to its writer.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.topic_posts import TopicPosts, post_link
from trendtop.core.common.arrays import Indices, locate
from trendtop.core.common.hashing import handle_key, key_of
from trendtop.core.common.text import clean
from trendtop.core.model.snapshot import Authority, Driver, ShownPost, Spread

LISTED = 10
ONE_POST = 0.8
"""The share of a topic's authors that one post must bring for the topic to be that post."""
POSTS_EACH = 3


class TopicSpread:
    """How a topic got its authors. Hidden posts and unlisted accounts are counted, but not shown."""

    def __init__(self, topic: TopicPosts) -> None:
        self._writings = writings = OriginalPosts(topic)
        in_time = np.argsort(writings.post_time, kind="stable")
        first = np.full(len(writings.accounts), len(in_time))
        np.minimum.at(first, writings.author[in_time], np.arange(len(in_time)))
        self._entrance: Indices = np.append(writings.of_post[in_time], -1)[first]
        """The writing by which each account came; -1 for one that is seen only inside reposts."""
        entrances = self._entrance[self._entrance >= 0]
        self._reach = np.bincount(entrances, minlength=len(writings.row))
        self._brought = np.bincount(writings.writer[entrances], minlength=len(writings.accounts))

    def spread(self) -> Spread:
        writings, reach = self._writings, self._reach
        authors = int(reach.sum())
        drivers = []
        for account in self._drivers:
            byline, brought = writings.byline(writings.signatures[account]), int(self._brought[account])
            drivers.append(
                Driver(id=byline.author_id, handle=byline.handle, authors=brought, share=brought / authors)
            )
        return Spread(
            originals=len(reach),
            one_post=authors > 1 and int(reach.max()) >= ONE_POST * authors,
            posts=self._show(self._by_reach[reach[self._by_reach] > 0][:LISTED]),
            drivers=drivers,
        )

    def brought_by(self) -> Indices:
        """For each post, the place in `Spread.drivers` of whoever brought its author; -1 for anybody else."""
        writings = self._writings
        places = np.full(len(writings.accounts), -1)
        places[self._drivers] = np.arange(len(self._drivers))
        return places[writings.writer[self._entrance[writings.author]]]

    def latest(self, limit: int) -> list[ShownPost]:
        """The newest writings first, each once however often it was reposted."""
        return self._show(self._by_time[::-1][:limit])

    def earliest(self) -> ShownPost | None:
        """The oldest writing, which can be older than any post in the window."""
        return next(iter(self._show(self._by_time[:1])), None)

    def posts_by(self, authorities: Sequence[Authority]) -> list[ShownPost]:
        """A few by each, greatest reach first."""
        writers, posts = self._writings.writer[self._by_reach], []
        for authority in authorities:
            keys = np.array([key_of(authority.id), handle_key(authority.handle)], np.uint64)
            by_id, by_handle = locate(self._writings.accounts, keys)
            posts += self._show(self._by_reach[writers == (by_handle if by_id < 0 else by_id)][:POSTS_EACH])
        return posts

    @cached_property
    def _drivers(self) -> Indices:
        """Those who may be named and brought somebody besides themselves, the greatest first."""
        writings, entrance = self._writings, self._entrance
        came_alone = (entrance >= 0) & (writings.writer[entrance] == np.arange(len(entrance)))
        named = np.flatnonzero((writings.signatures >= 0) & (self._brought > came_alone))
        return named[np.argsort(-self._brought[named], kind="stable")[:LISTED]]

    @cached_property
    def _by_time(self) -> Indices:
        shown = np.flatnonzero(self._writings.shown)
        return shown[np.argsort(self._writings.time[shown], kind="stable")]

    @cached_property
    def _by_reach(self) -> Indices:
        return self._by_time[np.argsort(-self._reach[self._by_time], kind="stable")]

    def _show(self, writings: Indices) -> list[ShownPost]:
        return [
            ShownPost(
                id=byline.id,
                time=datetime.fromtimestamp(self._writings.time[writing], UTC),
                author_id=byline.author_id,
                handle=byline.handle,
                text=clean(byline.text),
                link=post_link(byline.network, byline.id, byline.handle),
                reach=int(self._reach[writing]),
            )
            for writing, byline in zip(writings, map(self._writings.byline, writings), strict=True)
        ]
