"""Lays out storylines and their episodes for `report`, in short paragraphs that suit any width."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from trendtop.core.common.text import clean
from trendtop.core.model.snapshot import Episode, HeadlinePost, Snapshot, Storyline
from trendtop.core.wording.numerals import minute, people
from trendtop.core.wording.rings import notes_on
from trendtop.core.wording.storylines import (
    breaking_in_words,
    community_in_words,
    headline_text,
    title_and_count,
    writer_of,
)
from trendtop.core.wording.tables import episode_title, first_authorities
from trendtop.core.wording.zones import zoned

MAX_ACCOUNTS_LENGTH = 70
"""The accounts to read then fit one line of 80 columns."""


def storyline_list(snapshot: Snapshot) -> RenderableType:
    """Give each storyline its title and size, its headline, who cares and whom to read."""
    grid = _grid()
    for storyline in snapshot.storylines:
        title = title_and_count(storyline.title, storyline.topics)
        breaking = breaking_in_words(storyline, snapshot.window.end)
        who = "; also ".join(map(community_in_words, storyline.communities))
        lines = [
            _title(title, people(storyline.authors), breaking, notes_on(storyline)),
            *_headline(storyline.headline),
            *_fact("Who cares", who or "no community stands out", "magenta" if who else "dim"),
            *_fact("Read", _accounts(storyline), "green"),
        ]
        grid.add_row(str(storyline.rank), Text("\n").join([*lines, Text()]))
    return grid


def episode_list(episodes: Sequence[Episode]) -> RenderableType:
    """Give each episode its rise, title, peak and end, and the headline and community at its peak."""
    grid = _grid()
    day = None
    for episode in episodes:
        if (rise := zoned(episode.rise)).date() != day:
            day = rise.date()
            grid.add_row("", Text(f"{day}\n", "bold underline"))
        peak, end = (minute(time, episode.rise) for time in (episode.peak, episode.end))
        size = f"{people(episode.authors)} at {peak}, until {end}"
        lines = [
            _title(episode_title(episode), size, "broke" * episode.breaking, episode.marks),
            *_headline(episode.headline),
            *_fact(
                "Who cared", community_in_words(episode.community) if episode.community else "", "magenta"
            ),
        ]
        grid.add_row(f"{rise:%H:%M}", Text("\n").join([*lines, Text()]))
    return grid


def _grid() -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(justify="right", style="dim", no_wrap=True, min_width=2)
    grid.add_column(overflow="fold")
    return grid


def _title(title: str, size: str, breaking: str, marks: Sequence[str]) -> Text:
    parts = [(title, "bold cyan"), (size, ""), (breaking, "bold red"), (", ".join(marks), "yellow")]
    return Text("  ").join(Text(clean(text), style) for text, style in parts if text)


def _headline(post: HeadlinePost | None) -> Iterator[Text]:
    if post:
        yield Text.assemble(headline_text(post), " ", (clean(writer_of(post)), "dim"))


def _accounts(storyline: Storyline) -> str:
    names = first_authorities(storyline)
    while len(names) > 1 and len(" ".join(names)) > MAX_ACCOUNTS_LENGTH:
        names.pop()
    return " ".join(names)


def _fact(label: str, fact: str, style: str) -> Iterator[Text]:
    if fact:
        yield Text.assemble((f"{label}: ", "dim"), (clean(fact), style))
