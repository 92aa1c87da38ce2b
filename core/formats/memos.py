"""Records that mean something only beside earlier ones. `sources.resolver` turns them into events."""

from trendtop.core.post import Memo, Post


class Subject(Memo, gc=False):
    """A post that was looked up because people repost it. It is not itself part of the stream."""

    post: Post


class Renamed(Memo, gc=False):
    id: str
    handle: str


class FollowMade(Memo, gc=False):
    uri: str
    follower: str
    followed: str


class FollowEnded(Memo, gc=False):
    """Names the follow's record, and not whom it followed."""

    uri: str


class LocalId(Memo, gc=False):
    """The number by which one Mastodon server will name a post when it is edited or deleted."""

    local_id: str
    uri: str


class LocalEdit(Memo, gc=False):
    local_id: str
    post: Post


class LocalDelete(Memo, gc=False):
    local_id: str


class Withheld(Memo, gc=False):
    """Attributes that the service's terms kept the live run from inferring, and so keep its replays."""

    attributes: tuple[str, ...]
