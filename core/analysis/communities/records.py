"""Defines the two kinds of structured array that the steps of the search pass along.

An *entry* counts one node in one group of authors. A *value* is one entry or, if it is split, several,
with the results of its tests against the background.
"""

from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import run_starts

Entries: TypeAlias = NDArray[np.void]
"""An array of `ENTRY` records."""
Values: TypeAlias = NDArray[np.void]
"""An array of `value_dtype` records."""

NONE = -1
"""The padding that stands for no node or no entry. As an index it selects the blank last entry."""
LATEST_OPINIONS = -1
"""The number of an extra attribute: the topic's part of `Population.opinions`, which is no background."""

ENTRY = np.dtype(
    [
        ("group", "i8"),
        ("attribute", "i4"),
        ("node", "i4"),
        ("parent", "i4"),  # the parent's node
        ("depth", "i4"),  # 0 for the root, which counts all for whom the attribute is known
        ("count", "f8"),  # the node's holders
        ("deeper", "f8"),  # those of them who are known to a further level
        ("known", "f8"),  # the denominator of the node's share
        ("key", "u8"),  # a hash of attribute and path, which breaks ties the same way in every run
    ]
)


@cache
def value_dtype(max_parts: int) -> np.dtype[np.void]:
    """Return the record type of a tested value that has at most `max_parts` parts."""
    return np.dtype(
        [
            ("group", "i8"),
            ("attribute", "i8"),
            ("depth", "i8"),
            ("size", "i8"),  # the number of parts
            ("nodes", "i8", (max_parts,)),  # the parts, padded with `NONE`
            ("key", "u8"),
            ("count", "f8"),  # the holders in the group
            ("share", "f8"),  # their share of those known
            ("others", "f8"),  # the holders in the background
            ("others_known", "f8"),
            ("expected", "f8"),  # the share in the background
            ("log_p", "f8"),  # corrected for the search
            ("large_effect", "?"),  # commoner than in the background, by enough to mention
            ("significant", "?"),  # a large effect, on enough holders, and beyond chance
            ("beats_parent", "?"),  # says more than the level above would
        ],
        align=True,
    )


class TupleValue(NamedTuple):
    """A hashable value holds only what names it: the attribute's number, the depth and the parts."""

    attribute: int
    depth: int
    nodes: frozenset[int]


def tuple_values(values: Values) -> list[TupleValue]:
    """Convert each record to a `TupleValue`."""
    fields = zip(*(values[name].tolist() for name in ("attribute", "depth", "size", "nodes")), strict=True)
    return [TupleValue(attribute, depth, frozenset(nodes[:size])) for attribute, depth, size, nodes in fields]


def deepest(values: Values) -> Values:
    """Keep the deepest value of each group and attribute, sorted by group and attribute."""
    values = values.take(np.lexsort((-values["depth"], values["attribute"], values["group"])))
    return values[run_starts(values[["group", "attribute"]])]
