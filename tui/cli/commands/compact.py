"""Declares `trendtop compact`, which removes deleted posts from a recording."""

from pathlib import Path

import click

_RECORDING = click.Path(exists=True, path_type=Path)


@click.command(short_help="Rewrite a recording without the posts that were later deleted.")
@click.argument("paths", nargs=-1, required=True, metavar="FILE...", type=_RECORDING)
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="Write a new file, and leave the recording as it is.",
)
def command(paths: tuple[Path, ...], output: Path | None) -> None:
    """Remove the posts that were later deleted, and those of closed accounts, from a recording.

    All the parts of a rotated recording are rewritten, whichever is named. A running store does this by
    itself; name the folder of one that crashed.
    """
    from trendtop.core.formats.networks.recording import first_part
    from trendtop.core.live.compact import compact
    from trendtop.tui.cli.progress import note, progress_bar

    for store in filter(Path.is_dir, paths):
        from trendtop.core.service.rebuilding import compact_store

        if output:
            raise click.UsageError("--output takes a recording, not a folder.")
        note(f"{store}: removed {compact_store(store):,} records")
    recordings = list(dict.fromkeys(first_part(path) for path in paths if not path.is_dir()))
    if output and len(recordings) > 1:
        raise click.UsageError("--output takes one recording.")
    for recording in recordings:
        with progress_bar() as on_progress:
            counts = compact(recording, output, on_progress)
        unread = f", of which {counts.unreadable:,} could not be read" if counts.unreadable else ""
        note(f"{output or recording}: removed {counts.removed:,} records, kept {counts.kept:,}{unread}")
