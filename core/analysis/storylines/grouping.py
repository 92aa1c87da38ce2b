"""Decides which topics tell one story.

Topics are grouped by the words around them. Where one story is most of the stream, as in a search for it, its
words are too common to stand out, so it also takes in the groups that name it.
"""

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.storylines.linkage import average_linkage, cosines
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.vectors import TopicVectors
from trendtop.core.common.arrays import Floats, Indices, Mask, distinct, group_sums, locate
from trendtop.core.model.settings import SECONDS_IN
from trendtop.core.window.slots import NO_SLOT


class Grouping:
    """Groups topics. Those that apps or empty accounts made, which `artificial` marks, join only each other.

    `start` and `end` are the times between which the window lies.

    Attributes
    ----------
    groups : shape (topics,)
        The same number for the topics of one story.
    recurring : shape (topics,)
        True for a topic that is used on both sides of a long silence, such as a country in two separate
        events. It joins no story, since it would bring the other's people.
    """

    def __init__(
        self, topics: Candidates, vectors: TopicVectors, artificial: Mask, start: float, end: float
    ) -> None:
        self._topics, self._vectors, self._artificial = topics, vectors, artificial
        self._start, self._end = start, end
        self._posts_by_day = self._count_days()
        self._days, self.recurring = self._times()
        pairs = cosines(vectors.weights)
        self._pairs = pairs.only(self._may_join(pairs.ones, pairs.others))
        namesakes = np.unique(vectors.names, return_index=True, return_inverse=True)
        same = namesakes[1][namesakes[2]]
        groups = np.where(self._may_join(same, np.arange(len(topics))), same, np.arange(len(topics)))
        # A large topic weighs more in its group, so that stray small ones do not dilute it.
        weights = np.sqrt(topics.authors, dtype=np.float64)
        self.groups = average_linkage(self._pairs, groups, weights, THRESHOLDS.min_similarity)
        self._grow_dominant_stories()

    def _day_of(self, rows: Indices | Mask) -> Floats:
        times: Floats = self._topics.window.posts["time"][rows].clip(self._start, self._end)
        return (times - self._start) / SECONDS_IN["d"]

    def _count_days(self) -> Indices:
        """Count the posts of each day since the window's start."""
        present = self._topics.window.posts["slot"] != NO_SLOT
        if self._end - self._start < SECONDS_IN["d"]:
            return np.array([np.count_nonzero(present)])
        return np.bincount(self._day_of(present).astype(np.int64))

    def _times(self) -> tuple[Floats, Mask]:
        """Return each topic's mean day, within the run of days that has most of it, and whether it recurs."""
        topics, days = self._topics, self._day_of(self._topics.first_rows)
        active = np.flatnonzero(self._posts_by_day)
        restarts = active[1:][np.diff(active) > THRESHOLDS.max_days_apart]
        if not len(restarts):
            return np.bincount(topics.topic_of, days) / topics.authors, np.zeros(len(topics), np.bool_)
        period = np.searchsorted(restarts, days, side="right")
        # Where one period has most of a topic, the middle author is in it.
        main = period[np.lexsort((period, topics.topic_of))][topics.bounds[:-1] + topics.authors // 2]
        offset = period - main[topics.topic_of]
        earlier, later = (group_sums(side, topics.bounds) for side in (offset < 0, offset > 0))
        recurring = (earlier > THRESHOLDS.max_earlier_share * topics.authors) | (
            later > THRESHOLDS.max_later_share * topics.authors
        )
        return np.bincount(topics.topic_of, days * (offset == 0)) / (
            topics.authors - earlier - later
        ), recurring

    def _may_join(self, ones: Indices, others: Indices) -> Mask:
        near: Mask = abs(self._days[ones] - self._days[others]) <= THRESHOLDS.max_days_apart
        alike: Mask = self._artificial[ones] == self._artificial[others]
        return near & alike & ~self.recurring[ones] & ~self.recurring[others]

    def _grow_dominant_stories(self) -> None:
        topics, groups = self._topics, self.groups
        running = np.append(0, np.cumsum(self._posts_by_day))
        first, last = ((self._days.astype(np.int64) + step).clip(0, len(running) - 1) for step in (-1, 2))
        needed = THRESHOLDS.min_dominant_share * (running[last] - running[first])
        by_size = np.lexsort((topics.keys, -topics.authors))
        leaders = by_size[np.sort(np.unique(groups[by_size], return_index=True)[1])]
        # The sum counts a post once for each topic, so it only rules groups out.
        large = np.bincount(groups, topics.posts)[groups[leaders]] >= needed[leaders]
        taken = self.recurring | self._artificial
        for leader in leaders[large].tolist():
            members = groups == groups[leader]
            if taken[leader]:
                continue
            rows = distinct(topics.window.rows_of(topics.occurrences[np.repeat(members, topics.posts)]))
            days = self._day_of(rows)
            if np.count_nonzero((days >= first[leader]) & (days < last[leader])) >= needed[leader]:
                free = self._may_join(np.full(len(topics), leader), np.arange(len(topics))) & ~taken
                taken |= self._absorb(members, free)
                groups[taken & (free | members)] = groups[leader]

    def _absorb(self, members: Mask, free: Mask) -> Mask:
        """Add to `members` the `free` groups with a topic that names or is like one of them, and so on."""
        shares, pairs = self._vectors.shares, self._pairs
        close = pairs.only(pairs.values >= THRESHOLDS.min_similarity)
        while True:
            named = locate(np.sort(self._vectors.names[members]), shares.words) >= 0
            mentions = np.bincount(shares.topics[named], shares.values[named], len(members))
            linked = mentions >= THRESHOLDS.min_dominant_mentions
            linked[close.ones[members[close.others]]] = linked[close.others[members[close.ones]]] = True
            grown = members | np.isin(self.groups, self.groups[linked & free]) & free
            if (grown == members).all():
                return members
            members = grown
