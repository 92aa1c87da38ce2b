"""Topical authorities: whom to read on a topic (docs/authorities.md)."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trendtop.core.analysis.topic_posts import TopicPosts
    from trendtop.core.model.settings import Settings
    from trendtop.core.model.snapshot import Authority


def find_authorities(topic: TopicPosts, settings: Settings, limit: int = 10) -> tuple[list[Authority], str]:
    """The best first, and a note on why there are few or none, or on what stood in for follows."""
    # Imported here so that `weights` can check the settings without loading NumPy.
    from trendtop.core.analysis.authorities.listing import list_authorities

    return list_authorities(topic, settings, limit)
