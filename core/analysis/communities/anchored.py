"""The anchored policy: the values worth trying as anchors, and those that an anchor's voters share."""

import math

import numpy as np

from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.rules import (
    MIN_GROUP_SIZE,
    SLIGHT_LIFT,
    SMALLEST_PART,
    reaches,
    stands_out,
)
from trendtop.core.analysis.communities.tally import NONE, Records
from trendtop.core.common.arrays import Floats, Indices, Mask, run_starts

_LOG_PART = math.log(0.01)


class Anchored:
    needs_seed = True

    def anchors(self, whole: Contrast, allowed: Mask) -> Records:
        """Every value that reaches the support, and at each level the sets of the most surprising."""
        rules = whole.rules
        common = allowed & whole.known & (whole.entries["depth"] > 0) & (whole.counts >= MIN_GROUP_SIZE)
        at = np.flatnonzero(common)
        at = at[stands_out(whole.shares[at], whole.expected[at])]
        log_p = whole.log_p(at)
        at, log_p = at[log_p <= _LOG_PART], log_p[log_p <= _LOG_PART]

        large = at[reaches(whole.shares[at], rules.support)]
        singles = np.full((len(large), rules.widest), NONE)
        singles[:, 0] = large
        ranked, levels = _leaders(whole, at, log_p)
        # A split must explain its level's excess: three of ten countries that stand out are a patchwork.
        excess = _whole_number(whole.shares - whole.expected)
        fits = reaches(excess[ranked].cumsum(1), rules.keep * np.bincount(levels, excess[at])[:, None])
        fits &= reaches(whole.shares[ranked].cumsum(1), rules.split_support) & (ranked != NONE)
        splits = [
            np.where(np.arange(rules.widest) <= last, ranked[fits[:, last]], NONE)
            for last in range(1, rules.widest)
        ]
        parts = np.concatenate([singles, *splits])
        return whole.judge(parts[_even(whole, parts)])

    def companions(self, within: Contrast, anchors: Records) -> Records:
        """At each level of each attribute, the smallest set of values that keeps 1 - ε of a group."""
        rules = within.rules
        possible = within.known & (within.entries["depth"] > 0)
        at = np.flatnonzero(possible & reaches(within.shares, rules.keep / rules.widest * SMALLEST_PART))
        ranked, _ = _leaders(within, at, -within.shares[at])
        enough = reaches(within.shares[ranked].cumsum(1), rules.keep)
        parts = np.where(np.arange(rules.widest) <= enough.argmax(1)[:, None], ranked, NONE)[enough[:, -1]]
        sound = reaches(within.shares[parts], SLIGHT_LIFT * within.expected[parts])
        sound = ((sound & (within.counts[parts] >= MIN_GROUP_SIZE)) | (parts == NONE)).all(1)
        single = (parts != NONE).sum(1) == 1
        return within.judge(parts[single | (sound & _even(within, parts))])


def _leaders(contrast: Contrast, at: Indices, order_by: Floats) -> tuple[Indices, Indices]:
    """A row for each group, attribute and depth, holding its first few entries; and each entry's row."""
    entries = contrast.entries.take(at)
    levels = (np.cumsum(run_starts(entries[["group", "attribute"]])) << 32) + entries["depth"]
    order = np.lexsort((entries["key"], order_by, levels))
    starts = run_starts(levels[order])
    rows = np.cumsum(starts) - 1
    columns = np.arange(len(at)) - np.flatnonzero(starts)[rows]
    first = columns < contrast.rules.widest
    leaders = np.full((np.count_nonzero(starts), contrast.rules.widest), NONE)
    leaders[rows[first], columns[first]] = at[order[first]]
    levels[order] = rows
    return leaders, levels


def _whole_number(shares: Floats) -> Floats:
    """Scaled and rounded, so that their sum does not depend on their order."""
    return np.rint(shares * 2**30)


def _even(contrast: Contrast, parts: Indices) -> Mask:
    shares = contrast.shares[parts]
    large = reaches(shares, SMALLEST_PART * shares.max(1, keepdims=True))
    return np.asarray((large | (parts == NONE)).all(1))
