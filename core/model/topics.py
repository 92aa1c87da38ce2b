"""Defines the kinds of topic, and turns topic names into the keys by which they are counted."""

from collections.abc import Iterable
from enum import IntEnum
from typing import TYPE_CHECKING

from trendtop.core.common.text import clean, fold, key_of

if TYPE_CHECKING:
    from trendtop.core.common.hashing import Keys

MAX_TOPIC_CHARS = 280
"""Longer names are cut to this length."""


class TopicKind(IntEnum):
    """Says where a topic came from. Of aliases with equally many authors, the lowest kind names the row."""

    TAG = 0
    GIVEN = 1
    """Named by the source or the user, not found in the text."""
    LINK = 2
    ENTITY = 3


def topic_key(name: str) -> int:
    """Return a topic's key, which ignores case, Unicode form and extra white space."""
    return key_of(fold(" ".join(name.split())))


def keys_meant(names: Iterable[str]) -> "Keys":
    """Return the keys of the topics that a user may mean: "x" stands for "x", "#x" and "$x", in order."""
    import numpy as np  # The command line and the console read names too, and start without it.

    keys: list[int] = []
    for name in map(str.strip, names):
        keys += map(topic_key, [name] if name.startswith(("#", "$")) else [name, "#" + name, "$" + name])
    return np.array(keys, np.uint64)


def topic_name(spelled: str) -> str:
    """Tidy a name that a user or a source gave into the spelling under which it is listed."""
    return (" ".join(clean(spelled).split()) or "?")[:MAX_TOPIC_CHARS].rstrip()
