"""Defines a brief: what happened over a span of time, in order. Scripts rely on an entry's field names."""

from datetime import datetime
from typing import Literal, TypeAlias

from msgspec import Struct

from trendtop.core.model.events import Gap

BriefEvent: TypeAlias = Literal["broke", "developed", "faded", "gap"]

DEFAULT_ENTRIES = 15


class BriefEntry(Struct, kw_only=True):
    """Tells one thing that happened. `brief --json` writes one of these a line."""

    time: datetime
    storyline: str = ""
    """Its title at the time; empty for a gap."""
    event: BriefEvent
    text: str = ""
    """The quoted post, which is empty if none may be shown; or a gap in words."""
    handle: str = ""
    link: str = ""
    authors: int = 0
    """The storyline's, within the window, at their most while this post was its headline."""
    later_authors: int = 0
    """Their most afterwards, if this is its last entry and it went on to grow greatly; else 0."""
    community: str = ""
    """Who cared, in words."""
    marks: list[str] = []
    id: str = ""
    """The quoted post's."""
    author_id: str = ""
    listed: datetime | None = None
    """When the storyline was listed with this headline and size."""
    gap: Gap | None = None


class Brief(Struct, kw_only=True):
    """Holds the entries for a span of time. Its ends are None if the span has no posts."""

    start: datetime | None = None
    end: datetime | None = None
    entries: list[BriefEntry] = []
    storylines: int = 0
    """How many were listed in the span, of which the entries tell the main ones."""
    interrupted: bool = False
