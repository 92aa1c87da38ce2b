"""Scores communities by the paper's Equation 5.

    score = |P| * rp * icf
    rp    = members in the topic / members in topic and background together
    icf   = the product, over the tuple's values, of ln(topics / topics whose communities have the value)

where |P| is the topic's number of authors. Departures from the paper: each factor of icf has a floor, a
split value is as common as its commonest part, and the default ranking multiplies the score by a weight.
"""

from itertools import islice

import numpy as np

from trendtop.core.analysis.communities.background import Background
from trendtop.core.analysis.communities.bitsets import Bitsets
from trendtop.core.analysis.communities.records import NONE, tuple_values
from trendtop.core.analysis.communities.search import ClimbRound
from trendtop.core.common.arrays import Floats, bounds_of, distinct, group_sums, joined, ranges, run_starts
from trendtop.core.common.hashing import scramble

MAX_LOG_ICF = 500
"""This bound keeps the product finite over hundreds of attributes."""


class ScoredCommunities:
    """This class gathers the accepted tuples of all rounds, and scores them.

    `topic_count` is the number of topics in the window, searched or not. Unless another is given, each
    attribute has shape (communities,).

    Attributes
    ----------
    rounds : list of ClimbRound
    round_of, group_of
        The index of the round that built each community, and its group there.
    anchors : Values
        Their `group` is a topic.
    values, bounds : shapes (values,) and (communities + 1,)
        Each community's values, anchor first, in the ragged layout. Their `group` is a community.
    members, expected
        The number of members, and the tuple's share of the background.
    rp, icf, scores
        The factors and the result of Equation 5.
    weights
        From 0 to 1: how much of its score a community keeps in the default ranking.
    """

    def __init__(self, rounds: list[ClimbRound], background: Background, topic_count: int) -> None:
        self._space, self.rounds = background.space, rounds
        self.round_of = np.repeat(np.arange(len(rounds)), [climb.accepted.sum() for climb in rounds])
        self.group_of = np.concatenate([np.flatnonzero(climb.accepted) for climb in rounds])
        self.anchors = joined([climb.anchors.compress(climb.accepted) for climb in rounds])
        self.members = np.concatenate([climb.members[climb.accepted] for climb in rounds])
        tuples = [climb.tuples() for climb in rounds]
        self.values = joined(tuples)
        owners = np.cumsum(np.concatenate([run_starts(values["group"]) for values in tuples])) - 1
        self.values["group"], self.bounds = owners, bounds_of(np.bincount(owners))

        others, log_icfs = self._others(background), self._log_icfs(topic_count)
        self.expected = others / np.maximum(self.anchors["others_known"], 1)
        self.rp = self.members / (self.members + others)
        self.icf = np.exp(np.bincount(owners, log_icfs).clip(-MAX_LOG_ICF, MAX_LOG_ICF))
        self._topic_sizes = self._space.authors.sizes[self.anchors["group"]]
        self.scores = self._topic_sizes * self.rp * self.icf
        self.weights = self._weights(log_icfs)

    def origin(self, index: int) -> tuple[ClimbRound, int]:
        """Return the round that built a community, and its group there."""
        return self.rounds[self.round_of[index]], int(self.group_of[index])

    def _others(self, background: Background) -> Floats:
        """Count each community's members in the background. Only a tuple with companions needs bitsets."""
        traits = self.values.compress(self.values["attribute"] != self._space.sentiment)
        others, bounds = self.anchors["others"].copy(), bounds_of(np.bincount(traits["group"]))
        several = np.flatnonzero(np.diff(bounds) > 1)
        # Many topics have the same tuple, which is counted once.
        keys = group_sums(traits["key"], bounds) + scramble(self.anchors["key"])
        _, firsts, inverse = np.unique(keys[several], return_index=True, return_inverse=True)
        unique = several[firsts]
        at = ranges(bounds[unique], bounds[unique + 1])
        # And many tuples have the same values.
        _, examples, kinds = np.unique(traits["key"][at], return_index=True, return_inverse=True)
        values = map(tuple_values(traits.take(at[examples])).__getitem__, kinds.tolist())
        tuples = [list(islice(values, size)) for size in np.diff(bounds)[unique].tolist()]
        shares = (others + self.anchors["count"])[unique] / len(background.population.keys)
        if tuples:
            condensed, weights = background.population.condensed
            counts = np.array(Bitsets(self._space, condensed).members(tuples, shares.tolist(), weights))
            others[several] = counts[inverse] - self.members[several] * background.is_window
        return others

    def _log_icfs(self, topic_count: int) -> Floats:
        """Return the logarithm of each value's factor of icf, shape (values,)."""
        values, used = self.values, self.values["nodes"] != NONE
        _, parts = np.unique(
            ((values["attribute"][:, None] << 31) + values["nodes"])[used], return_inverse=True
        )
        topics = np.repeat(self.anchors["group"][values["group"]], values["size"])
        sharing = np.zeros(used.shape, np.int64)
        sharing[used] = np.bincount(distinct(parts << 32 | topics) >> 32)[parts]
        factors = np.log(max(topic_count, 1) / sharing.max(1))
        return np.asarray(np.log(np.maximum(factors, self._space.limits.min_icf)))

    def _weights(self, log_icfs: Floats) -> Floats:
        """Weigh down the communities that rest on weak attributes, or on few known authors.

        Every value multiplies icf several times over. A language, device or sentiment added to a
        tuple says too little for that, and would make ranks jump as it came and went.
        """
        space, limits, owners = self._space, self._space.limits, self.values["group"]
        weak = space.is_weak[self.values["attribute"]] | (self.values["attribute"] == space.sentiment)
        has_strong = np.bincount(owners, ~weak) > 0
        added = weak & (has_strong[owners] | ~run_starts(owners))
        log_added = np.bincount(owners, np.maximum(log_icfs, 0) * added)
        known = self.anchors["count"] / self.anchors["share"] / self._topic_sizes
        coverage = np.minimum(known / limits.full_weight_known_share, 1)
        return np.asarray(np.where(has_strong, 1, limits.weak_weight) * coverage * np.exp(-log_added))
