"""Tracks the queries that are added while a stream runs, in the posts that the window already holds too."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from trendtop.core.common.arrays import Indices, locate
from trendtop.core.model.batch import Flag
from trendtop.core.model.topics import TopicKind, topic_key
from trendtop.core.model.tracks import Track, tracks_of
from trendtop.core.search.matches import matching_rows
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT

LATE_SPELLING = 0
"""Marks the occurrences that were added here, so that they can be taken out again."""


@dataclass
class _Progress:
    """Says which posts a track has yet to judge, by their sequence numbers."""

    track: Track
    next: int
    unresolved: Indices
    """The reposts whose original had not come."""


class LateTracks:
    """Gives a window's posts the topics of the tracked queries that their pipeline does not know.

    `at_intake` are the values of `Settings.track` that it does know.
    """

    def __init__(self, window: Window, at_intake: Iterable[str]) -> None:
        self._window, self.at_intake = window, tuple(at_intake)
        self._track = self.at_intake
        self._progress: dict[int, _Progress] = {}

    def want(self, track: Iterable[str]) -> None:
        """Set all the tracked queries. A late one that is no longer among them leaves its posts."""
        self._track = tuple(track)
        self._want(self._track)

    def count_words(self, words: Iterable[str]) -> list[str]:
        """Make these words topics, in place of the last ones, and return those that are not tracked."""
        tracked = tracks_of(self._track)
        words = [word for word in words if topic_key(word) not in tracked]
        self._want([*self._track, *words])
        self.catch_up()
        return words

    def _want(self, track: Iterable[str]) -> None:
        early = tracks_of(self.at_intake)
        wanted = {key: each for key, each in tracks_of(track).items() if early.get(key) != each}
        for key in [key for key, progress in self._progress.items() if wanted.get(key) != progress.track]:
            self._remove(key)
        for key, each in wanted.items():
            self._progress.setdefault(key, _Progress(each, 0, np.zeros(0, np.int64)))
            self._window.late_names[key] = each.name

    def catch_up(self) -> None:
        """Judge the posts that have come since the last call. The window must have been evicted."""
        posts = self._window.posts
        for key, progress in self._progress.items():
            new = np.arange(max(progress.next, posts.first), posts.next)
            rows = np.append(progress.unresolved[progress.unresolved >= posts.first], new) - posts.first
            rows = rows[posts["slot"][rows] != NO_SLOT]
            unresolved = posts["flags"][rows] & Flag.UNRESOLVED.value != 0
            progress.next, progress.unresolved = posts.next, rows[unresolved] + posts.first
            self._add(key, matching_rows(self._window, progress.track.query, rows[~unresolved]) + posts.first)

    def _add(self, key: int, sequences: Indices) -> None:
        window, occurrences = self._window, self._window.occurrences
        sequences = sequences[locate(occurrences["post"][self._occurrences_of(key)], sequences) < 0]
        if len(sequences):
            # After the post's own, which are in the order of its `Strings.topics`.
            occurrences.insert(
                np.searchsorted(occurrences["post"], sequences, "right"),
                post=sequences,
                slot=window.topics.acquire(np.full(len(sequences), key, np.uint64)),
                spelling=LATE_SPELLING,
                kind=TopicKind.GIVEN,
            )

    def _remove(self, key: int) -> None:
        occurrences, own = self._window.occurrences, self._occurrences_of(key)
        late = own[occurrences["spelling"][own] == LATE_SPELLING]
        self._window.topics.release(occurrences["slot"][late])
        occurrences["slot"][late] = NO_SLOT
        del self._progress[key], self._window.late_names[key]

    def _occurrences_of(self, key: int) -> Indices:
        slot = self._window.topics.find(np.array([key], np.uint64))[0]
        return np.flatnonzero((self._window.occurrences["slot"] == slot) & (slot != NO_SLOT))
