"""Saves rings as files to take away: their accounts or posts as CSV or JSON, or their network as GraphML."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from trendtop.core.common.text import json_line
from trendtop.core.exports.data import spreadsheet
from trendtop.core.exports.network import to_graphml
from trendtop.core.exports.provenance import Provenance
from trendtop.core.exports.target import check_writable, write_file
from trendtop.core.model.rings import RingDetail, RingMember, RingPost

POSTS_CSV = ".posts.csv"
"""How the name of a CSV ends if its rows are posts, and not accounts."""


def ring_record(detail: RingDetail) -> dict[str, Any]:
    """Return a ring for programs: its row in a snapshot, but with `accounts` as the list of those named."""
    own = {"accounts": detail.members, "unnamed": detail.unnamed, "texts": detail.texts}
    return asdict(detail.ring) | own


def check_ring_target(path: Path, overwrite: bool = False, inputs: Sequence[str] = ()) -> None:
    """Raise now what `export_rings` would raise about `path`, so that a long run is not wasted."""
    check_writable(path, _FORMATS, overwrite, inputs)


def export_rings(
    path: Path, rings: Sequence[RingDetail], provenance: Provenance, *, overwrite: bool = False
) -> None:
    """Write rings to `path`, in the format that its name ends in: .csv, .posts.csv, .json or .graphml.

    The rings must have their posts, as `Engine.ring(id, posts=True)` gives them. Raises `TrendtopError` if
    the path is refused or cannot be written.
    """
    check_ring_target(path, overwrite, provenance.inputs)
    render = _posts_csv if path.name.lower().endswith(POSTS_CSV) else _FORMATS[path.suffix.lower()]
    write_file(path, render(rings, provenance), overwrite)


def _json(rings: Sequence[RingDetail], provenance: Provenance) -> bytes:
    posts = [{"ring": detail.ring.id} | asdict(post) for detail in rings for post in detail.posts]
    return json_line({"rings": [*map(ring_record, rings)], "posts": posts, "provenance": provenance.record()})


def _accounts_csv(rings: Sequence[RingDetail], provenance: Provenance) -> bytes:
    columns = ("ring", *RingMember.__struct_fields__, "ring_accounts", "ring_topics", "ring_evidence")
    rows = (
        (ring.id, *asdict(member).values(), ring.accounts, ring.topics, "; ".join(ring.evidence))
        for ring, members in ((detail.ring, detail.members) for detail in rings)
        for member in members
    )
    return spreadsheet(columns, rows, provenance)


def _posts_csv(rings: Sequence[RingDetail], provenance: Provenance) -> bytes:
    rows = ((detail.ring.id, *asdict(post).values()) for detail in rings for post in detail.posts)
    return spreadsheet(("ring", *RingPost.__struct_fields__), rows, provenance)


_FORMATS: dict[str, Callable[[Sequence[RingDetail], Provenance], bytes]] = {
    ".csv": _accounts_csv,
    ".json": _json,
    ".graphml": to_graphml,
}
