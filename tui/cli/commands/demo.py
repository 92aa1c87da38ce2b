"""Declares `trendtop demo`, which plays or saves the synthetic stream."""

from pathlib import Path
from typing import Any

import click

from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.settings import Settings
from trendtop.tui.cli.options import SectionedCommand, analysis_options, console_options, speed_option


@click.command(cls=SectionedCommand, short_help="The console on a synthetic stream; no network, no keys.")
@speed_option
@click.option(
    "--write", type=click.Path(dir_okay=False, path_type=Path), help="Save the stream instead of playing it."
)
@analysis_options
@console_options
def command(speed: float | None, write: Path | None, settings: Settings, **display: Any) -> None:
    """Play four minutes of a synthetic stream, with captions. Every account and event in it is invented."""
    if write:
        _save(write, settings.seed)
        return
    from trendtop.core.service.sources import Demo
    from trendtop.fixtures import demo
    from trendtop.tui.cli.launch import show

    source = Demo(
        chunks=demo.demo_chunks,
        chapters=demo.CHAPTERS,
        start=demo.START + demo.OPENING,
        end=demo.START + demo.LENGTH,
        speed=speed or demo.SPEED,
        window=demo.WINDOW,
    )
    show(source, settings, **display)


def _save(path: Path, seed: int) -> None:
    from xopen import xopen

    from trendtop.fixtures.demo import demo_chunks
    from trendtop.tui.cli.progress import note

    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise TrendtopError(f"{path} exists; choose another name, or remove it first") from None
    with xopen(path, "wb", threads=0) as file:
        file.writelines(demo_chunks(seed))
    note(f"Wrote the synthetic stream to {path}")
