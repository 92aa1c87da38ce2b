"""The order in which topics are drawn, and how far each has moved."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from trendtop.core.model.snapshot import Topic

PATIENCE = 3
"""Frames for which a narrow lead must hold before two rows swap."""
CLEAR_LEAD = 3
"""Places. A lead or a move this wide is shown at once."""
MEMORY = 10
"""Frames back to the ranks that movement is measured from."""


class Row(NamedTuple):
    topic: Topic
    rank: int
    """0 for a topic that is shown only because it is pinned or selected."""
    move: int | None = 0
    """Places gained; None for a newcomer."""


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
    return {topic.key: topic.rank for topic in topics}


class SteadyRanks:
    """Keeps neighbours with near-equal scores from trading places at every refresh."""

    def __init__(self) -> None:
        self._past: deque[dict[str, int]] = deque(maxlen=MEMORY)
        self._shown: dict[str, int] = {}

    def update(self, topics: Sequence[Topic], *, advanced: bool, exact: bool) -> list[Row]:
        """`advanced` says that stream time has passed; `exact` asks for the true order."""
        if advanced or not self._past:
            self._past.append(ranks_of(topics))
        order = list(topics) if exact else self._steadied(topics)
        # When the whole list has turned over, as at full speed, "new" on every row would say nothing.
        alike = (
            ranks for ranks in self._past if 2 * sum(topic.key in ranks for topic in topics) >= len(topics)
        )
        rows = rows_against(order, next(alike, None))
        self._shown = {row.topic.key: row.rank for row in rows}
        return rows

    def _steadied(self, topics: Sequence[Topic]) -> list[Topic]:
        by_key = {topic.key: topic for topic in topics}
        order: list[Topic] = []
        for key in dict.fromkeys([*self._shown, *by_key]):
            if topic := by_key.get(key):
                place = len(order)
                while place and self._overtakes(topic, order[place - 1]):
                    place -= 1
                order.insert(place, topic)
        return order

    def _overtakes(self, topic: Topic, above: Topic) -> bool:
        lead = above.rank - topic.rank
        if not 0 < lead < CLEAR_LEAD or self._leapt(topic) or self._leapt(above):
            return lead > 0
        recent = [
            ranks for ranks in list(self._past)[-PATIENCE:] if topic.key in ranks and above.key in ranks
        ]
        return all(ranks[topic.key] < ranks[above.key] for ranks in recent)

    def _leapt(self, topic: Topic) -> bool:
        return topic.key not in self._shown or abs(self._shown[topic.key] - topic.rank) >= CLEAR_LEAD
