"""Remembers the latest follows, since Bluesky's unfollow names the follow's record and not the account."""

from bisect import bisect_left

import numpy as np

from trendtop.core.enrich.sifting import unresolved_follows
from trendtop.core.model.batch import ControlEvent, Records


class RecentFollows:
    """Resolves each unfollow that comes within `capacity` follows of the one that it undoes."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._records = np.zeros(0, np.uint64)
        self._followed = np.zeros(0, np.uint64)
        """Beside each record's key, that of the account that was followed; 0 once the follow is undone."""

    def resolve(self, ties: Records) -> None:
        """Resolve the follows and unfollows among some `CONTROL` records, in place."""
        rows = np.flatnonzero(unresolved_follows(ties))
        if not len(rows):
            return
        is_made = ties["kind"][rows] == ControlEvent.FOLLOW
        made, ended = rows[is_made], rows[~is_made]
        records = np.concatenate([self._records, ties["liked"][made]])
        followed = np.concatenate([self._followed, ties["other"][made]])
        ties["liked"][made] = 0

        places: dict[int, list[int]] = {}
        for at in np.flatnonzero(np.isin(records, ties["liked"][ended])).tolist():
            places.setdefault(int(records[at]), []).append(at)
        follows_before = len(self._records) + np.searchsorted(made, ended)
        for row, before in zip(ended.tolist(), follows_before.tolist(), strict=True):
            own = places.get(int(ties["liked"][row]), [])
            latest = bisect_left(own, before) - 1
            if latest >= 0 and (at := own[latest]) >= before - self._capacity and followed[at]:
                ties["other"][row], ties["liked"][row], followed[at] = followed[at], 0, 0
        self._records, self._followed = records[-self._capacity :], followed[-self._capacity :]
