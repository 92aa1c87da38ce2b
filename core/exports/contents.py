"""Gathers what an export holds, whatever its format."""

from collections.abc import Sequence
from urllib.parse import quote

from msgspec import structs

from trendtop.core.exports.provenance import Provenance
from trendtop.core.history.episodes import Episodes
from trendtop.core.model.gaps import joined_gaps
from trendtop.core.model.snapshot import Snapshot, Storyline
from trendtop.core.wording.numerals import counted, period


class ExportContents:
    """Holds `snapshots` in time order, their `provenance`, and their `episodes` if there are several.

    `courses` has each episode's size over time, and `courses_in` each snapshot's episodes by storyline id
    or topic key.
    """

    def __init__(self, snapshots: Sequence[Snapshot], provenance: Provenance) -> None:
        self.snapshots = snapshots
        self.provenance = structs.replace(
            provenance,
            synthetic=provenance.synthetic or any(snapshot.synthetic for snapshot in snapshots),
            interrupted=provenance.interrupted or any(snapshot.interrupted for snapshot in snapshots),
            gaps=joined_gaps([*provenance.gaps, *(gap for each in snapshots for gap in each.window.gaps)]),
            by_topic=provenance.by_topic or provenance.settings.rank != "community",
        )
        episodes = Episodes(provenance.every, by_topic=self.provenance.by_topic)
        self.courses_in = [episodes.add(snapshot) if len(snapshots) > 1 else {} for snapshot in snapshots]
        self.courses, self.episodes = episodes.courses(), episodes.finish()

    def storylines(self, snapshot: Snapshot) -> list[Storyline]:
        """Return the storylines that a snapshot leads with: none if it is old, or a ranking was chosen."""
        return [] if self.provenance.by_topic else snapshot.storylines

    @property
    def summary(self) -> str:
        """Say how many posts were read, from where, and over what period."""
        source = ", ".join(self.provenance.input_names())
        timed = [snapshot.window for snapshot in self.snapshots if snapshot.window.start]
        if not timed:
            return f"No posts from {source}"
        posts = counted(self.snapshots[-1].input.posts, "post")
        return f"{posts} read from {source}; {period(timed[0].start, timed[-1].end)}"


def web_address(link: str) -> str:
    """Return a link in a form that no markup can break out of, or "" if it is not to a web page.

    A saved snapshot may hold anything in place of an address.
    """
    return quote(link, safe="/:?=&%#@+,;") if link.startswith(("https://", "http://")) else ""
