"""Finds a topic's original posts and their authors, from which its authorities and its spread both start.

An original is a post that is not a repost. The one inside a repost counts too, once, even if the stream never
carried it: in a sampled stream, most of the posts worth reading appear only that way.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.timeline import moment
from trendtop.core.analysis.topic_posts import TopicPosts, post_link
from trendtop.core.common.arrays import Floats, Indices, Mask, among, locate
from trendtop.core.common.hashing import Keys
from trendtop.core.common.text import clean
from trendtop.core.model.batch import Flag
from trendtop.core.model.events import Network
from trendtop.core.model.snapshot import ShownPost


class PostText(NamedTuple):
    """Holds the text fields of an original, whether it came by itself or inside a repost."""

    network: Network
    id: str
    author_id: str
    handle: str
    text: str


class OriginalPosts:
    """Numbers a topic's originals and accounts, and relates them to its posts.

    A post is an index into `topic.posts`, an account an index into `accounts`, and an original an index into
    `row`. The originals that the stream carried come first, then those seen only inside reposts.
    """

    def __init__(self, topic: TopicPosts) -> None:
        self.topic = topic
        posts = topic.posts
        self._flags = posts["flags"].copy()
        self.reposts = self.flagged(Flag.REPOST)
        """Whether each post is a repost; shape (posts,)."""
        self.post_time: Floats = posts["time"].astype(np.float64)
        hidden = self.flagged(Flag.HIDDEN)
        own, copies = np.flatnonzero(~self.reposts), np.flatnonzero(self.reposts)

        origins, repeated = np.unique(posts["origin"][copies], return_inverse=True)
        keys = posts["key"][own]
        carried = among(keys, origins)
        numbers = np.full(len(origins), -1)
        numbers[locate(origins, keys[carried])] = carried
        unseen = np.flatnonzero(numbers < 0)
        numbers[unseen] = len(own) + np.arange(len(unseen))
        self.of_post: Indices = np.empty(len(posts), np.int64)
        """The original that each post is, or reposts; shape (posts,)."""
        self.of_post[own], self.of_post[copies] = np.arange(len(own)), numbers[repeated]

        # Of an original's reposts, the latest that names its author and may be shown tells most.
        merit = 2 * (posts["origin_author"][copies] != 0) + ~hidden[copies]
        carriers = _best_rows(repeated, merit, copies, len(origins))[unseen]
        self.row: Indices = np.append(own, carriers)
        """The post to read each original from; shape (originals,)."""
        self.embedded: Mask = self.reposts[self.row]
        """Whether each original is seen only inside reposts; shape (originals,)."""

        author_keys = np.append(posts["author"], posts["origin_author"][carriers])
        accounts, indices = np.unique(author_keys, return_inverse=True)
        self.accounts: Keys = accounts
        """The keys of the authors of the posts and of the originals, ascending; shape (accounts,)."""
        self.author: Indices = indices[: len(posts)]
        """The account that sent each post; shape (posts,)."""
        self.writer: Indices = np.append(indices[own], indices[len(posts) :])
        """The account that wrote each original; shape (originals,)."""

        stated = posts["origin_time"][carriers]
        self.time: Floats = np.append(self.post_time[own], np.where(stated > 0, stated, np.inf))
        """When each original was written, and no later than its first repost; shape (originals,)."""
        np.minimum.at(self.time, self.of_post[copies], self.post_time[copies])

        listed = accounts != 0
        listed[among(accounts, topic.unlisted)] = False
        self.shown: Mask = listed[self.writer] & ~hidden[self.row]
        """Whether each original may be displayed; shape (originals,)."""

    def flagged(self, flag: Flag) -> Mask:
        """Tell whether each post has a flag; shape (posts,)."""
        marked: Mask = (self._flags & flag.value) != 0
        return marked

    def text_of(self, original: int) -> PostText:
        """Unpack the id, author and text of one original."""
        post = self.topic.strings(int(self.row[original]))
        if self.embedded[original]:
            author_id = post.origin_author_id or post.origin_handle
            return PostText(post.network, post.origin_id, author_id, post.origin_handle, post.text)
        return PostText(post.network, post.id, post.author_id or post.handle, post.handle, post.text)

    def shown_post(self, original: int, reach: int) -> ShownPost:
        """Return one original in the form in which it is displayed."""
        post = self.text_of(original)
        return ShownPost(
            id=post.id,
            time=moment(self.time[original]),
            author_id=post.author_id,
            handle=post.handle,
            text=clean(post.text),
            link=post_link(post.network, post.id, post.handle),
            reach=reach,
        )

    @cached_property
    def name_sources(self) -> Indices:
        """Return the original to read each account's name from, or -1 if none may show; shape (accounts,).

        The latest of the best kind is chosen. Its own post names an account best, and a typed "RT @name:",
        which has no id and no time, worst.
        """
        shown = np.flatnonzero(self.shown)
        rows = self.row[shown]
        merit = np.where(self.embedded[shown], self.topic.posts["origin_time"][rows] > 0, 2)
        return np.append(self.of_post, -1)[_best_rows(self.writer[shown], merit, rows, len(self.accounts))]


def _best_rows(groups: Indices, merit: Indices, rows: Indices, count: int) -> Indices:
    """Return the last row of the greatest merit in each of `count` groups, or -1 for an empty group."""
    best = np.full(count, -1)
    np.maximum.at(best, groups, merit << 32 | rows)
    return np.where(best < 0, -1, best & 0xFFFF_FFFF)
