"""Puts a brief into the words that the terminal, the console and the exports share."""

from collections.abc import Iterator
from typing import NamedTuple

from trendtop.core.model.brief import Brief, BriefEntry
from trendtop.core.model.snapshot import HeadlinePost
from trendtop.core.wording.numerals import counted, people, period
from trendtop.core.wording.zones import zoned

TITLE = "What happened"
NO_POST = "None of its posts may be shown."


class BriefRow(NamedTuple):
    """Holds an entry as people read it, without what an earlier entry has already said."""

    entry: BriefEntry
    day: str
    """Empty unless it is the first entry of its day."""
    time: str
    size: str
    community: str
    post: HeadlinePost | None
    note: str
    """What stands in place of a post."""


def summary_of(brief: Brief) -> str:
    """Say which span a brief covers, and of how many storylines it tells."""
    if not brief.start:
        return "No posts in that time"
    span = period(brief.start, brief.end)
    if not brief.storylines:
        return f"{span}: no topic had enough people to be a storyline"
    return f"{span}: the main news from {counted(brief.storylines, 'storyline')}"


def rows_of(brief: Brief) -> Iterator[BriefRow]:
    """Yield a row for each entry."""
    day, quoted, communities = "", set[str](), dict[str, str]()
    for entry in brief.entries:
        time, is_gap = zoned(entry.time), entry.event == "gap"
        post = HeadlinePost(text=entry.text, handle=entry.handle, link=entry.link, time=entry.time)
        who = entry.community.rpartition(" (")[0]
        size = f"{people(entry.authors)} at its peak" if entry.event == "faded" else people(entry.authors)
        size += f", later {entry.later_authors:,}" * bool(entry.later_authors)
        yield BriefRow(
            entry,
            day="" if day == (day := f"{time:%A %Y-%m-%d}") else day,
            time=f"{time:%H:%M}",
            size="" if is_gap else size,
            community="" if communities.get(entry.storyline) == who else entry.community,
            post=post if entry.text and not is_gap and entry.text not in quoted else None,
            note=entry.text if is_gap else "" if entry.text else NO_POST,
        )
        quoted.add(entry.text)
        communities[entry.storyline] = who
