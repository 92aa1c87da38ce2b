"""The memory that Bluesky's and Mastodon's events need before they can enter the window.

What comes out depends on the sequence of events alone: not on the wall clock, nor on how the sequence
is cut into batches. That is why a recording replays to the same topics as the live run.
"""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from trendtop.core.common.cache import LruCache
from trendtop.core.enrich.topics.bursts import Bursts
from trendtop.core.enrich.topics.terms import LONGEST_TEXT
from trendtop.core.formats.unresolved import (
    FollowEnded,
    FollowMade,
    LocalDelete,
    LocalEdit,
    LocalId,
    Renamed,
    Subject,
    Withheld,
)
from trendtop.core.model.events import Account, AccountGone, Card, Delete, Event, Follow, Post, Profile
from trendtop.core.model.settings import DEFAULT_WINDOW

SUBJECTS = 100_000
PROFILES = 50_000
FOLLOWS = 100_000
CLOSED_ACCOUNTS = 20_000

# Packed, a post is one object instead of a dozen.
_pack = msgspec.msgpack.Encoder().encode
_unpack_subject = msgspec.msgpack.Decoder(
    tuple[float, str, str, list[str], tuple[str, str] | None, bool, bool]
).decode


class Resolver:
    def __init__(self) -> None:
        self.withheld: tuple[str, ...] = ()
        """Attributes that the recording says are not to be inferred."""
        self._subjects: LruCache[bytes] = LruCache(SUBJECTS)
        self._profiles: LruCache[Account] = LruCache(PROFILES)
        self._followed: LruCache[str] = LruCache(FOLLOWS)
        self._closed: LruCache[bool] = LruCache(CLOSED_ACCOUNTS)
        self._uris: LruCache[str] = LruCache(DEFAULT_WINDOW)
        self._bursts = Bursts()

    def resolve(self, events: Sequence[Event]) -> list[Event]:
        """Complete the posts, in place, and turn memos into events. A memo that leads to none stays."""
        resolved = []
        for event in events:
            if isinstance(event, LocalId):
                # It comes with its post, and is no record of its own. A repeat must not undo an edit.
                if not self._uris.get(event.local_id):
                    self._uris.put(event.local_id, event.uri)
            else:
                resolved.append(self._resolve(event))
        return resolved

    def _resolve(self, event: Event) -> Event:
        match event:
            case Post(network="bluesky"):
                self._complete(event)
            case Post(network="mastodon"):
                self._add_bursts(event)
            case FollowMade(uri, follower, followed):
                self._followed.put(uri, followed)
                return Follow(follower, followed)
            case FollowEnded(uri) if unfollowed := self._followed.pop(uri):
                return Follow(uri.split("/")[2], unfollowed, undone=True)
            case Delete(uri):
                self._subjects.put(uri, b"")  # so that a look-up under way cannot bring it back
            case AccountGone(did):
                self._profiles.pop(did)
                self._closed.put(did, True)
            case Profile(account):
                self._profiles.put(account.id, account)
            case Renamed(did, handle):
                return self._resolve(Profile(replace(self._profiles.get(did) or Account(did), handle=handle)))
            case Subject(post):
                self._remember(post)
                if not self._profiles.get(post.author.id):
                    return self._resolve(Profile(post.author))
            case LocalEdit(local_id, post) if (earlier := self._uris.get(local_id)) and earlier != post.id:
                self._uris.put(local_id, post.id)
                post.replaces = (earlier,)
                self._bursts.stamp(post)
                return post
            case Withheld(attributes):
                self.withheld = attributes
            case LocalDelete(local_id):
                return Delete(self._uris.pop(local_id) or local_id)
        return event

    def _complete(self, post: Post) -> None:
        self._closed.pop(post.author.id)
        post.author = self._profiles.get(post.author.id) or post.author
        if post.repost_of:
            self._recall(post.repost_of)
        else:
            self._remember(post)
            if post.quote_of:
                self._recall(post.quote_of)
        self._add_bursts(post)

    def _add_bursts(self, post: Post) -> None:
        if not post.repost_of:
            self._bursts.observe(post)
        elif post.repost_of.text:
            self._bursts.stamp(post.repost_of)

    def _remember(self, post: Post) -> None:
        if self._subjects.get(post.id) != b"":
            card = post.card and (post.card.url, post.card.title)
            hidden = post.hidden or post.author.hidden
            self._subjects.put(
                post.id,
                _pack(
                    (
                        post.time,
                        post.text[:LONGEST_TEXT],
                        post.language,
                        post.tags,
                        card,
                        hidden,
                        bool(post.reply_to),
                    )
                ),
            )

    def _recall(self, subject: Post) -> None:
        """Fill in a post that is named only by its URI."""
        subject.author = self._profiles.get(subject.author.id) or subject.author
        packed = self._subjects.get(subject.id)
        if packed and not self._closed.get(subject.author.id):
            subject.time, subject.text, subject.language, subject.tags, card, subject.hidden, is_reply = (
                _unpack_subject(packed)
            )
            subject.card = card and Card(*card)
            subject.mentions = ()
            if is_reply:
                subject.reply_to = Post("", 0.0, Account())
