"""Finds every candidate's communities, remembering what it counted for the topics that did not change."""

import numpy as np

from trendtop.core.analysis.communities.anchored import Anchored
from trendtop.core.analysis.communities.background import Background
from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.findings import Findings
from trendtop.core.analysis.communities.lattice import Accepted
from trendtop.core.analysis.communities.memory import Memory
from trendtop.core.analysis.communities.paper import PaperPolicy
from trendtop.core.analysis.communities.rules import MIN_GROUP_SIZE, Rules
from trendtop.core.analysis.communities.scoring import score
from trendtop.core.analysis.communities.search import Policy, Search
from trendtop.core.analysis.communities.space import Rows, Space
from trendtop.core.analysis.communities.tally import tally_of
from trendtop.core.common.hashing import scramble
from trendtop.core.model.hierarchy import Hierarchy
from trendtop.core.model.population import Population, TopicPopulations
from trendtop.core.model.settings import Settings


class CommunityFinder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._rules = Rules.of(settings)
        self._trees: dict[str, Hierarchy] = {}
        self._topics: Memory[bytes] = Memory()
        self._anchors: Memory[bytes] = Memory()
        self._tuples: Memory[list[Accepted]] = Memory()

    @property
    def climbs(self) -> int:
        """Topics climbed so far. One that has not changed is only judged again."""
        return self._topics.misses

    def find(
        self,
        voters: Population,
        topics: TopicPopulations,
        *,
        topic_count: int,
        baseline: Population | None = None,
    ) -> Findings:
        """`topic_count` is all the topics in the window, candidates or not."""
        rules = self._rules
        for memory in (self._topics, self._anchors, self._tuples):
            memory.turn(forget_all=voters.trees != self._trees)
        self._trees = dict(voters.trees)

        space = Space(voters, topics, self._settings.seed)
        keys = scramble(scramble(topics.keys) + topics.fingerprints)
        rows = _without_tiny(space.rows)
        tally = tally_of(space, rows, rules.floor, self._topics, keys)
        background = Background(space, tally, baseline)
        whole = Contrast(tally, np.arange(len(rows)), rows.sizes, background, rules)

        policy: Policy = Anchored()
        if self._settings.policy != "anchored":
            policy = PaperPolicy(space, self._tuples, keys, exact=self._settings.policy == "exact")
        search = Search(space, whole, background, policy, self._anchors, keys)
        climbs = search.run()
        scored = score(space, background, climbs, search.tried[:0], topic_count)
        return Findings(space, whole, background.exists, search, climbs, scored)


def _without_tiny(rows: Rows) -> Rows:
    """Empties the topics too small to describe, whose make-up would be one person's."""
    large = rows.sizes >= MIN_GROUP_SIZE
    return rows if large.all() else rows.taking(np.flatnonzero(large[rows.groups]), rows.sizes * large)
