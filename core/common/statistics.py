"""Measures how sure an observed share is."""

import math

Z_95 = 1.959964
"""The standard normal quantile that leaves 2.5% in each tail."""


def wilson(share: float, known: int) -> tuple[float, float]:
    """Return the bounds of the 95% interval of a `share` (0 to 1) that was observed among `known` people.

    It is the score interval of Wilson (1927), which stays sensible at 0, at 1 and for few people.
    With nobody known, it is (0, 1).
    """
    if not known:
        return 0.0, 1.0
    padding = Z_95**2 / known
    centre = (share + padding / 2) / (1 + padding)
    radius = math.sqrt(padding * share * (1 - share) + padding**2 / 4) / (1 + padding)
    return max(0.0, min(share, centre - radius)), min(1.0, max(share, centre + radius))
