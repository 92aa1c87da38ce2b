"""Resolves the references to earlier posts, profiles and follows in Bluesky's and Mastodon's events.

The result depends on the sequence of events alone: not on the wall clock, nor on how the sequence is cut
into batches. That is why a recording replays to the same topics as the live run.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, islice
from math import inf
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from trendtop.core.common.cache import LruCache
from trendtop.core.common.hashing import key_of
from trendtop.core.enrich.references.follows import RecentFollows
from trendtop.core.enrich.references.memories import KnownAccount, pack, unpack_account, unpack_original
from trendtop.core.enrich.references.pending import PendingBatch
from trendtop.core.enrich.sifting import unresolved_follows
from trendtop.core.enrich.topics.bursts import BurstDetector
from trendtop.core.formats import unresolved
from trendtop.core.formats.networks.jetstream import RESEND_SECONDS
from trendtop.core.model.batch import ORIGINAL, ControlEvent, Flag
from trendtop.core.model.events import UNKNOWN_COUNT, Account, Post
from trendtop.core.model.settings import DEFAULT_WINDOW


class ResolverLimits(msgspec.Struct, frozen=True):
    """Bounds the resolver's memory. Past a limit, the entry that was used longest ago is forgotten."""

    max_posts: int = 100_000
    """Posts whose text a repost or quote can take. Each use renews one, so popular posts stay."""
    max_profiles: int = 150_000
    """Profiles that were looked up. Up to 100 come a second, most with the posts that are reposted."""
    max_follows: int = 100_000
    """The latest follows, which can still be undone. An unfollow names the follow and not the account."""
    max_closed_accounts: int = 20_000
    """Closed accounts, whose posts must not return through a repost. Few close while a post is kept."""
    max_synced_accounts: int = 10_000
    """Accounts whose old records may be coming again. That is rare, and over within minutes."""
    max_local_ids: int = DEFAULT_WINDOW
    """Mastodon posts that can still be edited or deleted: as many as the default window holds."""


LIMITS = ResolverLimits()

_DELETED = b""
_TOLD = [ControlEvent.DELETE, ControlEvent.ACCOUNT_GONE, ControlEvent.PROFILE, ControlEvent.UNRESOLVED]


@dataclass
class Resolution:
    """Holds what was known, as each post of a pending batch came, of all that the post refers to."""

    profiles: list[tuple[bytes, int | None]] = field(default_factory=list)
    """Takes the place of `PendingBatch.profiles`."""
    authors: dict[int, bytes] = field(default_factory=dict)
    """By row, the packed `KnownAccount` of the post's author."""
    writers: dict[int, bytes] = field(default_factory=dict)
    """The same for the author of the post that it reposts or quotes."""
    originals: dict[int, bytes] = field(default_factory=dict)
    """By row, that post as a packed `Original`."""
    unused_posts: list[int] = field(default_factory=list)
    """The rows of the posts that came to nothing."""
    unused_controls: list[int] = field(default_factory=list)
    other: int = 0
    """How many records those posts and controls were."""

    @cached_property
    def looked_up(self) -> "Resolution":
        """The same for `PendingBatch.looked_up`."""
        return Resolution()


