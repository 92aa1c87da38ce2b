"""Equation 5: a community scores |P| x rp x icf, and a topic takes its best."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from trendtop.core.analysis.communities.background import Background
from trendtop.core.analysis.communities.contrast import plain_values
from trendtop.core.analysis.communities.search import Climb
from trendtop.core.analysis.communities.space import Space
from trendtop.core.analysis.communities.tally import NONE, Records, join
from trendtop.core.common.arrays import Floats, Indices, bounds_of, distinct, locate, ranges, run_starts
from trendtop.core.common.hashing import scramble

_LEAST_ICF = 0.01
"""A value that every topic has would otherwise score as no community at all."""
_MOST_LOG_ICF = 500
"""Keeps the product finite over hundreds of attributes."""
_INCIDENTAL_ALONE = 0.25
_WELL_KNOWN = 0.2


@dataclass(frozen=True)
class Scored:
    """The communities of all the climbs, end to end."""

    origins: Indices
    """Where each stands among all the climbs' anchors."""
    anchors: Records
    values: Records
    """Community `c` has `values[bounds[c]:bounds[c + 1]]`, the anchor first."""
    bounds: Indices
    members: Floats
    expected: Floats
    rp: Floats
    icf: Floats
    scores: Floats
    weights: Floats


def score(
    space: Space, background: Background, climbs: list[Climb], blank: Records, topic_count: int
) -> Scored:
    """`blank` is an empty array of values, for when nothing was climbed."""
    offsets = bounds_of([len(climb.anchors) for climb in climbs])
    origins = np.flatnonzero(np.concatenate([np.zeros(0, np.bool_), *(climb.stands for climb in climbs)]))
    anchors = join([blank, *(climb.anchors for climb in climbs)]).take(origins)
    members = np.concatenate([np.zeros(0), *(climb.members for climb in climbs)])[origins]
    rest = [
        (part, offsets[at]) for at, climb in enumerate(climbs) for part in (climb.companions, climb.tones)
    ]
    owners = locate(origins, np.concatenate([origins, *(part["group"] + offset for part, offset in rest)]))
    values = join([anchors, *(part for part, _ in rest)])
    values["group"] = owners
    values = values.take(np.argsort(owners, kind="stable"))[np.count_nonzero(owners == NONE) :]

    traits = values[values["attribute"] != space.sentiment]
    others = _others(background, anchors, traits, members)
    expected = others / np.maximum(anchors["others_known"], 1)
    rp = members / (members + others)
    log_icfs = _log_icfs(values, anchors["group"], topic_count)
    icf = np.exp(np.bincount(values["group"], log_icfs, len(anchors)).clip(-_MOST_LOG_ICF, _MOST_LOG_ICF))
    sizes = space.rows.sizes[anchors["group"]]
    bounds = bounds_of(np.bincount(values["group"], minlength=len(anchors)))
    weights = _weights(space, anchors, values, log_icfs, sizes)
    return Scored(origins, anchors, values, bounds, members, expected, rp, icf, sizes * rp * icf, weights)


def _others(background: Background, anchors: Records, traits: Records, members: Floats) -> Floats:
    """Each community's members outside its topic. Only a tuple of several values needs counting."""
    others = anchors["others"].copy()
    bounds = bounds_of(np.bincount(traits["group"], minlength=len(anchors)))
    several = np.flatnonzero(np.diff(bounds) > 1)
    if len(several):
        keys = np.add.reduceat(traits["key"], bounds[:-1]) + scramble(anchors["key"])
        _, firsts, repeats = np.unique(keys[several], return_index=True, return_inverse=True)
        unlike = several[firsts]
        values = iter(plain_values(traits.take(ranges(bounds[unlike], bounds[unlike + 1]))))
        tuples = [list(islice(values, size)) for size in np.diff(bounds)[unlike].tolist()]
        counts = background.members(tuples, (others + anchors["count"])[unlike])[repeats]
        others[several] = counts - members[several] * background.is_the_window
    return others


def _log_icfs(values: Records, topics: Indices, topic_count: int) -> Floats:
    """The logarithm of each value's icf. A split value is as common as its commonest part."""
    used = values["nodes"] != NONE
    codes = (values["attribute"][:, None] << 31) + values["nodes"]
    seen, places = np.unique(codes[used], return_inverse=True)
    holders = np.repeat(topics[values["group"]], values["size"])
    pairs = distinct(places << 32 | holders)
    sharing = np.append(np.bincount(pairs >> 32), 0)[locate(seen, codes.ravel())].reshape(codes.shape)
    return np.asarray(np.log(np.maximum(np.log(max(topic_count, 1) / sharing.max(1)), _LEAST_ICF)))


def _weights(space: Space, anchors: Records, values: Records, log_icfs: Floats, sizes: Indices) -> Floats:
    """How much of its score each community has earned, from 0 to 1.

    Every value multiplies icf several times over. A language, device or sentiment added to a
    tuple says too little for that, and would make ranks jump as it came and went.
    """
    owners, count = values["group"], len(anchors)
    slight = space.incidental[values["attribute"]] | (values["attribute"] == space.sentiment)
    about_people = np.bincount(owners, ~slight, count) > 0
    added = slight & (about_people[owners] | ~run_starts(owners))
    unearned = np.bincount(owners, np.maximum(log_icfs, 0) * added, count)
    known = anchors["count"] / anchors["share"] / sizes
    weights = np.where(about_people, 1, _INCIDENTAL_ALONE) * np.minimum(known / _WELL_KNOWN, 1)
    return np.asarray(weights * np.exp(-unearned))
