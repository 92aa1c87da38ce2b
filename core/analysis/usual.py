"""Knows what is usual at this hour of the day, so that a daily hashtag is not taken for news.

A store counts each topic's people in every span of three minutes. A topic's *share* of a span is its people
over the span's posts. Its usual share is the highest that it reached around this hour on earlier days.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.ranking.measures import Rise
from trendtop.core.common.arrays import Floats, Indices, distinct, locate
from trendtop.core.common.hashing import Keys
from trendtop.core.window.rows import may_have_topics
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT


@dataclass(frozen=True)
class UsualThresholds:
    """Sets what is remembered of earlier days, and how the present is compared with it."""

    span_seconds: int = 180
    """As long as the spans by which a story breaks, so that a daily burst of minutes shows at its height."""
    days: int = 7
    """How far back to look. A week takes in a weekly hashtag."""
    reach_seconds: int = 3600
    """On either side of this time of day. Habits drift, and clocks change by an hour."""
    min_span_share: float = 0.0001
    """A topic with less of a span is not remembered in it. That is a tenth of what breaking needs."""
    noise_deviations: float = 2.0
    """Taken off today's counts and earlier ones alike, since the highest of many is that far too high."""
    recent_spans: tuple[int, ...] = (1, 2, 4, 8)
    """The lengths of "now" that are compared. The one that is most unusual counts."""
    min_rise: float = 2.5
    """Times its usual share, for a topic to be rising. One day differs from the next by less."""
    min_compared_people: int = 8
    """With fewer, both today and yesterday, the ratio of the two would be chance."""


THRESHOLDS = UsualThresholds()


class SpanCounts(NamedTuple):
    """Holds a span's number of posts, and its topics' keys, ascending, with the people of each."""

    posts: int
    keys: Keys
    people: Indices


def count_span(window: Window, start: float) -> SpanCounts:
    """Count the span that begins at `start`, in a window that has been evicted."""
    times = window.posts["time"]
    inside = (times >= start) & (times < start + THRESHOLDS.span_seconds) & may_have_topics(window)
    rows = window.occurrences["post"] - window.posts.first
    chosen = np.flatnonzero(inside[rows])
    pairs = window.occurrences["slot"][chosen].astype(np.int64) << 32 | window.posts["slot"][rows[chosen]]
    slots, people = np.unique(distinct(pairs) >> 32, return_counts=True)
    posts = int(np.count_nonzero(inside))
    kept = np.flatnonzero(people >= THRESHOLDS.min_span_share * posts)
    kept = kept[np.argsort(window.topics.keys[slots[kept]])]
    return SpanCounts(posts, window.topics.keys[slots[kept]], people[kept])


