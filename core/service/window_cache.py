"""Keeps the parts that a window spans as they were analysed, so that a restart need not do that again.

The cache holds nothing that the recording does not, and may be deleted at any time. It is tied to one
release and one set of settings, and is made again when either changes.
"""

import gc
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from math import inf
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from xxhash import xxh3_64_hexdigest

from trendtop.core.common.text import key_of
from trendtop.core.engine import LISTING_SETTINGS
from trendtop.core.enrich.bare import BareBatch, BareEnricher
from trendtop.core.enrich.references.resolver import Resolver
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.model.batch import Batch, ControlEvent
from trendtop.core.model.clock import plausible_range
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings
from trendtop.core.service.cache_files import code_stamp, is_whole, load_cached, not_collecting, save_cached
from trendtop.core.sources.pool import Pool
from trendtop.core.store.folder import Part, parts_in, size_of
from trendtop.core.store.parts import blocks_in, index_of

BLOCK_BYTES = 8 << 20
MIN_RESTORED_POSTS = 100_000
"""However small the window, since a repost may name an original that came so many posts earlier."""
MIN_CACHED_POSTS = 300_000
"""The resolver remembers about so many, and it is through the cache that a closed account's are found."""
MAX_UNERASED_SECONDS = 20 * 60
"""How often deletes are carried out on the cache, which means writing nearly all of it."""
_TIES = (ControlEvent.FOLLOW, ControlEvent.UNFOLLOW, ControlEvent.LIKE, ControlEvent.UNLIKE)


class PartExtent(NamedTuple):
    """Says how many posts a part has, and the time of its last."""

    number: int
    posts: int
    last: float


@dataclass
class CacheState:
    """Lists the cached parts, and holds the resolver as it was after the last of them."""

    stamp: str
    parts: list[PartExtent] = field(default_factory=list)
    resolver: Resolver = field(default_factory=Resolver)
    erased_at: float = 0.0
    erased_through: int = 0


