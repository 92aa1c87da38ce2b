"""Saves snapshots as files to take away: JSON, CSV, Markdown, or one page of HTML (docs/stories.md)."""

from collections.abc import Callable, Sequence
from pathlib import Path

from trendtop.core.exports.contents import ExportContents
from trendtop.core.exports.data import to_csv, to_json, to_storylines_csv
from trendtop.core.exports.markdown import to_markdown
from trendtop.core.exports.page import to_html
from trendtop.core.exports.provenance import Provenance
from trendtop.core.exports.target import AlreadyExists, check_writable, write_file
from trendtop.core.model.snapshot import Snapshot

__all__ = ["FORMATS", "STORYLINES_CSV", "AlreadyExists", "Provenance", "check_target", "export"]

FORMATS: dict[str, Callable[[ExportContents], bytes]] = {
    ".html": to_html,
    ".md": to_markdown,
    ".csv": to_csv,
    ".json": to_json,
}
"""The suffixes that `export` knows, each with the function that makes such a file's bytes."""
STORYLINES_CSV = ".storylines.csv"
"""How the name of a CSV ends if its rows are storylines, and not topics."""


def check_target(path: Path, overwrite: bool = False, inputs: Sequence[str] = ()) -> None:
    """Raise now what `export` would raise about `path`, so that a long run is not wasted.

    The suffix must be in `FORMATS`, and the folder must exist and be writable. A file that exists raises
    `AlreadyExists` unless `overwrite` is set, and is refused even then if it is one of `inputs`.
    Every failure is a `TrendtopError`. Nothing is written.

    >>> from pathlib import Path
    >>> from trendtop.core import TrendtopError
    >>> from trendtop.core.exports import check_target
    >>> check_target(Path("unused.html"))
    >>> try:
    ...     check_target(Path("report.docx"))
    ... except TrendtopError as error:
    ...     print(error)
    cannot tell which format report.docx is; end its name in .html, .md, .csv, .json
    """
    check_writable(path, FORMATS, overwrite, inputs)


def export(
    path: Path, snapshots: Sequence[Snapshot], provenance: Provenance, *, overwrite: bool = False
) -> None:
    """Write snapshots to `path`, in the format that its suffix names: .html, .md, .csv or .json.

    A CSV has a row for each topic or, if its name ends in .storylines.csv, for each storyline.
    Several `snapshots` must be in time order, and are written with their episodes. `provenance` says how
    they were made. A file that exists is replaced only with `overwrite`, and is left as it was if writing
    fails. Raises `TrendtopError` if the path is refused (see `check_target`) or cannot be written.

    >>> import json
    >>> from pathlib import Path
    >>> from trendtop.core import analyse
    >>> from trendtop.core.exports import Provenance, export
    >>> engine, path = analyse("capture.jsonl.gz"), Path("expo.json")
    >>> provenance = Provenance(engine.settings, ["capture.jsonl.gz"])
    >>> export(path, [engine.snapshot()], provenance, overwrite=True)
    >>> json.loads(path.read_bytes())["snapshots"][0]["topics"][0]["topic"]
    '#expo'
    """
    check_target(path, overwrite, provenance.inputs)
    render = to_storylines_csv if path.name.lower().endswith(STORYLINES_CSV) else FORMATS[path.suffix.lower()]
    write_file(path, render(ExportContents(snapshots, provenance)), overwrite)
