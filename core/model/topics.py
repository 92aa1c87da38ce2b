"""The kinds of topic, and the keys by which topics are counted."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np

from trendtop.core.common.hashing import Keys, key_of
from trendtop.core.common.text import clean, fold

MAX_TOPIC_CHARS = 280


class TopicKind(IntEnum):
    """In order of preference, when one of several near-identical topics must name them all."""

    TAG = 0
    GIVEN = 1
    LINK = 2
    ENTITY = 3


def topic_key(name: str) -> int:
    return key_of(fold(" ".join(name.split())))


def keys_meant_by(name: str) -> list[int]:
    """The topics that a user may mean: without a sigil, a name stands for its tags too."""
    name = name.strip()
    return [topic_key(sigil + name) for sigil in ([""] if name.startswith(("#", "$")) else ["", "#", "$"])]


def keys_meant(names: Iterable[str]) -> Keys:
    return np.array([key for name in names for key in keys_meant_by(name)], np.uint64)


def topic_name(spelled: str) -> str:
    """Tidy a name that a user or a source gave into the spelling under which it is listed."""
    return (" ".join(clean(spelled).split()) or "?")[:MAX_TOPIC_CHARS].rstrip()
