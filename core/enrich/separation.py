"""Separates the posts among some events from the control events, which it makes into records."""

from dataclasses import dataclass

import msgspec
import numpy as np

from trendtop.core.common.arrays import joined
from trendtop.core.common.hashing import keys_of
from trendtop.core.enrich.markup import handles_in
from trendtop.core.enrich.sifting import Sifted, unresolved_follows
from trendtop.core.formats.fields import TYPED_REPOST, with_text
from trendtop.core.model.batch import CONTROL, ControlEvent, Records
from trendtop.core.model.events import Account, AccountGone, Delete, Gap, Post, Profile

_NO_POST = Post("", 0.0, Account())


@dataclass
class Separated:
    """Holds consecutive events by kind. Enriching them needs nothing that came before."""

    posts: list[Post]
    controls: Records
    profiles: list[Profile]
    gaps: list[Gap]
    other: int
    bad: int
    withheld: tuple[str, ...] = ()
    """The attributes that the recording says are not to be inferred."""


def separate(sifted: Sifted) -> Separated:
    """Separate sifted events. Those that are still unresolved count as `other`."""
    posts: list[Post] = []
    controls: list[tuple[int, int, str]] = []
    profiles: list[Profile] = []
    gaps: list[Gap] = []
    post_places: list[int] = []
    other, delete = sifted.other, ControlEvent.DELETE.value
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
        elif type(event) is AccountGone:
            controls.append((at, ControlEvent.ACCOUNT_GONE, event.id))
        elif type(event) is Profile:
            controls.append((at, ControlEvent.PROFILE, event.account.id))
            profiles.append(event)
        else:
            other += 1
            if type(event) is Gap:
                gaps.append(event)
    records = np.zeros(len(controls), CONTROL)
    records["post"], records["kind"] = [each[0] for each in controls], [each[1] for each in controls]
    records["key"] = keys_of([each[2] for each in controls])
    records["other"][records["kind"] == ControlEvent.PROFILE] = np.arange(len(profiles))
    if len(sifted.ties):
        resolved = np.flatnonzero(~unresolved_follows(sifted.ties))
        other += len(sifted.ties) - len(resolved)
        records = joined([sifted.ties.take(resolved), records])
        records = records.take(np.argsort(records["post"], kind="stable"))
    records["post"] = np.searchsorted(post_places, records["post"])
    return Separated(posts, records, profiles, gaps, other, sifted.bad)


def _with_typed_references(post: Post) -> Post:
    """Read a leading "RT @name:" as a repost and a leading "@name" as a reply, in an unmarked post."""
    if TYPED_REPOST.match(post.text):
        original = with_text(_NO_POST, post.text)
        original.language = post.language
        return msgspec.structs.replace(post, repost_of=original)
    if post.mentions is None and post.text[0] == "@" and (handles := handles_in(post.text)):
        return msgspec.structs.replace(post, reply_to=Post("", 0.0, Account(handle=handles[0])))
    return post
