"""What was written on a topic, and by whom: the common ground of its authorities and its spread.

A writing is a post that is no repost. The one inside a repost counts too, once, even if the stream
never carried it: in a sampled stream most of those worth reading appear only that way.
"""

from typing import NamedTuple

import numpy as np

from trendtop.core.arrays import Floats, Indices, Mask, locate
from trendtop.core.batch import Flag, Records
from trendtop.core.hashing import Keys
from trendtop.core.post import Network
from trendtop.core.topic_posts import TopicPosts


class Byline(NamedTuple):
    """A writing's strings, whichever post carried them."""

    network: Network
    id: str
    author_id: str
    handle: str
    text: str


class Writings:
    """Accounts are numbered by their place in `accounts`, and writings by theirs in `row`."""

    def __init__(self, topic: TopicPosts) -> None:
        self.topic = topic
        posts = topic.posts
        self.reposts: Mask = flagged(posts, Flag.REPOST)
        """For each post."""
        hidden = flagged(posts, Flag.HIDDEN)
        writers = np.where(self.reposts, posts["origin_author"], posts["author"])
        keys, of_post = np.unique(np.where(self.reposts, posts["origin"], posts["key"]), return_inverse=True)
        self.of_post: Indices = of_post
        """The writing that each post is, or repeats."""

        # The writing itself tells most; else the latest repost that names its writer and may be shown.
        merit = np.where(self.reposts, 2 * (writers != 0) + ~hidden, 4)
        self.row: Indices = _best(of_post, merit, len(keys))
        """The post to read each writing from."""
        self.embedded: Mask = self.reposts[self.row]

        accounts, numbers = np.unique(np.append(posts["author"], writers[self.row]), return_inverse=True)
        self.accounts: Keys = accounts
        self.author: Indices = numbers[: len(posts)]
        """For each post."""
        self.writer: Indices = numbers[len(posts) :]

        first_seen = np.full(len(keys), np.inf)
        np.minimum.at(first_seen, of_post, np.ascontiguousarray(posts["time"]))
        stated = np.where(self.embedded, posts["origin_time"][self.row], 0)
        self.time: Floats = np.where((stated > 0) & (stated < first_seen), stated, first_seen)

        listed = (accounts != 0) & (locate(np.sort(topic.unlisted), accounts) < 0)
        self.shown: Mask = listed[self.writer] & ~hidden[self.row]
        """For each writing, whether it may be displayed."""

    def byline(self, writing: int) -> Byline:
        post = self.topic.strings(int(self.row[writing]))
        if self.embedded[writing]:
            author_id = post.origin_author_id or post.origin_handle
            return Byline(post.network, post.origin_id, author_id, post.origin_handle, post.text)
        return Byline(post.network, post.id, post.author_id or post.handle, post.handle, post.text)

    def signatures(self) -> Indices:
        """For each account, the latest writing that may name it, or -1 if none may."""
        shown = np.flatnonzero(self.shown)
        shown = shown[np.argsort(self.row[shown])]
        best = _best(self.writer[shown], (~self.embedded[shown]).astype(np.int64), len(self.accounts))
        return np.append(shown, -1)[best]


def flagged(posts: Records, flag: Flag) -> Mask:
    marked: Mask = (posts["flags"] & flag.value) != 0
    return marked


def _best(groups: Indices, merit: Indices, count: int) -> Indices:
    """The index of each group's last member of the greatest merit; -1 for an empty group."""
    size = max(len(groups), 1)
    best = np.full(count, -1)
    np.maximum.at(best, groups, merit * size + np.arange(len(groups)))
    return np.where(best < 0, -1, best % size)
