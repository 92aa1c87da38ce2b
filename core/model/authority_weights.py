"""Names the features that rank authorities, and gives their weights.

It does not import NumPy, so that a command can check `--weight` at once.
"""

import math
from collections.abc import Iterable

from trendtop.core.common.errors import SettingsError

DEFAULT_WEIGHTS = {
    "topical_signal": 3.7,
    "signal_strength": 0.1,
    "non_chat_signal": 0.1,
    "repost_impact": 2.2,
    "mention_impact": 1.2,
    "information_diffusion": 0.1,
    "network_score": 0.1,
    "link_rate": 0.5,
    "hashtag_rate": 0.8,
    "self_similarity": 1.3,
}
"""These are fitted on planted experts by `python -m benchmarks.authority_weights`. Only ratios matter."""
FEATURES = tuple(DEFAULT_WEIGHTS)


def resolve_weights(changed: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Return every feature's weight, in the order of `FEATURES`, given the (name, weight) pairs to change.

    Raises `SettingsError` for an unknown name, for a weight that is negative or not finite, and if
    every weight is 0.
    """
    weights = dict(DEFAULT_WEIGHTS)
    for spelling, weight in changed:
        name = spelling.strip().lower().replace("-", "_").replace(" ", "_").replace("retweet", "repost")
        if name not in weights:
            raise SettingsError(f"no feature is called {spelling!r}; weigh one of {', '.join(FEATURES)}")
        if not 0 <= weight < math.inf:
            raise SettingsError(f"the weight of {name} is {weight:g}; give a number from 0 up")
        weights[name] = weight
    if not any(weights.values()):
        raise SettingsError("every feature's weight is 0; give at least one a weight above 0")
    return weights
