"""What an export holds, and the words and tables that its readable forms share."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import structs

from trendtop.core.common.statistics import wilson
from trendtop.core.exports.provenance import TIME_ZONE, Provenance
from trendtop.core.history.episodes import Episode, episodes_of
from trendtop.core.model.snapshot import Community, Snapshot
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import brief
from trendtop.core.wording.numerals import counted, percent

TITLE = "What was trending, and who cared"
SYNTHETIC = "This stream is synthetic: its people and events are invented."
NO_TOPICS = "No topic had enough authors to be listed."
KEY = (
    "People are distinct authors. A share is among those of a topic's people for whom it can be told, "
    "with a 95% Wilson interval; the background is everybody else, or the baseline if one is set. "
    "Attributes are inferred, and describe groups, not accounts."
)


class Table(NamedTuple):
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


NUMERIC = frozenset({"#", "People", "Posts", "Share", "Background", "Best rank"})
"""The headings of the columns that are set flush right."""
TIMES = ("Rise", "Peak", "End")


class Export:
    def __init__(self, snapshots: Sequence[Snapshot], provenance: Provenance) -> None:
        synthetic = provenance.synthetic or any(snapshot.synthetic for snapshot in snapshots)
        self.snapshots, self.provenance = snapshots, structs.replace(provenance, synthetic=synthetic)
        self.episodes = episodes_of(snapshots, provenance.every) if len(snapshots) > 1 else []

    @property
    def featured(self) -> Snapshot | None:
        """The one to show in full. An archive's last window is often a quiet tail, so it is the busiest."""
        return max(reversed(self.snapshots), key=lambda snapshot: snapshot.window.posts, default=None)

    @property
    def summary(self) -> str:
        source = ", ".join(self.provenance.input_names())
        timed = [snapshot.window for snapshot in self.snapshots if snapshot.window.start]
        if not timed:
            return f"No posts from {source}"
        posts = counted(self.snapshots[-1].input.posts, "post")
        return f"{posts} read from {source}; {period(timed[0].start, timed[-1].end)}"


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def period(start: datetime | None, end: datetime | None) -> str:
    if start is None or end is None:
        return "no time"
    until = f"{end:%H:%M}" if end.date() == start.date() else moment(end)
    return f"{moment(start)} to {until} {TIME_ZONE}"


def window_in_words(snapshot: Snapshot) -> str:
    window = snapshot.window
    people = counted(window.authors, "person", "people")
    return f"{counted(window.posts, 'post')} by {people}, {period(window.start, window.end)}"


def interval(share: float, known: int) -> str:
    """Rounded outwards, so that it never claims more than is known."""
    low, high = wilson(share, known)
    return f"{math.floor(low * 100)}–{math.ceil(high * 100)}%"


def who(community: Community | None, marks: Sequence[str]) -> str:
    words = brief(community.values) if community else "none"
    return f"{words} ({', '.join(marks)})" if marks else words


def topic_table(snapshot: Snapshot) -> Table:
    rows: list[tuple[str, ...]] = []
    for topic in snapshot.topics:
        best = topic.communities[0] if topic.communities else None
        rows.append(
            (
                str(topic.rank),
                ", ".join([topic.topic, *topic.aliases]),
                f"{topic.authors:,}",
                who(best, topic.marks),
                f"{percent(best.support)} ({interval(best.support, best.known)})" if best else "",
                percent(best.expected) if best else "",
                ", ".join(account_name(account.handle, account.id) for account in topic.authorities[:3]),
            )
        )
    return Table(("#", "Topic", "People", "Community", "Share", "Background", "Whom to read"), rows)


def episode_table(episodes: Sequence[Episode]) -> Table:
    def later(time: datetime, episode: Episode) -> str:
        return f"{time:%H:%M}" if time.date() == episode.rise.date() else moment(time)

    rows: list[tuple[str, ...]] = [
        (
            episode.topic,
            moment(episode.rise),
            later(episode.peak, episode),
            later(episode.end, episode),
            f"{episode.authors:,}",
            str(episode.best_rank or ""),
            who(episode.community, episode.marks) if episode.posts else "below the list",
        )
        for episode in episodes
    ]
    return Table(("Topic", *TIMES, "People", "Best rank", "Community at the peak"), rows)


def headlines(snapshot: Snapshot) -> dict[str, str]:
    """The largest and fastest-rising topics, which may have no community and so rank low."""
    lists = {"Largest": snapshot.largest, "Rising": snapshot.rising}
    return {
        name: ", ".join(f"{headline.topic} ({headline.authors:,})" for headline in topics)
        for name, topics in lists.items()
        if topics
    }
