"""Lists one ring's accounts and posts, leaving out whatever may not be shown."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.rings.acts import Acts
from trendtop.core.analysis.rings.texts import text_groups
from trendtop.core.analysis.timeline import moment
from trendtop.core.analysis.topic_posts import TopicPosts, post_link, profile_link
from trendtop.core.common.arrays import Indices, Mask, locate, run_starts
from trendtop.core.common.text import clean
from trendtop.core.model.rings import RingMember, RingPost
from trendtop.core.model.snapshot import ShownPost

MAX_TEXTS = 20


class RingMembers:
    """Reads all the posts of one ring's accounts."""

    def __init__(self, gathered: TopicPosts) -> None:
        self._gathered, self._posts, self._originals = gathered, gathered.posts, OriginalPosts(gathered)
        self._nameable: Mask = ~np.isin(self._posts["author"], gathered.unlisted)
        self._readable: Mask = self._originals.shown[self._originals.of_post]
        self.unnamed = len(np.unique(self._posts["author"][~self._nameable]))

    def named(self, most: int | None) -> list[RingMember]:
        """Return up to `most` accounts, the busiest first, as their latest posts describe them."""
        rows = np.flatnonzero(self._nameable)[::-1]
        _, latest, counts = np.unique(self._posts["author"][rows], return_index=True, return_counts=True)
        members = []
        for at in np.argsort(-counts, kind="stable")[:most].tolist():
            post, strings = self._posts[rows[latest[at]]], self._gathered.strings(int(rows[latest[at]]))
            account_id = strings.author_id or strings.handle
            members.append(
                RingMember(
                    id=account_id,
                    handle=strings.handle,
                    posts=int(counts[at]),
                    link=profile_link(strings.network, account_id, strings.handle),
                    followers=int(post["followers"]) if post["followers"] >= 0 else None,
                    created=moment(int(post["created"])) if post["created"] else None,
                )
            )
        return members

    def commonest_texts(self) -> list[ShownPost]:
        """Return a post for each of the texts that the most accounts posted or reposted."""
        originals, rows = self._originals, np.flatnonzero(self._readable)
        acts = Acts.shared(originals.author, rows, self._texts[rows], 1)
        starts = np.flatnonzero(run_starts(acts.items))
        sizes, firsts = np.diff(starts, append=len(acts.items)), np.minimum.reduceat(acts.rows, starts)
        commonest = np.lexsort((firsts, -sizes))[:MAX_TEXTS].tolist()
        shown = [originals.shown_post(originals.of_post[firsts[at]], int(sizes[at])) for at in commonest]
        return [post for post in shown if post.text and (post.reach > 1 or shown[0].reach == 1)]

    def posts(self) -> list[RingPost]:
        """Return every post of the accounts that may be named, oldest first."""
        times, links = self._posts["time"], self._posts["link"]
        same_texts = self._shared_numbers(np.arange(len(times)), self._texts)
        same_links = self._shared_numbers(np.flatnonzero(links), links)
        rows, posts = np.flatnonzero(self._nameable), []
        for row in rows[np.argsort(times[rows], kind="stable")].tolist():
            strings, readable = self._gathered.strings(row), self._readable[row]
            posts.append(
                RingPost(
                    id=strings.id,
                    time=moment(times[row]),
                    author_id=strings.author_id or strings.handle,
                    handle=strings.handle,
                    text=clean(strings.text) if readable else "",
                    link=post_link(strings.network, strings.id, strings.handle),
                    reposted=strings.origin_handle or strings.origin_author_id if readable else "",
                    topics=[*strings.topics] if readable else [],
                    same_text=same_texts[row],
                    same_link=same_links[row],
                )
            )
        return posts

    @cached_property
    def _texts(self) -> Indices:
        return text_groups(self._posts["text"], self._posts["sketch"])

    def _shared_numbers(self, rows: Indices, keys: NDArray[Any]) -> list[int]:
        """Number from 1 the keys, shape (posts,), that several accounts have in `rows`. Other posts get 0."""
        acts = Acts.shared(self._originals.author, rows, keys[rows], 2)
        numbers: list[int] = (locate(np.unique(keys[acts.rows]), keys) + 1).tolist()
        return numbers
