"""Keeps a console's brief, and remembers up to when this user has watched each store."""

import time
from contextlib import suppress
from math import inf
from pathlib import Path

import msgspec

from trendtop.core.common.files import atomic_write
from trendtop.core.common.folders import data_folder
from trendtop.core.common.text import key_of
from trendtop.core.model.brief import Brief
from trendtop.core.model.messages import Status
from trendtop.core.wording.numerals import length

MIN_ABSENCE_SECONDS = 600
"""After a shorter absence, the list itself still shows what has happened."""
SAVE_SECONDS = 20
"""A lost connection gives no warning, so the time on show is saved this often."""


class Briefing:
    """Holds the brief on show, and the offer of one to a user who has been away from a store."""

    def __init__(self) -> None:
        self.away_since: float | None = None
        """The stream time that this user last saw, if that is long ago."""
        self.is_offered = False
        self.keys: set[int] = set()
        """Those of the quoted posts and of their authors, as in `Removed`."""
        self._store, self._clock, self._saved_at = "", 0.0, -inf

    def accept(self, status: Status) -> str:
        """Take the newest status. Return the offer of a brief if it is the moment for one, or else ""."""
        if not (status.store and status.clock):
            return ""
        is_first, self._clock = not self._store, max(self._clock, status.clock)
        if is_first:
            self._store = str(Path(status.store).resolve())
            seen = _last_looks().get(self._store)
            if seen and self._clock - seen >= MIN_ABSENCE_SECONDS:
                self.away_since, self.is_offered = seen, True
        if time.monotonic() >= self._saved_at + SAVE_SECONDS:
            self.save()
        if is_first and self.away_since:
            away = length(self._clock - self.away_since)
            return f"You last looked {away} ago: b tells what has happened since"
        return ""

    def save(self) -> None:
        """Note the latest time seen. If that cannot be written, the next brief only starts earlier."""
        self._saved_at = time.monotonic()
        if self._store and (looks := _last_looks()).get(self._store, 0) < self._clock:
            with suppress(OSError):
                _path().parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(_path(), mode=0o600) as file:
                    file.write(msgspec.json.encode(looks | {self._store: self._clock}))

    def show(self, brief: Brief) -> None:
        """Note which posts a brief quotes, so that their removal is heard of."""
        self.is_offered = False
        self.keys = {key_of(name) for entry in brief.entries for name in (entry.id, entry.author_id)}


def _path() -> Path:
    return data_folder() / "last_looked.json"


def _last_looks() -> dict[str, float]:
    try:
        return msgspec.json.decode(_path().read_bytes(), type=dict[str, float])
    except (OSError, msgspec.DecodeError):
        return {}
