"""Notices the parts that are missing from a rotated recording."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from trendtop.core.formats.networks.recording import first_part, part_number
from trendtop.core.model.batch import Batch
from trendtop.core.model.clock import plausible_range
from trendtop.core.model.events import Gap
from trendtop.core.sources.notes import Notes
from trendtop.core.store.folder import is_store


class MissingParts:
    """Watches one recording's batches go by, and gives a note and a `Gap` wherever parts are skipped."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._part: int | None = None
        self._latest: Batch | None = None
        """The latest batch that had posts."""
        self._is_in_gap = False

    def marked(self, name: str, batch: Batch) -> Batch:
        """Return the next batch, which is from the file `name`, with the gap that it ends, if any.

        Nothing tells when a missing first part began, so that gap has no length.
        """
        path = Path(name)
        part = part_number(path)
        if self._part is None:
            # To name only the later parts of a whole recording is a choice, and a store drops its oldest.
            self._part = part if first_part(path).exists() or is_store(path.parent.parent) else 0
        if part > self._part + 1:
            first, last = self._part + 1, part - 1
            which = f"part {last} is" if first == last else f"parts {first} to {last} are"
            self._notes.tell(f"{first_part(path)}: {which} missing, so the recording has a gap")
            self._is_in_gap = True
        self._part = part
        if not len(batch):
            return batch
        if self._is_in_gap:
            end = plausible_range(batch.times)[0]
            start = min(plausible_range(self._latest.times)[1], end) if self._latest else end
            gap = Gap(datetime.fromtimestamp(start, UTC), datetime.fromtimestamp(end, UTC), "missing part")
            batch = replace(batch, gaps=[gap, *batch.gaps])
        self._latest, self._is_in_gap = batch, False
        return batch
