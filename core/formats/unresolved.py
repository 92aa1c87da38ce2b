"""Records that mean something only beside earlier ones. `sources.resolver` turns them into events."""

from trendtop.core.model.events import Post, UnresolvedEvent


class Subject(UnresolvedEvent, gc=False):
    """A post that was looked up because people repost it. It is not itself part of the stream."""

    post: Post


class Renamed(UnresolvedEvent, gc=False):
    id: str
    handle: str


class FollowMade(UnresolvedEvent, gc=False):
    uri: str
    follower: str
    followed: str


class FollowEnded(UnresolvedEvent, gc=False):
    """Names the follow's record, and not whom it followed."""

    uri: str


class LocalId(UnresolvedEvent, gc=False):
    """The number by which one Mastodon server will name a post when it is edited or deleted."""

    local_id: str
    uri: str


class LocalEdit(UnresolvedEvent, gc=False):
    local_id: str
    post: Post


class LocalDelete(UnresolvedEvent, gc=False):
    local_id: str


class Withheld(UnresolvedEvent, gc=False):
    """Attributes that the service's terms kept the live run from inferring, and so keep its replays."""

    attributes: tuple[str, ...]
