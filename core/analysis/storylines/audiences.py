"""Finds the communities of storylines, by the same search as those of topics."""

from bisect import bisect_right

import numpy as np

from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.analysis.communities.findings import Findings
from trendtop.core.analysis.communities.inputs import topic_populations
from trendtop.core.analysis.storylines.ranking import RankedStoryline
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.model.population import Population
from trendtop.core.window.authors import AuthorAttributes

BLOCK_STARTS = (0, 20, 60)
"""Storylines are searched in blocks of ranks, when one is asked for, since most are never shown.

The blocks are fixed, so that a storyline's communities do not depend on how many are listed.
"""


class Audiences:
    """Searches the storylines of a ranking as they are needed. It is valid until the window changes.

    `finders` holds each block's finder from one refresh to the next, and is added to.
    """

    def __init__(
        self,
        analysis: Analysis,
        storylines: list[RankedStoryline],
        attributes: AuthorAttributes,
        baseline: Population | None,
        finders: dict[int, CommunityFinder],
    ) -> None:
        self._analysis, self._storylines = analysis, storylines
        self._attributes, self._baseline, self._finders = attributes, baseline, finders
        self._found: dict[int, tuple[Findings, int]] = {}

    def of(self, index: int) -> tuple[Findings, int]:
        """Return the findings that hold the storyline at this index of the ranking, and its number there."""
        storyline = self._storylines[index]
        if storyline.measured.topics is self._analysis.topics:
            return self._analysis.findings, storyline.row
        if index not in self._found:
            self._search(bisect_right(BLOCK_STARTS, index) - 1)
        return self._found[index]

    def _search(self, block: int) -> None:
        analysis, storylines = self._analysis, self._storylines
        in_block = range(len(storylines))[BLOCK_STARTS[block] : (*BLOCK_STARTS, None)[block + 1]]
        indices = [index for index in in_block if storylines[index].measured.topics is not analysis.topics]
        indices.sort(key=lambda index: storylines[index].row)
        unions = storylines[indices[0]].measured.topics
        unions = unions.only(np.isin(np.arange(len(unions)), [storylines[index].row for index in indices]))
        by_post = analysis.settings.count == "posts"
        population = self._attributes.posts(analysis.settings.without) if by_post else analysis.authors
        if block not in self._finders:
            self._finders[block] = CommunityFinder(analysis.settings)
        findings = self._finders[block].find(
            population,
            topic_populations(unions, self._attributes, population, by_post=by_post),
            topic_count=len(analysis.window.topics),
            baseline=self._baseline,
        )
        self._found |= {index: (findings, number) for number, index in enumerate(indices)}
