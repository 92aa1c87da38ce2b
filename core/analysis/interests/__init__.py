"""This package finds interest groups: accounts that attend to the same accounts.

The idea is that of Twitter's SimClusters (Satuluri et al., KDD 2020), with Leiden for the clustering (Traag,
Waltman and van Eck, 2019). An author's group becomes the attribute `interest`. docs/interests.md has the
method and its measurements.

Reading order
-------------
`inputs` copies the interactions from the window. `grouping` runs the slow steps on that copy: `network`,
`clustering`, then `support` and `subjects`. `naming` names the groups, and `tracker` gives them to the
window's authors. `listing` describes them for users. The thresholds are in `thresholds`.
"""

from trendtop.core.analysis.interests.tracker import InterestTracker

__all__ = ["InterestTracker"]
