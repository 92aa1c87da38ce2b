"""The events that every format decodes to.

These live only between decoding and enrichment; the window holds columns (`batch.py`).
"""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

ValuePath: TypeAlias = tuple[str, ...]
"""An attribute's value, from general to specific: ("CA", "Ontario", "Ottawa"). Empty when unknown."""

GivenValue: TypeAlias = str | float | Sequence[str]
"""An attribute's value as the input states it: one name, a number, or a path."""

Network: TypeAlias = Literal["", "x", "bluesky", "mastodon"]

UNKNOWN_COUNT = -1
END_OF_TIME = 253_402_214_400
"""The last day of 9999: every time zone can still show what comes before."""


class Account(Struct, gc=False):
    """An author. At least one of `id` and `handle` is set."""

    id: str = ""
    handle: str = ""
    """Without the @."""
    name: str = ""
    location: str = ""
    """The profile's free text."""
    bio: str = ""
    followers: int = UNKNOWN_COUNT
    lifetime_posts: int = UNKNOWN_COUNT
    hidden: bool = False
    """Asked not to be shown: counted, never displayed."""


class Geotag(Struct, gc=False):
    """Where a post says it was written; any part may be missing."""

    latitude: float | None = None
    longitude: float | None = None
    country: str = ""
    """ISO 3166 alpha-2."""
    place: str = ""
    """As the service spells it: "Pico Rivera, CA"."""


class Card(Struct, gc=False):
    """A shared link's preview."""

    url: str
    title: str


class Post(Struct, gc=False):
    """A post or a repost. One that is only referred to may have no more than an id or an author."""

    id: str
    """Opaque. Empty when the source has none to trust; such a post is never taken for a repeat."""
    time: float
    """Unix seconds; 0 where a post that is only referred to has none."""
    author: Account
    text: str = ""
    """Whole and plain: no HTML tags or entities."""
    network: Network = ""
    language: str = ""
    """The service's code, as it came."""
    client: str = ""
    """The posting app's name."""
    repost_of: "Post | None" = None
    quote_of: "Post | None" = None
    reply_to: "Post | None" = None
    geotag: Geotag | None = None
    mentions: Sequence[Account] | None = None
    """None: read the @handles from the text."""
    topics: Sequence[str] | None = None
    """When given, these replace extraction."""
    tags: Sequence[str] = ()
    """Topics to add to those in the text, spelled as shown: "#expo", "earthquake"."""
    card: Card | None = None
    attributes: Mapping[str, GivenValue] | None = None
    """These replace inference."""
    replaces: Sequence[str] = ()
    """Ids of the earlier versions of an edited post."""
    hidden: bool = False
    """Labelled as adult: counted, never displayed."""


class Delete(Struct, gc=False):
    """A post or repost was withdrawn."""

    id: str


class AccountGone(Struct, gc=False):
    """An account was closed or suspended; its posts go with it."""

    id: str


class Follow(Struct, gc=False):
    follower: str
    followed: str
    undone: bool = False


class Profile(Struct, gc=False):
    """What a look-up learned about an account after it had posted."""

    account: Account


class UnresolvedEvent(Struct, gc=False):
    """Something that only a `Resolver` can turn into an event. One that reaches enrichment is `other`."""


Event: TypeAlias = Post | Delete | AccountGone | Follow | Profile | UnresolvedEvent