@dataclass(frozen=True)
class Usual:
    """Holds some topics' keys, and the usual share of each at this hour. With none, it changes nothing."""

    keys: Keys = field(default_factory=lambda: np.zeros(0, np.uint64))
    shares: Floats = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def of(cls, days: Mapping[int, Sequence[SpanCounts]]) -> Self:
        """Work out the usual from the spans around this hour, given by how many days ago they were.

        What happened twice is usual, so a topic has its second highest day's share. One day will do if it is
        the only one, or the same day of last week.
        """
        days = {ago: counted for ago, spans in days.items() if (counted := [s for s in spans if s.posts])}
        if not days:
            return cls()
        keys = distinct(np.concatenate([span.keys for spans in days.values() for span in spans]))
        peaks = {ago: _peak_shares(keys, spans) for ago, spans in days.items()}
        shares = np.sort([*peaks.values()], axis=0)[-min(len(peaks), 2)]
        shares = np.maximum(shares, peaks.get(THRESHOLDS.days, 0))
        return cls(keys[shares > 0], shares[shares > 0])

    def limit(self, topics: Candidates, rise: Floats) -> Floats:
        """Lower each rise, shape (topics,), to the topic's share now over its usual one, if that is less.

        The topics may be unions of several.
        """
        if not (len(self.keys) and len(topics)):
            return rise
        usual = self._shares_of(topics) * (rise > 1)
        known, lengths = np.flatnonzero(usual), np.array(THRESHOLDS.recent_spans) - 1
        people, posts = _recent_counts(topics.only(usual > 0))
        ratios = (_less_chance(people[:, lengths]) + 1) / (usual[known, None] * posts[lengths] + 1)
        limited = rise.copy()
        limited[known] = np.minimum(rise[known], ratios.max(axis=1).clip(min=1))
        return limited

    def tempered(self, topics: Candidates, rise: Rise) -> Rise:
        """Return a `Rise` in which the topics that are only as busy as usual are not rising."""
        unusual = self.limit(topics, np.where(rise.ratio > 1, np.inf, 1.0))
        ratio = np.minimum(rise.ratio, unusual)
        return Rise(ratio, np.where(unusual < THRESHOLDS.min_rise, 0, rise.surprise))

    def _shares_of(self, topics: Candidates) -> Floats:
        """A union has each member's share for the part of its posts that it holds, and at least the top."""
        window = topics.window
        by_slot = np.zeros(len(window.topics.keys))
        by_slot[window.topics.find(self.keys)] = self.shares
        by_slot[NO_SLOT] = 0
        slots, bounds = window.occurrences["slot"][topics.occurrences], topics.occurrence_bounds
        summed = np.add.reduceat(by_slot[slots] / window.topics.counts[slots], bounds[:-1])
        shares: Floats = np.maximum(summed, np.maximum.reduceat(by_slot[slots], bounds[:-1]))
        return shares


def times_yesterday(keys: Keys, today: Sequence[SpanCounts], yesterday: Sequence[SpanCounts]) -> float | None:
    """Return these topics' share of some spans, over their share of the same spans a day before.

    It is None if they had too few people on both days to tell.
    """
    (now, posts), (then, earlier_posts) = (
        (sum(_people_in(span, keys).sum() for span in spans), sum(span.posts for span in spans))
        for spans in (today, yesterday)
    )
    ratio = float((now + 1) / (then * posts / max(earlier_posts, 1) + 1))
    return round(ratio, 3) if max(now, then) >= THRESHOLDS.min_compared_people else None


def _less_chance(people: Indices) -> Floats:
    sure: Floats = people - THRESHOLDS.noise_deviations * np.sqrt(people)
    return sure


def _people_in(span: SpanCounts, keys: Keys) -> Indices:
    found = locate(span.keys, keys)
    return span.people[found[found >= 0]]


def _peak_shares(keys: Keys, spans: Sequence[SpanCounts]) -> Floats:
    """Return each key's highest share of a span, less chance, and at least its share of them all."""
    peak, total = np.zeros((2, len(keys)))
    for span in spans:
        at = np.searchsorted(keys, span.keys)
        total[at] += span.people
        peak[at] = np.maximum(peak[at], _less_chance(span.people) / span.posts)
    shares: Floats = np.maximum(peak, total / sum(span.posts for span in spans))
    return shares


def _recent_counts(topics: Candidates) -> tuple[Indices, Indices]:
    """Count the topics' people, shape (topics, spans), and all posts, in the last span, the last two..."""
    window, most = topics.window, max(THRESHOLDS.recent_spans)
    ages = (window.clock.latest - window.posts["time"]) / THRESHOLDS.span_seconds
    spans = np.where(may_have_topics(window), ages.clip(0, most), most).astype(np.int64)
    rows = window.rows_of(topics.occurrences)
    cells = np.repeat(np.arange(len(topics)), topics.posts) * (most + 1) + spans[rows]
    visits = distinct((cells << 32 | window.posts["slot"][rows])[spans[rows] < most]) >> 32
    people = np.bincount(visits, minlength=len(topics) * (most + 1)).reshape(-1, most + 1)
    return people.cumsum(axis=1), np.bincount(spans, minlength=most + 1).cumsum()
