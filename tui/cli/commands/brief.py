"""Declares `trendtop brief`, which tells what happened in a store or a capture."""

import sys
from pathlib import Path

import click

from trendtop.core.model.brief import DEFAULT_ENTRIES
from trendtop.core.model.settings import Settings
from trendtop.tui.cli.options import (
    SectionedCommand,
    export_options,
    input_options,
    mute_options,
    paths_argument,
)

MAX_ENTRIES = 200


@click.command(cls=SectionedCommand, short_help="What happened, in order: for the next shift.")
@paths_argument
@click.option(
    "--entries",
    type=click.IntRange(1, MAX_ENTRIES),
    default=DEFAULT_ENTRIES,
    show_default=True,
    metavar="N",
    help="The most that it may have.",
)
@click.option("--json", "as_json", is_flag=True, help="Write each entry as a line of JSON.")
@export_options("Also save as .md, .html or .json.")
@mute_options
@input_options
def command(
    paths: tuple[str, ...],
    entries: int,
    as_json: bool,
    exports: tuple[Path, ...],
    force: bool,
    settings: Settings,
) -> None:
    """Tell what broke, developed and faded in a store or in saved posts, each with one real post.

    For the last shift, add --since 8h.
    """
    from trendtop.core.exports import Provenance
    from trendtop.core.exports.briefs import check_brief_target, export_brief
    from trendtop.core.wording.phrases import STOPPED_EARLY
    from trendtop.tui.cli.brief import brief_of, brief_text
    from trendtop.tui.cli.output import until_closed, write_json
    from trendtop.tui.cli.progress import note
    from trendtop.tui.console.mutes import with_remembered

    for path in exports:
        check_brief_target(path, force, list(paths))
    brief = brief_of(paths, with_remembered(settings), entries)
    try:
        with until_closed(sys.stdout):
            for entry in brief.entries if as_json else ():
                write_json(entry)
            if not as_json:
                print(brief_text(brief), end="", flush=True)
        if brief.interrupted:
            note(STOPPED_EARLY)
    finally:
        provenance = Provenance(settings, list(paths), windowed=False, interrupted=brief.interrupted)
        for path in dict.fromkeys(exports):
            export_brief(path, brief, provenance, overwrite=force)
            note(f"Wrote {path}")
