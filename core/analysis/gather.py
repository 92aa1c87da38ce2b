"""Collects one topic's posts from the window, for its authorities and its story."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.membership import NOBODY, Membership
from trendtop.core.analysis.one_post import is_one_post
from trendtop.core.analysis.topic_posts import TopicPosts
from trendtop.core.common.arrays import Indices, Mask, among, bounds_of, distinct, join_sorted, locate
from trendtop.core.common.hashing import Keys, handle_key, key_of
from trendtop.core.model.batch import MENTION, POST, ControlEvent, Flag, Records, Strings
from trendtop.core.window.authors import original_keys
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT

FollowEdges = NDArray[np.uint64]
"""Account keys of shape (edges, 2): rows of (follower, followed), sorted by follower."""

_POST_BITS = np.uint64((1 << 22) - 1)
"""Where a post's key goes when it shares one word with its author's."""
_FEW_TOPICS = 6
"""A console's refresh gathers about so many, for which sorting all the follows is not worth while."""


def sorted_edges(edges: FollowEdges) -> FollowEdges:
    """Sort rows of (follower, followed), shape (edges, 2), by follower."""
    # Column-major, so that each column can be searched without a copy.
    return np.asfortranarray(edges[np.argsort(edges[:, 0])])


class Gatherer:
    """Builds the `TopicPosts` of a window's topics. It is valid until the window changes.

    `follows` are the edges known from files, beside those in the stream. `muted_accounts` are ids or handles,
    and `muted_rings` are ids of `rings`, whose accounts are then muted too.
    """

    def __init__(
        self,
        window: Window,
        follows: FollowEdges,
        muted_accounts: Sequence[str],
        rings: Membership = NOBODY,
        muted_rings: Sequence[str] = (),
    ) -> None:
        self._window, self._follows, self._rings = window, follows, rings
        self._muted_rings = rings.named(muted_rings)
        self._topics_asked = self._likes_asked = self._follows_asked = 0
        names = [name.removeprefix("@") for name in muted_accounts]
        self._muted = np.array([*map(key_of, names), *map(handle_key, names)], np.uint64)

    def gather(self, rows: Indices, *, follows: bool = True) -> TopicPosts:
        """Copy the posts in these rows of the window, which must be ascending, with what concerns them.

        Only the authorities need the `follows`, which take a scan of the window's.
        """
        window = self._window
        posts = np.empty(len(rows), POST)
        for name in POST.names or ():
            posts[name] = window.posts[name][rows]
        found, mentioning = join_sorted(window.mentions["post"], rows + window.posts.first)
        mentions = np.empty(len(found), MENTION)
        mentions["post"], mentions["account"] = mentioning, window.mentions["account"][found]

        reposts = posts["flags"] & Flag.REPOST != 0
        # Each account as often as it appears: the authors, then those whom they repost.
        accounts = np.append(posts["author"], posts["origin_author"][reposts])
        aliases = np.append(posts["alias"], posts["origin_alias"][reposts])
        _resolve_handles(accounts, aliases, [posts["origin_author"], mentions["account"]])
        _resolve_typed_reposts(posts, reposts)
        hidden = np.append(
            posts["flags"] & np.where(reposts, Flag.HIDDEN_AUTHOR, Flag.HIDDEN | Flag.HIDDEN_AUTHOR) != 0,
            posts["flags"][reposts] & Flag.HIDDEN != 0,
        )
        muted = np.isin(accounts, self._muted) | np.isin(aliases, self._muted)
        if len(self._muted_rings):
            muted |= np.isin(self._rings.of(accounts), self._muted_rings)
        unlisted = distinct(np.append(accounts[hidden | muted], self._apply_profiles(posts)))
        first_rows = rows[np.unique(window.posts["slot"][rows], return_index=True)[1]]
        return TopicPosts(
            one_post=bool(is_one_post(window, first_rows, bounds_of([len(first_rows)]))[0]),
            posts=posts,
            mentions=mentions,
            strings=lambda index: self._strings(int(rows[index]), posts[index]),
            window_posts=self._window_posts,
            follows=self._follows_among(accounts) if follows else self._follows[:0],
            unlisted=unlisted,
            likes=self._likes_of,
            has_likes=len(window.likes) > 0,
            rings=self._rings,
        )

    def _strings(self, row: int, post: Records) -> Strings:
        strings, profiles = self._window.strings(row), self._window.profiles
        strings.handle = profiles.handle(int(post["author"])) or strings.handle
        if strings.origin_author_id:
            strings.origin_handle = profiles.handle(int(post["origin_author"])) or strings.origin_handle
        return strings

    def _apply_profiles(self, posts: Records) -> Keys:
        """Fill in the counts that look-ups gave later. Returns the accounts to leave unnamed."""
        if not (profiles := self._window.profiles):
            return np.zeros(0, np.uint64)
        for prefix in ("", "origin_"):
            for name, looked_up in profiles.counts(posts[prefix + "author"]).items():
                np.maximum(posts[prefix + name], looked_up, out=posts[prefix + name])
        accounts = np.append(posts["author"], posts["origin_author"])
        return accounts[among(accounts, self._withheld)]

    @cached_property
    def _withheld(self) -> Keys:
        return self._window.profiles.withheld(self._muted)

    def _window_posts(self, accounts: Keys) -> Indices:
        window, authors = self._window, self._window.authors
        # The console asks about one topic, for which the whole window's table is not worth making.
        self._topics_asked += 1
        if self._topics_asked == 1:
            unseen = self._unseen_originals(among(window.posts["origin_author"], accounts))
        else:
            unseen = self._all_unseen_originals
        starts = np.searchsorted(unseen, accounts & ~_POST_BITS)
        reposted = np.searchsorted(unseen, accounts | _POST_BITS, "right") - starts
        return authors.counts[authors.find(accounts)] + reposted

    @cached_property
    def _all_unseen_originals(self) -> Keys:
        return self._unseen_originals(np.arange(len(self._window.posts)))

    def _unseen_originals(self, rows: Indices) -> Keys:
        """Return the originals that these rows repost and the window lacks, sorted and each once.

        Each is one word: the high bits of its author's key, and the low bits of its own.
        """
        posts = self._window.posts
        rows = rows[(posts["flags"][rows] & Flag.REPOST != 0) & (posts["slot"][rows] != NO_SLOT)]
        originals = posts["origin"][rows]
        packed = posts["origin_author"][rows] & ~_POST_BITS | originals & _POST_BITS
        return distinct(packed[~self._window.holds(originals)])

    def _likes_of(self, posts: Keys) -> tuple[Keys, Keys]:
        likers, liked = self._window.likes["key"], self._window.likes["liked"]
        self._likes_asked += 1
        if self._likes_asked > 1 and len(liked):
            likers, liked = self._likes_on_topics
        at = among(liked, posts)
        at = at[likers[at] != 0]
        return likers[at], liked[at]

    @cached_property
    def _likes_on_topics(self) -> tuple[Keys, Keys]:
        """Return the tenth or so of the likes that any topic could ask for."""
        window, likes = self._window, self._window.likes
        rows = window.occurrences["post"] - window.posts.first
        at = among(likes["liked"], original_keys(window, rows))
        return likes["key"][at], likes["liked"][at]

    def _follows_among(self, accounts: Keys) -> FollowEdges:
        accounts, follows = distinct(accounts), self._window.follows
        self._follows_asked += 1
        if self._follows_asked > _FEW_TOPICS:
            streamed = self._streamed_follows
        else:
            events = among(follows["other"], accounts)
            streamed = self._current_follows(events[among(follows["key"][events], accounts)])
        sources = self._follows, streamed
        edges = np.concatenate([known[join_sorted(known[:, 0], accounts)[0]] for known in sources])
        edges = edges[locate(accounts, edges[:, 1]) >= 0]
        return edges[np.unique(_pair_keys(*edges.T), return_index=True)[1]]

    @cached_property
    def _streamed_follows(self) -> FollowEdges:
        return self._current_follows(np.arange(len(self._window.follows)))

    def _current_follows(self, events: Indices) -> FollowEdges:
        """Return the edges whose latest event, among these ascending ones of the window, is a follow."""
        follows, events = self._window.follows, events[::-1]
        latest = events[np.unique(_pair_keys(follows["key"][events], follows["other"][events]), True)[1]]
        current = latest[follows["kind"][latest] == ControlEvent.FOLLOW]
        return sorted_edges(np.stack([follows["key"][current], follows["other"][current]], axis=1))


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


def _resolve_typed_reposts(posts: Records, reposts: Mask) -> None:
    """Point each typed "RT @name:", which gives no id, at that account's post with the same text."""
    typed = np.flatnonzero(reposts & (posts["origin_time"] == 0))
    typed = typed[posts["origin"][typed] == posts["origin_alias"][typed] ^ posts["text"][typed]]
    if len(typed):
        own = posts.compress(~reposts)
        written, first = np.unique(_pair_keys(own["author"], own["text"]), return_index=True)
        at = locate(written, _pair_keys(posts["origin_author"][typed], posts["text"][typed]))
        posts["origin"][typed[at >= 0]] = own["key"][first[at[at >= 0]]]
