"""Equation 5: a community scores |P| x rp x icf, and a topic takes its best."""

from dataclasses import dataclass

import numpy as np

from trendtop.core.arrays import Floats, Indices, bounds_of, locate
from trendtop.core.communities.background import Background
from trendtop.core.communities.contrast import plain_values
from trendtop.core.communities.search import Climb
from trendtop.core.communities.space import Space
from trendtop.core.communities.tally import NONE, Records, join
from trendtop.core.hashing import scramble

_LEAST_ICF = 0.01
"""A value that every topic has would otherwise score as no community at all."""
_MOST_LOG_ICF = 500
"""Keeps the product finite over hundreds of attributes."""
_LANGUAGE_ALONE = 0.25
_WELL_KNOWN = 0.2


@dataclass(frozen=True)
class Scored:
    """The communities of all the climbs, end to end."""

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
    anchors = join([blank, *(climb.anchors for climb in climbs)])
    members = np.concatenate([np.zeros(0), *(climb.members for climb in climbs)])
    offsets = bounds_of([len(climb.anchors) for climb in climbs])
    owners = [climb.companions["group"] + offset for climb, offset in zip(climbs, offsets, strict=False)]
    values = join([anchors, *(climb.companions for climb in climbs)])
    values["group"] = np.concatenate([np.arange(len(anchors)), *owners])
    values = values.take(np.argsort(values["group"], kind="stable"))

    traits = values[values["attribute"] != space.sentiment]
    others = _others(background, anchors, traits, members)
    expected = others / np.maximum(anchors["others_known"], 1)
    rp = members / (members + others)
    icf = _icf(values, anchors["group"], topic_count)
    sizes = space.rows.sizes[anchors["group"]]
    bounds = bounds_of(np.bincount(values["group"], minlength=len(anchors)))
    weights = _weights(space, anchors, traits, sizes)
    return Scored(anchors, values, bounds, members, expected, rp, icf, sizes * rp * icf, weights)


def _others(background: Background, anchors: Records, traits: Records, members: Floats) -> Floats:
    """Each community's members outside its topic. Only a tuple of several values needs counting."""
    others = anchors["others"].copy()
    bounds = bounds_of(np.bincount(traits["group"], minlength=len(anchors)))
    several = np.flatnonzero(np.diff(bounds) > 1)
    if len(several):
        keys = np.add.reduceat(traits["key"], bounds[:-1]) + scramble(anchors["key"])
        _, firsts, repeats = np.unique(keys[several], return_index=True, return_inverse=True)
        values = plain_values(traits)
        tuples = [values[bounds[at] : bounds[at + 1]] for at in several[firsts].tolist()]
        others[several] = background.members(tuples, repeats, members[several])
    return others


def _icf(values: Records, topics: Indices, topic_count: int) -> Floats:
    """A split value is as common as its commonest part."""
    used = values["nodes"] != NONE
    codes = (values["attribute"][:, None] << 31) + values["nodes"]
    distinct, places = np.unique(codes[used], return_inverse=True)
    holders = np.repeat(topics[values["group"]], values["size"])
    pairs, _ = np.unique(places << 32 | holders, return_counts=True)
    sharing = np.append(np.bincount(pairs >> 32), 0)[locate(distinct, codes.ravel())].reshape(codes.shape)
    factors = np.maximum(np.log(max(topic_count, 1) / sharing.max(1)), _LEAST_ICF)
    logs = np.bincount(values["group"], np.log(factors), len(topics))
    return np.asarray(np.exp(logs.clip(-_MOST_LOG_ICF, _MOST_LOG_ICF)))


def _weights(space: Space, anchors: Records, traits: Records, sizes: Indices) -> Floats:
    """How much each community says about its topic, from 0 to 1."""
    is_language = np.array([name == "language" for name in space.names], np.bool_)
    beyond_language = np.bincount(traits["group"], ~is_language[traits["attribute"]], len(anchors)) > 0
    known = anchors["count"] / anchors["share"] / sizes
    return np.asarray(np.where(beyond_language, 1, _LANGUAGE_ALONE) * np.minimum(known / _WELL_KNOWN, 1))
