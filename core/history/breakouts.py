"""The moments at which topics broke out, for a timeline."""

from bisect import bisect_left
from itertools import pairwise

from trendtop.core.model.messages import Chapter
from trendtop.core.model.snapshot import Snapshot

TOP = 3
STEEP_RISE = 4.0
FORGOTTEN_AFTER = 60
"""Snapshots. A topic that drops out for fewer does not break out again."""
MOST_MOMENTS = 1000


class Breakouts:
    """A topic breaks out when it reaches the top three, or becomes the steepest riser, from nowhere."""

    def __init__(self) -> None:
        self.moments: list[Chapter] = []
        """In order of time."""
        self._last_prominent: dict[str, int] = {}
        self._snapshots = 0

    def add(self, time: float, snapshot: Snapshot, *, comparable: bool = True) -> bool:
        """Whether this is such a moment. It never is when the list changed for another reason than time."""
        prominent = {
            topic.key: (topic.topic, f"reached number {topic.rank}")
            for topic in snapshot.topics[:TOP]
            if topic.rank <= TOP
        }
        for riser in snapshot.rising[:1]:
            if riser.rise >= STEEP_RISE:
                prominent.setdefault(riser.key, (riser.topic, "rose fastest"))
        newcomer = next((key for key in prominent if key not in self._last_prominent), None)

        self._snapshots += 1
        self._last_prominent = {
            key: seen
            for key, seen in self._last_prominent.items()
            if self._snapshots - seen < FORGOTTEN_AFTER
        } | dict.fromkeys(prominent, self._snapshots)
        if newcomer is None or not comparable:
            return False
        index = bisect_left(self.moments, time, key=lambda moment: moment.time)
        if any(moment.topic == newcomer for moment in self.moments[max(index - 1, 0) : index + 1]):
            return False  # A replay is passing the same moment again.
        title, caption = prominent[newcomer]
        self.moments.insert(index, Chapter(time=time, title=title, caption=caption, topic=newcomer))
        if len(self.moments) > MOST_MOMENTS:
            # The one that follows its neighbour most closely, so that the whole span keeps its marks.
            gaps = [later.time - earlier.time for earlier, later in pairwise(self.moments)]
            del self.moments[gaps.index(min(gaps)) + 1]
        return True
