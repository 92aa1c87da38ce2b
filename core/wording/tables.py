"""Builds the tables of storylines, topics and episodes as plain text, for outputs to escape and lay out."""

from collections.abc import Sequence
from typing import NamedTuple

from trendtop.core.model.snapshot import Community, Episode, HeadlinePost, Snapshot, Storyline, Topic
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import describe_briefly
from trendtop.core.wording.numerals import minute, percent, percent_with_interval
from trendtop.core.wording.rings import notes_on
from trendtop.core.wording.storylines import title_and_count

NUMERIC = frozenset(
    {"#", "People", "Authors", "Accounts", "Posts", "Followers", "Share", "Background", "Best rank"}
)
"""The headings of the columns that are set flush right."""
TIMES = ("Rise", "Peak", "End")
"""The headings of the columns that hold a time."""
MAX_AUTHORITIES_IN_ROW = 3


class Titled(NamedTuple):
    """Is the cell that names a storyline, with the post that says what it is about."""

    title: str
    breaking: bool
    headline: HeadlinePost | None


class TextTable(NamedTuple):
    """Holds a table's headings, and for each row one cell under each heading."""

    headings: tuple[str, ...]
    rows: Sequence[tuple[str | Titled, ...]]


def storyline_table(snapshot: Snapshot) -> TextTable:
    """Make a row for each listed storyline, with its headline, best community and first authorities."""
    rows = [
        _row(each, Titled(title_and_count(each.title, each.topics), each.breaking, each.headline))
        for each in snapshot.storylines
    ]
    return TextTable(("#", "Storyline", "People", "Community", "Share", "Background", "Whom to read"), rows)


def topic_table(snapshot: Snapshot) -> TextTable:
    """Make a row for each listed topic, with its best community and its first authorities."""
    rows = [_row(topic, ", ".join([topic.topic, *topic.aliases])) for topic in snapshot.topics]
    return TextTable(("#", "Topic", "People", "Community", "Share", "Background", "Whom to read"), rows)


def episode_table(episodes: Sequence[Episode]) -> TextTable:
    """Make a row for each episode, with its times, and its headline, size and community at its peak."""
    of_storylines = any(episode.storyline for episode in episodes)
    rows = [
        (
            Titled(episode_title(episode), episode.breaking, episode.headline)
            if of_storylines
            else episode.topic,
            minute(episode.rise),
            minute(episode.peak, episode.rise),
            minute(episode.end, episode.rise),
            f"{episode.authors:,}",
            str(episode.best_rank or ""),
            _community_cell(episode.community, episode.marks) if episode.posts else "below the list",
        )
        for episode in episodes
    ]
    name = "Storyline" if of_storylines else "Topic"
    return TextTable((name, *TIMES, "People", "Best rank", "Community at the peak"), rows)


def episode_title(episode: Episode) -> str:
    """Name an episode by its storyline's title or, if it has none, by its topic."""
    return title_and_count(episode.storyline, episode.topics) if episode.storyline else episode.topic


def first_authorities(listed: Storyline | Topic) -> list[str]:
    """Name as many of the authorities as fit in a table's row."""
    return [account_name(each.handle, each.id) for each in listed.authorities[:MAX_AUTHORITIES_IN_ROW]]


def _row(listed: Storyline | Topic, name: str | Titled) -> tuple[str | Titled, ...]:
    best = next(iter(listed.communities), None)
    return (
        str(listed.rank),
        name,
        f"{listed.authors:,}",
        _community_cell(best, notes_on(listed)),
        percent_with_interval(best.support, best.known) if best else "",
        percent(best.expected) if best else "",
        ", ".join(first_authorities(listed)),
    )


def _community_cell(community: Community | None, marks: Sequence[str]) -> str:
    words = describe_briefly(community.values) if community else "none"
    return f"{words} ({', '.join(marks)})" if marks else words
