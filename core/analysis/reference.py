"""The data that an analysis uses beside the stream."""

from typing import NamedTuple, Protocol

import numpy as np

from trendtop.core.analysis.gather import FollowEdges
from trendtop.core.analysis.usual import Usual
from trendtop.core.model.population import Population
from trendtop.core.model.snapshot import Storyline


class EarlierDays(Protocol):
    """Remembers a stream's earlier days, as a store does. `now` is stream time."""

    def usual(self, now: float) -> Usual:
        """Return what is usual at this time of day."""

    def with_yesterday(self, storylines: list[Storyline], now: float) -> list[Storyline]:
        """Return storylines that say how they stand against this time yesterday, if that is known."""


class ReferenceData(NamedTuple):
    """What `--follows` and `--baseline` name, already read. It holds no path, so a cluster can be sent it."""

    follows: FollowEdges = np.zeros((0, 2), np.uint64)
    baseline: Population | None = None
    """Everyone in another capture, who replace the window as the background."""
    earlier_days: EarlierDays | None = None
