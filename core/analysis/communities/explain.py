"""Puts a topic's climb into words."""

import math
from collections.abc import Iterable

import numpy as np

from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.records import NONE, deepest
from trendtop.core.analysis.communities.search import ClimbRound, CommunitySearch
from trendtop.core.analysis.communities.space import SearchSpace
from trendtop.core.common.arrays import joined
from trendtop.core.common.text import clean
from trendtop.core.model.events import ValuePath
from trendtop.core.model.snapshot import Community
from trendtop.core.wording.attributes import describe, describe_briefly, value_name

MAX_TRIED_SHOWN = 3


def paths_of(space: SearchSpace, attribute: int, nodes: Iterable[int]) -> list[ValuePath]:
    """Return the sorted paths of an attribute's nodes, skipping any `NONE`."""
    return sorted(space.hierarchies[attribute].paths[node] for node in nodes if node != NONE)


class ClimbExplainer:
    """An explainer writes the sentences about one topic, which is a group of `in_topics`."""

    def __init__(self, in_topics: Contrast, topic: int) -> None:
        self._in_topics, self._topic, self._entries = in_topics, topic, in_topics.counts.entries_of(topic)
        self._space, self._limits = in_topics.space, in_topics.limits

    def steps(self, climb: ClimbRound, group: int, community: Community) -> list[str]:
        """Tell how a community was reached. It is the tuple of that `group` in that round."""
        limits, anchor, facet = self._limits, climb.anchors[group], community.facets[0]
        steps = []
        if climb.seeds[group] <= limits.seeds:
            steps.append(f"Seed {climb.seeds[group]} of {limits.seeds} leads to {self._name(anchor)}")
        if len(ascent := self._ascent(anchor)) > 1:
            steps.append(f"Climb on {clean(facet.attribute)}, by its commonest value: {' → '.join(ascent)}")
        steps.append(
            f"Anchor: {self._name(anchor)} is {_percent(facet.share)} of the {facet.known:,} known, against "
            f"{_percent(anchor['expected'])} elsewhere; it needed {_percent(limits.support)}"
        )

        kept = joined([values[values["group"] == group] for values in (climb.companions, climb.sentiments)])
        steps += [f"Kept: {self._among_holders(value)}" for value in kept]
        shared = climb.shared[climb.shared["group"] == group]
        dropped = deepest(shared[~np.isin(shared["attribute"], kept["attribute"])])
        steps += [f"Dropped: {self._among_holders(value)}; {self._reason(value)}" for value in dropped]

        names = self._space.names
        told = {facet.attribute, *community.unknown, *(names[a] for a in shared["attribute"])}
        if unfocused := [names[a] for a in self._space.present if names[a] not in told]:
            steps.append(f"No value keeps {_percent(limits.min_kept)} of them (*): {_listed(unfocused)}")
        if community.unknown:
            steps.append(f"Too little known (⊥): {_listed(community.unknown)}")
        steps.append(
            f"Community: {describe(community.values, community.support)}; {community.members:,} members, "
            f"focus {community.focus:.2f}, {_p_value(anchor['log_p'])}"
        )
        return steps

    def failure(self, search: CommunitySearch) -> list[str]:
        """Tell why the search found no community, with the best anchors that it tried."""
        in_topics, limits, tried = self._in_topics, self._limits, search.tried
        known = self._entries[in_topics.well_known[self._entries]]
        if not len(known):
            return [
                f"No community: too little is known, since a value needs {limits.min_authors} who share it"
            ]
        if not in_topics.background.exists[self._topic]:
            return ["No community: it fills the window, so there is nobody to compare with; see --baseline"]
        tried = tried[tried["group"] == self._topic]
        steps = [
            f"Tried: {self._name(value)} is {_percent(value['share'])}, "
            f"against {_percent(value['expected'])} elsewhere; {self._reason(value, 'no seed reached it')}"
            for value in tried.take(np.lexsort((tried["key"], tried["log_p"]))[:MAX_TRIED_SHOWN])
        ]
        barred = in_topics.entries.take(known[~search.may_anchor[known]])
        attributes = barred["attribute"][barred["depth"] == 0]
        if names := [self._space.names[a] for a in attributes if a != self._space.sentiment]:
            steps.append(f"Not tried, as known for too few or mostly from its own posts: {_listed(names)}")
        support = _percent(limits.support)
        return [*steps, f"No community: nothing that {support} share is clearly commoner here than elsewhere"]

    def _ascent(self, anchor: np.void) -> list[str]:
        """Name each value, with its share, from the commonest one under an anchor up to the anchor."""
        in_topics, attribute = self._in_topics, int(anchor["attribute"])
        name, paths = self._space.names[attribute], self._space.hierarchies[attribute].paths
        level = in_topics.counts.find(self._topic, attribute, anchor["nodes"][: anchor["size"]])
        steps = [f"{self._name(anchor)} {_percent(anchor['share'])}"] if anchor["size"] > 1 else []
        while len(level):
            top = level[np.lexsort((in_topics.entries["key"][level], -in_topics.holders[level]))[0]]
            if steps and in_topics.holders[top] < self._limits.min_authors:
                break
            path = paths[in_topics.entries["node"][top]]
            steps.append(f"{value_name(name, path)} {_percent(in_topics.shares[top])}")
            level = self._entries[in_topics.parents[self._entries] == top]
        return list(dict.fromkeys(reversed(steps)))

    def _name(self, value: np.void) -> str:
        space, attribute = self._space, int(value["attribute"])
        return describe_briefly({space.names[attribute]: paths_of(space, attribute, value["nodes"].tolist())})

    def _among_holders(self, value: np.void) -> str:
        whom = "their texts" if value["attribute"] == self._space.sentiment else "them"
        share, expected = _percent(value["share"]), _percent(value["expected"])
        return f"{self._name(value)} is {share} of {whom}, against {expected} elsewhere"

    def _reason(self, value: np.void, otherwise: str = "with it the community would lose its focus") -> str:
        """Name the first test that a value failed."""
        if not value["large_effect"]:
            return "too small a difference"
        if not value["significant"]:
            return "that could be chance"
        if value["attribute"] == self._space.sentiment or (value["size"] > 1 and not value["beats_parent"]):
            return "that says too little"
        return otherwise if value["beats_parent"] or value["depth"] == 1 else "the level above says as much"


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def _p_value(log_p: float) -> str:
    return "p < 1e-99" if log_p < math.log(1e-99) else f"p = {math.exp(log_p):.1g}"


def _listed(names: list[str]) -> str:
    return ", ".join(map(clean, names))
