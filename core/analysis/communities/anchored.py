"""The anchored policy, which is the default, proposes anchors first and then the rest of their tuples.

It replaces the paper's Algorithm 2, which climbs from a whole seed and, taken as printed, always ends on
a single value. It also replaces Algorithm 3: a split value is tested against the background, because a
count of represented children cannot tell two of two from two of fifty.
"""

import math

import numpy as np

from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.records import NONE, Values
from trendtop.core.analysis.communities.significance import fisher_log_p
from trendtop.core.analysis.communities.thresholds import reaches
from trendtop.core.common.arrays import Floats, Indices, Mask, run_starts


class AnchoredPolicy:
    """A policy proposes the values from which the search builds tuples."""

    needs_seed = True
    """Whether the search must still check that a seed reaches each anchor."""

    def anchors(self, in_topics: Contrast, allowed: Mask) -> Values:
        """Propose each value that reaches the support, and at each level the sets of the most significant.

        `allowed`, shape (entries + 1,), marks the entries of `in_topics` that may be part of an anchor.
        The values come back tested, each with its topic as its `group`.
        """
        limits, holders, shares = in_topics.limits, in_topics.holders, in_topics.shares
        usable = allowed & in_topics.well_known & (in_topics.entries["depth"] > 0)
        at = np.flatnonzero(usable & (holders >= limits.min_authors))
        at = at[limits.stands_out(shares[at], in_topics.expected[at])]
        known = in_topics.entries["known"][at]
        log_p = fisher_log_p(holders[at], known, in_topics.others[at], in_topics.others_known[at])
        unlikely = log_p <= math.log(limits.max_anchor_p)
        at, log_p = at[unlikely], log_p[unlikely]

        large = at[reaches(shares[at], limits.support)]
        singles = np.full((len(large), limits.max_parts), NONE)
        singles[:, 0] = large
        ranked, levels = _top_of_each_level(in_topics, at, log_p)
        # A split must explain its level's excess: three of ten countries that stand out are a patchwork.
        # The excess is made a whole number so that its sum does not depend on the order of the nodes.
        excess = np.rint((shares - in_topics.expected) * 2**30)
        fits = reaches(excess[ranked].cumsum(1), limits.min_kept * np.bincount(levels, excess[at])[:, None])
        fits &= reaches(shares[ranked].cumsum(1), limits.min_split_support) & (ranked != NONE)
        columns = np.arange(limits.max_parts)
        splits = [np.where(columns <= last, ranked[fits[:, last]], NONE) for last in columns[1:]]
        parts = np.concatenate([singles, *splits])
        return in_topics.test(parts[_is_even(in_topics, parts)])

    def companions(self, in_holders: Contrast, anchors: Values) -> Values:
        """Propose, at each level of each attribute, the smallest set that keeps 1 - ε of an anchor's holders.

        `in_holders` has a group for each of `anchors`, shape (anchors,). The values come back tested,
        each with its anchor's index as its `group`.
        """
        limits, shares = in_holders.limits, in_holders.shares
        # No rarer entry can be part of an even split, and leaving those out shortens the sort.
        common = reaches(shares, limits.min_kept / limits.max_parts * limits.min_part_ratio)
        at = np.flatnonzero(common & in_holders.well_known & (in_holders.entries["depth"] > 0))
        ranked, _ = _top_of_each_level(in_holders, at, -shares[at])
        enough = reaches(shares[ranked].cumsum(1), limits.min_kept)
        parts = np.where(np.arange(limits.max_parts) <= enough.argmax(1)[:, None], ranked, NONE)[
            enough[:, -1]
        ]
        valid = reaches(shares[parts], limits.min_slight_lift * in_holders.expected[parts])
        valid = ((valid & (in_holders.holders[parts] >= limits.min_authors)) | (parts == NONE)).all(1)
        single = (parts != NONE).sum(1) == 1
        return in_holders.test(parts[single | (valid & _is_even(in_holders, parts))])


def _top_of_each_level(contrast: Contrast, at: Indices, order_by: Floats) -> tuple[Indices, Indices]:
    """Rank the entries `at`, shape (n,), within each level: a group, an attribute and a depth.

    Returns each level's first entries, shape (levels, max_parts), padded with `NONE`; and each entry's
    level, shape (n,).
    """
    entries, width = contrast.entries.take(at), contrast.limits.max_parts
    levels = (np.cumsum(run_starts(entries[["group", "attribute"]])) << 32) + entries["depth"]
    order = np.lexsort((entries["key"], order_by, levels))
    starts = run_starts(levels[order])
    rows = np.cumsum(starts) - 1
    columns = np.arange(len(at)) - np.flatnonzero(starts)[rows]
    first = columns < width
    top = np.full((np.count_nonzero(starts), width), NONE)
    top[rows[first], columns[first]] = at[order[first]]
    levels[order] = rows
    return top, levels


def _is_even(contrast: Contrast, parts: Indices) -> Mask:
    """Test each row of `parts`, shape (n, max_parts), for having no part far smaller than its largest."""
    shares = contrast.shares[parts]
    large = reaches(shares, contrast.limits.min_part_ratio * shares.max(1, keepdims=True))
    return np.asarray((large | (parts == NONE)).all(1))
