"""These events mean something only beside earlier ones. The `Resolver` of `enrich` resolves them."""

from trendtop.core.model.events import Post, UnresolvedEvent


class Renamed(UnresolvedEvent, gc=False):
    """Says that an account has a new handle."""

    id: str
    handle: str


class FollowMade(UnresolvedEvent, gc=False):
    """Says that one account now follows another. `id` names the follow among the follower's records."""

    follower: str
    followed: str
    id: str


class FollowEnded(UnresolvedEvent, gc=False):
    """Says that a follow ended. It names the follow's record, and not the account that was followed."""

    follower: str
    id: str


class TieColumns(UnresolvedEvent, gc=False):
    """Holds, as columns, the new likes and follows that lay among the `events` events before this one."""

    events: int
    earlier: list[int]
    """How many of those events came before each."""
    actor: list[str]
    target: list[str]
    """The account that is followed, or whose post is liked. If it is empty, the tie counts as `other`."""
    post: list[str]
    """Empty for a follow."""
    id: list[str]


class LocalId(UnresolvedEvent, gc=False):
    """Gives the number by which one Mastodon server will name a post when it is edited or deleted."""

    local_id: str
    uri: str


class LocalEdit(UnresolvedEvent, gc=False):
    """Holds the new version of the post that a Mastodon server knows by this number."""

    local_id: str
    post: Post


class LocalDelete(UnresolvedEvent, gc=False):
    """Says that the post which a Mastodon server knows by this number was deleted."""

    local_id: str


class Withheld(UnresolvedEvent, gc=False):
    """Lists the attributes that a service's terms forbade a live run to infer. Replays leave them out too."""

    attributes: tuple[str, ...]


class Arrived(UnresolvedEvent, gc=False):
    """Gives the time at which a live stream delivered the next post, which is dated later than that."""

    time: float


class Synced(UnresolvedEvent, gc=False):
    """Says that from this time, Jetstream sends all of an account's records again as if they were new."""

    id: str
    time: float
