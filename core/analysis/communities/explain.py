"""A topic's climb, in words."""

import math
from collections.abc import Iterable

import numpy as np

from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.matching import deepest
from trendtop.core.analysis.communities.rules import MIN_GROUP_SIZE
from trendtop.core.analysis.communities.search import Climb, Search
from trendtop.core.analysis.communities.space import Space
from trendtop.core.analysis.communities.tally import NONE, join
from trendtop.core.common.text import clean
from trendtop.core.model.attributes import SENTIMENT
from trendtop.core.model.events import ValuePath
from trendtop.core.model.snapshot import Community
from trendtop.core.wording.attributes import brief, describe, value_name


def paths_of(space: Space, attribute: int, nodes: Iterable[int]) -> list[ValuePath]:
    return sorted(space.trees[attribute].paths[node] for node in nodes if node != NONE)


class Explainer:
    def __init__(self, space: Space, whole: Contrast, topic: int) -> None:
        self._space, self._whole, self._topic, self._rules = space, whole, topic, whole.rules

    def steps(self, climb: Climb, group: int, community: Community) -> list[str]:
        anchor, facet = climb.anchors[group], community.facets[0]
        steps = []
        if climb.seeds[group] <= self._rules.seeds:
            steps.append(f"Seed {climb.seeds[group]} of {self._rules.seeds} leads to {self._name(anchor)}")
        if len(ladder := self._ladder(anchor)) > 1:
            steps.append(f"Climb on {clean(facet.attribute)}, by its commonest value: {' → '.join(ladder)}")
        steps.append(
            f"Anchor: {self._name(anchor)} is {_percent(facet.share)} of the {facet.known:,} known, against "
            f"{_percent(anchor['expected'])} elsewhere; it needed {_percent(self._rules.support)}"
        )

        kept = join([values[values["group"] == group] for values in (climb.companions, climb.tones)])
        steps += [f"Kept: {self._among(value)}" for value in kept]
        rungs = climb.rungs[climb.rungs["group"] == group]
        dropped = deepest(rungs[~np.isin(rungs["attribute"], kept["attribute"])])
        steps += [f"Dropped: {self._among(value)}; {self._objection(value)}" for value in dropped]

        names = self._space.names
        settled = {
            facet.attribute,
            *community.unknown,
            *(names[attribute] for attribute in rungs["attribute"]),
        }
        if spread := [
            names[attribute] for attribute in self._space.present if names[attribute] not in settled
        ]:
            steps.append(f"No value keeps {_percent(self._rules.keep)} of them (*): {_listed(spread)}")
        if community.unknown:
            steps.append(f"Too little known (⊥): {_listed(community.unknown)}")
        steps.append(
            f"Community: {describe(community.values, community.support)}; {community.members:,} members, "
            f"focus {community.focus:.2f}, {_chance(anchor['log_p'])}"
        )
        return steps

    def failure(self, judged: bool, search: Search) -> list[str]:
        whole, tried = self._whole, search.tried[search.tried["group"] == self._topic]
        at = whole.tally.entries_of(self._topic)
        if not whole.known[at].any():
            return [f"No community: too little is known, since a value needs {MIN_GROUP_SIZE} who share it"]
        if not judged:
            return ["No community: it fills the window, so there is nobody to compare with; see --baseline"]
        steps = [
            f"Tried: {self._name(value)} is {_percent(value['share'])}, "
            f"against {_percent(value['expected'])} elsewhere; {self._objection(value, 'no seed reached it')}"
            for value in tried.take(np.lexsort((tried["key"], tried["log_p"]))[:3])
        ]
        barred = at[whole.known[at] & ~search.may_anchor[at] & (whole.entries["depth"][at] == 0)]
        if names := [
            n for a in whole.entries["attribute"][barred] if (n := self._space.names[a]) != SENTIMENT
        ]:
            steps.append(f"Not tried, as known for too few or mostly from its own posts: {_listed(names)}")
        support = _percent(self._rules.support)
        return [*steps, f"No community: nothing that {support} share is clearly commoner here than elsewhere"]

    def _ladder(self, anchor: np.void) -> list[str]:
        """From the commonest of the values under an anchor up to it, each with its share."""
        whole, attribute = self._whole, int(anchor["attribute"])
        at = whole.tally.entries_of(self._topic)
        level = whole.tally.find(self._topic, attribute, anchor["nodes"][: anchor["size"]])
        ladder = [f"{self._name(anchor)} {_percent(anchor['share'])}"] if anchor["size"] > 1 else []
        while len(level):
            top = level[np.lexsort((whole.entries["key"][level], -whole.counts[level]))[0]]
            if ladder and whole.counts[top] < MIN_GROUP_SIZE:
                break
            path = self._space.trees[attribute].paths[whole.entries["node"][top]]
            ladder.append(f"{value_name(self._space.names[attribute], path)} {_percent(whole.shares[top])}")
            level = at[whole.parents[at] == top]
        return list(dict.fromkeys(reversed(ladder)))

    def _name(self, value: np.void) -> str:
        attribute = int(value["attribute"])
        return brief(
            {self._space.names[attribute]: paths_of(self._space, attribute, value["nodes"].tolist())}
        )

    def _among(self, value: np.void) -> str:
        whom = "their texts" if value["attribute"] == self._space.sentiment else "them"
        return (
            f"{self._name(value)} is {_percent(value['share'])} of {whom}, "
            f"against {_percent(value['expected'])} elsewhere"
        )

    def _objection(
        self, value: np.void, otherwise: str = "with it the community would lose its focus"
    ) -> str:
        if not value["marked"]:
            return "too small a difference"
        if not value["telling"]:
            return "that could be chance"
        if value["attribute"] == self._space.sentiment or (value["size"] > 1 and not value["sharper"]):
            return "that says too little"
        return otherwise if value["sharper"] or value["depth"] == 1 else "the level above says as much"


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def _chance(log_p: float) -> str:
    return "p < 1e-99" if log_p < math.log(1e-99) else f"p = {math.exp(log_p):.1g}"


def _listed(names: list[str]) -> str:
    return ", ".join(map(clean, names))
