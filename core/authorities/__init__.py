"""Topical authorities: whom to read on a topic (docs/authorities.md)."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trendtop.core.settings import Settings
    from trendtop.core.snapshot import Authority
    from trendtop.core.topic_posts import TopicPosts


def find_authorities(topic: TopicPosts, settings: Settings, limit: int = 10) -> tuple[list[Authority], str]:
    """The best first, and a note on why there are few or none, or on what stood in for follows."""
    # Imported here so that `weights` can check the settings without loading NumPy.
    from trendtop.core.authorities.listing import list_authorities

    return list_authorities(topic, settings, limit)
