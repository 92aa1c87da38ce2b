"""One topic's story over a whole input: when it began, who drove it, and who cared."""

from trendtop.core.story.results import Story
from trendtop.core.story.telling import story_of, tell

__all__ = ["Story", "story_of", "tell"]
