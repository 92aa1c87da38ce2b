"""Tells one topic's story over a whole input: when it began, who drove it and who cared (docs/stories.md)."""

from trendtop.core.story.building import story_of, tell
from trendtop.core.story.results import Story

__all__ = ["Story", "story_of", "tell"]
