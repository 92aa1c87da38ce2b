"""Declares `trendtop topic`, which tells one topic's story."""

import sys
from pathlib import Path

import click

from trendtop.core.model.settings import Settings
from trendtop.tui.cli.options import SectionedCommand, analysis_options, paths_argument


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
    from trendtop.core.story import story_of
    from trendtop.core.wording.phrases import STOPPED_EARLY
    from trendtop.tui.cli.output import stop_on_signal, until_closed, write_json
    from trendtop.tui.cli.progress import note, progress_bar
    from trendtop.tui.cli.story_text import story_text

    for figure in figures:
        check_figure(figure, force, paths)
    if settings.window is not None:
        note("--window plays no part here: a story covers the whole input, or --from and --to")
    with stop_on_signal() as stopping, progress_bar() as on_progress:
        story = story_of(name, paths, settings, on_note=note, on_progress=on_progress, stopping=stopping)
    provenance = Provenance(
        settings, list(paths), windowed=False, interrupted=story.interrupted, gaps=story.gaps
    )
    try:
        with until_closed(sys.stdout):
            if as_json:
                write_json(asdict(story) | {"provenance": provenance.record()})
            else:
                click.echo(story_text(story), nl=False, color=True)
        if provenance.interrupted:
            note(STOPPED_EARLY)
    finally:
        for figure in dict.fromkeys(figures):
            save_figure(figure, story, provenance, force, note)
