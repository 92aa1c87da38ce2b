"""Works out the rows of the list from a frame's ranking and the user's pins, mutes, search and selection."""

from collections.abc import Iterable, Sequence

from trendtop.core.common.text import fold
from trendtop.core.history.ranks import Row
from trendtop.core.history.storylines import everything_listed, holder_of, is_storyline, storylines_in
from trendtop.core.model.messages import Frame, chapter_at
from trendtop.core.model.snapshot import Storyline, Topic, storyline_key
from trendtop.tui.console.storylines import StorylineChoices, name_only


class Arrangement:
    """Holds the rows on show. Pins come first, and a pinned or chosen row stays when it is off the list."""

    def __init__(self, choices: StorylineChoices) -> None:
        self.rows: list[Row] = []
        self.followed: str | None = None
        """The key that the selection follows, whether or not it has a row."""
        self._choices = choices
        self._last_seen: dict[str, Topic] = {}

    def update(
        self,
        frame: Frame,
        ranked: Iterable[Row],
        live: Frame,
        *,
        chosen: str | None,
        pins: Sequence[str],
        mutes: Sequence[str],
        search: str,
    ) -> None:
        """Arrange the `ranked` rows of the frame on show. `live` is the newest frame."""
        storylines = {storyline_key(storyline.id): storyline for storyline in storylines_in(frame)}
        muted = self._muted(mutes, storylines)
        listed = [row._replace(storyline=storylines.get(row.topic.key)) for row in ranked]
        rows = {row.topic.key: row for row in listed if row.topic.key not in muted and _matches(row, search)}
        self.followed = chosen if search and not chosen else self._to_follow(frame, chosen, rows, storylines)

        # The present's figures must not pass for those of a kept frame.
        elsewhere = [name_only(one.topic, one.key) for one in (*self._last_seen.values(), *detailed(live))]
        members = frame.detail.members if frame.detail else []
        here = [*members, *frame.unfolded, *detailed(frame), *everything_listed(frame.snapshot)]
        known = {topic.key: topic for topic in (*elsewhere, *here)}
        kept = [key for key in (*pins, self.followed) if key and key in known and key not in muted]
        self._last_seen = {key: known[key] for key in kept}

        def with_topics(row: Row) -> list[Row]:
            under = self._choices.rows_under(row, known, self.followed)
            return [row, *(one for one in under if one.topic.key not in muted and one.topic.key not in pins)]

        beneath = {one.topic.key for row in rows.values() for one in with_topics(row)}
        for key in kept:
            if key not in beneath and (self.by_storyline(frame) or not is_storyline(key)):
                rows[key] = Row(known[key], known[key].rank, storyline=storylines.get(key))
        ordered = sorted(rows.values(), key=lambda row: row.topic.key not in pins)
        self.rows = [one for row in ordered for one in with_topics(row)]

    def by_storyline(self, frame: Frame) -> bool:
        """Tell whether a frame's list is of storylines. Snapshots that have none are listed by topic."""
        return self._choices.wanted and bool(frame.snapshot.storylines)

    def _muted(self, mutes: Sequence[str], storylines: dict[str, Storyline]) -> set[str]:
        choices = self._choices
        topics = {*map(fold, mutes)} | choices.muted_topics()
        whole = {
            key
            for key, each in storylines.items()
            if choices.is_muted(each) or topics >= {*map(fold, each.topics)}
        }
        return topics | whole | choices.muted.keys()

    def _to_follow(
        self, frame: Frame, chosen: str | None, rows: Iterable[str], storylines: dict[str, Storyline]
    ) -> str | None:
        """Return the chosen key, or else that of the demo chapter's topic or of its storyline."""
        snapshot, chapter = frame.snapshot, chapter_at(frame.status)
        if chosen and is_storyline(chosen) and not self.by_storyline(frame):
            return fold(storylines[chosen].topics[0]) if chosen in storylines else None
        if chosen or chapter is None:
            return chosen
        if self.by_storyline(frame) and (holder := holder_of(chapter.topic, storylines.values())):
            return storyline_key(holder.id)
        in_sight = {*rows, *(each.key for each in (*snapshot.largest, *snapshot.rising))}
        return chapter.topic if chapter.topic in in_sight else None


def detailed(frame: Frame) -> list[Topic]:
    """Return the topic of a frame's detail, if it has one."""
    return [frame.detail.topic] if frame.detail else []


def _matches(row: Row, search: str) -> bool:
    names = row.storyline.topics if row.storyline else row.topic.aliases
    return any(fold(search) in fold(name) for name in (row.topic.topic, *names))
