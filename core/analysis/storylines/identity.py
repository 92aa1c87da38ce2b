"""Gives storylines ids that last from one refresh to the next, as they grow, merge and split."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from trendtop.core.common.cache import LruCache
from trendtop.core.common.hashing import key_of

MAX_MERGED_IDS = 10_000
"""So many ids of storylines that merged into others still lead to those."""
BREAKING_WEIGHT = 5
"""In a merge, a breaking storyline counts as so many times its size. With a new id it would alert again."""
_ALPHABET = "0123456789bcdfghjklmnpqrstvwxz"
"""Without vowels, an id spells no word."""
_ID_CHARS = 6


@dataclass
class Identity:
    """Holds what is remembered of one storyline."""

    id: str
    broke: float | None = None
    """When it last broke, in Unix seconds."""
    breaking: bool = False
    headline: int = 0
    """The key of the text of its last headline."""


class Identities:
    """Matches each refresh's storylines with the previous one's, by the authors of their common topics."""

    def __init__(self) -> None:
        self._id_of_topic: dict[int, str] = {}
        self._current: dict[str, Identity] = {}
        self._merged_into: LruCache[str] = LruCache(MAX_MERGED_IDS)

    def follow_aliases(self, keys: list[int], row_of: Callable[[int], int | None]) -> None:
        """Pass the id of each topic that has become an alias to its row, which is an index into `keys`."""
        for key in sorted(self._id_of_topic.keys() - keys):
            if (row := row_of(key)) is not None:
                self._id_of_topic.setdefault(keys[row], self._id_of_topic[key])

    def assign(self, storylines: list[list[int]], keys: list[int], authors: list[int]) -> list[Identity]:
        """Return an identity for each storyline, given as indices into `keys` and `authors`, largest first.

        In a merge the larger part's id lasts, and in a split the larger part keeps it. A new id is made from
        the key of the largest topic, so it is the same on every run.
        """
        weights = {key: BREAKING_WEIGHT if each.breaking else 1 for key, each in self._current.items()}
        overlaps: Counter[tuple[int, str]] = Counter()
        for index, topics in enumerate(storylines):
            for topic in topics:
                if earlier := self._id_of_topic.get(keys[topic]):
                    overlaps[index, earlier] += authors[topic] * weights[earlier]
        found: dict[int, Identity] = {}
        unclaimed, current = self._current, {}
        for (index, earlier), _ in overlaps.most_common():
            if index not in found and earlier in unclaimed:
                found[index] = current[earlier] = unclaimed.pop(earlier)
        for (index, earlier), _ in overlaps.most_common() if unclaimed else ():
            if unclaimed.pop(earlier, None):
                self._merged_into.put(earlier, found[index].id)
        for index, topics in enumerate(storylines):
            if index not in found:
                ids = (new_id(keys[topics[0]] + attempt) for attempt in count())
                found[index] = identity = Identity(next(each for each in ids if each not in current))
                current[identity.id] = identity
        self._current = current
        self._id_of_topic = {keys[topic]: found[index].id for index in found for topic in storylines[index]}
        return [found[index] for index in range(len(storylines))]

    def successor(self, storyline_id: str) -> str:
        """Return the id that a storyline goes by now, which is another if it has merged."""
        seen = set()
        while storyline_id not in self._current and storyline_id not in seen:
            seen.add(storyline_id)
            storyline_id = self._merged_into.get(storyline_id) or storyline_id
        return storyline_id


def new_id(topic_key: int) -> str:
    """Make a short id from a topic's key."""
    number, base = key_of(str(topic_key)), len(_ALPHABET)
    return "".join(_ALPHABET[number // base**digit % base] for digit in range(_ID_CHARS))
