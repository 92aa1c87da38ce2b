"""Sample&Climb finds who a topic's authors are, where they differ from everybody else.

Reference: Theodore Georgiou, Amr El Abbadi and Xifeng Yan, "Extracting Topics with Focused Communities
in Multi-dimensional Social Data". In this package "the paper", and the numbers of sections, equations
and algorithms, refer to it. docs/communities.md lists every departure from it.

Terms
-----
author
    One member of the population. With `--count posts`, read "post" wherever "author" is written.
value
    A node of an attribute's hierarchy, such as Ontario. A *split* value has several *parts*, which are
    nodes of one depth: Anaheim or Orlando.
tuple
    At most one value for each attribute. Its *anchor* is the paper's exclusive feature, and its other
    values are the anchor's *companions*.
holder, member
    A holder is known to have a value. A member holds a tuple's anchor and contradicts none of its
    companions; a missing value contradicts nothing.
background
    The authors that a topic is compared with: the rest of the window, or a baseline.

A tuple is a community if its values are commoner in the topic than in the background, and

    support = members / authors for whom the anchor is known >= ξ
    focus   = 1 - members / holders of the anchor            <= ε

Reading order
-------------
`finder` runs the steps, each for all topics at once. `counts` counts the values, and `contrast` tests
them against the `background`. A policy (`anchored` or `paper`) proposes anchors and companions, which
`search` makes into tuples. `scoring` scores those, and `findings` hands them out. The thresholds are in
`thresholds`, and the array layouts in `records`.
"""

from trendtop.core.analysis.communities.finder import CommunityFinder
from trendtop.core.analysis.communities.findings import Findings

__all__ = ["CommunityFinder", "Findings"]
