"""Declares `trendtop topic`, which tells one topic's story."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from trendtop.core.model.settings import Settings
from trendtop.tui.cli.options import SectionedCommand, analysis_options, paths_argument

if TYPE_CHECKING:
    from trendtop.core.engine import Engine
    from trendtop.core.model.batch import Batch
    from trendtop.core.model.events import Gap
    from trendtop.core.story.results import Story


@click.command(cls=SectionedCommand, short_help="One topic's story: course, community, drivers, authorities.")
@click.argument("name")
@paths_argument
@click.option("--json", "as_json", is_flag=True, help="Write the story as one line of JSON.")
@click.option(
    "--figure",
    "figures",
    type=click.Path(dir_okay=False, path_type=Path),
    multiple=True,
    help="Also draw it as .svg, .pdf or .png, with its numbers in a .csv beside it.",
)
@click.option("--force", is_flag=True, help="Let --figure replace files.")
@analysis_options
def command(
    name: str,
    paths: tuple[str, ...],
    as_json: bool,
    figures: tuple[Path, ...],
    force: bool,
    settings: Settings,
) -> None:
    """Tell when a topic began, who drove it and who cared, over the whole input.

    NAME may be in any case, and needs no # or $; with one, put it in single quotes.
    """
    from msgspec.structs import asdict

    from trendtop.core.exports import Provenance
    from trendtop.core.exports.story_files import check_figure, save_figure
    from trendtop.core.runs.input_gaps import InputGaps
    from trendtop.core.runs.saved_input import run_on_input
    from trendtop.core.story import tell
    from trendtop.core.wording.phrases import STOPPED_EARLY
    from trendtop.tui.cli.output import stop_on_signal, until_closed, write_json
    from trendtop.tui.cli.progress import note, progress_bar
    from trendtop.tui.cli.story_text import story_text

    def story_and_gaps(engine: "Engine", batches: "Iterable[Batch]") -> "tuple[Story, list[Gap]]":
        watched = InputGaps(batches)
        return tell(name, watched, engine.settings, engine.reference), watched.found()

    if not name.strip():
        raise click.UsageError(
            "The topic's name is empty; put a name that starts with # or $ in single quotes."
        )
    for figure in figures:
        check_figure(figure, force, paths)
    if settings.window is not None:
        note("--window plays no part here: a story covers the whole input, or --from and --to")
    with stop_on_signal() as stopping, progress_bar() as on_progress:
        story, gaps = run_on_input(
            story_and_gaps, paths, settings, on_note=note, on_progress=on_progress, stopping=stopping
        )
    provenance = Provenance(settings, list(paths), windowed=False, interrupted=stopping.is_set(), gaps=gaps)
    try:
        with until_closed(sys.stdout):
            if as_json:
                added = {
                    "interrupted": provenance.interrupted,
                    "gaps": gaps,
                    "provenance": provenance.record(),
                }
                write_json(asdict(story) | added)
            else:
                click.echo(story_text(story, gaps), nl=False, color=True)
        if provenance.interrupted:
            note(STOPPED_EARLY)
    finally:
        for figure in dict.fromkeys(figures):
            save_figure(figure, story, provenance, force, note)
