"""These types carry the window's authors to the community search: who is there, and who is on each topic.

A population's members are authors or, with `--count posts`, posts. Slots and node numbers depend on the
order of arrival, so no result may depend on them.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Bounds, Indices, Mask, run_starts
from trendtop.core.common.hashing import Keys
from trendtop.core.model.hierarchy import Hierarchy, Nodes

_MAX_CONDENSED_ATTRIBUTES = 32
"""With more, few authors are alike."""


@dataclass(frozen=True)
class Population:
    """A population holds every author in the window, each in a numbered slot, with their attributes.

    Attributes
    ----------
    keys : shape (slots,)
        Each author's hash. An empty slot has key 0, and every value unknown.
    values : arrays of shape (slots,), by attribute
        Each author's node. Sentiment is not here, because it belongs to posts.
    counts : arrays of shape (nodes,), by attribute
        The authors at exactly each node. Sentiment's are counted from `opinions`.
    hierarchies : a Hierarchy for each attribute in `counts`
        Node numbers hold for as long as it is the same object.
    size : int
        The number of slots in use.
    opinions : shape (slots,), or None
        The sentiment of each author's latest post. Where several have one original, only the earliest has
        it. This is how a topic's sentiment is counted too, so that it can be compared with the background.
    """

    keys: Keys
    values: dict[str, Nodes]
    counts: dict[str, Indices]
    hierarchies: dict[str, Hierarchy]
    size: int
    opinions: Nodes | None = None

    @cached_property
    def condensed(self) -> tuple["Population", Indices]:
        """Return a population with one slot for each combination of `values`, and how many each stands for.

        Only its `values` differ from this one's. Far fewer slots make tuples quicker to count.
        """
        sizes = [int(nodes.max(initial=0)) + 1 for nodes in self.values.values()]
        if not 0 < len(sizes) <= _MAX_CONDENSED_ATTRIBUTES or prod(sizes) >= 1 << 63:
            return self, np.ones(len(self.keys), np.int64)
        codes = np.zeros(len(self.keys), np.int64)
        for nodes, size in zip(self.values.values(), sizes, strict=True):
            codes *= size
            codes += nodes
        codes.sort()
        starts = np.flatnonzero(run_starts(codes))
        columns = (column.astype(np.int32) for column in np.unravel_index(codes[starts], sizes))
        values = dict(zip(self.values, columns, strict=True))
        return replace(self, values=values), np.diff(starts, append=len(codes))


@dataclass(frozen=True)
class TopicPopulations:
    """This lists the authors of many topics, in the ragged layout that `Bounds` describes.

    Attributes
    ----------
    keys : shape (topics,)
        Each topic's hash.
    fingerprints : shape (topics,)
        A hash that changes when, and only when, a topic's authors or their values do.
    bounds : shape (topics + 1,)
        Cuts `slots`, `sentiment`, `texts` and `authors` into topics.
    slots : shape (pairs,)
        Each author's slot in the `Population`, once for each of their topics.
    sentiment, texts : shape (pairs,)
        The sentiment of the author's latest post on the topic; and that post's key or, for a repost,
        its original's.
    self_evidenced : arrays of shape (topics,), by attribute
        True where most of the evidence for the attribute is in the topic's own posts, so that it may
        not anchor a community there.
    authors : shape (pairs,), or None
        Each post's author, given only when the population is of posts.
    values : arrays of shape (pairs,), by attribute
        Nodes that replace the population's within each topic, where they would otherwise be circular.
    """

    keys: Keys
    fingerprints: Keys
    bounds: Bounds
    slots: NDArray[np.int32]
    sentiment: Nodes
    texts: Keys
    self_evidenced: dict[str, Mask] = field(default_factory=dict)
    authors: NDArray[np.int32] | None = None
    values: dict[str, Nodes] = field(default_factory=dict)
