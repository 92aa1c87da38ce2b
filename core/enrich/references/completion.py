"""Makes a finished batch of a pending one, and of what the resolver found for it.

A post ends up as if it had come with its author's profile, and with the post that it reposts or quotes.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import TypeAlias

import numpy as np

from trendtop.core.common.arrays import Indices
from trendtop.core.enrich.bursting import find_bursts
from trendtop.core.enrich.enricher import Enricher, fill_authors, fill_writers
from trendtop.core.enrich.references.amendments import Amendments
from trendtop.core.enrich.references.memories import Original, unpack_account, unpack_original
from trendtop.core.enrich.references.pending import PendingBatch
from trendtop.core.enrich.references.resolver import Resolution
from trendtop.core.enrich.topics.bursts import BurstDetector, BurstInput
from trendtop.core.enrich.topics.extraction import named_topics
from trendtop.core.model.attributes import TEXT_ATTRIBUTES
from trendtop.core.model.batch import (
    ORIGINAL,
    Batch,
    BatchRow,
    ControlEvent,
    Flag,
    KnownProfile,
    complete_reposts,
)
from trendtop.core.model.events import Account, Post, ValuePath

_Profiles: TypeAlias = Mapping[bytes, tuple[Account, Mapping[str, ValuePath]]]
"""Gives the account in each packed profile, and its attributes."""


def completed(
    pending: PendingBatch, found: Resolution, enricher: Enricher, detector: BurstDetector | None
) -> Batch:
    """Return the finished batch, and use `pending` up. Its posts are shown to the `detector` of bursts."""
    profiles = _unpacked([*(packed for packed, _ in found.profiles), *found.authors.values()], enricher)
    own = _Completion(pending, found, profiles, enricher)
    old = _Completion(pending.looked_up, found.looked_up, profiles, enricher) if pending.looked_up else None
    if detector:
        in_posts, in_looked_up = find_bursts(pending.burst_inputs, _look_ups(pending, found), detector)
        own.add_topics(in_posts)
        if old:
            old.add_topics(in_looked_up)
    return replace(own.finish(), profiles=[*_known_profiles(found, profiles, old.finish() if old else None)])


def _unpacked(packed: Iterable[bytes], enricher: Enricher) -> _Profiles:
    known = {each: unpack_account(each) for each in dict.fromkeys(packed)}
    unread = [account for account, values in known.values() if values is None]
    inferred = iter(enricher.inference.profiles(unread))
    return {
        each: (account, next(inferred) if values is None else values)
        for each, (account, values) in known.items()
    }


def _look_ups(pending: PendingBatch, found: Resolution) -> Iterator[tuple[int, int, BurstInput | None]]:
    """Yield, for `find_bursts`, the posts that were looked up."""
    if pending.looked_up:
        is_profile = pending.batch.controls["kind"] == ControlEvent.PROFILE
        is_profile[found.unused_controls] = False
        places = pending.batch.controls["post"][is_profile].tolist()
        for at, (_, row) in zip(places, found.profiles, strict=True):
            if row is not None:
                yield at, row, pending.looked_up.burst_inputs[row]


def _known_profiles(
    found: Resolution, profiles: _Profiles, looked_up: Batch | None
) -> Iterator[KnownProfile]:
    rows = count()  # The unused posts have left `looked_up`, so those that remain have new rows.
    for packed, row in found.profiles:
        account, values = profiles[packed]
        post = BatchRow(looked_up, next(rows)) if looked_up and row is not None else None
        counts = account.followers, account.lifetime_posts
        yield KnownProfile(account.handle, *counts, account.hidden, {**values}, post, account.automated)


class _Completion:
    """Gives the posts of a pending batch all that was found for them, and then their tracked topics."""

    def __init__(
        self, pending: PendingBatch, found: Resolution, profiles: _Profiles, enricher: Enricher
    ) -> None:
        self._pending, self._found, self._enricher = pending, found, enricher
        self._posts, self._amended = pending.batch.posts, Amendments(pending.batch)
        if found.authors:
            self._add_authors(profiles)
        if found.originals:
            unpacked = {packed: unpack_original(packed) for packed in {*found.originals.values()}}
            reposts, quotes = self._reposts_and_quotes(found.originals)
            self._complete_reposts(reposts, [unpacked[found.originals[row]] for row in reposts.tolist()])
            for row in quotes.tolist():
                self._complete_quote(row, unpacked[found.originals[row]])
        if found.writers:
            self._add_writers()
        for row, topics in enricher.tracker.topics_by_row(pending.tracked, self._amended.batch):
            self._amended.topics[row] += topics
        if added := self._amended.topics:
            enricher.flag_adult_tags(self._posts, _rows_of(added), [*added.values()])
        for row in found.unused_posts if pending.burst_inputs else ():
            pending.burst_inputs[row] = None

    def add_topics(self, names: Mapping[int, list[str]]) -> None:
        """Add topics of these names to the posts in some rows."""
        for row, each in names.items():
            self._amended.topics[row] += named_topics(each)

    def finish(self) -> Batch:
        """Return the batch, without the posts and control events that came to nothing."""
        batch, posts, controls = self._amended.finish(), self._found.unused_posts, self._found.unused_controls
        if not posts and not controls:
            return batch
        kept = batch.controls.take(np.delete(np.arange(len(batch.controls)), controls))
        if posts:
            rows = np.delete(np.arange(len(batch)), posts)
            batch, kept["post"] = batch.take(rows), np.searchsorted(rows, kept["post"])
        return replace(batch, controls=kept, other=batch.other + self._found.other)

    def _add_authors(self, profiles: _Profiles) -> None:
        rows, amended = _rows_of(self._found.authors), self._amended
        accounts, values = zip(*map(profiles.__getitem__, self._found.authors.values()), strict=True)
        fill_authors(self._posts, rows, accounts)
        for name in dict.fromkeys(name for each in values for name in each):
            paths = [each.get(name, ()) for each in values]
            # A profile has a language only if the user's own table gives it, and that outranks a tag.
            amended.set_values(name, rows, paths, overrule=name in TEXT_ATTRIBUTES)
        for row, account in zip(self._found.authors, accounts, strict=True):
            amended.strings(row).handle = account.handle
            if self._pending.tracked and not self._posts["flags"][row] & Flag.REPOST:
                self._track(row, handle=account.handle)

    def _complete_reposts(self, rows: Indices, originals: list[Original]) -> None:
        pending, amended = self._pending, self._amended
        records = np.frombuffer(b"".join([each.record for each in originals]), ORIGINAL)
        complete_reposts(self._posts, rows, records)
        for at, name in enumerate(TEXT_ATTRIBUTES):
            amended.set_values(name, rows, [each.values[at] for each in originals], overrule=False)
        for row, original in zip(rows.tolist(), originals, strict=True):
            amended.strings(row).text = original.text
            pending.burst_inputs[row] = BurstInput(original.language, original.terms)
            if original.topics:
                amended.topics[row] += original.topics
            if pending.tracked:
                pending.tracked[row] = original.tracked

    def _complete_quote(self, row: int, quoted: Original) -> None:
        # Whom the quoted post mentions is no topic of the quote.
        topics = [topic for topic in quoted.topics if not topic.name.startswith("@")]
        self._amended.topics[row] += topics
        if self._pending.tracked:
            self._track(row, topics=[topic.name for topic in topics])

    def _add_writers(self) -> None:
        amended, leanings = self._amended, self._enricher.inference.leanings
        writers = {row: unpack_account(packed).account for row, packed in self._found.writers.items()}
        reposts, _ = self._reposts_and_quotes(writers)
        fill_writers(self._posts, reposts, [writers[row] for row in reposts.tolist()])
        for row in reposts.tolist():
            amended.strings(row).origin_handle = writers[row].handle
            if self._pending.tracked:
                self._track(row, handle=writers[row].handle)
        if listed := [row for row, writer in writers.items() if leanings.lists(writer, "bluesky")]:
            evidence = leanings.evidence([self._interaction(row, writers[row]) for row in listed])
            amended.add_evidence([(listed[each[0]], *each[1:]) for each in evidence])

    def _interaction(self, row: int, writer: Account) -> Post:
        """Return as much of a repost or a quote as tells how its author leans."""
        other, words = Post("", 0.0, writer), self._pending.burst_inputs[row]
        if self._posts["flags"][row] & Flag.REPOST or not words:
            return Post("", 0.0, Account(), network="bluesky", repost_of=other)
        return Post("", 0.0, Account(), words.text, "bluesky", words.language, quote_of=other, mentions=())

    def _track(self, row: int, handle: str = "", topics: Iterable[str] = ()) -> None:
        if (terms := self._pending.tracked[row]) is not None:
            self._pending.tracked[row] = terms + self._enricher.tracker.terms_beside(handle, topics)

    def _reposts_and_quotes(self, rows: Iterable[int]) -> tuple[Indices, Indices]:
        both = _rows_of(rows)
        is_repost = self._posts["flags"][both] & Flag.REPOST.value != 0
        return both[is_repost], both[~is_repost]


def _rows_of(rows: Iterable[int]) -> Indices:
    return np.fromiter(rows, np.int64)
