"""The data that an analysis uses beside the stream."""

from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.gather import FollowEdges
from trendtop.core.model.population import Population


class ReferenceData(NamedTuple):
    """What `--follows` and `--baseline` name, already read. It holds no path, so a cluster can be sent it."""

    follows: FollowEdges = np.zeros((0, 2), np.uint64)
    baseline: Population | None = None
    """Everyone in another capture, who replace the window as the background."""
