"""Reads the answers to look-ups: a Bluesky account's profile, or a post with its author."""

import re

from msgspec import Raw, Struct

from trendtop.core.formats.fields import count_of
from trendtop.core.formats.networks.bio_location import stated_location
from trendtop.core.formats.networks.bluesky_records import (
    ADULT_LABELS,
    BOT_LABELS,
    HIDING_LABELS,
    INVALID_HANDLE,
    Label,
    labelled,
    post_of,
    read_post,
)
from trendtop.core.formats.networks.structs import User
from trendtop.core.formats.times import time_or_zero
from trendtop.core.model.events import Post, Profile


class ProfileView(Struct, gc=False, rename="camel", omit_defaults=True):
    """Holds what is used, and recorded, of an account in a look-up's answer."""

    did: str
    handle: str = ""
    display_name: str | None = None
    description: str | None = None
    pronouns: str | None = None
    followers_count: int | None = None
    posts_count: int | None = None
    labels: list[Label] | None = None


class PostView(Struct, gc=False, rename="camel", omit_defaults=True):
    """Holds what is used, and recorded, of a post in a look-up's answer."""

    uri: str
    author: ProfileView
    record: Raw
    indexed_at: str | None = None
    like_count: int | None = None
    repost_count: int | None = None
    labels: list[Label] | None = None


def looked_up_profile(view: ProfileView) -> Profile:
    """Return the event for an account that was looked up."""
    bio = view.description or ""
    handle = "" if view.handle == INVALID_HANDLE else view.handle
    counts = view.followers_count, view.posts_count
    account = User(view.did, handle, view.display_name, stated_location(bio), bio, *counts).account()
    account.hidden = labelled(view.labels, HIDING_LABELS)
    account.automated = labelled(view.labels, BOT_LABELS)
    # Elsewhere people put their pronouns in the bio, as a pair. This field may hold "she" or "she, her".
    if words := re.findall(r"\w+", view.pronouns or ""):
        account.bio = f"{'/'.join(words * 2 if len(words) == 1 else words)}\n{bio}"
    return Profile(account)


def looked_up_post(view: PostView) -> Post:
    """Return a post that was looked up. Raises ValueError if its record is bad."""
    time = time_or_zero(view.indexed_at)
    post = post_of(view.uri, time, looked_up_profile(view.author).account, read_post(view.record))
    post.hidden |= labelled(view.labels, HIDING_LABELS)
    post.adult |= labelled(view.labels, ADULT_LABELS)
    post.likes, post.reposts = count_of(view.like_count), count_of(view.repost_count)
    return post
