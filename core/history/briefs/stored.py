"""Makes a brief from results that have been kept: a store's, or a console's frames."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from trendtop.core.common.text import fold
from trendtop.core.history.briefs.writing import BriefWriter
from trendtop.core.history.frames import History
from trendtop.core.model.brief import DEFAULT_ENTRIES, Brief
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import HeadlinePost, Snapshot
from trendtop.core.store.folder import read_manifest
from trendtop.core.store.results import Results

LEAD_SECONDS = 1800
"""The snapshots from this long before the start show which stories were already running."""
WANTED_SNAPSHOTS = 160
MAX_STEP_SECONDS = 600
"""However long the span, no story breaks and fades unseen between two snapshots that are so close."""


def brief_of_store(store: Path, settings: Settings, most: int = DEFAULT_ENTRIES) -> Brief:
    """Tell what happened in the settings' span of time, without what they mute.

    Raises `TrendtopError` if the store's results cannot be read.
    """
    (start, end), looks_up = settings.time_range, read_manifest(store).looks_up
    with closing(Results(store)) as results:
        first, last = results.span() or (0.0, 0.0)
        step = min((min(last, end) - max(first, start)) / WANTED_SNAPSHOTS, MAX_STEP_SECONDS)
        snapshots = results.snapshots(start - LEAD_SECONDS, end, every=step)
        return _brief_of(snapshots, settings, most, needs_handle=looks_up)


def brief_of_history(history: History, settings: Settings, end: float) -> Brief:
    """Tell what a console's frames show, from the settings' start up to a stream time."""
    times = [time for time in history.times if settings.time_range[0] - LEAD_SECONDS <= time <= end]
    chosen = reversed(times[:: -(len(times) // WANTED_SNAPSHOTS + 1)])
    return _brief_of((history.at(time).snapshot for time in chosen), settings, DEFAULT_ENTRIES)


def _brief_of(
    snapshots: Iterable[Snapshot], settings: Settings, most: int, *, needs_handle: bool = False
) -> Brief:
    topics = {fold(prefix + name) for name in settings.mute for prefix in ("", "#", "$")}
    accounts = {fold(name.removeprefix("@")) for name in settings.mute_accounts}

    def may_show(post: HeadlinePost) -> bool:
        # Until a look-up gives an account its handle, nobody knows whether its posts may be shown.
        is_cleared = bool(post.handle) or not needs_handle
        return is_cleared and not accounts & {fold(post.handle), fold(post.author_id)}

    writer = BriefWriter(settings.start)
    for snapshot in snapshots:
        # A storyline is known by its largest topic.
        snapshot.storylines = [each for each in snapshot.storylines if fold(each.topics[0]) not in topics]
        writer.add(snapshot)
    return writer.finish(most, may_show)
