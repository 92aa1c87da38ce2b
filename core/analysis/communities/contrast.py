"""Judging values: a tally set against the background."""

import math
from functools import cache

import numpy as np

from trendtop.core.analysis.communities.background import Background
from trendtop.core.analysis.communities.bitsets import Value
from trendtop.core.analysis.communities.rules import (
    LOG_ALPHA,
    MIN_GROUP_SIZE,
    SLIGHT_LIFT,
    Rules,
    enough_known,
    reaches,
    stands_out,
)
from trendtop.core.analysis.communities.significance import log_excess, log_factorial
from trendtop.core.analysis.communities.tally import NONE, SENTIMENT_OF_POSTS, Records, Tally
from trendtop.core.common.arrays import Floats, Indices, Mask
from trendtop.core.model.hierarchy import ROOT

_LOG_SHARPER = math.log(0.002)


@cache
def value_record(widest: int) -> np.dtype[np.void]:
    """One attribute's value in one group, judged."""
    return np.dtype(
        [
            ("group", "i8"),
            ("attribute", "i8"),
            ("depth", "i8"),
            ("size", "i8"),
            ("nodes", "i8", (widest,)),  # `size` of them, then `NONE`
            ("key", "u8"),
            ("count", "f8"),
            ("share", "f8"),
            ("others", "f8"),
            ("others_known", "f8"),
            ("expected", "f8"),
            ("log_p", "f8"),  # corrected for the search
            ("marked", "?"),  # commoner than in the background, by enough to mention
            ("telling", "?"),  # and beyond chance
            ("sharper", "?"),  # says more than its parents would
        ],
        align=True,
    )


def plain_values(values: Records) -> list[Value]:
    fields = (values[name].tolist() for name in ("attribute", "depth", "size", "nodes"))
    return [Value(a, depth, frozenset(nodes[:size])) for a, depth, size, nodes in zip(*fields, strict=True)]


