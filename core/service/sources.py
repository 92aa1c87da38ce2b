"""What a session can run on. These are sent to the analysis process, which opens them."""

from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from typing import TypeAlias

from msgspec import Struct

from trendtop.core.live.services import LiveSource
from trendtop.core.model.messages import Chapter
from trendtop.core.store.folder import StorePlan


class Replay(Struct):
    """Saved posts: files, folders, archives or a pipe."""

    paths: Sequence[str]
    speed: float | None = None
    """Stream seconds a second. None suits the input in the console, and is full speed without one."""
    follow: bool = False
    """Whether the input is a recording that may still grow."""


class Demo(Struct, kw_only=True):
    """A synthetic stream, which the console plays in a loop with its captions."""

    chunks: Callable[[int], Iterable[bytes]]
    """Gives the stream's JSON Lines for a seed."""
    chapters: list[Chapter]
    start: float
    """The stream time at which playing starts. Earlier posts fill the window first."""
    end: float
    speed: float
    window: int | timedelta
    """Used unless the settings name one."""


Source: TypeAlias = Replay | Demo | LiveSource


def store_of(source: Source) -> StorePlan | None:
    """Return the store that a source is kept in, if it has one."""
    return source.recording.store if isinstance(source, LiveSource) and source.recording else None
