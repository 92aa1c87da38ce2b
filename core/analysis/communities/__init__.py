"""Sample&Climb: who a topic's authors are, where they differ from everybody else.

After Georgiou, El Abbadi and Yan's focused communities; docs/communities.md lists the departures.
"""

from trendtop.core.analysis.communities.finder import CommunityFinder
from trendtop.core.analysis.communities.findings import Findings

__all__ = ["CommunityFinder", "Findings"]
