"""Decides which topics tell one story.

Topics are grouped by the words around them. Where one story is most of the stream, as in a search for it, its
words are too common to stand out, so it also takes in the groups that name it.
"""

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.storylines.breaking import Surge
from trendtop.core.analysis.storylines.linkage import Similarities, average_linkage, cosines
from trendtop.core.analysis.storylines.satellites import largest_beside, with_satellites, with_swept_up
from trendtop.core.analysis.storylines.shared_names import shared_names
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.vectors import TopicVectors
from trendtop.core.common.arrays import Floats, Indices, Mask, group_sums, locate
from trendtop.core.model.settings import SECONDS_IN
from trendtop.core.window.slots import NO_SLOT


class Grouping:
    """Groups topics. Those that apps or empty accounts made, which `artificial` marks, join only each other.

    `span` has the window's first and last times.

    Attributes
    ----------
    groups : shape (topics,)
        The same number for the topics of one story.
    vague : shape (topics,)
        True for a label, and for a topic that is used on both sides of a long silence, such as a country in
        two separate events. It draws no topics together.
    guests : shape (topics,)
        True for a vague topic that belongs to no story. It may be listed with one, but brings it no posts.
    """

    def __init__(
        self,
        topics: Candidates,
        vectors: TopicVectors,
        surge: Surge,
        artificial: Mask,
        span: tuple[float, float],
    ) -> None:
        self._topics, self._vectors, self._artificial = topics, vectors, artificial
        self._start, self._end = span
        self._is_long = self._end - self._start >= THRESHOLDS.max_days_apart * SECONDS_IN["d"]
        self._present: Mask = topics.window.posts["slot"] != NO_SLOT
        self._restarts, self._period_posts = self._periods()
        self._period, self._recurring = np.zeros(len(topics), np.int64), np.zeros(len(topics), np.bool_)
        self._days = self._deviations = np.zeros(len(topics))
        if self._is_long:
            self._period, self._recurring = self._main_periods()
            self._days, self._deviations = _centres(topics, self._day_of(topics.first_rows))
        self.vague: Mask = self._recurring | vectors.labels
        pairs = cosines(vectors.weights)
        self._pairs = self._favouring_bursts(pairs.only(self._may_join(pairs.ones, pairs.others)))
        # "#Kestrel" and "Kestrel" start together.
        _, first, inverse = np.unique(2 * vectors.names + artificial, return_index=True, return_inverse=True)
        each, namesakes = np.arange(len(topics)), first[inverse]
        groups = np.where(self._may_join(namesakes, each), namesakes, each)
        shared = np.isin(groups, groups[shared_names(topics, pairs)])
        ones, others, _ = self._pairs
        apart = self._drowns(surge, ones, others) | self._drowns(surge, others, ones)
        pairs = self._pairs.only(~(apart | shared[ones] | shared[others]))
        # A large topic weighs more in its group, so that stray small ones do not dilute it.
        # A label is like all the stories that use it, and weighs too little to draw them together.
        weights = np.sqrt(np.where(vectors.labels, 0.01, topics.authors))
        groups = average_linkage(pairs, groups, weights, THRESHOLDS.min_similarity)
        labelled = vectors.labels[pairs.ones] | vectors.labels[pairs.others]
        groups = with_satellites(topics, pairs.only(~labelled), groups, weights, vectors.focus)
        self.groups = with_swept_up(topics, groups, surge.rise, ~self.vague & ~artificial)
        dominant = self._grow_dominant_stories()
        self.guests: Mask = np.bincount(self.groups, ~self.vague)[self.groups] == 0
        if self.guests.any():
            self._place_guests(dominant)

    def _day_of(self, rows: Indices | Mask) -> Floats:
        times: Floats = self._topics.window.posts["time"][rows].clip(self._start, self._end)
        return (times - self._start) / SECONDS_IN["d"]

    def _periods(self) -> tuple[Indices, Indices]:
        """Cut the window at its long silences. Returns the day that each ends, and each period's posts."""
        if not self._is_long:
            return np.zeros(0, np.int64), np.array([np.count_nonzero(self._present)])
        by_day = np.bincount(self._day_of(self._present).astype(np.int64))
        active = np.flatnonzero(by_day)
        restarts = active[1:][np.diff(active) > THRESHOLDS.max_days_apart]
        return restarts, np.add.reduceat(by_day, np.append(0, restarts))

    def _main_periods(self) -> tuple[Indices, Mask]:
        """Return the period that has most of each topic, and whether the topic recurs in another."""
        topics, days = self._topics, self._day_of(self._topics.first_rows)
        period = np.searchsorted(self._restarts, days, side="right")
        # Where one period has most of a topic, the middle author is in it.
        main = np.sort(topics.topic_of << 32 | period)[topics.bounds[:-1] + topics.authors // 2] & 0xFFFF_FFFF
        offset = period - main[topics.topic_of]
        earlier, later = (
            group_sums(side, topics.bounds) / topics.authors for side in (offset < 0, offset > 0)
        )
        return main, (earlier > THRESHOLDS.max_earlier_share) | (later > THRESHOLDS.max_later_share)

    def _may_join(self, ones: Indices, others: Indices) -> Mask:
        apart = abs(self._days[ones] - self._days[others]) - self._deviations[ones] - self._deviations[others]
        near: Mask = (apart <= THRESHOLDS.max_days_apart) & (self._period[ones] == self._period[others])
        alike: Mask = self._artificial[ones] == self._artificial[others]
        return near & alike & ~self._recurring[ones] & ~self._recurring[others]

    def _favouring_bursts(self, pairs: Similarities) -> Similarities:
        """Raise the similarity of topics that came and went together. Time is counted in posts."""
        topics, passed = self._topics, np.cumsum(self._present, dtype=np.int32)
        means, deviations = _centres(topics, passed[topics.first_rows].astype(np.float64))
        limit = THRESHOLDS.max_burst_share * passed[-1]
        together = np.maximum(deviations[pairs.ones], deviations[pairs.others]) <= limit
        together &= abs(means[pairs.ones] - means[pairs.others]) <= limit
        return pairs._replace(values=pairs.values * np.where(together, THRESHOLDS.burst_factor, 1))

    def _drowns(self, surge: Surge, ones: Indices, others: Indices) -> Mask:
        """Tell for each pair whether the one, large and steady, would hide that the other is breaking."""
        steady: Mask = surge.rise[ones] < THRESHOLDS.max_steady_rise
        large = self._topics.authors[ones] >= THRESHOLDS.min_drowning_ratio * self._topics.authors[others]
        return steady & large & surge.breaking[others]

    def _grow_dominant_stories(self) -> dict[int, int]:
        """Returns the group of each period's dominant story, for the periods that have one."""
        topics, groups, dominant = self._topics, self.groups, dict[int, int]()
        needed = THRESHOLDS.min_dominant_share * self._period_posts[self._period]
        by_size = np.lexsort((topics.keys, -topics.authors))
        leaders = by_size[np.sort(np.unique(groups[by_size], return_index=True)[1])]
        # The sum counts a post once for each topic, so it only rules groups out.
        large = np.bincount(groups, topics.posts)[groups[leaders]] >= needed[leaders]
        taken = self._recurring | self._artificial
        for leader in leaders[large].tolist():
            if taken[leader]:
                continue
            members = groups == groups[leader]
            if np.count_nonzero(self._posts_of(members)) >= needed[leader]:
                members = self._absorb(members, ~taken & (self._period == self._period[leader]))
                groups[members], taken[members] = groups[leader], True
                dominant.setdefault(int(self._period[leader]), int(groups[leader]))
        return dominant

    def _place_guests(self, dominant: dict[int, int]) -> None:
        """List each guest with the story of its period, or else with the one that has most of its posts.

        As a row of its own it would repeat that story. It stays one only if most of its posts are in none.
        """
        topics, groups = self._topics, self.groups
        beside = largest_beside(topics, ~self.vague & ~self._artificial)
        for topic in np.flatnonzero(self.guests & ~self._artificial).tolist():
            met = beside[topics.bounds[topic] : topics.bounds[topic + 1]]
            met = met[(met >= 0) & (topics.authors[met] >= topics.authors[topic])]
            if (period := int(self._period[topic])) in dominant:
                groups[topic] = dominant[period]
            elif len(met) >= THRESHOLDS.min_repeated_share * topics.authors[topic]:
                groups[topic] = np.bincount(groups[met]).argmax()

    def _posts_of(self, members: Mask) -> Mask:
        """Mark the rows of the window that have one of these topics."""
        topics, marked = self._topics, np.zeros(len(self._present), np.bool_)
        marked[topics.window.rows_of(topics.occurrences[np.repeat(members, topics.posts)])] = True
        return marked

    def _absorb(self, members: Mask, free: Mask) -> Mask:
        """Add to `members` the `free` groups that share their posts, name them or are like them, in turn."""
        topics, shares, groups = self._topics, self._vectors.shares, self.groups
        close = self._pairs.only(self._pairs.values >= THRESHOLDS.min_dominant_similarity)
        needed = THRESHOLDS.min_dominant_tie * np.bincount(groups, topics.authors)[groups]
        while True:
            named = locate(np.sort(self._vectors.names[members]), shares.words) >= 0
            ties = np.maximum(
                np.bincount(shares.topics[named], shares.values[named], len(members)),
                group_sums(self._posts_of(members)[topics.first_rows], topics.bounds) / topics.authors,
            ).clip(max=1)
            ties[close.ones[members[close.others]]] = ties[close.others[members[close.ones]]] = 1
            grown = members | free & (np.bincount(groups, ties * topics.authors)[groups] >= needed)
            if (grown == members).all():
                return members
            members = grown


def _centres(topics: Candidates, values: Floats) -> tuple[Floats, Floats]:
    """Return each topic's mean of `values`, shape (pairs,), and their mean distance from it."""
    means = np.bincount(topics.topic_of, values) / topics.authors
    return means, np.bincount(topics.topic_of, abs(values - means[topics.topic_of])) / topics.authors
