"""Tests the values in groups of authors against the background.

The paper tests only the finished tuple. That tuple is chosen after looking, so here each value takes an
exact test that is corrected for the search, and must also differ by enough to matter.
"""

import math

import numpy as np

from trendtop.core.analysis.communities.background import Background
from trendtop.core.analysis.communities.counts import ValueCounts
from trendtop.core.analysis.communities.records import LATEST_OPINIONS, NONE, Values, value_dtype
from trendtop.core.analysis.communities.significance import fisher_log_p, log_factorial
from trendtop.core.analysis.communities.thresholds import reaches
from trendtop.core.common.arrays import Floats, Indices, Mask
from trendtop.core.model.hierarchy import ROOT


class Contrast:
    """A contrast sets each entry of some `ValueCounts` beside the background.

    `topics`, shape (groups,), gives each group's topic. The array attributes have shape (entries + 1,),
    like `entries`, whose last is blank.

    Attributes
    ----------
    holders, shares
        The node's holders in its group, and their share of those known.
    others, others_known, expected
        In the background: its holders, the authors known to its level, and the ratio of the two.
    parents
        The index of the parent's entry.
    well_known
        Whether the entry's level is known for enough of its group. If not, it is ⊥.
    """

    def __init__(self, counts: ValueCounts, topics: Indices, background: Background) -> None:
        self.counts, self.background, self.space = counts, background, background.space
        self.entries, self.limits = entries, limits = counts.entries, self.space.limits
        self.holders: Floats = entries["count"].copy()
        self.shares: Floats = np.minimum(self.holders / entries["known"], 1)
        self.parents = counts.find(entries["group"], entries["attribute"], entries["parent"])
        self.parents[NONE] = NONE
        self.others, self.others_known = background.count(entries, topics, self.parents)
        self.others[NONE] = self.others_known[NONE] = 0
        self.expected: Floats = self.others / np.maximum(self.others_known, 1)

        needed = np.clip(counts.sizes * limits.min_known_share, limits.min_authors, limits.enough_known)
        self.well_known: Mask = entries["known"] >= np.append(needed, 0)[entries["group"]]
        self.well_known &= entries["attribute"] != LATEST_OPINIONS
        self.well_known[NONE] = False
        searched = entries["group"][self.well_known & (entries["node"] == ROOT)]
        self._attributes_searched = np.bincount(searched, minlength=len(topics))

    def share_of(self, groups: Indices, values: Values) -> Floats:
        """Return each value's share in the group given for it, which need not be its own; shapes are (n,)."""
        at = self.counts.find(groups[:, None], values["attribute"][:, None], values["nodes"])
        return np.asarray(self.shares[at].sum(1))

    def is_known(self, groups: Indices | int, attributes: Indices) -> Mask:
        """Test whether each attribute is known for enough of its group not to be ⊥; shapes are (n,)."""
        return self.well_known[self.counts.find(groups, attributes, ROOT)]

    def nearly_all(self, values: Values, holders: Floats, shares: Floats) -> Mask:
        """Test whether each value is nearly all of a wider one with these `holders` and `shares`.

        All the arrays have shape (n,).
        """
        limits = self.limits
        covered = reaches(values["count"], limits.min_parent_coverage * holders)
        return covered & reaches(values["share"], (1 - limits.max_parent_loss * limits.epsilon) * shares)

    def test(self, parts: Indices) -> Values:
        """Make values of entries, and test them against the background.

        Parameters
        ----------
        parts : shape (n, max_parts)
            Each row has the entries of one value, padded with `NONE`. They share a group, an attribute
            and a depth.

        Returns
        -------
        values : shape (n,)
        """
        limits, first, used = self.limits, self.entries.take(parts[:, 0]), parts != NONE
        values = np.zeros(len(parts), value_dtype(limits.max_parts))
        for name in ("group", "attribute", "depth"):
            values[name] = first[name]
        values["size"] = used.sum(1)
        values["nodes"] = np.where(used, self.entries["node"][parts], NONE)
        values["key"] = self.entries["key"][parts].sum(1)
        count = values["count"] = self.holders[parts].sum(1)
        share = values["share"] = np.minimum(self.shares[parts].sum(1), 1)
        others = values["others"] = self.others[parts].sum(1)
        expected = values["expected"] = self.expected[parts].sum(1)
        others_known = np.divide(others, expected, out=self.others_known[parts[:, 0]], where=others > 0)
        values["others_known"] = others_known

        log_p = fisher_log_p(count, count / share, others, others_known)
        values["log_p"] = np.minimum(log_p + self._log_correction(parts, values), 0)
        enough = (self.well_known[parts] | ~used).all(1) & (count >= limits.min_authors)
        values["large_effect"] = self._large_effect(values)
        values["significant"] = enough & values["large_effect"] & (values["log_p"] <= math.log(limits.max_p))
        values["beats_parent"] = self._beats_parent(parts, values)
        return values

    def _large_effect(self, values: Values) -> Mask:
        limits, shares = self.limits, (values["share"], values["expected"])
        slight = limits.stands_out(*shares, lift=limits.min_slight_lift, odds=limits.min_slight_odds_ratio)
        weak_single = limits.stands_out(*shares, odds=limits.min_weak_odds_ratio)
        weak_split = limits.stands_out(*shares, lift=limits.min_weak_split_lift)
        weak = np.where(values["size"] > 1, weak_split, weak_single)
        return np.where(self.space.is_weak[values["attribute"]], weak, limits.stands_out(*shares) | slight)

    def _log_correction(self, parts: Indices, values: Values) -> Floats:
        """Return the log of a weighted Bonferroni correction for each value.

        The weights sum to at most 1 over all that could be tried. Attributes weigh the same, deeper and
        wider values weigh less, and each part weighs its share of topic and background together, on
        which Fisher's test is conditioned.
        """
        known = self.entries["known"][parts] + self.others_known[parts]
        pooled = (self.holders[parts] + self.others[parts]) / known
        size, depth = values["size"].astype(np.float64), values["depth"].astype(np.float64)
        log_weight = np.log(np.where(parts == NONE, 1, pooled)).sum(1) + log_factorial(size)
        attributes = np.maximum(self._attributes_searched[values["group"]], 1)
        return np.asarray(np.log(attributes / _weight(size) / _weight(depth)) - log_weight)

    def _beats_parent(self, parts: Indices, values: Values) -> Mask:
        """Test whether each value is better than going up a level.

        Going up is pointless while each part is nearly all of its own parent. Where it would merge
        parts or gain holders, the value must be commoner within those parents than it is in the
        background: all three of a region's cities are just the region.
        """
        limits, beats = self.limits, np.ones(len(parts), np.bool_)
        earlier = np.tri(parts.shape[1], k=-1, dtype=np.bool_)
        undecided, above = np.arange(len(parts)), parts
        while (has_parent := self.entries["depth"][above[:, 0]] > 1).any():
            undecided, above = undecided[has_parent], self.parents[above[has_parent]]
            above[((above[:, :, None] == above[:, None, :]) & earlier).any(2)] = NONE  # Each parent once.
            value, shares = values.take(undecided), self.shares[above].sum(1)
            same = (above != NONE).sum(1) == value["size"]
            same &= self.nearly_all(value, self.holders[above].sum(1), shares)

            count, within = value["count"], shares * value["count"] / value["share"]
            others, others_within = value["others"], self.expected[above].sum(1) * value["others_known"]
            commoner = count * others_within >= limits.min_slight_lift * others * within
            commoner &= fisher_log_p(count, within, others, others_within) <= math.log(limits.max_parent_p)
            beats[undecided] = same | commoner
            undecided, above = undecided[same], above[same]
        return beats


def _weight(n: Floats) -> Floats:
    """Return weights that sum to 1 over n = 1, 2, 3..., so that no limit on depth or size need be known."""
    return np.where(n == 1, 0.75, 0.5 / (n * (n + 1)))
