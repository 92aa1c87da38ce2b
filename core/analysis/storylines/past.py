"""Remembers the topics of the last few intervals, so that a story can break in a window of a few minutes."""

from collections import deque
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.timeline import charted_span
from trendtop.core.common.arrays import Floats, Indices, Mask, distinct, locate
from trendtop.core.common.hashing import Keys
from trendtop.core.window.rows import may_have_topics
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT


class Tally(NamedTuple):
    """Counts an interval's people, each once in each span, and those of each of its topics."""

    end: float
    stream: int
    keys: Keys
    people: Indices


class Earlier(NamedTuple):
    """Counts the people before the window. Each array has a row for all, and one for the last hour's."""

    stream: Floats
    """Shape (2,)."""
    people: Floats
    """Shape (2, topics)."""


class Past:
    """Holds the tallies of the last few intervals. It depends on those alone, so it can be built again."""

    def __init__(self) -> None:
        self._tallies: deque[Tally] = deque(maxlen=THRESHOLDS.max_past_windows)
        self._next = 0
        """The sequence number of the first post that has not been counted."""

    def add(self, window: Window) -> None:
        """Count the posts that an evicted window has gained since the last call."""
        is_new = np.arange(window.posts.first, window.posts.next) >= self._next
        if not is_new.any():
            return
        tallies, self._next = self._tallies, window.posts.next
        # Those that the window still holds are not yet the past, and must not push out what is.
        present = window.posts["slot"] != NO_SLOT
        start = window.posts["time"][present & ~is_new].min(initial=np.inf)
        least = THRESHOLDS.min_past_windows + sum(tally.end >= start for tally in tallies)
        tallies.append(_tally(window, is_new))
        people = sum(tally.stream for tally in tallies)
        while len(tallies) > least:
            if (people := people - tallies[0].stream) < THRESHOLDS.min_past_people:
                break
            tallies.popleft()

    def before(self, start: float, keys: Keys) -> Earlier:
        """Count the people who came before this time, on any topic and on those with these keys."""
        earlier = Earlier(np.zeros(2), np.zeros((2, len(keys))))
        tallies = [tally for tally in self._tallies if tally.end < start]
        horizon, order = start - THRESHOLDS.previous_spans * THRESHOLDS.span_seconds, np.argsort(keys)
        for row, chosen in enumerate([tallies, [tally for tally in tallies if tally.end >= horizon]]):
            if chosen:
                _, streams, topics, people = zip(*chosen, strict=True)
                found = locate(keys[order], np.concatenate(topics)) + 1
                earlier.people[row, order] = np.bincount(found, np.concatenate(people), len(keys) + 1)[1:]
                earlier.stream[row] = sum(streams)
        return earlier


def _tally(window: Window, is_new: Mask) -> Tally:
    posts, occurrences = window.posts, window.occurrences
    counted = may_have_topics(window) & is_new
    spans = np.unique(posts["time"] // THRESHOLDS.span_seconds, return_inverse=True)[1]
    visit_of = np.unique(spans << 32 | posts["slot"], return_inverse=True)[1]
    chosen = np.flatnonzero(occurrences["slot"] != NO_SLOT)
    chosen = chosen[is_new[window.rows_of(chosen)]]
    pairs = occurrences["slot"][chosen].astype(np.int64) << 32 | visit_of[window.rows_of(chosen)]
    slots, people = np.unique(distinct(pairs) >> 32, return_counts=True)
    _, end = charted_span(posts["time"][counted], window.clock.latest)
    return Tally(end, len(distinct(visit_of[counted])), window.topics.keys[slots], people)
