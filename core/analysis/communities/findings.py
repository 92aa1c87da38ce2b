"""What a search found: arrays for ranking every topic, and objects for the few that are shown."""

import math
import sys
from functools import cached_property

import numpy as np

from trendtop.core.analysis.communities.contrast import Contrast, plain_values
from trendtop.core.analysis.communities.explain import Explainer, paths_of
from trendtop.core.analysis.communities.rules import reaches
from trendtop.core.analysis.communities.scoring import Scored
from trendtop.core.analysis.communities.search import Climb, Search
from trendtop.core.analysis.communities.space import Space
from trendtop.core.analysis.communities.tally import NONE
from trendtop.core.common.arrays import Indices, Mask, bounds_of, run_starts
from trendtop.core.model.events import ValuePath
from trendtop.core.model.hierarchy import ROOT
from trendtop.core.model.snapshot import Community, Facet


class Findings:
    """Topics are numbered as in the `TopicVoters` searched."""

    def __init__(
        self, space: Space, whole: Contrast, judged: Mask, search: Search, climbs: list[Climb], scored: Scored
    ) -> None:
        self._space, self._whole, self._judged, self._search = space, whole, judged, search
        self._climbs, self._scored = climbs, scored
        self._offsets = bounds_of([len(climb.anchors) for climb in climbs])
        self._order = np.lexsort((-scored.scores, scored.anchors["group"]))
        self._topics = scored.anchors["group"][self._order]
        self._best = self._order[run_starts(self._topics)]

        self.scores = np.zeros(len(judged))
        """The paper's |P| x rp x icf; 0 with no community."""
        self.weights = np.zeros(len(judged))
        """From 0 to 1: less where a score rests on language or device, or on few known voters."""
        topics = scored.anchors["group"][self._best]
        self.scores[topics], self.weights[topics] = scored.scores[self._best], scored.weights[self._best]

    @cached_property
    def members(self) -> Mask:
        """Beside `TopicVoters.slots`: who is known to hold the anchor of their topic's best community."""
        members = np.zeros(len(self._space.rows.pairs), np.bool_)
        best = np.zeros(self._offsets[-1], np.bool_)
        best[self._scored.origins[self._best]] = True
        for climb, start in zip(self._climbs, self._offsets, strict=False):
            members[climb.rows.pairs[best[start + climb.rows.groups]]] = True
        return members

    def communities(self, topic: int) -> list[Community]:
        """Best first."""
        return [self._community(topic, found) for found in self._found(topic).tolist()]

    def best_values(self, topic: int) -> dict[str, list[ValuePath]]:
        """The best community's `values`, without the cost of the rest of it; empty if there is none."""
        space, scored = self._space, self._scored
        return {
            space.names[attribute]: paths_of(space, attribute, list(nodes))
            for found in self._found(topic)[:1]
            for attribute, _, nodes in plain_values(
                scored.values[scored.bounds[found] : scored.bounds[found + 1]]
            )
        }

    def makeup(self, topic: int) -> list[Facet]:
        """Each known attribute's commonest value, as deep as it keeps the support."""
        whole = self._whole
        at = whole.tally.entries_of(topic)
        at = at[whole.known[at] & (whole.entries["depth"][at] > 0)]
        entries = whole.entries.take(at)
        large = reaches(whole.shares[at], whole.rules.support)
        order = np.lexsort((entries["key"], -entries["count"], entries["depth"]))
        chosen: dict[int, tuple[int, int]] = {}
        for index, attribute, node, parent, is_large in zip(
            *(
                column[order].tolist()
                for column in (at, entries["attribute"], entries["node"], entries["parent"], large)
            ),
            strict=True,
        ):
            if attribute not in chosen or (is_large and parent == chosen[attribute][1]):
                chosen[attribute] = index, node
        return [self._facet(topic, whole, np.array([chosen[attribute][0]])) for attribute in sorted(chosen)]

    def climb(self, topic: int) -> list[str]:
        """The steps to the topic's best community, or why it has none."""
        explainer = Explainer(self._space, self._whole, topic)
        found = self._found(topic)
        if not len(found):
            return explainer.failure(bool(self._judged[topic]), self._search)
        return explainer.steps(*self._origin(found[0]), self._community(topic, found[0]))

    def _found(self, topic: int) -> Indices:
        return self._order[slice(*np.searchsorted(self._topics, [topic, topic + 1]))]

    def _origin(self, found: int) -> tuple[Climb, int]:
        origin = self._scored.origins[found]
        number = int(np.searchsorted(self._offsets, origin, "right")) - 1
        return self._climbs[number], int(origin - self._offsets[number])

    def _community(self, topic: int, found: int) -> Community:
        scored, space = self._scored, self._space
        climb, group = self._origin(found)
        facets = []
        for value in scored.values[scored.bounds[found] : scored.bounds[found + 1]]:
            nodes = value["nodes"][: value["size"]]
            contrast, parts = self._whole, self._whole.tally.find(topic, value["attribute"], nodes)
            if (
                NONE in parts
            ):  # Known almost only within the community, so too rare to be in the topic's tally.
                contrast, parts = climb.within, climb.within.tally.find(group, value["attribute"], nodes)
            facets.append(self._facet(topic, contrast, parts))

        anchor, members = scored.anchors[found], int(scored.members[found])
        present = np.array(space.present)
        unknown = present[~climb.within.known[climb.within.tally.find(group, present, ROOT)]]
        return Community(
            values={facet.attribute: facet.paths for facet in facets},
            unknown=[space.names[attribute] for attribute in unknown],
            support=members / facets[0].known,
            expected=float(scored.expected[found]),
            focus=1 - members / float(anchor["count"]),
            p=max(math.exp(anchor["log_p"]), sys.float_info.min),
            rp=float(scored.rp[found]),
            icf=float(scored.icf[found]),
            members=members,
            known=facets[0].known,
            facets=facets,
        )

    def _facet(self, topic: int, contrast: Contrast, parts: Indices) -> Facet:
        entries = contrast.entries.take(parts)
        attribute, share = int(entries["attribute"][0]), min(math.fsum(contrast.shares[parts]), 1.0)
        judged = self._judged[topic] and contrast.others_known[parts].any()
        return Facet(
            attribute=self._space.names[attribute],
            paths=paths_of(self._space, attribute, entries["node"].tolist()),
            share=share,
            expected=min(math.fsum(contrast.expected[parts]), 1.0) if judged else None,
            known=int(entries["count"].sum() / share + 1e-6),
        )
