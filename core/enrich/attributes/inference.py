"""Infers every attribute of a batch of posts. The result for a post depends on that post alone."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trendtop.core.enrich.attributes.age import ages
from trendtop.core.enrich.attributes.device import APP, devices
from trendtop.core.enrich.attributes.gender import genders
from trendtop.core.enrich.attributes.given import given_path
from trendtop.core.enrich.attributes.language import languages
from trendtop.core.enrich.attributes.leanings import Evidence, Leanings
from trendtop.core.enrich.attributes.lexica import Lexica, lexica_folder
from trendtop.core.enrich.attributes.location import locations
from trendtop.core.enrich.attributes.sentiment import sentiments
from trendtop.core.enrich.texts import BatchTexts
from trendtop.core.model.events import Account, Post, ValuePath
from trendtop.core.model.settings import Settings

INFERRED: dict[str, Callable[[Sequence[Post]], list[ValuePath]]] = {
    "location": locations,
    "language": languages,
    "gender": genders,
    "age": ages,
    "device": devices,
    "sentiment": sentiments,
}
"""One post is enough for these. Politics and the sports build up over several: see `leanings.py`."""


class InferredAttributes(NamedTuple):
    """Holds what was inferred from a batch of posts."""

    values: dict[str, list[ValuePath]]
    """For each attribute, one path for each post. An attribute that no post has may be absent."""
    evidence: list[Evidence]
    """The posts' leanings, in the order of the posts. The window sums them for each author."""
    word_scores: NDArray[np.float32] | None
    """The result of `Lexica.scores`, of shape (posts, 3); None unless the lexica are in use."""
    automated: list[bool]
    """Whether each post was sent by an app that is not an ordinary client."""


class Inference:
    """Infers the attributes that the settings leave on, using the user's tables and lexica if there are any.

    Creating one raises `TrendtopError` if a table or a lexicon cannot be read.
    """

    def __init__(self, settings: Settings) -> None:
        self._off = frozenset(name.strip().lower() for name in settings.without)
        self._inferred = {name: infer for name, infer in INFERRED.items() if name not in self._off}
        accounts, self._profiles = [], {}
        if settings.accounts or settings.profiles:
            # The table reader is slow to import, and seldom needed.
            from trendtop.core.enrich.attributes.user_tables import read_accounts, read_profiles

            accounts = read_accounts(settings.accounts, settings.encoding)
            self._profiles = read_profiles(settings.profiles, settings.encoding)
        self.leanings = Leanings(accounts, self._off)
        folder = lexica_folder(settings.lexica)
        self._lexica = Lexica(folder, self._off) if folder and not self._off >= {"age", "gender"} else None

    def infer(self, posts: Sequence[Post], texts: BatchTexts | None = None) -> InferredAttributes:
        """Return the attributes of the posts, given their `texts` if those are read already.

        A value that the input or the user gives replaces inference.
        """
        values: dict[str, list[ValuePath]] = defaultdict(lambda: [()] * len(posts))
        for name, infer in self._inferred.items():
            values[name] = sentiments(posts, texts) if infer is sentiments else infer(posts)
        automated = [path[0] == APP if path else False for path in values.get("device") or devices(posts)]
        for index, post in enumerate(posts):
            if post.attributes or self._profiles:
                for name, path in self._given(post).items():
                    if name.lower() not in self._off:
                        values[name][index] = path
        scores = self._lexica.scores(posts) if self._lexica else None
        return InferredAttributes(dict(values), self.leanings.evidence(posts), scores, automated)

    def profiles(self, accounts: Sequence[Account]) -> list[dict[str, ValuePath]]:
        """Return the attributes that each account's profile shows, without any of its posts."""
        values = self.infer([Post("", 0.0, account) for account in accounts]).values if accounts else {}
        return [
            {name: paths[at] for name, paths in values.items() if paths[at]} for at in range(len(accounts))
        ]

    def _given(self, post: Post) -> dict[str, ValuePath]:
        """Return the values that the user's profiles give the author, overridden by the post's own."""
        author, profiles = post.author, self._profiles
        given = dict(profiles.get(author.id.lower()) or profiles.get(author.handle.lower()) or {})
        for name, value in (post.attributes or {}).items():
            given[name] = given_path(name, value)
        return given
