"""How sure a share is."""

import math

Z_95 = 1.959964


def wilson(share: float, known: int) -> tuple[float, float]:
    """The 95% score interval of Wilson (1927), which stays sensible at 0, at 1 and for few people."""
    if not known:
        return 0.0, 1.0
    padding = Z_95**2 / known
    centre = (share + padding / 2) / (1 + padding)
    radius = math.sqrt(padding * share * (1 - share) + padding**2 / 4) / (1 + padding)
    return max(0.0, min(share, centre - radius)), min(1.0, max(share, centre + radius))
