"""The ways in which a file, or a part of a record, can fail to give posts."""

from collections.abc import Sequence

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.text import clean
from trendtop.core.model.events import Event


class NoPosts(TrendtopError):
    """A file holds something else. Inside a folder or an archive it is skipped with a note."""


class PartlyBad(ValueError):
    """A page of posts in which some could be read."""

    def __init__(self, events: Sequence[Event], reasons: Sequence[str]) -> None:
        super().__init__(reasons[0])
        self.events = events
        self.reasons = reasons


def listed(names: Sequence[str]) -> str:
    """The first of a file's column names, for a one-line message."""
    shown = ", ".join(clean(name)[:40] for name in names[:25])
    return shown if len(names) <= 25 else f"{shown} and {len(names) - 25:,} more"


def quoted(value: object) -> str:
    """A value from the input, short and inert enough for a one-line message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
