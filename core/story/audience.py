"""Finds who cared about a topic, over all and as time went by."""

from functools import partial

import numpy as np
from msgspec import Struct, convert, structs

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.analysis.communities.inputs import members_among_authors, topic_populations
from trendtop.core.analysis.communities.thresholds import MIN_GROUP_SIZE
from trendtop.core.analysis.ranking.breadth import breadth_of
from trendtop.core.analysis.timeline import moment
from trendtop.core.common.arrays import Indices, bounds_of
from trendtop.core.common.hashing import scramble
from trendtop.core.model.attributes import PRIVATE
from trendtop.core.model.population import Population, TopicPopulations
from trendtop.core.model.settings import Settings
from trendtop.core.story.results import Phase, StoryCommunity, StoryFacet
from trendtop.core.window.authors import AuthorAttributes, in_hierarchies
from trendtop.core.window.interests import AuthorInterests

USUAL_TOPICS = 10_000
"""Stands in for the input's number of topics, which is not kept. It only orders one topic's communities."""


class PhaseLimits(Struct, frozen=True):
    """Decides into how many phases a topic's authors are divided."""

    max_phases: int = 4
    """More would spread the authors too thinly, and make a table that nobody reads."""
    min_authors: int = 40
    """Many authors' values are unknown, so a smaller phase seldom has enough known to show a community."""


PHASE_LIMITS = PhaseLimits()
_convert = partial(convert, from_attributes=True)


def audience_of(
    topic: Candidates, settings: Settings, baseline: Population | None, interests: AuthorInterests | None
) -> tuple[list[StoryCommunity], list[StoryFacet], list[Phase], list[str]]:
    """Return a topic's communities, the commonest value of each attribute, its phases and its marks.

    `topic` holds exactly one topic. The background is `baseline` or, without one, the rest of the window.
    """
    window, by_post = topic.window, settings.count == "posts"
    attributes = AuthorAttributes(window)
    attributes.give_interests(interests)
    population = (attributes.posts if by_post else attributes.authors)(settings.without)
    whole = topic_populations(topic, attributes, population, by_post=by_post)
    baseline = baseline and in_hierarchies(baseline, window.hierarchies)
    find = partial(CommunityFinder(settings).find, population, topic_count=USUAL_TOPICS, baseline=baseline)
    findings = find(whole)
    members = members_among_authors(topic, findings.members) if by_post else findings.members
    marks = breadth_of(topic, attributes.authors(settings.without), members).marks(0)
    communities = _convert(findings.communities(0), list[StoryCommunity])
    makeup = _convert(findings.makeup(0), list[StoryFacet])

    count = min(PHASE_LIMITS.max_phases, len(topic.slots) // PHASE_LIMITS.min_authors)
    if count < 2:
        return communities, makeup, [], marks
    arrivals = window.posts["time"][topic.first_rows]
    groups = np.array_split(np.lexsort((window.authors.keys[topic.slots], arrivals)), count)
    authors = window.posts["slot"][whole.slots] if by_post else whole.slots
    parts = [np.flatnonzero(np.isin(authors, topic.slots[group])) for group in groups]
    by_phase = find(_parts_of(whole, parts))
    anchor = communities[0].facets[0] if communities else None
    if anchor and by_post and anchor.attribute in PRIVATE:
        anchor = None  # A phase's posts may be mostly one author's.
    phases = [
        Phase(
            start=moment(arrivals[group[0]]),
            end=moment(arrivals[group[-1]]),
            authors=len(group),
            community=_convert(next(iter(by_phase.communities(number)), None), StoryCommunity | None),
            anchor=anchor and _recounted(anchor, population, whole, parts[number]),
        )
        for number, group in enumerate(groups)
    ]
    return communities, makeup, phases, marks


def _parts_of(whole: TopicPopulations, parts: list[Indices]) -> TopicPopulations:
    """Make a topic of each part of one topic. A part holds indices into `whole.slots`."""
    chosen, numbers = np.concatenate(parts), np.arange(1, len(parts) + 1, dtype=np.uint64)
    return TopicPopulations(
        keys=whole.keys + scramble(numbers),
        fingerprints=whole.fingerprints + numbers,
        bounds=bounds_of([len(part) for part in parts]),
        slots=whole.slots[chosen],
        sentiment=whole.sentiment[chosen],
        texts=whole.texts[chosen],
        self_evidenced={name: np.repeat(own, len(parts)) for name, own in whole.self_evidenced.items()},
        authors=None if whole.authors is None else whole.authors[chosen],
        values={name: nodes[chosen] for name, nodes in whole.values.items()},
    )


def _recounted(
    facet: StoryFacet, population: Population, whole: TopicPopulations, part: Indices
) -> StoryFacet | None:
    """Count a facet's value in a part of a topic, out of those whose own is known deeply enough."""
    hierarchy = population.hierarchies[facet.attribute]
    nodes = whole.values.get(facet.attribute, population.values[facet.attribute][whole.slots])[part]
    inside = int(np.isin(hierarchy.lineage[:, nodes], hierarchy.nodes(facet.paths)).any(axis=0).sum())
    known = int(np.count_nonzero(hierarchy.lineage[min(map(len, facet.paths)) - 1, nodes]))
    if known < MIN_GROUP_SIZE:
        return None
    return convert(structs.asdict(facet) | {"share": inside / known, "known": known}, StoryFacet)
