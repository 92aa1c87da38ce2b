"""Runs the steps of the community search in order."""

import numpy as np

from trendtop.core.analysis.communities.anchored import AnchoredPolicy
from trendtop.core.analysis.communities.background import Background
from trendtop.core.analysis.communities.cache import RefreshCache
from trendtop.core.analysis.communities.contrast import Contrast
from trendtop.core.analysis.communities.counts import ValueCounts
from trendtop.core.analysis.communities.findings import Findings
from trendtop.core.analysis.communities.paper import Accepted, PaperPolicy
from trendtop.core.analysis.communities.scoring import ScoredCommunities
from trendtop.core.analysis.communities.search import CommunitySearch
from trendtop.core.analysis.communities.space import SearchSpace
from trendtop.core.analysis.communities.thresholds import CommunityThresholds
from trendtop.core.model.hierarchy import Hierarchy
from trendtop.core.model.population import Population, TopicPopulations
from trendtop.core.model.settings import Settings


class CommunityFinder:
    """A finder searches topics for communities, and reuses its counts for those that have not changed.

    Keep one for a whole run. What it remembers affects only its speed, never its results.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings, self._limits = settings, CommunityThresholds.of(settings)
        self._trees: dict[str, Hierarchy] = {}
        self._topic_counts: RefreshCache[bytes] = RefreshCache()
        self._holder_counts: RefreshCache[bytes] = RefreshCache()
        self._tuples: RefreshCache[Accepted] = RefreshCache()

    @property
    def climbs(self) -> int:
        """Return how many topics were counted so far. An unchanged topic is only tested again."""
        return self._topic_counts.misses

    def find(
        self,
        population: Population,
        topics: TopicPopulations,
        *,
        topic_count: int,
        baseline: Population | None = None,
    ) -> Findings:
        """Find and score the communities of every topic.

        Parameters
        ----------
        population : Population
            Everybody in the window.
        topics : TopicPopulations
            The authors of each topic to search.
        topic_count : int
            The number of topics in the window, searched or not. It is the numerator in icf.
        baseline : Population, optional
            A background to use instead of the window. It must use the same trees as `population`.
        """
        for cache in (self._topic_counts, self._holder_counts, self._tuples):
            cache.start_refresh(clear=population.hierarchies != self._trees)  # New trees number nodes anew.
        self._trees = dict(population.hierarchies)

        space = SearchSpace(population, topics, self._limits, self._settings.seed)
        authors, large = space.authors, space.authors.sizes >= self._limits.min_authors
        if not large.all():  # A tiny topic is emptied, since its make-up would be one person's.
            authors = authors.regroup(np.flatnonzero(large[authors.group_of]), authors.sizes * large)
        counts = ValueCounts(space, authors, self._topic_counts, space.states)
        background = Background(space, counts, baseline)
        in_topics = Contrast(counts, np.arange(len(authors)), background)

        name = self._settings.policy
        policy = AnchoredPolicy() if name == "anchored" else PaperPolicy(self._tuples, exact=name == "exact")
        search = CommunitySearch(in_topics, policy, self._holder_counts)
        return Findings(search, ScoredCommunities(search.run(), background, topic_count))
