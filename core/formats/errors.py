"""Holds the errors that readers raise, and helpers that word their messages."""

from collections.abc import Sequence

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.text import clean
from trendtop.core.model.events import Event


class NoPosts(TrendtopError):
    """Raised when a file holds no posts. Inside a folder or an archive it is skipped with a note."""


class TooLong(TrendtopError):
    """Raised for a record past the size limit, where reading cannot go on. The catcher names the file."""


class PartlyBad(ValueError):
    """Raised for a page of posts of which some are bad: `events` has the good, `reasons` one for each bad."""

    def __init__(self, events: Sequence[Event], reasons: Sequence[str]) -> None:
        super().__init__(reasons[0])
        self.events, self.reasons = events, reasons


def listed(names: Sequence[str]) -> str:
    """Join the first of a file's column names, for a one-line message."""
    shown = ", ".join(clean(name)[:40] for name in names[:25])
    return shown if len(names) <= 25 else f"{shown} and {len(names) - 25:,} more"


def quoted(value: object) -> str:
    """Quote a value from the input, shortened and with control characters escaped, for a one-line message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
