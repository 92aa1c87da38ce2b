"""One topic's posts, gathered from the window: the input of authorities and of its story."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import Records, Strings
from trendtop.core.model.events import Network


@dataclass(frozen=True)
class TopicPosts:
    """Accounts named only by handle are already replaced by their author key, where one is known."""

    posts: Records
    """`POST` records in order of arrival; every `key` is set."""
    mentions: Records
    """`MENTION` records."""
    strings: Callable[[int], Strings]
    """Unpacks one post's text fields: microseconds each, so not for every post of a large topic."""
    window_posts: Callable[[Keys], NDArray[np.int64]]
    """How many posts each account has in the window on any topic, those seen only in reposts included."""
    follows: NDArray[np.uint64]
    """Distinct rows of (follower, followed), both on the topic; empty where none is known."""
    unlisted: Keys
    """Accounts that count, but are never named: muted, or asked not to be shown."""


def profile_link(network: Network, account_id: str, handle: str) -> str:
    if network == "x" and handle:
        return f"https://x.com/{quote(handle)}"
    if network == "bluesky":
        return f"https://bsky.app/profile/{quote(account_id, safe=':')}"
    return _web_address(account_id) if network == "mastodon" else ""


def post_link(network: Network, post_id: str, handle: str) -> str:
    if network == "x" and post_id.isdecimal():
        return f"https://x.com/{quote(handle) or 'i'}/status/{post_id}"
    if network == "bluesky" and post_id.count("/") == 4:
        _, _, did, _, record = post_id.split("/")
        return f"{profile_link(network, did, handle)}/post/{quote(record)}"
    return _web_address(post_id.partition("#")[0]) if network == "mastodon" else ""


def _web_address(address: str) -> str:
    """Mastodon's ids are addresses, chosen by whichever server sent them."""
    return quote(address, safe=":/@%") if address.startswith(("https://", "http://")) else ""
