"""Holds the user's choices about storylines, and turns a storyline's row into those of its topics."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from trendtop.core.common.text import fold
from trendtop.core.history.ranks import Row
from trendtop.core.history.storylines import holder_of
from trendtop.core.model.snapshot import Storyline, Topic, storyline_key
from trendtop.core.wording.storylines import other_topics


class StorylineChoices:
    """Remembers which storylines are unfolded or muted, by key, and follows them when they merge."""

    def __init__(self, *, wanted: bool) -> None:
        self.wanted = wanted
        """Whether to list storylines rather than topics."""
        self.unfolded: set[str] = set()
        self.muted: dict[str, list[str]] = {}
        """The names in the title of each muted storyline, as they were when it was muted."""
        self._largest: dict[str, str] = {}
        """The key of the largest topic of each storyline that is being followed."""

    def is_muted(self, storyline: Storyline) -> bool:
        """Tell whether a storyline was muted. After a seek it has a new id, but is led by the same names."""
        return storyline_key(storyline.id) in self.muted or fold(storyline.topics[0]) in self.muted_topics()

    def muted_topics(self) -> set[str]:
        """Return the keys of the topics that named the muted storylines."""
        return {fold(name) for names in self.muted.values() for name in names}

    def successors(self, followed: Iterable[str], storylines: Sequence[Storyline]) -> dict[str, str]:
        """Map each followed key that `storylines` lacks to the storyline that now has its largest topic.

        The unfolded storylines are followed too, and moved to their successors.
        """
        present = {storyline_key(storyline.id): storyline for storyline in storylines}
        largest, moved = {}, {}
        for key in (*followed, *self.unfolded):
            if key in present:
                largest[key] = fold(present[key].topics[0])
            elif key in self._largest:
                if holder := holder_of(self._largest[key], storylines):
                    moved[key] = storyline_key(holder.id)
                largest[moved.get(key, key)] = self._largest[key]
        self._largest, self.unfolded = largest, {moved.get(key, key) for key in self.unfolded}
        return moved

    def rows_under(self, row: Row, known: Mapping[str, Topic], chosen: str | None) -> Iterator[Row]:
        """Yield the rows of a storyline's topics if it is unfolded, and else only that of the chosen topic.

        `known` has, by key, the topics whose figures are at hand.
        """
        if row.storyline is None:
            return
        names = {fold(name): name for name in row.storyline.topics}
        unfolded = row.topic.key in self.unfolded
        aliases = {fold(alias) for key in names if key in known for alias in known[key].aliases}
        for key, name in names.items():
            if key == chosen or (unfolded and key not in aliases):
                topic = known.get(key) or name_only(name, key)
                yield Row(topic, topic.rank, within=row.topic.key)


def title_names(storyline: Storyline) -> list[str]:
    """Return those of a storyline's topics that make its title, and in any case its largest."""
    others = other_topics(storyline.title, storyline.topics[1:])
    return [name for name in storyline.topics if name not in others]


def name_only(name: str, key: str) -> Topic:
    """Return a topic without figures, for a row whose figures are unknown or were true of another time."""
    return Topic(rank=0, topic=name, key=key, aliases=[], posts=0, authors=0, score=0.0, communities=[])
