"""The names nearest to one that no post has."""

from collections import Counter
from difflib import get_close_matches

import numpy as np

from trendtop.core.common.text import fold
from trendtop.core.model.batch import Batch, unpack_strings

REMEMBERED = 20_000
SUGGESTED = 4


class CommonNames:
    """Counts topics in bounded memory, by forgetting the rarer half whenever there are too many."""

    def __init__(self) -> None:
        self._posts: Counter[int] = Counter()
        self._names: dict[int, str] = {}

    def add(self, batch: Batch) -> None:
        keys, links, counts = np.unique(batch.topics["key"], return_index=True, return_counts=True)
        owners = np.ascontiguousarray(batch.topics["post"])
        places = links - np.searchsorted(owners, owners[links])
        self._posts.update(dict(zip(keys.tolist(), counts.tolist(), strict=True)))
        for key, post, place in zip(keys.tolist(), owners[links].tolist(), places.tolist(), strict=True):
            if key not in self._names:
                self._names[key] = unpack_strings(batch.strings[post]).topics[place]
        if len(self._names) > 2 * REMEMBERED:
            self._posts = Counter(dict(self._posts.most_common(REMEMBERED)))
            self._names = {key: self._names[key] for key in self._posts}

    def commonest(self) -> list[str]:
        return [self._names[key] for key, _ in self._posts.most_common(SUGGESTED)]

    def nearest(self, name: str) -> list[str]:
        """Those spelled most like it, then the commonest that contain it."""
        wanted = _bare(name)
        known: dict[str, str] = {}
        for key, _ in self._posts.most_common():
            known.setdefault(_bare(self._names[key]), self._names[key])
        alike = get_close_matches(wanted, known, SUGGESTED, cutoff=0.7)
        longer = [bare for bare in known if wanted and wanted in bare]
        return [known[bare] for bare in dict.fromkeys([*alike, *longer])][:SUGGESTED]


def _bare(name: str) -> str:
    return fold(name).lstrip("#$@").replace(" ", "")
