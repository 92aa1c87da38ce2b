"""A store's slow chores, which run in a process of their own: its cache, its deletes and its age limit."""

import gc
import os
from itertools import takewhile
from math import inf
from multiprocessing.connection import Connection

from msgspec import Struct

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.settings import Settings
from trendtop.core.service.window_cache import WindowCache
from trendtop.core.store.erasure import erase_withdrawn
from trendtop.core.store.folder import MAX_PART_BYTES, Part, StorePlan, parts_in, size_of
from trendtop.core.store.ownership import remove_drafts
from trendtop.core.store.parts import index_of

MAX_BYTES_CACHED_AT_STOP = 3 * MAX_PART_BYTES
"""A cache that is further behind is deleted, since making it would hold the stop up."""


class UpkeepDone(Struct):
    """Says what a round of upkeep did."""

    withdrawn: list[int] = []
    """The keys of the posts and accounts whose deletes were carried out."""
    removed_lines: int = 0
    problem: str = ""


def keep_up(plan: StorePlan, settings: Settings, before: float = inf) -> UpkeepDone:
    """Do the chores for the parts whose number is under `before`. Without that, the store is stopping."""
    done = UpkeepDone()
    # The cache reads a part before its deleted posts go, so that a restart sees what the live run saw.
    cache, expired = WindowCache(plan.folder, settings), _expired(plan)
    try:
        if before == inf and size_of(*(part.path for part in cache.uncached())) > MAX_BYTES_CACHED_AT_STOP:
            cache.clear()
        else:
            cache.update(before, erase=before == inf)
            cache.drop(expired)
    except (OSError, TrendtopError) as error:
        cache.clear()
        done.problem = "" if isinstance(error, FileNotFoundError) else f"the cache was given up: {error}"
    try:
        for part in expired:
            part.remove()
        done.withdrawn, done.removed_lines = erase_withdrawn(plan.folder, before)
    except OSError as error:
        done.problem = f"deleted posts could not be removed yet: {error.strerror}"
    return done


def keep_up_in_child(
    _: Connection, replies: Connection, plan: StorePlan, settings: Settings, before: int, _lock: int
) -> None:
    """Run `keep_up` as a `ChildProcess`, and reply with what it did."""
    os.nice(5)
    gc.disable()
    replies.send(keep_up(plan, settings, before))


def finish_upkeep(plan: StorePlan, settings: Settings) -> UpkeepDone:
    """Leave no deleted post on the disk. Nothing else may be writing to the store."""
    remove_drafts(plan.folder)
    return keep_up(plan, settings)


def _expired(plan: StorePlan) -> list[Part]:
    """Return the oldest parts, as far as they lie wholly before what is to be kept."""
    sealed = {part: index.last for part in parts_in(plan.folder)[:-1] if (index := index_of(part))}
    horizon = max(sealed.values(), default=0) - plan.keep.total_seconds()
    return [*takewhile(lambda part: sealed[part] < horizon, sealed)]
