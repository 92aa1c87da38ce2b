"""Builds the tables of topics and episodes as plain strings, for each output to escape and lay out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trendtop.core.model.snapshot import Community, Episode, Snapshot, Topic
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import brief
from trendtop.core.wording.numerals import minute, percent, percent_with_interval

NUMERIC = frozenset({"#", "People", "Authors", "Posts", "Share", "Background", "Best rank"})
"""The headings of the columns that are set flush right."""
TIMES = ("Rise", "Peak", "End")
"""The headings of the columns that hold a time."""
MAX_AUTHORITIES_IN_ROW = 3


class TextTable(NamedTuple):
    """Holds a table's headings, and for each row one string under each heading."""

    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def topic_table(snapshot: Snapshot) -> TextTable:
    """Make a row for each listed topic, with its best community and its first authorities."""
    rows = [
        (
            str(topic.rank),
            ", ".join([topic.topic, *topic.aliases]),
            f"{topic.authors:,}",
            _community_cell(best := next(iter(topic.communities), None), topic.marks),
            percent_with_interval(best.support, best.known) if best else "",
            percent(best.expected) if best else "",
            ", ".join(first_authorities(topic)),
        )
        for topic in snapshot.topics
    ]
    return TextTable(("#", "Topic", "People", "Community", "Share", "Background", "Whom to read"), rows)


def episode_table(episodes: Iterable[Episode]) -> TextTable:
    """Make a row for each episode, with its times and its size and community at its peak."""
    rows = [
        (
            episode.topic,
            minute(episode.rise),
            minute(episode.peak, episode.rise),
            minute(episode.end, episode.rise),
            f"{episode.authors:,}",
            str(episode.best_rank or ""),
            _community_cell(episode.community, episode.marks) if episode.posts else "below the list",
        )
        for episode in episodes
    ]
    return TextTable(("Topic", *TIMES, "People", "Best rank", "Community at the peak"), rows)


def first_authorities(topic: Topic) -> list[str]:
    """Name as many of a topic's authorities as fit in a table's row."""
    return [account_name(each.handle, each.id) for each in topic.authorities[:MAX_AUTHORITIES_IN_ROW]]


def _community_cell(community: Community | None, marks: Sequence[str]) -> str:
    words = brief(community.values) if community else "none"
    return f"{words} ({', '.join(marks)})" if marks else words
