"""Separates the posts among some events from the control events, which it makes into records."""

from dataclasses import dataclass, field

import msgspec
import numpy as np

from trendtop.core.common.arrays import joined
from trendtop.core.common.hashing import keys_of
from trendtop.core.enrich.markup import handles_in
from trendtop.core.enrich.sifting import Sifted, unresolved_follows
from trendtop.core.formats.fields import TYPED_REPOST, with_text
from trendtop.core.formats.unresolved import LocalEdit, LocalId, Withheld
from trendtop.core.model.batch import CONTROL, ControlEvent, Records
from trendtop.core.model.events import Account, AccountGone, Delete, Gap, Post, Profile, UnresolvedEvent

_NO_POST = Post("", 0.0, Account())


@dataclass
class Separated:
    """Holds consecutive events by kind. Enriching them needs nothing that came before."""

    posts: list[Post]
    controls: Records = field(default_factory=lambda: np.zeros(0, CONTROL))
    profiles: list[Profile] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    other: int = 0
    bad: int = 0
    resolving: bool = False
    """Whether a resolver is to follow. Only then do the remaining fields matter."""
    unresolved: list[UnresolvedEvent] = field(default_factory=list)
    """The event of each `UNRESOLVED` control. That of an edit comes just before the new version."""
    local_ids: dict[int, str] = field(default_factory=dict)
    """By index into `posts`, the number by which a Mastodon server will name the post."""
    withheld: tuple[str, ...] = ()
    """The attributes that the recording says are not to be inferred."""


def separate(sifted: Sifted, *, resolving: bool) -> Separated:
    """Separate sifted events. Unless `resolving`, those that need a resolver count as `other`."""
    made = Separated([], other=sifted.other, bad=sifted.bad, resolving=resolving)
    controls: list[tuple[int, int, str]] = []
    post_places: list[int] = []
    posts, delete, last = made.posts, ControlEvent.DELETE.value, len(sifted.events) - 1
    for at, event in enumerate(sifted.events):
        # Deletes can outnumber posts, so they come first, and their ids are hashed in bulk below.
        if type(event) is Delete:
            controls.append((at, delete, event.id))
        elif type(event) is Post:
            if event.replaces:
                controls += [(at, ControlEvent.SUPERSEDE, old) for old in event.replaces if old != event.id]
            unmarked = event.repost_of is None and event.reply_to is None
            posts.append(_with_typed_references(event) if unmarked and "@" in event.text[:4] else event)
            post_places.append(at)
        elif type(event) is LocalId and at < last and type(sifted.events[at + 1]) is Post:
            made.local_ids[len(posts)] = event.local_id
        elif type(event) is AccountGone:
            controls.append((at, ControlEvent.ACCOUNT_GONE, event.id))
        elif type(event) is Profile:
            controls.append((at, ControlEvent.PROFILE, event.account.id))
            made.profiles.append(event)
        elif resolving and isinstance(event, UnresolvedEvent):
            controls.append((at, ControlEvent.UNRESOLVED, ""))
            made.unresolved.append(event)
            made.withheld += event.attributes if type(event) is Withheld else ()
            if type(event) is LocalEdit:
                posts.append(msgspec.structs.replace(event.post, replaces=(event.post.id,)))
                post_places.append(at)
        else:
            made.other += 1
            if type(event) is Gap:
                made.gaps.append(event)
    records = np.zeros(len(controls), CONTROL)
    records["post"], records["kind"] = [each[0] for each in controls], [each[1] for each in controls]
    records["key"] = keys_of([each[2] for each in controls])
    records["other"][records["kind"] == ControlEvent.PROFILE] = np.arange(len(made.profiles))
    records["other"][records["kind"] == ControlEvent.UNRESOLVED] = np.arange(len(made.unresolved))
    if len(sifted.ties):
        ties = sifted.ties if resolving else sifted.ties.compress(~unresolved_follows(sifted.ties))
        made.other += len(sifted.ties) - len(ties)
        records = joined([ties, records])
        records = records.take(np.argsort(records["post"], kind="stable"))
    records["post"] = np.searchsorted(post_places, records["post"])
    made.controls = records
    return made


def _with_typed_references(post: Post) -> Post:
    """Read a leading "RT @name:" as a repost and a leading "@name" as a reply, in an unmarked post."""
    if TYPED_REPOST.match(post.text):
        original = with_text(_NO_POST, post.text)
        original.language = post.language
        return msgspec.structs.replace(post, repost_of=original)
    if post.mentions is None and post.text[0] == "@" and (handles := handles_in(post.text)):
        return msgspec.structs.replace(post, reply_to=Post("", 0.0, Account(handle=handles[0])))
    return post
