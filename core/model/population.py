"""What the window hands to the community search: who is there, and who is on each topic.

A voter is an author or, with `--count posts`, a post. Slots and node numbers depend on the
order of arrival, so no result may depend on them.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.hashing import Keys
from trendtop.core.model.hierarchy import Hierarchy, Nodes


@dataclass(frozen=True)
class Population:
    """Everyone in the window, by slot. An empty slot has key 0 and every value unknown."""

    keys: Keys
    values: dict[str, Nodes]
    """Each attribute's node for each slot. Sentiment is not here: it belongs to posts."""
    counts: dict[str, NDArray[np.int64]]
    """Voters at exactly each node, for each of `values`; for sentiment, the window's posts."""
    trees: dict[str, Hierarchy]
    """One for each of `counts`. Node numbers hold for as long as the tree is the same object."""
    size: int
    """Slots in use."""


@dataclass(frozen=True)
class TopicPopulations:
    """Many topics' voters, end to end: topic `t` has `slots[bounds[t]:bounds[t + 1]]`, each once."""

    keys: Keys
    """One for each topic."""
    fingerprints: Keys
    """Changes when, and only when, a topic's voters or their values do."""
    bounds: NDArray[np.int64]
    slots: NDArray[np.int32]
    sentiment: Nodes
    """Beside `slots`: the sentiment of the voter's latest post on the topic."""
    texts: Keys
    """Beside `slots`: the key of that post or, for a repost, of its original."""
    self_evidenced: dict[str, NDArray[np.bool_]] = field(default_factory=dict)
    """For each topic, whether an attribute may not anchor it: most of the evidence is in its own posts."""
    authors: NDArray[np.int32] | None = None
    """Beside `slots`, when the voters are posts: each one's author."""
