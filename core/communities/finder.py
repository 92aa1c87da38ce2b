"""Finds every candidate's communities, remembering what it counted for the topics that did not change."""

import numpy as np

from trendtop.core.arrays import bounds_of
from trendtop.core.communities.anchored import Anchored
from trendtop.core.communities.background import Background
from trendtop.core.communities.contrast import Contrast
from trendtop.core.communities.findings import Findings
from trendtop.core.communities.rules import FEWEST, Rules
from trendtop.core.communities.scoring import score
from trendtop.core.communities.search import Search
from trendtop.core.communities.space import Rows, Space
from trendtop.core.communities.tally import Memory, Tally, count_values
from trendtop.core.hashing import scramble
from trendtop.core.population import TopicVoters, Voters
from trendtop.core.settings import Settings
from trendtop.core.tree import Tree


class CommunityFinder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._rules = Rules.of(settings)
        self._trees: dict[str, Tree] = {}
        self._topics, self._anchors = Memory(), Memory()

    @property
    def climbs(self) -> int:
        """Topics climbed so far. One that has not changed is only judged again."""
        return self._topics.misses

    def find(
        self, voters: Voters, topics: TopicVoters, *, topic_count: int, baseline: Voters | None = None
    ) -> Findings:
        """`topic_count` is all the topics in the window, candidates or not."""
        rules = self._rules
        for memory in (self._topics, self._anchors):
            if voters.trees != self._trees:
                memory.clear()
            memory.turn()
        self._trees = dict(voters.trees)

        space = Space(voters, topics, self._settings.seed)
        keys = scramble(scramble(topics.keys) + topics.fingerprints)
        rows = _without_tiny(space.rows)
        entries = self._topics.recall(
            keys, lambda changed: count_values(space, rows.only(changed), rules.floor)
        )
        tally = Tally(entries, len(space.names))
        background = Background(space, tally, baseline)
        whole = Contrast(tally, np.arange(len(rows)), rows.sizes, background, rules)

        search = Search(space, whole, background, Anchored(), self._anchors, keys)
        climbs = search.run()
        scored = score(space, background, climbs, search.tried[:0], topic_count)
        return Findings(space, whole, background.exists, search.tried, climbs, scored)


def _without_tiny(rows: Rows) -> Rows:
    """Empties the topics too small to describe, whose make-up would be one person's."""
    large = rows.sizes >= FEWEST
    return rows if large.all() else Rows(bounds_of(rows.sizes * large), rows.pairs[large[rows.groups]])
