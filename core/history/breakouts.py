"""The moments at which topics broke out, which the console marks on its timeline."""

from bisect import bisect_left
from itertools import pairwise

from msgspec import Struct

from trendtop.core.history.courses import Courses
from trendtop.core.model.messages import Chapter
from trendtop.core.model.snapshot import Snapshot


class BreakoutThresholds(Struct, frozen=True):
    """What counts as breaking out."""

    max_rank: int = 3
    """The rows that an operator reads first."""
    min_rise: float = 4.0
    """Some topic always rises fastest; it is news only if the rise is steep."""
    min_absence: int = 60
    """Snapshots. A topic that hovers around third place must not break out again and again."""


THRESHOLDS = BreakoutThresholds()
MAX_MOMENTS = 1000


class Breakouts:
    """Finds when a topic reaches the top three, or becomes the steepest riser, from nowhere."""

    def __init__(self) -> None:
        self.moments: list[Chapter] = []
        """In order of time."""
        self._prominent: Courses[None] = Courses(max_keys=MAX_MOMENTS)
        self._snapshots = 0

    def add(self, time: float, snapshot: Snapshot, *, comparable: bool = True) -> bool:
        """Take the next snapshot, and return whether it is such a moment.

        It never is unless `comparable`, which says that only time has changed the list since the last one.
        """
        prominent = {
            topic.key: (topic.topic, f"reached number {topic.rank}")
            for topic in snapshot.topics
            if topic.rank <= THRESHOLDS.max_rank
        }
        for riser in snapshot.rising[:1]:
            if riser.rise >= THRESHOLDS.min_rise:
                prominent.setdefault(riser.key, (riser.topic, "rose fastest"))
        self._snapshots += 1
        since = self._snapshots - THRESHOLDS.min_absence
        newcomer = next((key for key in prominent if not self._prominent.of(key, since)), None)
        for key in prominent:
            self._prominent.add(key, self._snapshots, None)
        if newcomer is None or not comparable:
            return False
        index = bisect_left(self.moments, time, key=lambda moment: moment.time)
        if any(moment.topic == newcomer for moment in self.moments[max(index - 1, 0) : index + 1]):
            return False  # A replay is passing the same moment again.
        title, caption = prominent[newcomer]
        self.moments.insert(index, Chapter(time=time, title=title, caption=caption, topic=newcomer))
        if len(self.moments) > MAX_MOMENTS:
            # The one that follows its neighbour most closely, so that the whole span keeps its marks.
            gaps = [later.time - earlier.time for earlier, later in pairwise(self.moments)]
            del self.moments[gaps.index(min(gaps)) + 1]
        return True
