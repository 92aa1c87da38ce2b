"""Enriches events in any process, and notes beside the batch what they refer to.

Such a `PendingBatch` then takes two steps in the stream's order: the `Resolver` finds what it refers to,
and `completed` fills that in.
"""

from dataclasses import dataclass, field

import numpy as np

from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import keys_of
from trendtop.core.enrich.bursting import BurstInputs, burst_inputs_of
from trendtop.core.enrich.enricher import MAX_SHOWN_CHARS, Enriched, Enricher
from trendtop.core.enrich.references.memories import KnownAccount, pack
from trendtop.core.enrich.separation import Separated
from trendtop.core.enrich.tracking import TermNumbers
from trendtop.core.model.attributes import TEXT_ATTRIBUTES
from trendtop.core.model.batch import ORIGINAL, Batch, Flag, Records
from trendtop.core.model.events import Post, UnresolvedEvent

REFERENCES = np.dtype(
    [
        ("is_bluesky", "?"),  # its stream names accounts and other posts by their ids alone
        ("backdated", "?"),
        ("wanted", "u8"),  # the key of the post that it reposts or quotes, if that came without its content
        ("writer", "u8"),  # the key of that post's author
        ("local_id", "u8"),  # the key of the number by which a Mastodon server will name it
    ]
)
"""Says what one post refers to. A key is 0 where there is none."""


@dataclass
class PendingBatch:
    """Holds a batch that lacks its profiles, its tracked topics, its bursts, and all that it refers to.

    `references`, `burst_inputs` and `originals` are empty unless it was made for a resolver.
    """

    batch: Batch
    tracked: list[TermNumbers | None]
    """For each post, the result of `Tracker.terms_in`; empty if nothing is tracked."""
    references: Records = field(default_factory=lambda: np.zeros(0, REFERENCES))
    burst_inputs: BurstInputs = field(default_factory=BurstInputs)
    originals: list[bytes | None] = field(default_factory=list)
    """For each post that others may name by its id alone, a packed `Original`."""
    events: list[UnresolvedEvent] = field(default_factory=list)
    """The event of each `UNRESOLVED` control."""
    profiles: list[tuple[bytes, int | None]] = field(default_factory=list)
    """For each `PROFILE` control, a packed `KnownAccount`, and the row in `looked_up` of any post with it."""
    looked_up: "PendingBatch | None" = None


def pending_batch(events: Separated, enricher: Enricher, *, with_traits: bool = True) -> PendingBatch:
    """Enrich some events. Unless `with_traits`, the profiles to remember hold nothing that is inferred."""
    pending = _of_posts(events, enricher)
    pending.events = events.unresolved
    posts = [profile.post for profile in events.profiles if profile.post]
    if posts:
        pending.looked_up = _of_posts(Separated(posts, resolving=events.resolving), enricher)
    accounts, rows = [profile.account for profile in events.profiles], iter(range(len(posts)))
    inferred = enricher.inference.profiles(accounts) if with_traits else [None] * len(accounts)
    pending.profiles = [
        (KnownAccount(profile.account, values).packed(), next(rows) if profile.post else None)
        for profile, values in zip(events.profiles, inferred, strict=True)
    ]
    return pending


def _of_posts(events: Separated, enricher: Enricher) -> PendingBatch:
    enriched = enricher.enriched(events)
    tracked = enricher.tracker.terms_in(enriched.texts, enriched.contents.topics)
    pending = PendingBatch(enriched.batch, tracked)
    if events.resolving:
        pending.references = _references(events.posts, events.local_ids)
        pending.burst_inputs = burst_inputs_of(events.posts, enriched.texts)
        is_original = pending.references["is_bluesky"] & (enriched.batch.posts["flags"] & Flag.REPOST == 0)
        pending.originals = _originals(enriched, pending, np.flatnonzero(is_original))
    return pending


def _references(posts: list[Post], local_ids: dict[int, str]) -> Records:
    records = np.zeros(len(posts), REFERENCES)
    records["local_id"][[*local_ids]] = keys_of([*local_ids.values()])
    records["is_bluesky"] = [post.network == "bluesky" for post in posts]
    if records["is_bluesky"].any():
        records["backdated"] = [post.backdated for post in posts]
        wanted = {
            row: other
            for row, post in enumerate(posts)
            if (other := post.repost_of or post.quote_of) and post.topics is None
            if not (other.text or other.card or other.topics)
        }
        rows = np.fromiter(wanted, np.int64, len(wanted))
        records["wanted"][rows] = keys_of([other.id for other in wanted.values()])
        records["writer"][rows] = keys_of([other.author.id for other in wanted.values()])
    return records


def _originals(enriched: Enriched, pending: PendingBatch, rows: Indices) -> list[bytes | None]:
    """Return a packed `Original` for each post in these rows, and None for the others."""
    batch, contents, tracked = enriched.batch, enriched.contents, pending.tracked
    originals: list[bytes | None] = [None] * len(batch)
    if not len(rows):
        return originals
    records = batch.posts.take(rows)[list(ORIGINAL.names or ())].astype(ORIGINAL)
    values = zip(*(batch.paths(name, rows) for name in TEXT_ATTRIBUTES), strict=True)
    each_record = records.view(f"V{ORIGINAL.itemsize}").tolist()
    for row, record, paths in zip(rows.tolist(), each_record, values, strict=True):
        text, words = contents.texts[row][:MAX_SHOWN_CHARS], pending.burst_inputs[row]
        assert words
        terms, own = words.terms if words.text else b"", tracked[row] if tracked else ()
        # A tuple packs as an `Original` does, and is quicker to make.
        originals[row] = pack((record, text, contents.topics[row], paths, words.language, terms, own))
    return originals
