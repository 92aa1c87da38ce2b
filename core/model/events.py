"""Defines the events that every format decodes to, and that a program gives to `Engine.feed`.

Events live only between decoding and enrichment. The window holds columns (`batch.py`).
Posts are packed without their defaults, which halves the cost of passing them between processes.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, TypeAlias

from msgspec import Struct

ValuePath: TypeAlias = tuple[str, ...]
"""An attribute's value, from general to specific: ("CA", "Ontario", "Ottawa"). Empty when unknown."""

GivenValue: TypeAlias = str | float | Sequence[str]
"""An attribute's value as the input states it: one name, a number, or a path."""

Network: TypeAlias = Literal["", "x", "bluesky", "mastodon"]

UNKNOWN_COUNT = -1
END_OF_TIME = 253_402_214_400
"""The last day of 9999, in Unix seconds. Every time zone can show any time before it."""


class Account(Struct, gc=False, omit_defaults=True):
    """Describes the author of a post, or an account that a post refers to.

    Give at least one of `id` and `handle`. The other fields are optional: attributes are inferred from
    `name`, `location` and `bio`, and the counts help to tell authorities and empty accounts.

    >>> ana = Account("17", handle="ana_example", location="Lima, Peru", followers=120)
    >>> ana.handle, ana.lifetime_posts
    ('ana_example', -1)
    """

    id: str = ""
    """The source's own id, which stays the same when the handle changes."""
    handle: str = ""
    """The user name, without the @."""
    name: str = ""
    """The display name."""
    location: str = ""
    """The free text of the profile's location field, such as "Lima, Peru"."""
    bio: str = ""
    followers: int = UNKNOWN_COUNT
    """How many accounts follow it; -1 if unknown."""
    lifetime_posts: int = UNKNOWN_COUNT
    """How many posts it has ever made; -1 if unknown."""
    hidden: bool = False
    """Whether it asked not to be shown. Its posts are counted, and never displayed."""
    automated: bool = False
    """Whether it is labelled as a bot."""
    created: float = 0.0
    """When it was made, in Unix seconds; 0 if unknown. Accounts made in one batch help to tell a ring."""


class Geotag(Struct, gc=False):
    """Says where a post was written. Any part may be missing."""

    latitude: float | None = None
    longitude: float | None = None
    country: str = ""
    """The two-letter code of ISO 3166."""
    place: str = ""
    """The name as the service spells it, such as "Pico Rivera, CA"."""


class Card(Struct, gc=False):
    """Holds the preview of a shared link. The link becomes a topic, named by its title."""

    url: str
    title: str


class Post(Struct, gc=False, omit_defaults=True):
    """Describes a post, a reply, a quote or a repost.

    Only `id`, `time` and `author` are required. Topics are read from `text`, and attributes are inferred
    from the text and the author, unless `topics` or `attributes` give them. A post that is only referred
    to may have no more than an id or an author.

    >>> first = Post("1", 1_800_000_000, Account("ana"), "Doors are open #expo")
    >>> repost = Post("2", 1_800_000_060, Account("bo"), repost_of=first, attributes={"plan": "pro"})
    >>> repost.repost_of.text
    'Doors are open #expo'
    """

    id: str
    """Any unique text. If it is empty, the post is never taken for a repeat, and cannot be deleted."""
    time: float
    """Unix seconds; 0 where a post that is only referred to has none."""
    author: Account
    text: str = ""
    """The whole text, with no HTML tags or entities."""
    network: Network = ""
    """The service that it came from, or "" for any other source."""
    language: str = ""
    """The service's language tag, such as "en" or "pt-BR"."""
    client: str = ""
    """The posting app's name."""
    repost_of: "Post | None" = None
    """The original, whose text and topics a repost takes."""
    quote_of: "Post | None" = None
    """The quoted post, whose topics are added to this one's."""
    reply_to: "Post | None" = None
    """The post that this one answers."""
    geotag: Geotag | None = None
    mentions: Sequence[Account] | None = None
    """The accounts that it mentions. With None, the @handles are read from the text."""
    topics: Sequence[str] | None = None
    """When given, these topics are used, and none are read from the text."""
    tags: Sequence[str] = ()
    """Topics to add to those in the text, spelled as shown: "#expo", "earthquake"."""
    card: Card | None = None
    attributes: Mapping[str, GivenValue] | None = None
    """Values by attribute: a name, a number, or a path such as ["CA", "Ontario"]. They replace inference."""
    replaces: Sequence[str] = ()
    """Ids of the earlier versions of an edited post."""
    hidden: bool = False
    """Whether it is labelled as sensitive. It is then counted, and never displayed."""
    likes: int = UNKNOWN_COUNT
    """How many likes it had when it was fetched; -1 if unknown."""
    reposts: int = UNKNOWN_COUNT
    """How many reposts it had when it was fetched; -1 if unknown."""
    backdated: bool = False
    """Whether its client dated it well before `time`. Just after Jetstream's `#sync`, such a post is old."""
    adult: bool = False
    """Whether it is labelled as sexual. A topic of such posts is listed only with the setting `adult`."""
    link: str = ""
    """Where its first link leads, if the text has only a shortened address."""


class Delete(Struct, gc=False):
    """Withdraws the post or repost with this id, and any reposts of it. An unknown id changes nothing.

    >>> from trendtop.core import Engine
    >>> engine = Engine()
    >>> engine.feed([Post("1", 1_800_000_000, Account("ana"), "#expo"), Delete("1")])
    >>> engine.detail("#expo") is None
    True
    """

    id: str


class AccountGone(Struct, gc=False):
    """Says that the account with this id was closed or suspended. Its posts go with it."""

    id: str


class Follow(Struct, gc=False):
    """Says that one account follows another or, with `undone`, no longer does.

    Both are given by `Account.id`. Follows help to rank a topic's authorities.

    >>> Follow("bo", "ana")
    Follow(follower='bo', followed='ana', undone=False)
    """

    follower: str
    followed: str
    undone: bool = False


class Like(Struct, gc=False):
    """Says that the account `liker` likes the post `post`, whose author is the account `author`.

    All three are ids. Likes tell who shares an interest, and whom to read. A like that has an `id` of its
    own is withdrawn by another with the same `liker` and `id`, and `undone`.

    >>> Like("bo", post="1", author="ana").undone
    False
    """

    liker: str
    post: str = ""
    author: str = ""
    id: str = ""
    undone: bool = False


class Profile(Struct, gc=False):
    """Carries what a look-up learned about an account, which may have posted already."""

    account: Account
    post: Post | None = None
    """The old post of theirs that was looked up. It completes its reposts, and does not enter the window."""


class Gap(Struct, frozen=True):
    """A span of time from which posts are missing."""

    start: datetime
    end: datetime
    cause: Literal["disconnected", "missing part", "silence"]
    """A recording tells of the first two. The last is inferred, where a busy stream has no posts at all."""


class UnresolvedEvent(Struct, gc=False):
    """Is the base of the events that mean something only beside earlier ones, such as an unfollow.

    A `Resolver` turns them into the events above. One that it cannot resolve is counted as `other`.
    """


Event: TypeAlias = Post | Delete | AccountGone | Follow | Like | Profile | Gap | UnresolvedEvent
