"""Collects one topic's posts from the window, for its authorities and its story."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.topic_posts import TopicPosts
from trendtop.core.common.arrays import Indices, among, distinct, locate, ranges
from trendtop.core.common.hashing import Keys, handle_key, key_of
from trendtop.core.model.batch import MENTION, POST, Flag, Records, Strings
from trendtop.core.model.events import UNKNOWN_COUNT
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT

Edges = NDArray[np.uint64]
"""Rows of (follower, followed), sorted by follower."""

_POST_BITS = np.uint64((1 << 22) - 1)


def sorted_edges(edges: Edges) -> Edges:
    # Column-major, so that each column can be searched without a copy.
    return np.asfortranarray(edges[np.argsort(edges[:, 0])])


class Gatherer:
    """Good until the window changes; what several topics need is worked out once."""

    def __init__(self, window: Window, follows: Edges, muted_accounts: Sequence[str]) -> None:
        self._window, self._follows = window, follows
        self._topics_asked = 0
        names = [name.removeprefix("@") for name in muted_accounts]
        self._muted = np.array([*map(key_of, names), *map(handle_key, names)], np.uint64)

    def gather(self, rows: Indices) -> TopicPosts:
        window = self._window
        posts = np.empty(len(rows), POST)
        for name in POST.names or ():
            posts[name] = window.posts[name][rows]
        places = window.belonging_to(window.mentions, rows)
        mentions = np.empty(len(places), MENTION)
        mentions["post"] = np.searchsorted(rows, window.mentions["post"][places] - window.posts.first)
        mentions["account"] = window.mentions["account"][places]

        reposts = posts["flags"] & Flag.REPOST != 0
        # Each account as often as it appears: the authors, then those whom they repost.
        accounts = np.append(posts["author"], posts["origin_author"][reposts])
        aliases = np.append(posts["alias"], posts["origin_alias"][reposts])
        _resolve_handles(accounts, aliases, [posts["origin_author"], mentions["account"]])
        _link_typed_reposts(posts, reposts)
        hidden = np.append(
            posts["flags"] & np.where(reposts, Flag.HIDDEN_AUTHOR, Flag.HIDDEN | Flag.HIDDEN_AUTHOR) != 0,
            posts["flags"][reposts] & Flag.HIDDEN != 0,
        )
        muted = np.isin(accounts, self._muted) | np.isin(aliases, self._muted)
        unlisted = distinct(np.append(accounts[hidden | muted], self._apply_profiles(posts)))
        return TopicPosts(
            posts=posts,
            mentions=mentions,
            strings=lambda index: self._strings(int(rows[index]), posts[index]),
            window_posts=self._window_posts,
            follows=self._follows_among(accounts),
            unlisted=unlisted,
        )

    def _strings(self, row: int, post: Records) -> Strings:
        strings, profiles = self._window.strings(row), self._window.profiles
        if own := profiles.get(int(post["author"])):
            strings.handle = own[2].handle or strings.handle
        if strings.origin_author_id and (origin := profiles.get(int(post["origin_author"]))):
            strings.origin_handle = origin[2].handle or strings.origin_handle
        return strings

    def _apply_profiles(self, posts: Records) -> Keys:
        """Fill in the counts that look-ups gave later. Returns the accounts to leave unnamed."""
        profiles, unlisted = self._window.profiles, []
        for prefix in ("", "origin_") if profiles else ():
            accounts, inverse = np.unique(posts[prefix + "author"], return_inverse=True)
            found = [
                (at, key, profiles[key][2]) for at, key in enumerate(accounts.tolist()) if key in profiles
            ]
            counts = np.full((len(accounts), 2), UNKNOWN_COUNT)
            for at, key, profile in found:
                counts[at] = profile.followers, profile.lifetime_posts
                if profile.hidden or handle_key(profile.handle) in self._muted.tolist():
                    unlisted.append(key)
            for name, looked_up in zip(("followers", "lifetime_posts"), counts[inverse].T, strict=True):
                np.maximum(posts[prefix + name], looked_up, out=posts[prefix + name], casting="unsafe")
        return np.array(unlisted, np.uint64)

    def _window_posts(self, accounts: Keys) -> Indices:
        window, authors = self._window, self._window.authors
        # The console asks about one topic, for which the whole window's table is not worth making.
        self._topics_asked += 1
        if self._topics_asked == 1:
            unseen = self._unseen_originals(among(window.posts["origin_author"], accounts))
        else:
            unseen = self._all_unseen_originals
        reposted = np.searchsorted(unseen, accounts | _POST_BITS, "right") - np.searchsorted(
            unseen, accounts & ~_POST_BITS
        )
        return authors.counts[authors.find(accounts)] + reposted

    @cached_property
    def _all_unseen_originals(self) -> Keys:
        return self._unseen_originals(np.arange(len(self._window.posts)))

    def _unseen_originals(self, rows: Indices) -> Keys:
        """Posts known only through reposts, as the top of the writer's key and the bottom of their own."""
        window = self._window
        rows = rows[
            (window.posts["flags"][rows] & Flag.REPOST != 0) & (window.posts["slot"][rows] != NO_SLOT)
        ]
        originals = window.posts["origin"][rows]
        packed = window.posts["origin_author"][rows] & ~_POST_BITS | originals & _POST_BITS
        return distinct(packed[~window.holds(originals)])

    def _follows_among(self, accounts: Keys) -> Edges:
        found = [np.zeros((0, 2), np.uint64)]
        for edges in (self._follows, self._streamed_follows):
            if len(edges):
                accounts = distinct(accounts)
                followers = edges[:, 0]
                theirs = edges[
                    ranges(
                        np.searchsorted(followers, accounts), np.searchsorted(followers, accounts, "right")
                    )
                ]
                found.append(theirs[locate(accounts, theirs[:, 1]) >= 0])
        edges = np.concatenate(found)
        return edges[np.unique(_pair_keys(edges[:, 0], edges[:, 1]), return_index=True)[1]]

    @cached_property
    def _streamed_follows(self) -> Edges:
        """The pairs whose latest event in the window is a follow."""
        follows = self._window.follows
        newest_first = _pair_keys(follows["follower"], follows["followed"])[::-1]
        latest = len(follows) - 1 - np.unique(newest_first, return_index=True)[1]
        standing = latest[~follows["undone"][latest]]
        return sorted_edges(np.stack([follows["follower"][standing], follows["followed"][standing]], axis=1))


def _pair_keys(first: Keys, second: Keys) -> Keys:
    return first * np.uint64(3) + second


def _resolve_handles(accounts: Keys, aliases: Keys, references: list[Keys]) -> None:
    """Where a text names an account by handle, put its author key instead."""
    both = (aliases != accounts) & (aliases != 0)
    known, first = np.unique(aliases[both], return_index=True)
    owners = accounts[both][first]
    for column in [*references, accounts]:
        at = locate(known, column)
        column[at >= 0] = owners[at[at >= 0]]


def _link_typed_reposts(posts: Records, reposts: NDArray[np.bool_]) -> None:
    """A typed "RT @name:" has no id to point to, so it is matched to that account's post by its text."""
    typed = np.flatnonzero(reposts & (posts["origin_time"] == 0))
    typed = typed[posts["origin"][typed] == posts["origin_alias"][typed] ^ posts["text"][typed]]
    if len(typed):
        own = posts[~reposts]
        written, first = np.unique(_pair_keys(own["author"], own["text"]), return_index=True)
        at = locate(written, _pair_keys(posts["origin_author"][typed], posts["text"][typed]))
        posts["origin"][typed[at >= 0]] = own["key"][first[at[at >= 0]]]
