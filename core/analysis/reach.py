"""Tells which interest groups a topic has reached, and in what order."""

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.communities.inputs import interests_apart
from trendtop.core.analysis.communities.thresholds import MIN_GROUP_SIZE
from trendtop.core.analysis.timeline import moment
from trendtop.core.model.attributes import INTEREST, is_named_interest
from trendtop.core.model.snapshot import Reach
from trendtop.core.window.authors import AuthorAttributes

MIN_SHARE = 0.02
"""A group with less of a topic's authors is a few strays, as any large topic has from everywhere."""


def reach_of(among: Candidates, row: int, attributes: AuthorAttributes) -> list[Reach]:
    """List the top-level groups that the topic at `row` has reached, in that order.

    A group is reached by its first `MIN_GROUP_SIZE` authors. The time is their mean, to the minute, so that
    it points at no one post, whose author's group would then be known.
    """
    topic, window = among.only(np.arange(len(among)) == row), among.window
    nodes = interests_apart(topic, attributes, topic.first_rows, topic.bounds)
    if not nodes.any():
        return []
    hierarchy, times = window.hierarchies[INTEREST], window.posts["time"][topic.first_rows]
    groups, reached = hierarchy.truncate(nodes, 1), []
    sizes = np.bincount(groups)
    for node in np.flatnonzero(sizes >= max(MIN_GROUP_SIZE, MIN_SHARE * np.count_nonzero(nodes))).tolist():
        if is_named_interest(path := hierarchy.paths[node]):
            since = float(np.sort(times[groups == node])[:MIN_GROUP_SIZE].mean())
            reached.append(
                (since, Reach(path=path, authors=int(sizes[node]), since=moment(since // 60 * 60)))
            )
    return [reach for _, reach in sorted(reached, key=lambda each: (each[0], each[1].path))]