class Resolver:
    """Remembers recent posts, profiles and follows, and finds those that later events refer to."""

    def __init__(self) -> None:
        self.withheld: tuple[str, ...] = ()
        """Attributes that the recording has said are not to be inferred."""
        self.bursts = BurstDetector()
        """For `find_bursts`. It is kept here since it too remembers posts, which `forget` must reach."""
        self._posts: LruCache[bytes] = LruCache(LIMITS.max_posts)
        self._profiles: LruCache[bytes] = LruCache(LIMITS.max_profiles)
        self._follows = RecentFollows(LIMITS.max_follows)
        self._closed: LruCache[bool] = LruCache(LIMITS.max_closed_accounts)
        self._local_ids: LruCache[int] = LruCache(LIMITS.max_local_ids)
        """The key of each one's post, in its latest version."""
        self._synced: LruCache[float] = LruCache(LIMITS.max_synced_accounts)
        self._arrived = inf
        """When the next post came, if that was before its stated time."""

    def resolve(self, pending: PendingBatch) -> Resolution:
        """Learn from the next batch, and find what it refers to. Its controls and times are corrected."""
        posts, controls, found = pending.batch.posts, pending.batch.controls, Resolution()
        self.withheld = tuple(dict.fromkeys(self.withheld + pending.batch.withheld))
        self._follows.resolve(controls)
        found.unused_controls += np.flatnonzero(unresolved_follows(controls)).tolist()

        keys = posts["key"].tolist(), posts["author"].tolist()
        coming, done = zip(count(), *keys, pending.references.tolist(), pending.originals), 0
        told = np.flatnonzero(np.isin(controls["kind"], _TOLD))
        for at, (post, kind, key, other, _, _) in zip(
            told.tolist(), controls.take(told).tolist(), strict=True
        ):
            if done < post:
                self._read_posts(islice(coming, post - done), pending, found)
                done = post
            if kind == ControlEvent.DELETE:
                self._posts.put(key, _DELETED)  # so that a look-up under way cannot bring it back
            elif kind == ControlEvent.ACCOUNT_GONE:
                self._profiles.pop(key)
                self._closed.put(key, True)
            elif kind == ControlEvent.PROFILE:
                self._read_profile(at, pending.profiles[other], pending, found)
            else:
                self._read_unresolved(at, pending, found)
        self._read_posts(coming, pending, found)
        found.other += len(found.unused_posts) + len(found.unused_controls)
        return found

    def has_post(self, uri: str) -> bool:
        """Tell whether a look-up of this post would add nothing."""
        return self._posts.peek(uri) is not None

    def has_profile(self, did: str) -> bool:
        """Tell whether this account's whole profile is known, and not only its handle."""
        return _is_whole(self._profiles.peek(did))

    def forget(self, posts: Sequence[Post]) -> None:
        """Drop all that is left of some withdrawn posts' words, before this resolver is written to disk."""
        for post in posts:
            if self._posts.pop(post.id) == _DELETED:
                self._posts.put(post.id, _DELETED)
        self.bursts.forget(posts)

    def _read_posts(self, posts: Iterable[tuple[Any, ...]], pending: PendingBatch, found: Resolution) -> None:
        # This loop runs for every post, and is the only one that does.
        profile_of, post_of, closed = self._profiles.get, self._posts.get, self._closed
        for row, key, author, (is_bluesky, backdated, wanted, writer, local_id), own in posts:
            if self._arrived < inf:
                time = pending.batch.times[row] = min(pending.batch.times[row], self._arrived)
                own, self._arrived = own and _amended(own, time=time), inf
            if local_id:
                self._read_local_id(local_id, key)
            if not is_bluesky:
                continue
            if backdated and pending.batch.times[row] <= (self._synced.get(author) or -inf) + RESEND_SECONDS:
                found.unused_posts.append(row)
                continue
            closed.pop(author)
            if profile := profile_of(author):
                found.authors[row] = profile
            if own and post_of(key) != _DELETED:
                self._posts.put(key, _as_shown(own, profile) if profile else own)
            if wanted:
                if profile := profile_of(writer):
                    found.writers[row] = profile
                if (original := post_of(wanted)) and not closed.get(writer):
                    found.originals[row] = original

    def _read_local_id(self, local_id: int, post: int) -> None:
        if not self._local_ids.get(local_id):  # A repeat must not undo an edit.
            self._local_ids.put(local_id, post)

    def _read_profile(
        self, at: int, profile: tuple[bytes, int | None], pending: PendingBatch, found: Resolution
    ) -> None:
        """Keep a profile, and any old post with it for the reposts to come."""
        key, (packed, row) = pending.batch.controls["key"].item(at), profile
        if row is not None and (looked_up := pending.looked_up):
            post = looked_up.batch.posts["key"].item(row)
            if self._posts.get(post) == _DELETED or self._closed.get(key):
                found.unused_controls.append(at)
                found.looked_up.unused_posts.append(row)
                return
            # A post comes with only part of its author's profile.
            if (known := self._profiles.get(key)) and _is_whole(known) and not _is_whole(packed):
                account, values = unpack_account(known)
                account.hidden |= unpack_account(packed).account.hidden
                packed = found.looked_up.authors[row] = KnownAccount(account, values).packed()
            if own := looked_up.originals[row]:
                self._posts.put(post, _as_shown(own, packed))
        self._profiles.put(key, packed)
        pending.batch.controls["other"][at] = len(found.profiles)
        found.profiles.append((packed, row))

    def _read_unresolved(self, at: int, pending: PendingBatch, found: Resolution) -> None:
        """Make an `UNRESOLVED` control into the one that its event stands for, if there is any."""
        control = pending.batch.controls[at]
        event, control["other"] = pending.events[control["other"]], 0
        match event:
            case unresolved.Renamed(did, handle):
                known = self._profiles.get(did)
                account = replace(unpack_account(known).account if known else Account(), handle=handle)
                control["kind"], control["key"] = ControlEvent.PROFILE, key_of(did)
                self._read_profile(at, (KnownAccount(account).packed(), None), pending, found)
                return
            case unresolved.LocalDelete(local_id):
                control["kind"] = ControlEvent.DELETE
                control["key"] = self._local_ids.pop(local_id) or key_of(local_id)
                return
            case unresolved.LocalEdit(local_id, post):
                if (earlier := self._local_ids.get(local_id)) and earlier != key_of(post.id):
                    self._local_ids.put(local_id, key_of(post.id))
                    control["kind"], control["key"] = ControlEvent.SUPERSEDE, earlier
                    return
                found.unused_posts.append(int(control["post"]))
                found.other -= 1  # The control and the post are one record.
            case unresolved.LocalId(local_id, uri):
                self._read_local_id(key_of(local_id), key_of(uri))
                found.other -= 1  # It is part of its post's record.
            case unresolved.Synced(did, time):
                self._synced.put(did, time)
            case unresolved.Arrived(time):
                self._arrived = time
        found.unused_controls.append(at)


def _is_whole(profile: bytes | None) -> bool:
    return profile is not None and unpack_account(profile).account.followers != UNKNOWN_COUNT


def _as_shown(original: bytes, profile: bytes) -> bytes:
    """Hide a post if its author asks for that, so that it stays hidden once the profile is forgotten."""
    return _amended(original, flags=Flag.HIDDEN) if unpack_account(profile).account.hidden else original


def _amended(packed: bytes, *, time: float = inf, flags: int = 0) -> bytes:
    """Return an `Original` that is dated no later than `time`, and has these flags too."""
    original = unpack_original(packed)
    record = np.frombuffer(bytearray(original.record), ORIGINAL)
    record["time"], record["flags"] = record["time"].clip(max=time), record["flags"] | flags
    return pack(replace(original, record=record.tobytes()))
