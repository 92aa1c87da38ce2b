"""Defines `TopicPosts`, the input of a topic's authorities and spread, and builds links to posts."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.membership import NOBODY, Membership
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import Records, Strings
from trendtop.core.model.events import Network


@dataclass(frozen=True)
class TopicPosts:
    """Holds a copy of one topic's posts, as `Gatherer` collects them from the window.

    An account that a post names only by handle is already replaced by its author key, where one is known.
    """

    posts: Records
    """`POST` records in order of arrival; every `key` is set."""
    mentions: Records
    """`MENTION` records, whose `post` is an index into `posts`."""
    strings: Callable[[int], Strings]
    """Unpacks the text fields of the post at an index. It is too slow for every post of a large topic."""
    window_posts: Callable[[Keys], NDArray[np.int64]]
    """Counts each given account's posts in the window, on any topic, with those seen only in reposts."""
    follows: NDArray[np.uint64]
    """Distinct rows of (follower, followed), both on the topic; shape (edges, 2)."""
    unlisted: Keys
    """Accounts that count, but are never named: muted, or asked not to be shown."""
    likes: Callable[[Keys], tuple[Keys, Keys]] = lambda posts: (posts[:0], posts[:0])
    """Finds the window's likes of the given posts: who gave each like, and to which post."""
    has_likes: bool = False
    """Whether the stream has likes, and so is complete rather than a sample."""
    one_post: bool = False
    """Whether one original and its reposts brought most of the authors."""
    rings: Membership = NOBODY
    """The window's accounts that are in rings."""


def profile_link(network: Network, account_id: str, handle: str) -> str:
    """Return the web address of an account, or "" if it cannot be told."""
    if network == "x" and handle:
        return f"https://x.com/{quote(handle)}"
    if network == "bluesky":
        return f"https://bsky.app/profile/{quote(account_id or handle, safe=':')}"
    return _web_address(account_id) if network == "mastodon" else ""


def post_link(network: Network, post_id: str, handle: str) -> str:
    """Return the web address of a post by the account `handle`, or "" if it cannot be told."""
    if network == "x" and post_id.isdecimal():
        return f"https://x.com/{quote(handle) or 'i'}/status/{post_id}"
    if network == "bluesky" and post_id.count("/") == 4:
        _, _, did, _, record = post_id.split("/")
        return f"{profile_link(network, did, handle)}/post/{quote(record)}"
    return _web_address(post_id.partition("#")[0]) if network == "mastodon" else ""


def _web_address(address: str) -> str:
    """Escape a Mastodon id, which is an address that any server may choose. Only web addresses pass."""
    return quote(address, safe=":/@%") if address.startswith(("https://", "http://")) else ""
