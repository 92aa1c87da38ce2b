"""Does the work of the `brief` command: makes a brief of its input, and lays it out as text."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from trendtop.core.common.text import clean
from trendtop.core.history.briefs import BriefWriter
from trendtop.core.history.briefs.stored import brief_of_store
from trendtop.core.model.brief import Brief
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import HeadlinePost, Snapshot
from trendtop.core.store.folder import is_store
from trendtop.core.wording.briefs import TITLE, BriefRow, rows_of, summary_of
from trendtop.core.wording.storylines import headline_text, writer_of
from trendtop.tui.cli.output import stop_on_signal
from trendtop.tui.cli.progress import note, progress_bar
from trendtop.tui.cli.tables import render

_EVENT_STYLES = {"broke": "bold red", "developed": "", "faded": "dim", "gap": "yellow"}


def brief_of(paths: Sequence[str], settings: Settings, most: int) -> Brief:
    """Make a brief from one store's results, or else by analysing the posts."""
    if len(paths) == 1 and is_store(Path(paths[0])):
        return brief_of_store(Path(paths[0]), settings, most)
    # A store's brief has no need of the analysis, which is slow to import.
    from trendtop.core.runs.brief_snapshots import run_for_brief

    def write(snapshots: Iterator[Snapshot], may_show: Callable[[HeadlinePost], bool]) -> Brief:
        writer = BriefWriter(settings.start)
        for snapshot in snapshots:
            writer.add(snapshot)
        return writer.finish(most, may_show)

    with stop_on_signal() as stopping, progress_bar() as on_progress:
        brief = run_for_brief(
            write, paths, settings, on_note=note, on_progress=on_progress, stopping=stopping
        )
    brief.interrupted = stopping.is_set()
    return brief


def brief_text(brief: Brief) -> str:
    """Lay out a brief under its span, with a heading for each day."""
    heading = Text.assemble(
        (TITLE, "bold"), f", {summary_of(brief)}" if brief.start else ": no posts in that time"
    )
    return render(heading, *(part for row in rows_of(brief) for part in _lines(row)))


def _lines(row: BriefRow) -> Iterator[RenderableType]:
    entry, post = row.entry, row.post
    if row.day:
        yield Text(f"\n{row.day}", "bold underline")
    parts = [
        (entry.storyline, "bold cyan"),
        (row.size, ""),
        (row.community, "magenta"),
        (", ".join(entry.marks), "yellow"),
        (row.note if entry.gap else "", "yellow"),
    ]
    event = Text(entry.event, _EVENT_STYLES[entry.event])
    facts = Text("  ").join([event, *(Text(clean(text), style) for text, style in parts if text)])
    heading = Table.grid(Column(min_width=7), Column(overflow="fold"))
    heading.add_row(Text(row.time, "dim"), facts)
    yield heading
    if post:
        source = clean(" ".join(filter(None, [writer_of(post), post.link])))
        yield Padding(Text.assemble(headline_text(post), " ", (source, "dim")), (0, 0, 0, 7), expand=False)
    elif row.note and not entry.gap:
        yield Padding(Text(row.note, "dim"), (0, 0, 0, 7), expand=False)
