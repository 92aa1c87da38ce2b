"""Declares `trendtop report`, which ranks saved posts without a console."""

from datetime import timedelta
from pathlib import Path

import click
from click.core import ParameterSource

from trendtop.core.common.errors import SettingsError
from trendtop.core.model.settings import Settings, parse_duration
from trendtop.tui.cli.options import (
    SectionedCommand,
    analysis_options,
    export_options,
    json_option,
    paths_argument,
)
from trendtop.tui.cli.parsing import Parsed


@click.command(
    cls=SectionedCommand, short_help="No console: the final window's storylines, or each interval's."
)
@paths_argument
@json_option
@click.option(
    "--every",
    type=Parsed("time", parse_duration),
    help="A result for each such interval with posts (5m). The window is as long, unless --window says.",
)
@click.option(
    "--cluster", metavar="local|ADDRESS", help="Run the intervals on dask: own workers, or a scheduler's."
)
@export_options("Also save as .json, .csv, .md or .html; or as .storylines.csv.")
@analysis_options
def command(
    paths: tuple[str, ...],
    as_json: bool,
    every: timedelta | None,
    cluster: str | None,
    exports: tuple[Path, ...],
    force: bool,
    settings: Settings,
) -> None:
    """Say what happened in saved posts: files, folders, archives, or - for a pipe.

    It lists storylines with their headlines or, with --rank, single topics.
    """
    from trendtop.tui.cli.output import stop_on_signal

    if cluster and not every:
        raise SettingsError("--cluster divides the work by interval; add --every, such as --every 5m")
    source_of = click.get_current_context().get_parameter_source
    with stop_on_signal() as stopping:
        from trendtop.tui.cli.report import Report

        Report(
            paths=paths,
            settings=settings,
            window_is_flag=source_of("window") == ParameterSource.COMMANDLINE,
            by_topic=source_of("rank") != ParameterSource.DEFAULT,
            every=every.total_seconds() if every else None,
            cluster=cluster,
            as_json=as_json,
            exports=exports,
            overwrite=force,
            stopping=stopping,
        ).run()
