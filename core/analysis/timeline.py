"""Post times as charts show them."""

from datetime import UTC, datetime

import numpy as np

from trendtop.core.common.arrays import Floats


def moment(time: float) -> datetime:
    return datetime.fromtimestamp(time, UTC)


def charted_span(times: Floats, clock: float) -> tuple[float, float]:
    """From the first post to the last, unless a few that are dated far back would squash the rest."""
    if not len(times):
        return 0.0, 0.0
    earliest, end = float(times.min()), min(clock, float(times.max()))
    sample = np.sort(times[:: len(times) // 2000 + 1])
    early = float(sample[-(-len(sample) // 100)] if len(sample) > 1 else earliest)
    return (earliest if early - earliest <= end - early or early >= end else early), end


def volume(times: Floats, start: float, end: float, spans: int) -> list[int]:
    """Posts in equal spans; those outside count in the nearest."""
    places = ((times - start) * (spans / (end - start or 1))).clip(0, spans - 1)
    counts: list[int] = np.bincount(places.astype(np.int64), minlength=spans).tolist()
    return counts
