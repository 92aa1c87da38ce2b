"""This package groups topics into storylines, and tells which of them are breaking (docs/storylines.md).

The model is Twitter's event detector: Mateusz Fedoryszak et al., "Real-time Event Detection on Social Data
Streams", KDD 2019. It compares topics by the posts that they share; here they are compared by their words.

Reading order
-------------
`finding` runs the steps. `words` and `vectors` describe each topic. `grouping`, with `linkage` and
`satellites`, joins those that are alike. `breaking` tests for a sudden rise, with `voices` and `past`, and
`identity` carries ids from one refresh to the next. `ranking` puts the storylines in order. `listing` builds
the results, with the help of `audiences`, `titles`, `headlines`, `wording` and `phrases`. The limits are in
`thresholds`, and `memory` holds what lasts between refreshes.
"""

from trendtop.core.analysis.storylines.listing import StorylineListing
from trendtop.core.analysis.storylines.memory import StorylineMemory

__all__ = ["StorylineListing", "StorylineMemory"]
