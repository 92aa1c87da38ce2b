"""Gathers what an export holds, whatever its format."""

from collections.abc import Sequence

from msgspec import structs

from trendtop.core.exports.provenance import Provenance
from trendtop.core.history.episodes import episodes_of
from trendtop.core.model.snapshot import Snapshot
from trendtop.core.wording.numerals import counted, period


class ExportContents:
    """Holds `snapshots` in time order, their `provenance`, and their `episodes` if there are several."""

    def __init__(self, snapshots: Sequence[Snapshot], provenance: Provenance) -> None:
        synthetic = provenance.synthetic or any(snapshot.synthetic for snapshot in snapshots)
        interrupted = provenance.interrupted or any(snapshot.interrupted for snapshot in snapshots)
        self.snapshots = snapshots
        self.provenance = structs.replace(provenance, synthetic=synthetic, interrupted=interrupted)
        self.episodes = episodes_of(snapshots, provenance.every) if len(snapshots) > 1 else []

    @property
    def summary(self) -> str:
        """Say how many posts were read, from where, and over what period."""
        source = ", ".join(self.provenance.input_names())
        timed = [snapshot.window for snapshot in self.snapshots if snapshot.window.start]
        if not timed:
            return f"No posts from {source}"
        posts = counted(self.snapshots[-1].input.posts, "post")
        return f"{posts} read from {source}; {period(timed[0].start, timed[-1].end)}"
