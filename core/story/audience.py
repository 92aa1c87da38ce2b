"""Who cared about a topic, over all and as time went by."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.analysis.communities.inputs import topic_populations
from trendtop.core.analysis.communities.rules import MIN_GROUP_SIZE
from trendtop.core.analysis.timeline import moment
from trendtop.core.common.arrays import Indices, bounds_of
from trendtop.core.common.hashing import scramble
from trendtop.core.common.statistics import wilson
from trendtop.core.model.attributes import PRIVATE, SENTIMENT
from trendtop.core.model.events import ValuePath
from trendtop.core.model.population import Population, TopicPopulations
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import Community, Facet
from trendtop.core.story.results import Circle, Phase, Share
from trendtop.core.window.authors import AuthorAttributes, in_trees
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import grown
from trendtop.core.wording.attributes import describe

MOST_PHASES = 4
AUTHORS_IN_A_PHASE = 40
USUAL_TOPICS = 10_000
"""Stands for the number of topics, which is not kept. It only orders one topic's several communities."""


class Audience(NamedTuple):
    communities: list[Circle]
    makeup: list[Share]
    phases: list[Phase]


def audience_of(
    topic: Candidates,
    folded_sentiment: Mapping[ValuePath, int],
    settings: Settings,
    baseline: Population | None,
) -> Audience:
    """`topic` holds one topic. `folded_sentiment` counts the posts that its window no longer has."""
    window, by_post = topic.window, settings.count == "posts"
    census = AuthorAttributes(window)
    voters = (census.posts if by_post else census.authors)(settings.without)
    if SENTIMENT not in settings.without:
        voters = _with_sentiment(voters, window, folded_sentiment)
    whole = topic_populations(topic, census, voters, by_post=by_post)
    baseline = baseline and in_trees(baseline, window.trees)
    find = partial(CommunityFinder(settings).find, voters, topic_count=USUAL_TOPICS, baseline=baseline)
    findings = find(whole)
    audience = Audience([*map(_circle, findings.communities(0))], [*map(_share, findings.makeup(0))], [])

    count = min(MOST_PHASES, len(topic.slots) // AUTHORS_IN_A_PHASE)
    if count < 2:
        return audience
    arrivals = window.posts["time"][topic.first_rows]
    groups = np.array_split(np.lexsort((window.authors.keys[topic.slots], arrivals)), count)
    authors = window.posts["slot"][whole.slots] if by_post else whole.slots
    parts = [np.flatnonzero(np.isin(authors, topic.slots[group])) for group in groups]
    by_phase = find(_parts_of(whole, parts))
    anchor = audience.communities[0].facets[0] if audience.communities else None
    if anchor and by_post and anchor.attribute in PRIVATE:
        anchor = None  # A phase's posts may be mostly one author's.
    phases = [
        Phase(
            start=moment(arrivals[group[0]]),
            end=moment(arrivals[group[-1]]),
            authors=len(group),
            community=next(map(_circle, by_phase.communities(number)), None),
            anchor=anchor and _recounted(anchor, voters, whole.slots[parts[number]]),
        )
        for number, group in enumerate(groups)
    ]
    return audience._replace(phases=phases)


def _with_sentiment(voters: Population, window: Window, folded: Mapping[ValuePath, int]) -> Population:
    known = {path: posts for path, posts in folded.items() if path}
    if not known:
        return voters
    tree = window.tree(SENTIMENT)
    nodes = tree.nodes(known)
    counts = grown(voters.counts.get(SENTIMENT, np.zeros(0, np.int64)), len(tree))[: len(tree)].copy()
    counts[nodes] += list(known.values())
    return replace(voters, counts=voters.counts | {SENTIMENT: counts}, trees=voters.trees | {SENTIMENT: tree})


def _parts_of(whole: TopicPopulations, parts: list[Indices]) -> TopicPopulations:
    """Parts of one topic's voters, as topics of their own."""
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
    )


def _recounted(share: Share, voters: Population, slots: NDArray[np.int32]) -> Share | None:
    """The same value's share among other voters: those whose own is known deeply enough to tell."""
    tree, nodes = voters.trees[share.attribute], voters.values[share.attribute][slots]
    inside = int(np.isin(tree.lineage[:, nodes], tree.nodes(share.paths)).any(axis=0).sum())
    known = int(np.count_nonzero(tree.lineage[min(map(len, share.paths)) - 1, nodes]))
    if known < MIN_GROUP_SIZE:
        return None
    return structs.replace(
        share, share=inside / known, known=known, authors=inside, interval=wilson(inside / known, known)
    )


def _share(facet: Facet) -> Share:
    authors = round(facet.share * facet.known)
    return Share(**structs.asdict(facet), authors=authors, interval=wilson(facet.share, facet.known))


def _circle(community: Community) -> Circle:
    fields = {
        name: value for name, value in structs.asdict(community).items() if name in Circle.__struct_fields__
    }
    fields["facets"] = [*map(_share, community.facets)]
    return Circle(
        **fields,
        description=describe(community.values, community.support),
        interval=wilson(community.support, community.known),
    )
