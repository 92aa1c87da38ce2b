"""Parts the groups that are blends of small crowds with nothing to do with each other.

Modularity cannot see a crowd that is small beside the whole network, and joins such crowds on a handful of
ties: Turkish speakers and biologists, say. Within their group they are subgroups that hardly touch.
"""

import numpy as np

from trendtop.core.analysis.interests.clustering import NO_GROUP, Graph, large_enough
from trendtop.core.analysis.interests.network import Numbers
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Floats, Indices, Mask


def unblended(
    graph: Graph, top: Indices, sub: Indices, earlier: Numbers, is_author: Mask
) -> tuple[Indices, Indices]:
    """Return each account's group and subgroup, once the parts of each blend are groups of their own.

    Subgroups that were in one `earlier` group part less easily. Only the groups that are still large keep
    their subgroups. Every array has shape (accounts,).
    """
    from scipy import sparse

    members, count = np.flatnonzero(sub != NO_GROUP), sub.max(initial=NO_GROUP) + 1
    inside = sparse.csr_array((np.ones(len(members), np.float32), (sub[members], members)), (count, len(sub)))
    ties, totals, authors = inside @ graph @ inside.T, inside @ graph.sum(axis=1), inside @ is_author
    known = np.flatnonzero(earlier != NO_GROUP)
    was_in = sparse.csr_array((np.ones(len(known)), (known, earlier[known])), (len(sub), earlier.max() + 2))
    origins, groups = inside @ was_in, np.zeros(count + 1, np.int64)
    groups[sub[members]] = top[members]
    parents, unused = groups[:count].copy(), top.max(initial=NO_GROUP) + 1
    for group in np.unique(parents).tolist():
        own = np.flatnonzero(parents == group)
        parts = _parts(ties[own][:, own].toarray(), totals[own], origins[own].toarray())
        sizes = np.bincount(parts, authors[own])
        leaving = sizes[parts] >= THRESHOLDS.min_parted_authors
        if sizes.max() >= THRESHOLDS.min_main_share * sizes.sum():
            leaving &= parts != sizes.argmax()
        groups[own[leaving]] = unused + own[parts[leaving]]
    top = large_enough(graph, np.where(sub == NO_GROUP, top, groups[sub]), is_author)
    is_large = np.bincount(top[is_author] + 1) >= THRESHOLDS.min_divided_authors
    return top, large_enough(graph, np.where(is_large[top + 1] & (top != NO_GROUP), sub, NO_GROUP), is_author)


def _parts(ties: Floats, totals: Floats, origins: Floats) -> Indices:
    """Join subgroups, the most closely tied first, and return for each the index of one in its part.

    `ties`, shape (subgroups, subgroups), has the weight between them, and `totals` that of all their ties.
    `origins`, shape (subgroups, earlier groups), counts their accounts.
    """
    parts = np.arange(len(totals))
    while True:
        main, is_part = origins.argmax(1), parts == np.arange(len(parts))
        needed = np.where(main[:, None] == main, THRESHOLDS.min_kept_share, THRESHOLDS.min_regained_share)
        spare = ties / totals[:, None] - (needed if origins.any() else THRESHOLDS.min_joining_share)
        spare *= is_part[:, None] & is_part & (parts[:, None] != parts)
        one, other = np.unravel_index(spare.argmax(), spare.shape)
        if spare[one, other] <= 0:
            return parts
        parts[parts == one] = other
        for sums in (totals, origins, ties, ties.T):
            sums[other] += sums[one]
