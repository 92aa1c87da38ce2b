"""Copies from the window what the groups are found from, so that the window can move on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Mask
from trendtop.core.common.hashing import Keys
from trendtop.core.model.attributes import LANGUAGE
from trendtop.core.model.batch import ControlEvent
from trendtop.core.window.authors import original_keys
from trendtop.core.window.sliding import Window, value_column
from trendtop.core.window.slots import NO_SLOT


class InteractionColumns(NamedTuple):
    """Lists likes, reposts, replies, quotes and follows. Each array has shape (interactions,)."""

    actors: Keys
    targets: Keys
    posts: Keys
    """The post that was liked or reposted, or the reply or quote itself; 0 for a follow."""


class Writing(NamedTuple):
    """Tells what the authors posted. The first arrays have shape (posts,), and the rest (occurrences,)."""

    authors: Keys
    originals: Keys
    """The post's own key or, for a repost, its original's."""
    texts: Keys
    flags: NDArray[np.uint16]
    languages: NDArray[np.int32]
    """Indices into `language_codes`."""
    language_codes: list[str]
    """Sorted, so that the first is "", for unknown."""
    rows: NDArray[np.int64]
    """The post of each topic occurrence."""
    topics: Keys
    kinds: NDArray[np.uint8]


Copies = tuple[InteractionColumns, Writing]


def has_enough(window: Window) -> bool:
    """Tell whether an evicted window has enough interactions for groups to mean anything."""
    referring = np.count_nonzero(window.posts["origin_author"][window.posts["slot"] != NO_SLOT])
    count = int(referring) + len(window.follows) + len(window.likes)
    needed = THRESHOLDS.min_interactions_per_author * len(window.authors)
    return count >= max(THRESHOLDS.min_interactions, needed)


def interactions_in(window: Window) -> InteractionColumns:
    """Copy an evicted window's interactions. A like that was withdrawn has the actor 0."""
    posts, likes, follows = window.posts, window.likes, window.follows
    rows = np.flatnonzero((posts["origin_author"] != 0) & (posts["slot"] != NO_SLOT))
    made: Mask = follows["kind"] == ControlEvent.FOLLOW
    return InteractionColumns(
        np.concatenate([likes["key"], posts["author"][rows], follows["key"][made]]),
        np.concatenate([likes["other"], posts["origin_author"][rows], follows["other"][made]]),
        np.concatenate([likes["liked"], original_keys(window, rows), np.zeros(made.sum(), np.uint64)]),
    )


def writing_in(window: Window) -> Writing:
    """Copy an evicted window's posts and their topics."""
    posts, occurrences = window.posts, window.occurrences
    present = posts["slot"] != NO_SLOT
    rows, kept = np.flatnonzero(present), np.flatnonzero(occurrences["slot"] != NO_SLOT)
    codes, languages = np.array([""]), np.zeros(len(rows), np.int32)
    if hierarchy := window.hierarchies.get(LANGUAGE):
        codes, numbers = np.unique([path[0] if path else "" for path in hierarchy.paths], return_inverse=True)
        languages = numbers.astype(np.int32)[posts[value_column(LANGUAGE)][rows]]
    return Writing(
        authors=posts["author"][rows],
        originals=original_keys(window, rows),
        texts=posts["text"][rows],
        flags=posts["flags"][rows],
        languages=languages,
        language_codes=codes.tolist(),
        rows=(present.cumsum() - 1)[window.rows_of(kept)],
        topics=window.topics.keys[occurrences["slot"][kept]],
        kinds=occurrences["kind"][kept],
    )
