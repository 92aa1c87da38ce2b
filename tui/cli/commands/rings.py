"""Declares `trendtop rings`, which lists the accounts that act together."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from trendtop.core.common.errors import SettingsError
from trendtop.core.model.attributes import BUILT_IN
from trendtop.core.model.rings import RingDetail
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import RING_ID
from trendtop.tui.cli.options import SectionedCommand, export_options, paths_argument, ring_options

if TYPE_CHECKING:
    from trendtop.core.engine import Engine

_UNUSED = tuple(name for name in BUILT_IN if name != "device")
"""Rings need no other attribute, and reading is quicker without them."""


@click.command(cls=SectionedCommand, short_help="Accounts that act together, with the evidence.")
@paths_argument
@click.option(
    "--json", "as_json", is_flag=True, help="Write each ring as a line of JSON, with all its accounts."
)
@click.option("--top", "most", type=click.IntRange(0), default=0, metavar="N", help="Only the N largest.")
@click.option("--ring", "ids", metavar="ID", multiple=True, help="Only this ring, with all its accounts.")
@export_options("Also save accounts as .csv, posts as .posts.csv, both as .json, or the network as .graphml.")
@ring_options
def command(
    paths: tuple[str, ...],
    as_json: bool,
    most: int,
    ids: tuple[str, ...],
    exports: tuple[Path, ...],
    force: bool,
    settings: Settings,
) -> None:
    """List the sets of accounts that repeatedly act as one in the final window, and say what they did.

    Acting together is no proof of bad faith: fans and newsrooms do it too.
    """
    from trendtop.core.common.callbacks import Stage
    from trendtop.core.exports import Provenance
    from trendtop.core.exports.rings import check_ring_target, export_rings, ring_record
    from trendtop.core.runs.saved_input import analyse
    from trendtop.core.wording.phrases import STOPPED_EARLY, slid_in_words
    from trendtop.tui.cli.output import stop_on_signal, until_closed, write_json
    from trendtop.tui.cli.progress import note, progress_bar
    from trendtop.tui.cli.ring_text import rings_text

    for name in ids:
        if not RING_ID.fullmatch(name):
            raise SettingsError(f"--ring: {name!r} is not a ring's id, such as r0a1b2c3d")
    for path in exports:
        check_ring_target(path, force, paths)
    with stop_on_signal() as stopping, progress_bar() as on_progress:
        lean = settings.changed(without=(*settings.without, *_UNUSED))
        engine = analyse(paths, lean, on_note=note, on_progress=on_progress, stopping=stopping)
        on_progress(Stage.RANKING, None)
        rings, window = _details(engine, ids, most, posts=bool(exports)), engine.summary()
    try:
        with until_closed(sys.stdout):
            if as_json:
                for ring in rings:
                    write_json(ring_record(ring))
            else:
                click.echo(rings_text(rings, window, all_accounts=bool(ids)), nl=False, color=True)
        if stopping.is_set():
            note(STOPPED_EARLY)
        if engine.window.has_slid:
            held = slid_in_words(settings, window.posts, engine.window.counts.posts)
            note(f"{held} For the rest, use a larger --window, or --from and --to.")
    finally:
        provenance = Provenance(
            settings.changed(top=most), list(paths), interrupted=stopping.is_set(), gaps=window.gaps
        )
        for path in dict.fromkeys(exports):
            export_rings(path, rings, provenance, overwrite=force)
            note(f"Wrote {path}")


def _details(engine: "Engine", ids: tuple[str, ...], most: int, *, posts: bool) -> list[RingDetail]:
    details = {}
    for name in ids or [ring.id for ring in engine.rings(most)]:
        if (detail := engine.ring(name, posts=posts)) is None:
            raise SettingsError(
                f"--ring: this input and window have no ring {name}; leave it out to list them"
            )
        details[detail.ring.id] = detail
    return list(details.values())
