"""Holds the sentences and phrases that the text, Markdown, HTML and figure outputs share."""

from datetime import datetime

from trendtop.core.model.settings import Settings, format_duration
from trendtop.core.model.snapshot import Snapshot
from trendtop.core.wording.numerals import counted, minute, people, period
from trendtop.core.wording.zones import zone_label

TITLE = "What happened, and who cared"
SYNTHETIC = "This stream is synthetic: its people and events are invented."
STOPPED_EARLY = "Stopped early: this covers only what had been read."
NO_TOPICS = "No topic had enough authors to be listed."
METHOD = (
    "People are distinct authors. A share is among those of a topic's people for whom it can be told, "
    "with a 95% Wilson interval; the background is everybody else, or the baseline if one is set. "
    "Attributes are inferred, and describe groups, not accounts."
)


def size_in_words(posts: int, authors: int, start: datetime | None, end: datetime | None) -> str:
    """Say how large a window or a topic is, and when: "9 posts by 4 people, … to … UTC"."""
    return f"{counted(posts, 'post')} by {people(authors)}, {period(start, end)}"


def window_in_words(snapshot: Snapshot) -> str:
    """Say how large a snapshot's window is, and when."""
    window = snapshot.window
    if not window.posts:
        ending = f" before {minute(snapshot.time)} {zone_label(snapshot.time)}" if snapshot.time else ""
        return f"No posts in the window{ending}"
    return size_in_words(window.posts, window.authors, window.start, window.end)


def slid_in_words(settings: Settings, held: int, read: int) -> str:
    """Say that the final window holds only some of the posts that were read."""
    return f"The window (the last {window_size(settings)}) holds {held:,} of the {read:,} posts read."


def window_size(settings: Settings) -> str:
    """Say how long the window is: "15m", "500,000 posts"."""
    return format_duration(settings.span) if settings.span else f"{settings.capacity:,} posts"


def members_in_words(members: int, known: int) -> str:
    """Say how many of a topic's authors are in a community, out of those whose values are known."""
    return f"{members:,} of the {known:,} for whom it can be told"


def largest_and_rising(snapshot: Snapshot) -> dict[str, str]:
    """List the largest and the fastest-rising topics, under "Largest" and "Rising" if there are any.

    These may have no community, and so rank too low for the table.
    """
    return {
        name: ", ".join(f"{each.topic} ({each.authors:,})" for each in topics)
        for name, topics in (("Largest", snapshot.largest), ("Rising", snapshot.rising))
        if topics
    }


def capitalised(phrase: str) -> str:
    """Give a phrase a capital first letter. Unlike `str.capitalize`, this leaves the names in it alone."""
    return phrase[:1].upper() + phrase[1:]


def shortened(text: str, max_length: int) -> str:
    """Cut a text to at most `max_length` characters, the last of them "…" if anything was cut."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"
