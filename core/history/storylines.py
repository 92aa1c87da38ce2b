"""Lets storylines be listed and followed as topics are."""

from collections.abc import Iterable

from trendtop.core.common.text import fold
from trendtop.core.model.messages import Frame
from trendtop.core.model.snapshot import STORYLINE_PREFIX, Snapshot, Storyline, Topic, storyline_key


def is_storyline(key: str) -> bool:
    """Tell a storyline's key from a topic's."""
    return key.startswith(STORYLINE_PREFIX)


def as_topic(storyline: Storyline) -> Topic:
    """Return a storyline's figures in the form of a topic, named by its title and keyed by its id."""
    return Topic(
        rank=storyline.rank,
        topic=storyline.title,
        key=storyline_key(storyline.id),
        aliases=[],
        posts=storyline.posts,
        authors=storyline.authors,
        score=0.0,
        communities=storyline.communities,
        authorities=storyline.authorities,
        authority_note=storyline.authority_note,
        marks=storyline.marks,
        rise=storyline.rise,
        trend=storyline.trend,
        makeup=storyline.makeup,
        tracked=storyline.tracked,
        ring_share=storyline.ring_share,
    )


def everything_listed(snapshot: Snapshot) -> list[Topic]:
    """Return a snapshot's storylines, as topics, and then its topics."""
    return [*map(as_topic, snapshot.storylines), *snapshot.topics]


def storylines_in(frame: Frame) -> list[Storyline]:
    """Return a frame's listed storylines, and then the selected one, which may be off the list."""
    selected = frame.detail and frame.detail.storyline
    return [*frame.snapshot.storylines, selected] if selected else frame.snapshot.storylines


def holder_of(key: str, storylines: Iterable[Storyline]) -> Storyline | None:
    """Return the storyline that holds the topic with this key, if any does."""
    return next((storyline for storyline in storylines if key in map(fold, storyline.topics)), None)
