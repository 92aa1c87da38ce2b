"""Declares `trendtop inspect`, which says what saved input holds."""

import click

from trendtop.core.model.settings import Settings
from trendtop.tui.cli.options import SectionedCommand, input_options, paths_argument


@click.command(
    cls=SectionedCommand, short_help="What a file holds: format, span, columns, attribute coverage."
)
@paths_argument
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object on standard output.")
@input_options
def command(paths: tuple[str, ...], as_json: bool, settings: Settings) -> None:
    """Say what saved posts hold and how they are read: files, folders, archives, or - for a pipe."""
    from trendtop.core.wording.phrases import STOPPED_EARLY
    from trendtop.tui.cli.output import stop_on_signal, write_json
    from trendtop.tui.cli.progress import note, progress_bar

    with stop_on_signal() as stopping, progress_bar() as on_progress:
        from trendtop.core.runs.inspection import inspect

        inspection = inspect(paths, settings, on_progress, stopping)
    for text in inspection.notes:
        note(text)
    if as_json:
        write_json(inspection)
    else:
        from trendtop.tui.cli.inspection_text import inspection_text

        click.echo(inspection_text(inspection), nl=False)
    if inspection.interrupted:
        note(STOPPED_EARLY)
