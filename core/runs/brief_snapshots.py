"""Takes the snapshots of saved input from which a brief is made."""

import threading
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from datetime import UTC, datetime, timedelta
from math import ceil
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from msgspec import Struct

from trendtop.core.common.callbacks import OnProgress, ignore
from trendtop.core.common.hashing import handle_key, key_of
from trendtop.core.engine import Engine
from trendtop.core.model.batch import Batch
from trendtop.core.model.settings import DEFAULT_WINDOW, Settings
from trendtop.core.model.snapshot import HeadlinePost, Snapshot, WindowSummary
from trendtop.core.runs.input_removals import InputRemovals
from trendtop.core.runs.input_span import has_pipe
from trendtop.core.runs.intervals import interval_snapshots
from trendtop.core.runs.saved_input import run_on_input
from trendtop.core.sources.estimates import Extent
from trendtop.core.sources.reading import Reading

Result = TypeVar("Result")
MayShow: TypeAlias = Callable[[HeadlinePost], bool]


class PaceThresholds(Struct, frozen=True):
    """Sets how often a capture is looked at, and how far back each look reaches. Times are in seconds."""

    every: float = 300.0
    """A turn in a fast story holds the headline for about this long."""
    intervals_in_window: int = 4
    """In a longer window, the first big post stays the headline while the story moves on."""
    min_intervals: int = 8
    """A capture too short for so many gets shorter ones, so that what breaks in it is seen to."""
    min_every: float = 30.0
    max_dense_span: float = 45 * 86_400.0
    """A longer capture is an archive, whose stories take days."""
    archive_intervals: int = 400
    min_new_posts: int = 3
    """An interval with fewer has nothing new to tell, and is not analysed."""
    interest_turnover: float = 0.4
    """The interest groups take most of the time, so they are kept until this share of the posts is new."""
    min_remembered_people: int = 5000
    """Storylines break against the earlier intervals of a window with so many, which has many subjects.

    A smaller one is often about one event, where every wave would break and crowd out how it ended.
    """


THRESHOLDS = PaceThresholds()


class Pace(NamedTuple):
    """Holds the seconds between snapshots, and the window of each."""

    every: float
    window: int | timedelta


def pace_for(extent: Extent | None) -> Pace:
    """Choose a pace for an input of this extent, or for a pipe."""
    every = usual = THRESHOLDS.every
    span = extent.last - extent.first if extent else 0
    if span > THRESHOLDS.max_dense_span:
        every = usual = ceil(span / THRESHOLDS.archive_intervals / 3600) * 3600
    elif extent and span < THRESHOLDS.min_intervals * every:
        every = max(span / THRESHOLDS.min_intervals // THRESHOLDS.min_every, 1) * THRESHOLDS.min_every
    reach = THRESHOLDS.intervals_in_window * usual
    is_busy = extent and extent.posts * reach > DEFAULT_WINDOW * max(span, reach)
    return Pace(every, DEFAULT_WINDOW if is_busy else timedelta(seconds=reach))


def run_for_brief(
    job: Callable[[Iterator[Snapshot], MayShow], Result],
    paths: Sequence[str],
    settings: Settings,
    *,
    on_progress: OnProgress = ignore,
    stopping: threading.Event | None = None,
    **options: Any,
) -> Result:
    """Give a job the input's snapshots, from one window before the settings' start, and return its result.

    The job also gets a test of whether a post has been withdrawn, which holds once the snapshots have ended.
    As in `run_on_input`, which takes the `options`, it is called again if a file proves to need sorting.
    """
    every, window = pace_for(_extent_of(paths, settings, on_progress))
    settings = settings.changed(window=settings.window or window)
    start, end = settings.time_range
    before = settings.span or THRESHOLDS.intervals_in_window * every
    earlier = datetime.fromtimestamp(max(start - before, 0), UTC) if settings.start else None

    def with_snapshots(engine: Engine, batches: Iterator[Batch]) -> Result:
        removals = InputRemovals(batches, end)

        def may_show(post: HeadlinePost) -> bool:
            keys = np.array([key_of(post.id)] * 2, np.uint64)
            writers = np.array([key_of(post.author_id), handle_key(post.handle)], np.uint64)
            return not removals.covers(keys, writers, np.full(2, post.time.timestamp())).any()

        brief_engine = _BriefEngine(engine.settings, engine.reference)
        return job(interval_snapshots(brief_engine, removals, every), may_show)

    reading = settings.changed(start=earlier, end=None)
    return run_on_input(with_snapshots, paths, reading, on_progress=on_progress, stopping=stopping, **options)


def _extent_of(paths: Sequence[str], settings: Settings, on_progress: OnProgress) -> Extent | None:
    """Estimate the span and the size of the input that the settings select; None for a pipe or no posts."""
    if has_pipe(paths):
        return None
    with Reading(paths, settings, on_progress=on_progress) as reading:
        first, last, posts = reading.first_time, reading.last_time, reading.estimated_posts
    return None if first is None or last is None else Extent(first, last, posts or 0)


class _BriefEngine(Engine):
    """Leaves out of its snapshots what a brief does not read: authorities, and intervals with no news."""

    _analysed_posts = 0
    _interest_turnover = THRESHOLDS.interest_turnover

    def snapshot(self, *, authorities: bool = False, search: str = "", top: int | None = None) -> Snapshot:
        """Return a snapshot, which says only when its window ends if few posts have come since the last."""
        counts = self.window.counts
        if (
            counts.posts >= self._analysed_posts + THRESHOLDS.min_new_posts
            or not self._analysed_posts
            or not len(self.window.posts)
        ):
            self._analysed_posts = counts.posts
            snapshot = super().snapshot(authorities=authorities, search=search, top=top)
            # A window that is short enough for headlines to move on is too short to tell a rise by itself.
            if snapshot.window.authors >= THRESHOLDS.min_remembered_people:
                self.remember_window()
            return snapshot
        end = datetime.fromtimestamp(self.window.posts["time"][-1], UTC)
        window = WindowSummary(posts=0, authors=0, start=end, end=end)
        return Snapshot(window=window, input=copy(counts), topics=[])
