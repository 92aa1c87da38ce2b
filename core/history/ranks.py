"""The order in which topics are drawn, and how far each has moved."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from trendtop.core.history.courses import Courses
from trendtop.core.model.snapshot import Storyline, Topic

PATIENCE = 3
"""Frames for which a narrow lead must hold before two rows swap."""
CLEAR_LEAD = 3
"""Places. A lead or a move this wide is shown at once."""
MEMORY = 10
"""Frames back to the ranks that movement is measured from."""
MAX_TOPICS = 100_000


class Row(NamedTuple):
    """A topic or a storyline, as the console lists it."""

    topic: Topic
    rank: int
    """0 for a topic that is shown only because it is pinned or selected."""
    move: int | None = 0
    """Places gained; None for a newcomer."""
    storyline: Storyline | None = None
    """The storyline whose figures `topic` holds, if the row is a storyline's."""
    within: str = ""
    """The key of the storyline that this topic is listed under, if any."""


def rows_against(topics: Sequence[Topic], earlier: dict[str, int] | None) -> list[Row]:
    """Number the topics in the order given, and compare them with earlier ranks."""
    numbered = zip(topics, sorted(topic.rank for topic in topics), strict=True)
    if earlier is None:
        return [Row(topic, rank) for topic, rank in numbered]
    return [
        Row(topic, rank, earlier[topic.key] - rank if topic.key in earlier else None)
        for topic, rank in numbered
    ]


def ranks_of(topics: Sequence[Topic]) -> dict[str, int]:
    """Return each topic's rank by its key."""
    return {topic.key: topic.rank for topic in topics}


class SteadyRanks:
    """Keeps neighbours with near-equal scores from trading places at every refresh."""

    def __init__(self) -> None:
        self._frames = 0
        self._ranks: Courses[int] = Courses(MEMORY, MAX_TOPICS)
        self._shown: dict[str, int] = {}

    def update(self, topics: Sequence[Topic], *, advanced: bool, exact: bool) -> list[Row]:
        """Take a frame's topics, and return their rows.

        `advanced` says that stream time has passed since the last frame; `exact` asks for the true order.
        """
        if advanced or not self._frames:
            self._frames += 1
            for topic in topics:
                self._ranks.add(topic.key, self._frames, topic.rank)
        past: defaultdict[float, dict[str, int]] = defaultdict(dict)
        for topic in topics:
            for frame, rank in self._ranks.of(topic.key, self._frames - MEMORY + 1):
                past[frame][topic.key] = rank
        # When the whole list has turned over, as at full speed, "new" on every row would say nothing.
        alike = (past[frame] for frame in sorted(past) if 2 * len(past[frame]) >= len(topics))
        rows = rows_against(list(topics) if exact else self._steadied(topics), next(alike, None))
        self._shown = {row.topic.key: row.rank for row in rows}
        return rows

    def _steadied(self, topics: Sequence[Topic]) -> list[Topic]:
        by_key = {topic.key: topic for topic in topics}
        order: list[Topic] = []
        for key in dict.fromkeys([*self._shown, *by_key]):
            if topic := by_key.get(key):
                index = len(order)
                while index and self._overtakes(topic, order[index - 1]):
                    index -= 1
                order.insert(index, topic)
        return order

    def _overtakes(self, topic: Topic, above: Topic) -> bool:
        lead = above.rank - topic.rank
        if not 0 < lead < CLEAR_LEAD or self._leapt(topic) or self._leapt(above):
            return lead > 0
        ours, theirs = (
            dict(self._ranks.of(each.key, self._frames - PATIENCE + 1)) for each in (topic, above)
        )
        return all(ours[frame] < theirs[frame] for frame in ours.keys() & theirs.keys())

    def _leapt(self, topic: Topic) -> bool:
        return topic.key not in self._shown or abs(self._shown[topic.key] - topic.rank) >= CLEAR_LEAD
