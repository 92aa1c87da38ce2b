"""Carries a storyline's authorities over from one refresh of a running console to the next.

They are half the cost of its detail, and a second's new posts seldom change them.
"""

from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.membership import NO_RING
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.common.arrays import Indices, locate
from trendtop.core.common.hashing import key_of
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import Detail, Topic


class _Ranked(NamedTuple):
    """Holds a storyline with its authorities, and what they were found from."""

    topic: Topic
    sequences: Indices
    """The window's sequence numbers of its posts, ascending."""
    settings: Settings
    refresh: int


class CarriedAuthorities:
    """Remembers the authorities that were lately found for each storyline."""

    def __init__(self) -> None:
        self._ranked: dict[str, _Ranked] = {}
        self._refresh = 0

    def start_refresh(self) -> None:
        """Forget those that are too old, since likes and look-ups change them with no new post."""
        self._refresh += 1
        oldest = self._refresh - THRESHOLDS.max_carried_refreshes
        self._ranked = {key: each for key, each in self._ranked.items() if each.refresh >= oldest}

    def keep(self, topic: Topic, rows: Indices, analysis: Analysis) -> None:
        """Remember a storyline's authorities, which have just been found from the posts in these rows."""
        sequences = rows + analysis.window.posts.first
        self._ranked[topic.key] = _Ranked(topic, sequences, analysis.settings, self._refresh)

    def recall(self, key: str, rows: Indices, analysis: Analysis) -> Topic | None:
        """Return the storyline as it was kept, if its posts are still nearly the same."""
        ranked = self._ranked.get(key)
        if ranked is None or ranked.settings != analysis.settings:
            return None
        same = (locate(ranked.sequences, rows + analysis.window.posts.first) >= 0).sum()
        changed = len(rows) + len(ranked.sequences) - 2 * same
        return ranked.topic if changed <= THRESHOLDS.max_carried_change * len(rows) else None


def may_be_named(detail: Detail, analysis: Analysis) -> bool:
    """Tell whether each of a detail's authorities still has a post that may be shown, and is in no ring."""
    ids = [authority.id for authority in detail.topic.authorities]
    in_ring = analysis.rings.of(np.array([*map(key_of, ids)], np.uint64)) != NO_RING
    return {post.author_id for post in detail.authority_posts}.issuperset(ids) and not in_ring.any()
