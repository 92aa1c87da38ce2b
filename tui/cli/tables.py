"""Lays out snapshots and episodes as text for `report`, and tables for the other commands."""

import os
import shutil
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from trendtop.core.common.text import clean
from trendtop.core.model.events import Gap
from trendtop.core.model.snapshot import Episode, InputCounts, Snapshot, Topic
from trendtop.core.wording.attributes import describe
from trendtop.core.wording.gaps import gaps_in_words
from trendtop.core.wording.numerals import counted, percent
from trendtop.core.wording.phrases import largest_and_rising, window_in_words
from trendtop.core.wording.rings import notes_on, rings_in_words
from trendtop.core.wording.tables import NUMERIC, episode_table, first_authorities
from trendtop.core.wording.zones import zone_name
from trendtop.tui.cli.storyline_text import episode_list, storyline_list

WIDTH_WITHOUT_TERMINAL = 160
MAX_STORYLINES_ON_SCREEN = 4
_TOPIC_HEADINGS = ("#", "Topic", "People", "Who cares", "Share", "Background", "Whom to read")
_TO_ASCII = str.maketrans("▁▂▃▄▅▆▇█─–", "...:::##--")
"""For charts, where standard output has no block characters."""
_NOUNS = {
    "duplicates": "repeat",
    "deletes": "delete",
    "other": "other record",
    "late": "late post",
    "bad": "bad record",
}


def snapshot_text(snapshot: Snapshot, *, by_topic: bool) -> str:
    """Lay out a snapshot's window and gaps, then its storylines or topics, or say why it has none."""
    window, storylines = snapshot.window, [] if by_topic else snapshot.storylines
    heading, gaps = Text(window_in_words(snapshot), "bold"), gap_lines(window.gaps)
    if not (snapshot.topics or storylines):
        reason = f": no topic has {counted(window.min_authors, 'author')}" if window.posts else ""
        return render(heading + Text(reason, "not bold dim"), *gaps)
    lines = [labelled(name, clean(topics)) for name, topics in largest_and_rising(snapshot).items()]
    rings = [labelled("Rings", rings_in_words(snapshot.rings))] if snapshot.rings else []
    if storylines:
        # A terminal shows the end of a long list, so the end says again what matters most.
        breaking = clean("; ".join(storyline.title for storyline in storylines if storyline.breaking))
        lines = [labelled("Breaking", Text(breaking, "bold red"))] * bool(breaking) + lines[:1]
        ending: list[Text | str] = [*lines, ""] if len(storylines) > MAX_STORYLINES_ON_SCREEN else []
        return render(heading, *gaps, "", storyline_list(snapshot), *rings, *ending)
    return render(
        heading, *gaps, *lines, *rings, "", table_of(_TOPIC_HEADINGS, map(_topic_row, snapshot.topics)), ""
    )


def episodes_text(episodes: Sequence[Episode], gaps: Sequence[Gap]) -> str:
    """Lay out the episodes, or say that there are none, and then the gaps of the whole run."""
    if not episodes:
        return render(Text("Episodes: none", "bold"), *gap_lines(gaps))
    heading = Text(f"Episodes (times are {zone_name()})", "bold")
    if any(episode.storyline for episode in episodes):
        return render("", heading, "", episode_list(episodes), *gap_lines(gaps))
    headings, rows = episode_table(episodes)
    return render("", heading, table_of(headings, ([*map(str, row)] for row in rows)), "", *gap_lines(gaps))


def gap_lines(gaps: Sequence[Gap]) -> list[Text]:
    """Make a line that says when posts are missing, or no line if none are."""
    return [Text(gaps_in_words(gaps), "yellow")] if gaps else []


def input_text(counts: InputCounts) -> str:
    """Say in one line how many posts were read, and how many records of each other kind."""
    others = [counted(count, noun) for name, noun in _NOUNS.items() if (count := getattr(counts, name))]
    return render(Text(f"Read {', '.join([counted(counts.posts, 'post'), *others])}.", "dim"))


def labelled(label: str, *parts: str | Text) -> Text:
    """Make a line of a dim label, a colon, and the parts."""
    return Text.assemble((f"{label}: ", "dim"), *parts)


def table_of(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    """Make a table without borders. A plain string is cleaned, and is never read as Rich's markup."""
    table = Table(box=None, header_style="bold underline", pad_edge=False)
    for heading in headings:
        numeric = heading in NUMERIC
        header = Text(clean(heading))
        table.add_column(header, justify="right" if numeric else "left", no_wrap=numeric, overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(clean(cell)) for cell in row))
    return table


def render(*parts: RenderableType) -> str:
    """Print the parts into a string, at the terminal's width and with colours only if it is one."""
    has_width = sys.stdout.isatty() or "COLUMNS" in os.environ
    width = shutil.get_terminal_size().columns if has_width else WIDTH_WITHOUT_TERMINAL
    console = Console(width=width, highlight=False)
    with console.capture() as captured:
        for part in parts:
            console.print(part)
    text = "".join(line.rstrip() + "\n" for line in captured.get().splitlines())
    return text if "█".encode(sys.stdout.encoding, "ignore") else text.translate(_TO_ASCII)


def _topic_row(topic: Topic) -> list[str | Text]:
    best = topic.communities[0] if topic.communities else None
    name = Text(clean(topic.topic), "bold cyan")
    if topic.aliases:
        more = f" +{len(topic.aliases) - 2}" if len(topic.aliases) > 2 else ""
        name.append(clean(f" {' '.join(topic.aliases[:2])}{more}"), "not bold dim")
    who = Text(clean("; also ".join(describe(found.values, found.support) for found in topic.communities)))
    if not best:
        who.append("no community", "dim")
    if notes := notes_on(topic):
        who.append(f" ({', '.join(notes)})", "yellow")
    share, expected = (percent(best.support), percent(best.expected)) if best else ("", "")
    accounts = Text(clean(" ".join(first_authorities(topic))), "green")
    return [
        Text(str(topic.rank), "dim"),
        name,
        f"{topic.authors:,}",
        who,
        share,
        Text(expected, "dim"),
        accounts,
    ]
