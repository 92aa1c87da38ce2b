"""Declares `trendtop serve`, which runs a live stream into a store with no console."""

from typing import Any

import click

from trendtop.core.model.settings import Settings
from trendtop.tui.cli.commands.live import live_source, source_options
from trendtop.tui.cli.config import read_config
from trendtop.tui.cli.options import SectionedCommand, analysis_options


@click.command(cls=SectionedCommand, short_help="Watch a live stream into a store, with no console.")
@source_options
@analysis_options
@click.option(
    "--json", "as_json", is_flag=True, help="Also write snapshots as JSON Lines on standard output."
)
def command(settings: Settings, as_json: bool, **options: Any) -> None:
    """Watch a live stream until stopped, keeping it in a store and delivering alerts.

    The same command carries on after a stop or a crash. `trendtop attach DIR` opens a console on it.
    """
    from trendtop.core.service.rules import parse_rules
    from trendtop.tui.cli.headless import run_headless

    if not options["store"]:
        raise click.UsageError("serve needs --store DIR.")
    run_headless(
        *live_source(settings, options), parse_rules(read_config().get("alerts", [])), as_json=as_json
    )
