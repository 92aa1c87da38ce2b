"""The moments at which storylines or topics broke out, which the console marks on its timeline."""

from bisect import bisect_left
from itertools import pairwise

from msgspec import Struct

from trendtop.core.history.courses import Courses
from trendtop.core.history.storylines import as_topic
from trendtop.core.model.messages import Chapter
from trendtop.core.model.snapshot import Snapshot, storyline_key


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
    """Finds when a storyline starts breaking, or reaches the top three from nowhere.

    In snapshots without storylines, it finds when a topic does the latter, or becomes the steepest riser.
    """

    def __init__(self) -> None:
        self.moments: list[Chapter] = []
        """In order of time."""
        self._prominent: Courses[None] = Courses(max_keys=MAX_MOMENTS)
        self._snapshots = 0

    def add(self, time: float, snapshot: Snapshot, *, comparable: bool = True) -> bool:
        """Take the next snapshot, and return whether it is such a moment.

        It never is unless `comparable`, which says that only time has changed the list since the last one.
        """
        prominent = _prominent(snapshot)
        self._snapshots += 1
        since = self._snapshots - THRESHOLDS.min_absence
        newcomer = next((reason for reason in prominent if not self._prominent.of(reason, since)), None)
        for reason in prominent:
            self._prominent.add(reason, self._snapshots, None)
        if newcomer is None or not comparable:
            return False
        index = bisect_left(self.moments, time, key=lambda moment: moment.time)
        (key, breaking), (title, caption) = newcomer, prominent[newcomer]
        neighbours = self.moments[max(index - 1, 0) : index + 1]
        if any(moment.topic == key and (caption == moment.caption or not breaking) for moment in neighbours):
            return False  # A replay is passing the same moment again.
        self.moments.insert(index, Chapter(time=time, title=title, caption=caption, topic=key))
        if len(self.moments) > MAX_MOMENTS:
            # The one that follows its neighbour most closely, so that the whole span keeps its marks.
            gaps = [later.time - earlier.time for earlier, later in pairwise(self.moments)]
            del self.moments[gaps.index(min(gaps)) + 1]
        return True


def _prominent(snapshot: Snapshot) -> dict[tuple[str, bool], tuple[str, str]]:
    """Return the title and caption of what stands out, by its key and whether that is for breaking."""
    breaking = [storyline for storyline in snapshot.storylines if storyline.breaking]
    found = {(storyline_key(each.id), True): (each.title, "started breaking") for each in breaking}
    for topic in [*map(as_topic, snapshot.storylines)] or snapshot.topics:
        if topic.rank <= THRESHOLDS.max_rank:
            found[topic.key, False] = (topic.topic, f"reached number {topic.rank}")
    for riser in [] if snapshot.storylines else snapshot.rising[:1]:
        if riser.rise >= THRESHOLDS.min_rise:
            found.setdefault((riser.key, False), (riser.topic, "rose fastest"))
    return found
