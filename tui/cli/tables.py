"""Snapshots and episodes as text for `report`."""

import shutil
import sys
from collections.abc import Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from trendtop.core.common.text import clean
from trendtop.core.exports.contents import NUMERIC, episode_table, headlines, window_in_words
from trendtop.core.history.episodes import Episode
from trendtop.core.model.snapshot import InputCounts, Snapshot, Topic
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import describe
from trendtop.core.wording.numerals import counted, percent

WIDTH_WITHOUT_TERMINAL = 160
AUTHORITIES_SHOWN = 3
_BESIDE_POSTS = {
    "duplicates": ("repeat", ""),
    "deletes": ("delete", ""),
    "other": ("other record", ""),
    "late": ("late post", ""),
    "bad": ("bad record", ""),
}


def snapshot_text(snapshot: Snapshot) -> str:
    heading = Text(window_in_words(snapshot) if snapshot.window.posts else "No posts in the window", "bold")
    if not snapshot.topics:
        reason = (
            f": no topic has {counted(snapshot.window.min_authors, 'author')}"
            if snapshot.window.posts
            else ""
        )
        return render(heading + Text(reason, "not bold dim"))
    strips = [
        Text.assemble((f"{name}: ", "dim"), clean(topics)) for name, topics in headlines(snapshot).items()
    ]
    table = new_table(("#", "Topic", "People", "Who cares", "Share", "Background", "Whom to read"))
    for topic in snapshot.topics:
        table.add_row(*_cells(topic))
    return render(heading, *strips, "", table, "")


def episodes_text(episodes: Sequence[Episode]) -> str:
    if not episodes:
        return render(Text("Episodes: none", "bold"))
    headings, rows = episode_table(episodes)
    table = new_table(headings)
    for row in rows:
        table.add_row(*[Text(clean(cell)) for cell in row])
    return render("", Text("Episodes (times are UTC)", "bold"), table, "")


def input_text(counts: InputCounts) -> str:
    found = [
        counted(number, *names)
        for field, names in _BESIDE_POSTS.items()
        if (number := getattr(counts, field))
    ]
    return render(Text(f"Read {', '.join([counted(counts.posts, 'post'), *found])}.", "dim"))


def _cells(topic: Topic) -> list[Text]:
    best = topic.communities[0] if topic.communities else None
    name = Text(clean(topic.topic), "bold cyan")
    if topic.aliases:
        more = f" +{len(topic.aliases) - 2}" if len(topic.aliases) > 2 else ""
        name.append(clean(f" {' '.join(topic.aliases[:2])}{more}"), "not bold dim")
    who = Text(clean("; also ".join(describe(found.values, found.support) for found in topic.communities)))
    if not best:
        who.append("no community", "dim")
    if topic.marks:
        who.append(f" ({', '.join(topic.marks)})", "yellow")
    accounts = [account_name(account.handle, account.id) for account in topic.authorities[:AUTHORITIES_SHOWN]]
    return [
        Text(str(topic.rank), "dim"),
        name,
        Text(f"{topic.authors:,}"),
        who,
        Text(percent(best.support) if best else ""),
        Text(percent(best.expected) if best else "", "dim"),
        Text(clean(" ".join(accounts)), "green"),
    ]


def new_table(headings: Sequence[str]) -> Table:
    table = Table(box=None, header_style="bold underline", pad_edge=False)
    for heading in headings:
        numeric = heading in NUMERIC
        table.add_column(heading, justify="right" if numeric else "left", no_wrap=numeric, overflow="fold")
    return table


def render(*parts: RenderableType) -> str:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDTH_WITHOUT_TERMINAL
    console = Console(width=width, highlight=False)
    with console.capture() as captured:
        for part in parts:
            console.print(part)
    return "".join(line.rstrip() + "\n" for line in captured.get().splitlines())
