"""Results as files to take away: JSON, CSV, Markdown, or one page of HTML."""

from collections.abc import Callable, Sequence
from pathlib import Path

from trendtop.core.common.errors import SettingsError
from trendtop.core.exports.contents import Export
from trendtop.core.exports.data import to_csv, to_json
from trendtop.core.exports.markdown import to_markdown
from trendtop.core.exports.page import to_html
from trendtop.core.exports.provenance import Provenance
from trendtop.core.exports.target import AlreadyExists, check_writable, write_file
from trendtop.core.model.snapshot import Snapshot

__all__ = ["FORMATS", "AlreadyExists", "Provenance", "check_target", "export"]

FORMATS: dict[str, Callable[[Export], bytes]] = {
    ".html": to_html,
    ".md": to_markdown,
    ".csv": to_csv,
    ".json": to_json,
}


def check_target(path: Path, overwrite: bool = False, inputs: Sequence[str] = ()) -> None:
    """Raise now what `export` would raise about this path, so that a long run is not wasted."""
    if path.suffix.lower() not in FORMATS:
        raise SettingsError(f"cannot tell which format {path.name} is; end its name in {', '.join(FORMATS)}")
    check_writable(path, overwrite, inputs)


def export(
    path: Path, snapshots: Sequence[Snapshot], provenance: Provenance, *, overwrite: bool = False
) -> None:
    """Write snapshots in the format of the path's suffix. Several, in time order, come with episodes."""
    check_target(path, overwrite, provenance.inputs)
    write_file(path, FORMATS[path.suffix.lower()](Export(snapshots, provenance)), overwrite)
