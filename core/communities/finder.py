"""Finds every candidate's communities, remembering what it counted for the topics that did not change."""

import numpy as np

from trendtop.core.communities.anchored import Anchored
from trendtop.core.communities.background import Background
from trendtop.core.communities.contrast import Contrast
from trendtop.core.communities.findings import Findings
from trendtop.core.communities.lattice import Accepted
from trendtop.core.communities.memory import Memory
from trendtop.core.communities.paper import PaperPolicy
from trendtop.core.communities.rules import FEWEST, Rules
from trendtop.core.communities.scoring import score
from trendtop.core.communities.search import Policy, Search
from trendtop.core.communities.space import Rows, Space
from trendtop.core.communities.tally import tally_of
from trendtop.core.hashing import scramble
from trendtop.core.population import TopicVoters, Voters
from trendtop.core.settings import Settings
from trendtop.core.tree import Tree


class CommunityFinder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._rules = Rules.of(settings)
        self._trees: dict[str, Tree] = {}
        self._topics: Memory[bytes] = Memory()
        self._anchors: Memory[bytes] = Memory()
        self._tuples: Memory[list[Accepted]] = Memory()

    @property
    def climbs(self) -> int:
        """Topics climbed so far. One that has not changed is only judged again."""
        return self._topics.misses

    def find(
        self, voters: Voters, topics: TopicVoters, *, topic_count: int, baseline: Voters | None = None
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
    large = rows.sizes >= FEWEST
    return rows if large.all() else rows.taking(np.flatnonzero(large[rows.groups]), rows.sizes * large)