class Contrast:
    """Has an array for each fact about the tally's entries."""

    def __init__(
        self, tally: Tally, topics: Indices, sizes: Indices, background: Background, rules: Rules
    ) -> None:
        """`topics` and `sizes` give each group's topic and its number of voters."""
        self.tally, self.entries, self.rules = tally, tally.entries, rules
        self._incidental = background.space.incidental
        entries = tally.entries
        self.counts: Floats = entries["count"].copy()
        self.shares: Floats = np.minimum(self.counts / entries["known"], 1)
        self.parents = tally.find(entries["group"], entries["attribute"], entries["parent"])
        self.parents[NONE] = NONE
        self.others, self.others_known = background.of(tally, topics, self.parents)
        self.others[NONE] = self.others_known[NONE] = 0
        self.expected: Floats = self.others / np.maximum(self.others_known, 1)

        needed = np.append(enough_known(sizes), 0)[entries["group"]]
        self.known: Mask = (entries["known"] >= needed) & (entries["attribute"] != SENTIMENT_OF_POSTS)
        """Whether the entry's level is known for enough of its group."""
        self.known[NONE] = False
        searched = entries["group"][self.known & (entries["node"] == ROOT)]
        self._attributes_searched = np.bincount(searched, minlength=len(sizes))

    def log_p(self, at: Indices) -> Floats:
        """Of single entries, uncorrected."""
        return log_excess(self.counts[at], self.entries["known"][at], self.others[at], self.others_known[at])

    def share_of(self, groups: Indices, values: Records) -> Floats:
        """Each value's share in the group given for it, which need not be its own."""
        at = self.tally.find(groups[:, None], values["attribute"][:, None], values["nodes"])
        return np.asarray(self.shares[at].sum(1))

    def known_in(self, groups: Indices, attributes: Indices) -> Mask:
        return self.known[self.tally.find(groups, attributes, ROOT)]

    def nearly_all(self, values: Records, counts: Floats, shares: Floats) -> Mask:
        """Whether values are all but the whole of wider ones, most of which are known that exactly."""
        well_known = reaches(values["count"], counts / 2)
        return reaches(values["share"], (1 - self.rules.epsilon / 3) * shares) & well_known

    def judge(self, parts: Indices) -> Records:
        """A value for each row of entries. A row is padded with `NONE`, and has one attribute and depth."""
        first = self.entries.take(parts[:, 0])
        used = parts != NONE
        values = np.zeros(len(parts), value_record(self.rules.widest))
        for name in ("group", "attribute", "depth"):
            values[name] = first[name]
        values["size"] = used.sum(1)
        values["nodes"] = np.where(used, self.entries["node"][parts], NONE)
        values["key"] = self.entries["key"][parts].sum(1)
        count = values["count"] = self.counts[parts].sum(1)
        share = values["share"] = np.minimum(self.shares[parts].sum(1), 1)
        others = values["others"] = self.others[parts].sum(1)
        expected = values["expected"] = self.expected[parts].sum(1)
        values["others_known"] = np.divide(
            others, expected, out=self.others_known[parts[:, 0]], where=others > 0
        )

        log_p = log_excess(count, count / share, others, values["others_known"])
        values["log_p"] = np.minimum(log_p + self._log_search(parts, values), 0)
        known = (self.known[parts] | ~used).all(1) & (count >= MIN_GROUP_SIZE)
        values["marked"] = self._marked(values)
        values["telling"] = known & values["marked"] & (values["log_p"] <= LOG_ALPHA)
        values["sharper"] = self._sharper(parts, values)
        return values

    def _marked(self, values: Records) -> Mask:
        """A value that most people have still stands out if its exceptions all but vanish."""
        share, expected = values["share"], values["expected"]
        usual = stands_out(share, expected) | stands_out(share, expected, lift=SLIGHT_LIFT, odds=20)
        strict = np.where(
            values["size"] > 1, stands_out(share, expected, lift=2), stands_out(share, expected, odds=3)
        )
        return np.where(self._incidental[values["attribute"]], strict, usual)

    def _log_search(self, parts: Indices, values: Records) -> Floats:
        """A weighted Bonferroni correction, whose weights sum to at most 1 over all that could be tried.

        Attributes weigh the same, deeper and wider values weigh less, and each part weighs its
        share of topic and background together, on which Fisher's test is conditioned.
        """
        pooled = (self.counts[parts] + self.others[parts]) / (
            self.entries["known"][parts] + self.others_known[parts]
        )
        size, depth = values["size"].astype(np.float64), values["depth"].astype(np.float64)
        log_weight = np.log(np.where(parts == NONE, 1, pooled)).sum(1) + log_factorial(size)
        attributes = np.maximum(self._attributes_searched[values["group"]], 1)
        return np.asarray(np.log(attributes / _weight(size) / _weight(depth)) - log_weight)

    def _sharper(self, parts: Indices, values: Records) -> Mask:
        """Whether each value is better than going up a level.

        Going up is pointless while each part is nearly all of its own parent. Where it would
        merge parts or gain voters, the value must be commoner within those parents than it is
        in the background: all three of a region's cities are just the region.
        """
        sharper = np.ones(len(parts), np.bool_)
        earlier = np.tri(parts.shape[1], k=-1, dtype=np.bool_)
        undecided, above = np.arange(len(parts)), parts
        while (going := self.entries["depth"][above[:, 0]] > 1).any():
            undecided, above = undecided[going], self.parents[above[going]]
            above[((above[:, :, None] == above[:, None, :]) & earlier).any(2)] = NONE
            value = values.take(undecided)
            alone = (above != NONE).sum(1) == value["size"]
            alone &= self.nearly_all(value, self.counts[above].sum(1), self.shares[above].sum(1))

            within = self.shares[above].sum(1) * value["count"] / value["share"]
            others_within = self.expected[above].sum(1) * value["others_known"]
            commoner = value["count"] * others_within >= SLIGHT_LIFT * value["others"] * within
            commoner &= log_excess(value["count"], within, value["others"], others_within) <= _LOG_SHARPER
            sharper[undecided] = alone | commoner
            undecided, above = undecided[alone], above[alone]
        return sharper


def _weight(n: Floats) -> Floats:
    """Sums to 1 over n = 1, 2, 3..., so that no limit on depth or size need be known."""
    return np.where(n == 1, 0.75, 0.5 / (n * (n + 1)))
