"""Defines what is told of one ring beyond its row in a snapshot (docs/rings.md)."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from trendtop.core.model.snapshot import Ring, ShownPost


class RingMember(Struct, kw_only=True):
    """Describes one of a ring's accounts."""

    id: str
    handle: str
    posts: int
    """In the window, reposts included."""
    link: str = ""
    followers: int | None = None
    created: datetime | None = None


class RingPost(Struct, kw_only=True):
    """Holds a post or repost by one of a ring's accounts."""

    id: str
    time: datetime
    author_id: str
    handle: str
    text: str
    """The original's, in a repost. It is empty if it may not be shown."""
    link: str
    reposted: str
    """The handle, or else the id, of the account that it reposts, if that may be named."""
    topics: list[str]
    same_text: int
    """A number for its text and those nearly the same; 0 if no other member has such a text."""
    same_link: int
    """Likewise for the first link."""


class RingDetail(Struct, kw_only=True):
    """Tells who is in a ring, and what they posted."""

    ring: Ring
    members: list[RingMember]
    """The busiest first, without those that are muted or asked not to be shown."""
    unnamed: int
    """How many of its accounts may not be named."""
    texts: list[ShownPost]
    """One post for each of its commonest texts. `reach` counts the accounts that posted or reposted it."""
    volume: list[int]
    """Posts in equal spans from the ring's `start` to its `end`."""
    posts: list[RingPost] = []
    """All the posts of `members`, oldest first; given only when asked for."""

    def only(self, members: list[RingMember], texts: list[ShownPost]) -> "RingDetail":
        """Return a copy with only these members, their posts, and these texts."""
        kept = {member.id for member in members}
        return replace(
            self, members=members, texts=texts, posts=[post for post in self.posts if post.author_id in kept]
        )
