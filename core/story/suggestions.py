"""Suggests topics to a user who asked for one that no post has."""

from collections import Counter
from difflib import get_close_matches

import numpy as np

from trendtop.core.common.text import fold
from trendtop.core.model.batch import Batch, unpack_strings

MAX_NAMES = 20_000
"""How many of the commonest names are kept whenever twice as many have gathered."""
MAX_SUGGESTIONS = 4


class CommonNames:
    """Counts topics in bounded memory, by forgetting the rarer half whenever there are too many."""

    def __init__(self) -> None:
        self._posts: Counter[int] = Counter()
        self._names: dict[int, str] = {}

    def add(self, batch: Batch) -> None:
        """Count the topics of a batch's posts."""
        keys, links, counts = np.unique(batch.topics["key"], return_index=True, return_counts=True)
        owners = np.ascontiguousarray(batch.topics["post"])
        indices = links - np.searchsorted(owners, owners[links])
        self._posts.update(dict(zip(keys.tolist(), counts.tolist(), strict=True)))
        for key, post, index in zip(keys.tolist(), owners[links].tolist(), indices.tolist(), strict=True):
            if key not in self._names:
                self._names[key] = unpack_strings(batch.strings[post]).topics[index]
        if len(self._names) > 2 * MAX_NAMES:
            self._posts = Counter(dict(self._posts.most_common(MAX_NAMES)))
            self._names = {key: self._names[key] for key in self._posts}

    def not_found(self, name: str) -> str:
        """Word the error for a missing topic: with names like it or, if there are none, the commonest."""
        problem, wanted = f"no post has the topic {name}", _bare(name)
        names = [self._names[key] for key, _ in self._posts.most_common()]
        known: dict[str, str] = {}
        for spelling in names:
            known.setdefault(_bare(spelling), spelling)
        alike = get_close_matches(wanted, known, MAX_SUGGESTIONS, cutoff=0.7)
        longer = [bare for bare in known if wanted and wanted in bare]
        if nearest := [known[bare] for bare in dict.fromkeys([*alike, *longer])][:MAX_SUGGESTIONS]:
            return f"{problem}; did you mean {', '.join(nearest)}? Any phrase becomes a topic with --track"
        commonest = f" (the commonest are {', '.join(names[:MAX_SUGGESTIONS])})" if names else ""
        return f"{problem}{commonest}; to search the texts for it, add it with --track"


def _bare(name: str) -> str:
    return fold(name).lstrip("#$@").replace(" ", "")
