"""Hands out a search's results: arrays to rank every topic, and objects for those shown."""

import math
import sys
from functools import cached_property

import numpy as np

from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.explain import ClimbExplainer, paths_of
from trendtop.core.analysis.communities.records import NONE
from trendtop.core.analysis.communities.scoring import ScoredCommunities
from trendtop.core.analysis.communities.search import CommunitySearch
from trendtop.core.analysis.communities.thresholds import reaches
from trendtop.core.common.arrays import Indices, Mask, run_starts
from trendtop.core.model.events import ValuePath
from trendtop.core.model.snapshot import Community, Facet


class Findings:
    """Findings hold the communities of every topic, numbered as in the `TopicPopulations` searched.

    Attributes
    ----------
    scores : shape (topics,)
        The best community's |P| * rp * icf (Equation 5), or 0 for a topic without one.
    weights : shape (topics,)
        From 0 to 1, and less where the score rests on language or device, or on few known authors.
    """

    def __init__(self, search: CommunitySearch, scored: ScoredCommunities) -> None:
        self._search, self._scored = search, scored
        self._in_topics, self._space = search.in_topics, search.in_topics.space
        self._communities: dict[int, Community] = {}
        self._order = np.lexsort((-scored.scores, scored.anchors["group"]))
        self._topics = scored.anchors["group"][self._order]
        self._best = self._order[run_starts(self._topics)]
        self.scores, self.weights = np.zeros((2, len(self._space.authors)))
        topics = scored.anchors["group"][self._best]
        self.scores[topics], self.weights[topics] = scored.scores[self._best], scored.weights[self._best]

    @cached_property
    def members(self) -> Mask:
        """Mark who holds the anchor of their topic's best community, parallel to `TopicPopulations.slots`."""
        members = np.zeros(len(self._space.authors.slots), np.bool_)
        round_of, group_of = self._scored.round_of[self._best], self._scored.group_of[self._best]
        for number, climb in enumerate(self._scored.rounds):
            members[climb.holders.select(group_of[round_of == number]).indices] = True
        return members

    def communities(self, topic: int) -> list[Community]:
        """Return a topic's communities, best first."""
        return [self._community(topic, index) for index in self._indices(topic)]

    def best_values(self, topic: int) -> dict[str, list[ValuePath]]:
        """Return the tuple of a topic's best community, which is empty if it has none."""
        return next((self._community(topic, index).values for index in self._indices(topic)), {})

    def makeup(self, topic: int) -> list[Facet]:
        """Return each known attribute's commonest value in a topic, as deep as it keeps the support."""
        in_topics = self._in_topics
        at = in_topics.counts.entries_of(topic)
        at = at[in_topics.well_known[at] & (in_topics.entries["depth"][at] > 0)]
        entries = in_topics.entries.take(at)
        is_interest = entries["attribute"] == self._space.interest
        at = at[~(is_interest & self._space.is_empty(entries["attribute"], entries["node"]))]
        entries = in_topics.entries.take(at)
        at = at[np.lexsort((entries["key"], -entries["count"], entries["depth"]))]
        large = reaches(in_topics.shares[at], in_topics.limits.support)
        columns = (at, in_topics.entries["attribute"][at], in_topics.parents[at], large)
        chosen: dict[int, int] = {}
        for index, attribute, parent, is_large in np.column_stack(columns).tolist():
            if attribute not in chosen or (is_large and parent == chosen[attribute]):
                chosen[attribute] = index
        return [self._facet(topic, in_topics, np.array([chosen[attribute]])) for attribute in sorted(chosen)]

    def climb(self, topic: int) -> list[str]:
        """Return, as sentences, the steps to a topic's best community or the reasons that it has none."""
        explainer, indices = ClimbExplainer(self._in_topics, topic), self._indices(topic)
        if not len(indices):
            return explainer.failure(self._search)
        climb, group = self._scored.origin(indices[0])
        return explainer.steps(climb, group, self._community(topic, indices[0]))

    def _indices(self, topic: int) -> Indices:
        return self._order[slice(*np.searchsorted(self._topics, [topic, topic + 1]))]

    def _community(self, topic: int, index: int) -> Community:
        if index not in self._communities:
            self._communities[index] = self._new_community(topic, index)
        return self._communities[index]

    def _new_community(self, topic: int, index: int) -> Community:
        scored, space = self._scored, self._space
        climb, group = scored.origin(index)
        facets = []
        for value in scored.values[scored.bounds[index] : scored.bounds[index + 1]]:
            attribute, nodes = value["attribute"], value["nodes"][: value["size"]]
            contrast, parts = self._in_topics, self._in_topics.counts.find(topic, attribute, nodes)
            if NONE in parts:  # It is common among the anchor's holders, but too rare to count in the topic.
                contrast, parts = climb.in_holders, climb.in_holders.counts.find(group, attribute, nodes)
            facets.append(self._facet(topic, contrast, parts))

        anchor, members, present = scored.anchors[index], int(scored.members[index]), np.array(space.present)
        return Community(
            values={facet.attribute: facet.paths for facet in facets},
            unknown=[space.names[a] for a in present[~climb.in_holders.is_known(group, present)]],
            support=members / facets[0].known,
            expected=float(scored.expected[index]),
            focus=1 - members / float(anchor["count"]),
            p=max(math.exp(anchor["log_p"]), sys.float_info.min),
            rp=float(scored.rp[index]),
            icf=float(scored.icf[index]),
            members=members,
            known=facets[0].known,
            facets=facets,
        )

    def _facet(self, topic: int, contrast: Contrast, parts: Indices) -> Facet:
        entries = contrast.entries.take(parts)
        attribute, share = int(entries["attribute"][0]), min(math.fsum(contrast.shares[parts]), 1.0)
        compared = contrast.background.exists[topic] and contrast.others_known[parts].any()
        return Facet(
            attribute=self._space.names[attribute],
            paths=paths_of(self._space, attribute, entries["node"].tolist()),
            share=share,
            expected=min(math.fsum(contrast.expected[parts]), 1.0) if compared else None,
            known=int(entries["count"].sum() / share + 1e-6),
        )
