"""Splits enrichment in two, so that its slow half can be kept on disk with nothing inferred of an account."""

from dataclasses import dataclass, replace
from typing import Self

import msgspec
import numpy as np

from trendtop.core.common.arrays import Indices
from trendtop.core.enrich.attributes.inference import Inference
from trendtop.core.enrich.enricher import Enricher, with_attributes
from trendtop.core.enrich.references.completion import completed
from trendtop.core.enrich.references.memories import unpack_account
from trendtop.core.enrich.references.pending import pending_batch
from trendtop.core.enrich.references.resolver import Resolver
from trendtop.core.enrich.separation import separate
from trendtop.core.enrich.sifting import sift
from trendtop.core.formats.layout import Decoded
from trendtop.core.model.attributes import BUILT_IN, TEXT_ATTRIBUTES
from trendtop.core.model.batch import Batch, ControlEvent, Flag, Strings, unpack_strings
from trendtop.core.model.events import Account, Post
from trendtop.core.model.settings import Settings

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(tuple[list[Post], list[Account]]).decode
_NO_POST = Post("", 0.0, Account())
_NO_STRINGS = _pack(Strings("", "", "", "", "", ()))


@dataclass(frozen=True)
class BareBatch:
    """Holds a batch without its authors' attributes, and the posts and profiles to infer those from."""

    batch: Batch
    sources: bytes
    """A `Post` for each post and an `Account` for each profile, as the service gave them, packed."""

    def without(self, rows: Indices, profiles: Indices) -> tuple[Self, list[Post]]:
        """Return a copy in which these posts and profiles are blank, and the posts whose words went.

        A blank post keeps its row, so that a window slides as it did. Its delete must be yet to come.
        The looked-up posts are shared with this batch, which is of no more use.
        """
        batch, (posts, accounts) = self.batch, _unpack(self.sources)
        strings, known, gone = list(batch.strings), list(batch.profiles), []
        for row in rows.tolist():
            gone.append(_words_of(batch, row, posts[row]))
            posts[row], strings[row] = _NO_POST, _NO_STRINGS
        for index in profiles.tolist():
            if looked_up := known[index].post:
                gone.append(_words_of(looked_up.batch, looked_up.row, _NO_POST))
                looked_up.batch.strings[looked_up.row] = _NO_STRINGS
            accounts[index] = Account(hidden=known[index].hidden)
            known[index] = msgspec.structs.replace(known[index], handle="", post=None)
        topics = batch.topics[~np.isin(batch.topics["post"], rows)]
        blanked = replace(batch, strings=strings, topics=topics, profiles=known)
        return type(self)(blanked, _pack((posts, accounts))), gone

    def withdrawn(self, later: set[int]) -> tuple[Indices, Indices]:
        """Return the posts and profiles, not yet blank, that a later event withdraws.

        `later` has the keys that later batches withdraw, and gains this batch's.
        """
        batch, controls = self.batch, self.batch.controls
        removals = controls[np.isin(controls["kind"], (ControlEvent.DELETE, ControlEvent.ACCOUNT_GONE))]
        own = dict(removals[["key", "post"]].tolist())
        reposts = batch.posts["flags"] & Flag.REPOST != 0
        columns = [batch.posts["key"], batch.posts["author"]]
        columns += [batch.posts["origin"] * reposts, batch.posts["origin_author"] * reposts]
        keys = np.fromiter({*later, *own}, np.uint64)
        rows = {
            row
            for column in columns
            for row in np.flatnonzero(np.isin(column, keys)).tolist()
            if (key := int(column[row])) in later or row < own[key]
            if batch.strings[row] != _NO_STRINGS
        }
        later.update(own)
        profiles = [
            index
            for key, index in controls[controls["kind"] == ControlEvent.PROFILE][["key", "other"]].tolist()
            for profile in [batch.profiles[index]]
            if (key in later and profile.handle) or (profile.post and profile.post.key in later)
        ]
        return np.array(sorted(rows), np.int64), np.array(profiles, np.int64)


class BareEnricher:
    """Makes bare batches, and completes them into what an `Enricher` with the same settings would make."""

    def __init__(self, settings: Settings) -> None:
        of_authors = tuple(name for name in BUILT_IN if name not in TEXT_ATTRIBUTES)
        self._enrich = Enricher(settings.changed(without=settings.without + of_authors, accounts=()))
        self._inference = Inference(settings.changed(without=settings.without + TEXT_ATTRIBUTES))

    def bare(self, decoded: Decoded, resolver: Resolver) -> BareBatch:
        """Make a bare batch of the next events. The resolver learns nothing that is inferred either."""
        events = separate(sift(decoded.events, decoded.other, decoded.bad), resolving=True)
        pending = pending_batch(events, self._enrich, with_traits=False)
        found = resolver.resolve(pending)
        unused, accounts = {*found.unused_posts}, [unpack_account(each).account for each, _ in found.profiles]
        posts = [
            _own_part(post, found.authors.get(row), found.writers.get(row))
            for row, post in enumerate(events.posts)
            if row not in unused
        ]
        return BareBatch(completed(pending, found, self._enrich, resolver.bursts), _pack((posts, accounts)))

    def completed(self, bare: BareBatch) -> Batch:
        """Infer the authors' attributes."""
        posts, accounts = _unpack(bare.sources)
        for profile, values in zip(bare.batch.profiles, self._inference.profiles(accounts), strict=True):
            profile.values |= values
        return with_attributes(bare.batch, self._inference.infer(posts))


def _own_part(post: Post, author: bytes | None, writer: bytes | None) -> Post:
    """Add what is known of its accounts, and leave out others' words, which they may withdraw."""
    if author:
        post = msgspec.structs.replace(post, author=unpack_account(author, post.author.id).account)
    if not (post.repost_of or post.quote_of or post.reply_to):
        return post
    handle = unpack_account(writer).account.handle if writer else ""
    repost_of, quote_of, reply_to = (
        other and Post("", 0.0, Account(other.author.id, known or other.author.handle))
        for other, known in ((post.repost_of, handle), (post.quote_of, handle), (post.reply_to, ""))
    )
    return msgspec.structs.replace(post, repost_of=repost_of, quote_of=quote_of, reply_to=reply_to)


def _words_of(batch: Batch, row: int, post: Post) -> Post:
    """Return the post whose text a row holds. In a repost that is the original, which may not have gone."""
    strings = unpack_strings(batch.strings[row])
    author = Account(strings.origin_author_id or strings.author_id)
    return Post(strings.origin_id or strings.id, 0.0, author, post.text, card=post.card)
