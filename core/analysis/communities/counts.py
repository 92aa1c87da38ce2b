"""Counts each node's holders, at every level, in all groups of authors at once.

The paper lets a missing value match anything, which would make a rare value of a mostly unknown attribute
everybody's. Here shares are taken among the known, level by level. Authors known only to be in Canada
count towards Canada, and are assumed to be spread over its provinces as the other Canadians are:

    share(node) = count(node) / known(node)
    known(node) = known(parent) * deeper(parent) / count(parent)

where deeper(parent) is the number of the parent's holders who are known to a further level.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from trendtop.core.analysis.communities.cache import RefreshCache
from trendtop.core.analysis.communities.records import ENTRY, LATEST_OPINIONS, NONE, Entries
from trendtop.core.analysis.communities.space import AuthorGroups, SearchSpace
from trendtop.core.analysis.communities.thresholds import reaches
from trendtop.core.common.arrays import Indices, bounds_of, joined, locate, numbered, run_starts
from trendtop.core.common.hashing import Keys, scramble
from trendtop.core.model.hierarchy import ROOT, Hierarchy, Nodes


class ValueCounts:
    """Value counts have an entry for each node that two authors of a group, and enough of it, hold.

    Parameters
    ----------
    authors : AuthorGroups
        The groups to count.
    cache, keys
        `keys`, shape (groups,), name the groups' present states. Only those missing from the cache
        are counted.

    Attributes
    ----------
    entries : shape (entries + 1,)
        Sorted by group, attribute and node. The last is blank, so that `NONE` can index it.
    sizes : shape (groups,)
        Each group's number of authors.
    """

    def __init__(
        self, space: SearchSpace, authors: AuthorGroups, cache: RefreshCache[bytes], keys: Keys
    ) -> None:
        self._space, self.sizes = space, authors.sizes
        blocks = cache.get(keys, lambda groups: self._count(authors.select(groups)))
        self.entries = entries = np.frombuffer(bytearray().join([*blocks, bytes(ENTRY.itemsize)]), ENTRY)
        lengths = np.fromiter(map(len, blocks), np.int64) // ENTRY.itemsize
        entries["group"][:NONE] = np.repeat(np.arange(len(blocks)), lengths)
        entries["known"][NONE] = 1
        self._codes = self._encode(entries["group"], entries["attribute"], entries["node"])[:NONE]

    def find(self, groups: ArrayLike, attributes: ArrayLike, nodes: ArrayLike) -> Indices:
        """Return the index of each entry, or `NONE`, in the shape that the arguments broadcast to."""
        wanted = self._encode(groups, attributes, nodes)
        return locate(self._codes, wanted.ravel()).reshape(wanted.shape)

    def entries_of(self, group: int) -> Indices:
        """Return the indices of one group's entries."""
        return np.arange(*np.searchsorted(self._codes, self._encode([group, group + 1], 0, ROOT)))

    def _encode(self, groups: ArrayLike, attributes: ArrayLike, nodes: ArrayLike) -> Indices:
        """Pack the three numbers into one sort key, with `LATEST_OPINIONS` as the last attribute."""
        width = len(self._space.names) + 1
        columns = np.multiply(groups, width, dtype=np.int64) + np.mod(attributes, width)
        return np.asarray((columns << 31) + nodes)

    def _count(self, authors: AuthorGroups) -> list[bytes]:
        """Return each group's entries as bytes, which are far quicker to join again than arrays."""
        space, parts = self._space, [np.zeros(0, ENTRY)]
        for attribute, hierarchy, groups, nodes in _columns(space, authors):
            cells = _cells(groups, nodes, len(authors), len(hierarchy))
            for level in _levels(hierarchy, *cells, space.limits.min_part_share):
                level["attribute"] = attribute
                level["key"] = scramble(hierarchy.keys[level["node"]] + space.keys[attribute])
                parts.append(level)
        entries = joined(parts)
        codes = self._encode(entries["group"], entries["attribute"], entries["node"])
        raw = entries.take(np.argsort(codes, kind="stable")).tobytes()
        bounds = bounds_of(np.bincount(entries["group"], minlength=len(authors))) * ENTRY.itemsize
        return [raw[start:stop] for start, stop in pairwise(bounds.tolist())]


def _columns(space: SearchSpace, authors: AuthorGroups) -> Iterator[tuple[int, Hierarchy, Indices, Nodes]]:
    """Yield each attribute with its tree, and the group and node of everything to count in it."""
    for attribute in space.present:
        hierarchy = space.hierarchies[attribute]
        if attribute != space.sentiment:
            yield attribute, hierarchy, authors.group_of, space.shown_nodes(attribute, authors)
            continue
        nodes = space.topics.sentiment.take(authors.indices)
        if space.population.opinions is not None:
            yield LATEST_OPINIONS, hierarchy, authors.group_of, space.population.opinions.take(authors.slots)
        firsts = space.first_of_each_text(authors)
        yield attribute, hierarchy, authors.group_of[firsts], nodes[firsts]


def _cells(groups: Indices, nodes: Nodes, group_count: int, width: int) -> tuple[Indices, Indices, Indices]:
    """Return the group, node and count of each distinct pair of group and known node, in order."""
    if not nodes.all():
        known = np.flatnonzero(nodes != ROOT)
        groups, nodes = groups.take(known), nodes.take(known)
    codes = groups * width + nodes if group_count > 1 else nodes.astype(np.int64)
    if group_count * width <= 4 * len(codes):  # A small table is quicker to fill than the codes to sort.
        counts = np.bincount(codes)
        codes = np.flatnonzero(counts != 0)
        counts = counts[codes]
    else:
        codes = np.sort(codes.astype(np.min_scalar_type(max(group_count * width, 2**16))))
        starts = np.flatnonzero(run_starts(codes))
        codes, counts = codes[starts].astype(np.int64), np.diff(starts, append=len(codes))
    groups = codes // width
    return groups, codes - groups * width, counts


def _levels(
    hierarchy: Hierarchy, groups: Indices, nodes: Indices, counts: Indices, floor: float
) -> Iterator[Entries]:
    """Yield the entries of each depth in turn, following the cells down while their share reaches `floor`."""
    starts = run_starts(groups)
    owners = np.cumsum(starts) - 1  # Each cell's entry in `level`.
    level = np.zeros(np.count_nonzero(starts), ENTRY)
    level["group"] = groups[starts]
    level["count"] = level["known"] = np.bincount(owners, counts)
    for depth, ancestors in enumerate(hierarchy.lineage, 1):
        children = ancestors.take(nodes)
        deeper = np.flatnonzero((children != ROOT) & (owners != NONE))
        if not len(deeper):
            break
        owners, nodes, counts = owners.take(deeper), nodes.take(deeper), counts.take(deeper)
        level["deeper"] = np.bincount(owners, counts, len(level))
        yield level

        codes, inverse = numbered(
            owners * len(hierarchy) + children.take(deeper), len(level) * len(hierarchy)
        )
        parents = codes // len(hierarchy)
        totals = np.bincount(inverse, counts)
        known = (level["known"] * (level["deeper"] / level["count"]))[parents]
        common = np.flatnonzero((totals > 1) & reaches(totals, floor * known))
        parents = parents[common]
        above, level = level, np.zeros(len(common), ENTRY)
        level["group"], level["parent"] = above["group"][parents], above["node"][parents]
        level["node"], level["depth"] = codes[common] - parents * len(hierarchy), depth
        level["count"], level["known"] = totals[common], known[common]
        renumbered = np.full(len(codes), NONE)
        renumbered[common] = np.arange(len(common))
        owners = renumbered.take(inverse)
    yield level
