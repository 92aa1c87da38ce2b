"""Every attribute of a batch of posts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trendtop.core.attributes.device import APP, devices
from trendtop.core.attributes.given import given_path
from trendtop.core.attributes.language import languages
from trendtop.core.post import Account, Post, ValuePath
from trendtop.core.settings import Settings

INFERRED: dict[str, Callable[[Sequence[Post]], list[ValuePath]]] = {
    "language": languages,
    "device": devices,
}


@dataclass(frozen=True)
class Inferred:
    values: dict[str, list[ValuePath]]
    """One path for each post. An attribute that no post has may be absent."""
    evidence: list[tuple[int, str, ValuePath, float]]
    """Post (ascending), attribute, path and weight: what `settle_evidence` sums for each author."""
    word_scores: NDArray[np.float32] | None
    """A row for each post, when the lexica are in use: what `settle_words` sums for each author."""
    automated: list[bool]
    """Whether each post was sent by an app that is not an ordinary client."""


class Inference:
    def __init__(self, settings: Settings) -> None:
        self._off = frozenset(settings.without)

    def infer(self, posts: Sequence[Post]) -> Inferred:
        values = {name: infer(posts) for name, infer in INFERRED.items() if name not in self._off}
        for index, post in enumerate(posts):
            for name, value in (post.attributes or {}).items():
                if name not in self._off:
                    if name not in values:
                        values[name] = [()] * len(posts)
                    values[name][index] = given_path(name, value)
        return Inferred(values, [], None, [path[:1] == (APP,) for path in devices(posts)])

    def profile(self, account: Account) -> dict[str, ValuePath]:
        """What a profile says by itself, for one that is looked up after its posts."""
        return {}
