"""Reduces a baseline of any length to what a background needs, in bounded memory."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from trendtop.core.common.arrays import Mask, among
from trendtop.core.common.hashing import Keys, scramble
from trendtop.core.model.batch import Batch, ControlEvent

MAX_BASELINE_POSTS = 2_000_000
"""A longer baseline is represented by a sample of its authors, which is then far larger than shares need."""


class BaselineSample:
    """Holds a whole input's posts without their text or, if there are too many, those of some authors.

    Authors are chosen by a hash, so every part of the input counts alike, a chosen author keeps all their
    posts, and the same input always gives the same sample. `one_in` says how many authors each stands for.
    """

    def __init__(self, batches: Iterable[Batch]) -> None:
        self.one_in = 1
        self._batches: list[Batch] = []
        since_thinning = 0
        for batch in batches:
            batch = replace(batch, strings=[b""] * len(batch), mentions=batch.mentions[:0].copy())
            self._batches.append(kept := self._sampled(batch))
            since_thinning += len(kept) + len(kept.controls)
            if since_thinning > MAX_BASELINE_POSTS // 4:
                self._thin()
                since_thinning = 0
        self._thin()

    def drain(self) -> Iterator[Batch]:
        """Yield the batches in order, letting go of each."""
        self._batches.reverse()
        while self._batches:
            yield self._batches.pop()

    def _thin(self) -> None:
        """Halve the sample until it fits, and forget the deletes of posts that are not in it."""
        while sum(map(len, self._batches)) > MAX_BASELINE_POSTS and self.one_in < 1 << 63:
            self.one_in *= 2
            self._batches = [self._sampled(batch) for batch in self.drain()]
        if self.one_in > 1:
            held = np.concatenate(
                [batch.posts[name] for batch in self._batches for name in ("key", "origin")]
            )
            deleted = np.concatenate([batch.controls["key"] for batch in self._batches])
            found = np.unique(held[among(held, deleted)])
            self._batches = [_with_deletes_of(found, batch) for batch in self.drain()]

    def _sampled(self, batch: Batch) -> Batch:
        kinds, keys = batch.controls["kind"], batch.controls["key"]
        is_profile = kinds == ControlEvent.PROFILE
        controls = batch.controls[(kinds < ControlEvent.FOLLOW) | (is_profile & self._chosen(keys))]
        of_profiles = controls["kind"] == ControlEvent.PROFILE
        profiles = [batch.profiles[index] for index in controls["other"][of_profiles].tolist()]
        controls["other"][of_profiles] = np.arange(len(profiles))
        if self.one_in > 1:
            rows = np.flatnonzero(self._chosen(batch.posts["author"]))
            controls["post"] = np.searchsorted(rows, controls["post"])
            batch = batch.take(rows)
        return replace(batch, controls=controls, profiles=profiles)

    def _chosen(self, accounts: Keys) -> Mask:
        chosen: Mask = scramble(accounts) % np.uint64(self.one_in) == 0
        return chosen


def _with_deletes_of(posts: Keys, batch: Batch) -> Batch:
    controls = batch.controls
    kept = (controls["kind"] > ControlEvent.SUPERSEDE) | np.isin(controls["key"], posts)
    return replace(batch, controls=controls[kept])
