"""Works out which posts and accounts brought a topic its authors.

Each of a topic's distinct authors is credited once: to the original through which they first came, their own
or the one they reposted, and so to its author. An original's *reach* is the number credited to it.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.topic_posts import TopicPosts
from trendtop.core.common.arrays import Indices, locate
from trendtop.core.common.hashing import handle_key, key_of
from trendtop.core.model.snapshot import Authority, Driver, ShownPost, Spread

MAX_LISTED = 10
"""How many posts, and how many drivers, a `Spread` lists."""
MAX_POSTS_PER_AUTHORITY = 3


class TopicSpread:
    """Tells how a topic got its authors. Hidden posts and unlisted accounts are counted, but not shown."""

    def __init__(self, topic: TopicPosts) -> None:
        self._originals = originals = OriginalPosts(topic)
        in_time = np.argsort(originals.post_time, kind="stable")
        first = np.full(len(originals.accounts), len(in_time))
        np.minimum.at(first, originals.author[in_time], np.arange(len(in_time)))
        self._came_by: Indices = np.append(originals.of_post[in_time], -1)[first]
        """The original by which each account came; -1 for one that is seen only inside reposts."""
        credited = self._came_by[self._came_by >= 0]
        self._reach = np.bincount(credited, minlength=len(originals.row))
        self._brought = np.bincount(originals.writer[credited], minlength=len(originals.accounts))

    def spread(self) -> Spread:
        """Return the originals and the accounts that brought the most authors."""
        originals, reach = self._originals, self._reach
        authors = int(reach.sum())
        drivers = []
        for account in self._drivers:
            post, brought = originals.text_of(originals.name_sources[account]), int(self._brought[account])
            drivers.append(
                Driver(id=post.author_id, handle=post.handle, authors=brought, share=brought / authors)
            )
        return Spread(
            originals=len(reach),
            one_post=originals.topic.one_post,
            posts=self._show(self._by_reach[reach[self._by_reach] > 0][:MAX_LISTED]),
            drivers=drivers,
        )

    def brought_by(self) -> Indices:
        """Return the index in `Spread.drivers` of who brought each post's author, or -1; shape (posts,)."""
        originals = self._originals
        indices = np.full(len(originals.accounts), -1)
        indices[self._drivers] = np.arange(len(self._drivers))
        return indices[originals.writer[self._came_by[originals.author]]]

    def latest(self, limit: int) -> list[ShownPost]:
        """Return the newest originals first, each once however often it was reposted."""
        return self._show(self._by_time[::-1][:limit])

    def earliest(self) -> ShownPost | None:
        """Return the oldest original, which can be older than any post in the window."""
        return next(iter(self._show(self._by_time[:1])), None)

    def posts_by(self, authorities: Sequence[Authority]) -> list[ShownPost]:
        """Return a few originals by each authority in turn, greatest reach first."""
        writers, posts = self._originals.writer[self._by_reach], []
        for authority in authorities:
            keys = np.array([key_of(authority.id), handle_key(authority.handle)], np.uint64)
            by_id, by_handle = locate(self._originals.accounts, keys)
            theirs = self._by_reach[writers == (by_handle if by_id < 0 else by_id)]
            posts += self._show(theirs[:MAX_POSTS_PER_AUTHORITY])
        return posts

    @cached_property
    def _drivers(self) -> Indices:
        """Return the accounts that may be named and brought somebody besides themselves, greatest first."""
        originals, came_by = self._originals, self._came_by
        came_alone = (came_by >= 0) & (originals.writer[came_by] == np.arange(len(came_by)))
        named = np.flatnonzero((originals.name_sources >= 0) & (self._brought > came_alone))
        return named[np.argsort(-self._brought[named], kind="stable")[:MAX_LISTED]]

    @cached_property
    def _by_time(self) -> Indices:
        shown = np.flatnonzero(self._originals.shown)
        return shown[np.argsort(self._originals.time[shown], kind="stable")]

    @cached_property
    def _by_reach(self) -> Indices:
        return self._by_time[np.argsort(-self._reach[self._by_time], kind="stable")]

    def _show(self, chosen: Indices) -> list[ShownPost]:
        return [self._originals.shown_post(original, int(self._reach[original])) for original in chosen]