class WindowCache:
    """Reads and extends the cache of a store, for an analysis with these settings."""

    def __init__(self, store: Path, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._path = store / "cache" / "state.bin"
        plain = settings.changed(**{name: getattr(Settings(), name) for name in LISTING_SETTINGS})
        stamp = xxh3_64_hexdigest(code_stamp() + msgspec.json.encode(plain))
        self.state = CacheState(stamp)
        with suppress(Exception):  # Whatever is wrong with it, the recording will do instead.
            state = load_cached(self._path)
            if state.stamp == stamp and all(is_whole(self._part(each).cached) for each in state.parts):
                self.state = state

    def uncached(self) -> list[Part]:
        """Return the parts that follow the cached ones or, with no cache, all that the window needs."""
        parts = parts_in(self._store)
        if self.state.parts:
            return [part for part in parts if part.number > self.state.parts[-1].number]
        indexes = ((part.number, index_of(part)) for part in parts)
        extents = [
            PartExtent(number, *((each.posts, each.last) if each else (0, 0))) for number, each in indexes
        ]
        return [*map(self._part, self._needed(extents, MIN_RESTORED_POSTS))]

    def batches(self) -> Iterator[Batch]:
        """Yield the cached batches that the window needs, complete."""
        paths = [self._part(each).cached for each in self._needed(self.state.parts, MIN_RESTORED_POSTS)]
        with closing(Pool(self._settings.workers, gc.disable)) as pool:
            pool.expect(size_of(*paths))
            for batches in pool.map(partial(_completed, path, self._settings) for path in paths):
                yield from batches

    def update(self, before: float, *, erase: bool) -> None:
        """Add the parts whose number is under `before`. Carry deletes out if that is due, or if `erase`."""
        state, enricher = self.state, BareEnricher(self._settings)
        if not state.parts:
            self.clear()
        if new := [part for part in self.uncached() if part.number < before]:
            state.parts = self._needed(
                [*state.parts, *(self._add(each, enricher) for each in new)], MIN_CACHED_POSTS
            )
        erase = erase or not 0 < time.time() - state.erased_at < MAX_UNERASED_SECONDS
        if erase := erase and bool(state.parts) and state.erased_through < state.parts[-1].number:
            self._erase()
        if new or erase:
            save_cached(self._path, state)
        for unneeded in {*self._path.parent.glob("[0-9]*")} - {
            self._part(each).cached for each in state.parts
        }:
            unneeded.unlink(missing_ok=True)

    def drop(self, expired: Collection[Part]) -> None:
        """Take out the parts that are about to be removed, and all that the resolver has of their posts."""
        if leaving := [each for each in self.state.parts if self._part(each) in expired]:
            for extent in leaving:
                for bare in load_cached(self._part(extent).cached):
                    everything = np.arange(len(bare.batch)), np.arange(len(bare.batch.profiles))
                    self.state.resolver.forget(bare.without(*everything)[1])
            self.state.parts = self.state.parts[len(leaving) :]
            save_cached(self._path, self.state)

    def clear(self) -> None:
        """Delete the cache."""
        for path in (self._path, *self._path.parent.glob("[0-9]*")):
            path.unlink(missing_ok=True)

    def _part(self, extent: PartExtent) -> Part:
        return Part(extent.number, self._store)

    def _needed(self, parts: Sequence[PartExtent], min_posts: int) -> list[PartExtent]:
        """Return the latest parts that fill the window, and have at least so many posts."""
        posts = max(self._settings.capacity or 0, min_posts)
        start = max((part.last for part in parts), default=0) - (self._settings.span or -inf)
        for at in reversed(range(len(parts))):
            if posts <= 0 and 0 < parts[at].last < start:
                return [*parts[at + 1 :]]
            posts -= parts[at].posts
        return [*parts]

    def _add(self, part: Part, enricher: BareEnricher) -> PartExtent:
        decoded = map(decode_lines, blocks_in(part, BLOCK_BYTES))
        batches = [enricher.bare(each, self.state.resolver) for each in decoded]
        save_cached(part.cached, batches)
        times = np.concatenate([np.zeros(0), *(each.batch.times for each in batches)])
        return PartExtent(part.number, len(times), max(plausible_range(times)[1], 0.0))

    def _erase(self) -> None:
        withdrawn: set[int] = set()
        for part in map(self._part, reversed(self.state.parts)):
            batches: list[BareBatch] = load_cached(part.cached)
            gone: list[list[Post]] = []
            for at in reversed(range(len(batches))):
                if (untied := _without_ties(batches[at].batch, withdrawn)) is not None:
                    batches[at] = replace(batches[at], batch=untied)
                    gone.append([])
                rows, profiles = batches[at].withdrawn(withdrawn)
                if len(rows) or len(profiles):
                    batches[at], posts = batches[at].without(rows, profiles)
                    gone.append(posts)
            if gone:
                self.state.resolver.forget(
                    [
                        post
                        for posts in gone
                        for post in posts
                        if {key_of(post.id), key_of(post.author.id)} & withdrawn
                    ]
                )
                save_cached(part.cached, batches)
        self.state.erased_at, self.state.erased_through = time.time(), self.state.parts[-1].number


def _without_ties(batch: Batch, later: set[int]) -> Batch | None:
    """Take out the likes and follows of accounts that close afterwards, or in `later`; None if none does."""
    controls, keys = batch.controls, batch.controls["key"]
    closing = np.isin(keys, np.fromiter(later, np.uint64))
    for at in np.flatnonzero(controls["kind"] == ControlEvent.ACCOUNT_GONE).tolist():
        closing[:at] |= keys[:at] == keys[at]
    closing &= np.isin(controls["kind"], _TIES)
    return replace(batch, controls=controls[~closing]) if closing.any() else None


def _completed(path: Path, settings: Settings) -> list[Batch]:
    try:
        with not_collecting():
            return [*map(_enricher(settings).completed, load_cached(path))]
    except FileNotFoundError:  # It was the oldest, and room was needed.
        return []


_enricher = lru_cache(1)(BareEnricher)
