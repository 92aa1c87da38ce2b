"""Reads links: what a post's own address says of it, and which page a shared link names."""

import re

from trendtop.core.model.events import Account, Card, Post

_ADDRESS = re.compile(r"https?://(?:[^/?#@]*+@)?(?:www\.)?([^/?#]+)([^?#]*)\??([^#]*)(#[/!].*)?", re.I)
_TRACKING = re.compile(r"(?:utm_\w+|at_(?:medium|campaign)|fbclid|gclid|igshid|mc_[ce]id|si|wt_mc)=")
_WHOLE_LINK = re.compile(r"https?://[^\s<>\"]++(?<!\.\.)(?<!…)")
"""Clients cut a long link short with dots, and what is left names no page."""

_ON_BLUESKY = re.compile(
    r"(?:at://|https?://bsky\.app/profile/)([^/\s]++)/(?:app\.bsky\.feed\.)?(post|repost)/([^/?#\s]+)"
)
_ON_MASTODON = re.compile(r"https?://([^/\s]++)/(?:@|users/)([\w.-]++)(@[^/\s]++)?/(?:statuses/)?\d+\b")
_ON_X = re.compile(r"/(?:(?:i/web|i|@?(\w{1,50}))/)?status(?:es)?/(\d{1,20})\b", re.ASCII)
_NO_HANDLE = (None, "undefined", "None", "null", "nan", "NA", "user", "anyuser", "twitter")
"""X opens a post under any name, so scripts that lack the author's write one of these."""
_ELSEWHERE = re.compile(r"https?://(?:www\.)?(?:tiktok\.com|threads\.(?:net|com))/@([\w.]++)/\w++/([\w-]+)")


def linked_post(url: str | None) -> Post | None:
    """Return a stub with what a post's link or URI says: its network, its id and often its author.

    Returns None for any other text.
    """
    if not url or "/" not in url:
        return None
    if match := _ON_BLUESKY.match(url):
        author = Account(match[1]) if match[1].startswith("did:") else Account(handle=match[1])
        return Post(f"at://{match[1]}/app.bsky.feed.{match[2]}/{match[3]}", 0.0, author, "", "bluesky")
    if match := _ON_MASTODON.match(url):
        return Post(match[0], 0.0, Account(handle=match[2] + (match[3] or f"@{match[1]}")), "", "mastodon")
    if match := _ON_X.search(url):
        handle = "" if match[1] in _NO_HANDLE else match[1]
        return Post(match[2], 0.0, Account(handle=handle), "", "x")
    match = _ELSEWHERE.match(url)
    return Post(match[2], 0.0, Account(handle=match[1])) if match else None


def address_card(url: str) -> Card | None:
    """Return a card for a link whose title is not known, or None if it is no link.

    It is named by its address, without the parts that vary among people who share one page.
    """
    if not (parts := _ADDRESS.match(url)):
        return None
    host, path, query, route = parts.groups("")
    if query:
        query = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    address = host.lower() + path.rstrip("/") + (query and f"?{query}") + route
    return Card(f"https://{address}", address)


def first_whole_link(text: str) -> str:
    """Return the first link that a text spells out in full, without the punctuation after it, or ""."""
    match = _WHOLE_LINK.search(text)
    return match[0].rstrip(".,;:!?)]") if match else ""
