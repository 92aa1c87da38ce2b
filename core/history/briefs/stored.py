"""Makes a brief from a store's results."""

from contextlib import closing
from pathlib import Path

from trendtop.core.common.text import fold
from trendtop.core.history.briefs.writing import BriefWriter
from trendtop.core.model.brief import DEFAULT_ENTRIES, Brief
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import HeadlinePost
from trendtop.core.store.folder import read_manifest
from trendtop.core.store.results import Results

LEAD_SECONDS = 1800
"""The snapshots from this long before the start show which stories were already running."""
WANTED_SNAPSHOTS = 240
MAX_STEP_SECONDS = 600
"""However long the span, no story breaks and fades unseen between two snapshots that are so close."""


def brief_of_store(store: Path, settings: Settings, most: int = DEFAULT_ENTRIES) -> Brief:
    """Tell what happened in the settings' span of time, without what they mute.

    Raises `TrendtopError` if the store's results cannot be read.
    """
    (start, end), writer = settings.time_range, BriefWriter(settings.start)
    topics = {fold(prefix + name) for name in settings.mute for prefix in ("", "#", "$")}
    accounts = {fold(name.removeprefix("@")) for name in settings.mute_accounts}
    looks_up = read_manifest(store).looks_up

    def may_show(post: HeadlinePost) -> bool:
        return bool(post.handle or not looks_up) and not accounts & {fold(post.handle), fold(post.author_id)}

    with closing(Results(store)) as results:
        first, last = results.span() or (0.0, 0.0)
        step = min((min(last, end) - max(first, start)) / WANTED_SNAPSHOTS, MAX_STEP_SECONDS)
        for snapshot in results.snapshots(start - LEAD_SECONDS, end, every=step):
            # A storyline is known by its largest topic.
            snapshot.storylines = [each for each in snapshot.storylines if fold(each.topics[0]) not in topics]
            writer.add(snapshot)
    return writer.finish(most, may_show)
