"""What was written on a topic, and by whom: the common ground of its authorities and its spread.

A writing is a post that is no repost. The one inside a repost counts too, once, even if the stream
never carried it: in a sampled stream most of those worth reading appear only that way.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.topic_posts import TopicPosts
from trendtop.core.common.arrays import Floats, Indices, Mask, among, locate
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import Flag
from trendtop.core.model.events import Network


class PostText(NamedTuple):
    """A writing's strings, whichever post carried them."""

    network: Network
    id: str
    author_id: str
    handle: str
    text: str


class OriginalPosts:
    """Accounts are numbered by their place in `accounts`, and writings by theirs in `row`."""

    def __init__(self, topic: TopicPosts) -> None:
        self.topic = topic
        posts = topic.posts
        self._flags = posts["flags"].copy()
        self.reposts = self.flagged(Flag.REPOST)
        """For each post, like `post_time`, `of_post` and `author`."""
        self.post_time: Floats = posts["time"].astype(np.float64)
        hidden = self.flagged(Flag.HIDDEN)
        own, copies = np.flatnonzero(~self.reposts), np.flatnonzero(self.reposts)

        # The posts' own writings come first, in their order; then those seen only inside reposts.
        origins, repeated = np.unique(posts["origin"][copies], return_inverse=True)
        keys = posts["key"][own]
        carried = among(keys, origins)
        numbers = np.full(len(origins), -1)
        numbers[locate(origins, keys[carried])] = carried
        unseen = np.flatnonzero(numbers < 0)
        numbers[unseen] = len(own) + np.arange(len(unseen))
        self.of_post: Indices = np.empty(len(posts), np.int64)
        """The writing that it is, or repeats."""
        self.of_post[own], self.of_post[copies] = np.arange(len(own)), numbers[repeated]

        # Of a writing's reposts, the latest that names its writer and may be shown tells most.
        merit = 2 * (posts["origin_author"][copies] != 0) + ~hidden[copies]
        carriers = _best_rows(repeated, merit, copies, len(origins))[unseen]
        self.row: Indices = np.append(own, carriers)
        """The post to read each writing from."""
        self.embedded: Mask = self.reposts[self.row]

        accounts, places = np.unique(
            np.append(posts["author"], posts["origin_author"][carriers]), return_inverse=True
        )
        self.accounts: Keys = accounts
        self.author: Indices = places[: len(posts)]
        self.writer: Indices = np.append(places[own], places[len(posts) :])

        stated = posts["origin_time"][carriers]
        self.time: Floats = np.append(self.post_time[own], np.where(stated > 0, stated, np.inf))
        """When each was written; no later than its first repost."""
        np.minimum.at(self.time, self.of_post[copies], self.post_time[copies])

        listed = accounts != 0
        listed[among(accounts, topic.unlisted)] = False
        self.shown: Mask = listed[self.writer] & ~hidden[self.row]
        """For each writing, whether it may be displayed."""

    def flagged(self, flag: Flag) -> Mask:
        """For each post."""
        marked: Mask = (self._flags & flag.value) != 0
        return marked

    def byline(self, writing: int) -> PostText:
        post = self.topic.strings(int(self.row[writing]))
        if self.embedded[writing]:
            author_id = post.origin_author_id or post.origin_handle
            return PostText(post.network, post.origin_id, author_id, post.origin_handle, post.text)
        return PostText(post.network, post.id, post.author_id or post.handle, post.handle, post.text)

    @cached_property
    def signatures(self) -> Indices:
        """For each account, the latest writing that may name it, or -1 if none may.

        Its own post names it best, and a typed "RT @name:", which has no id and no time, worst.
        """
        shown = np.flatnonzero(self.shown)
        rows = self.row[shown]
        merit = np.where(self.embedded[shown], self.topic.posts["origin_time"][rows] > 0, 2)
        return np.append(self.of_post, -1)[_best_rows(self.writer[shown], merit, rows, len(self.accounts))]


def _best_rows(groups: Indices, merit: Indices, rows: Indices, count: int) -> Indices:
    """Each group's last row of the greatest merit; -1 for an empty group."""
    best = np.full(count, -1)
    np.maximum.at(best, groups, merit << 32 | rows)
    return np.where(best < 0, -1, best & 0xFFFF_FFFF)
