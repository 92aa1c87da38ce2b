"""Tells when saved input ends, before it is read."""

import os
from collections.abc import Sequence
from pathlib import Path

from trendtop.core.common.callbacks import OnProgress, ignore
from trendtop.core.model.settings import Settings
from trendtop.core.store.folder import is_store
from trendtop.core.store.parts import last_time


def has_pipe(paths: Sequence[str | os.PathLike[str]]) -> bool:
    """Tell whether any path can be read only once."""
    given = map(Path, paths)
    return any(
        str(path) == "-" or (path.exists() and not (path.is_file() or path.is_dir())) for path in given
    )


def end_of(paths: Sequence[str], settings: Settings, on_progress: OnProgress = ignore) -> float | None:
    """Return the time of the last post in files, folders and stores, or None if they have none."""
    stores = [path for path in paths if is_store(Path(path))]
    ends = [last_time(Path(store)) for store in stores]
    if files := [path for path in paths if path not in stores]:
        from trendtop.core.sources.reading import Reading  # A store's brief is ready before this would load.

        with Reading(files, settings.changed(start=None, end=None), on_progress=on_progress) as reading:
            ends.append(reading.find_last_time())
    return max((end for end in ends if end is not None), default=None)
