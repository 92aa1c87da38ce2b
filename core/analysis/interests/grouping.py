"""Runs the slow steps, from a copy of the interactions to groups that only lack their names."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.interests import clustering, subjects
from trendtop.core.analysis.interests.blends import unblended
from trendtop.core.analysis.interests.clustering import NO_GROUP
from trendtop.core.analysis.interests.inputs import Copies
from trendtop.core.analysis.interests.network import InteractionNetwork
from trendtop.core.analysis.interests.subjects import Subject
from trendtop.core.analysis.interests.support import support_of
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.window.interests import Support
from trendtop.core.window.slots import Slots


class FoundGroup(NamedTuple):
    """Describes a group or a subgroup. Groups refer to each other by index in `InterestGrouping.groups`."""

    parent: int
    """`NO_GROUP` at the top level."""
    predecessor: int
    """The group that it carries on, in the last tick's `InterestGrouping`, or `NO_GROUP`."""
    authors: int
    subjects: list[Subject]
    language: str
    is_adult: bool
    accounts: list[tuple[int, int]]
    """The keys of the accounts that it attends to most, each with the size of that audience."""


@dataclass(frozen=True)
class InterestGrouping:
    """Holds the groups as of one moment.

    Attributes
    ----------
    groups
        Those of the top level, largest first, and then the subgroups.
    accounts : Slots
        Numbers every account that interacted or posted. Those that have not posted yet may do so before the
        next tick, and are the first on any breaking story.
    levels : shape (2, accounts)
        Each one's group and subgroup, as indices into `groups`, or `NO_GROUP`.
    """

    groups: list[FoundGroup]
    interactions: int
    accounts: Slots
    levels: NDArray[np.int32]
    support: Support


def find_groups(copies: list[Copies], earlier: InterestGrouping | None, seed: int) -> InterestGrouping:
    """Cluster the accounts and describe the groups. `earlier`, if given, is carried on as far as it fits.

    The one item of `copies` is taken out of it, so that its memory is free before the clustering needs more.
    """
    network, writing = InteractionNetwork.of(*copies[0]), copies.pop()[1]
    accounts, count = network.accounts, len(network.accounts.keys)
    is_author = np.bincount(network.authors, minlength=count) > 0
    before = np.full((2, count), NO_GROUP, np.int32)
    if earlier:
        before = earlier.levels[:, earlier.accounts.find(accounts.keys)]
    pulls = earlier and len(network.actors) <= THRESHOLDS.max_pulled_growth * earlier.interactions
    pull = before if pulls else np.full_like(before, NO_GROUP)

    # The graph is quick to make, and so is made twice rather than held during the clustering.
    top = clustering.clusters_of(
        clustering.graph_of(*network.pairs(), count), pull[0], THRESHOLDS.resolution, seed
    )
    graph = clustering.graph_of(*network.pairs(), count)
    top = clustering.large_enough(graph, top, is_author)
    sub = clustering.subgroups_of(graph, top, pull.max(0), is_author, seed)
    top, sub = unblended(graph, top, sub, pull[0], is_author)
    support = support_of(graph, [top, sub], network)
    del graph

    groups: list[FoundGroup] = []
    authors, pairs = network.authors.astype(np.int64), network.pairs()
    for level, own_before, is_top in ((top, before[0], True), (sub, before[1], False)):
        size = level.max(initial=NO_GROUP) + 1
        parents = np.zeros(size, np.int64)
        if not is_top:
            parents[level[level != NO_GROUP]] = top[level != NO_GROUP]
        known = subjects.known_accounts(*pairs, level, is_author | network.reposted, size)
        groups += map(
            FoundGroup,
            (parents - is_top).tolist(),
            clustering.predecessors(level, own_before.astype(np.int64)).tolist(),
            np.bincount(level[is_author] + 1)[1:].tolist(),
            subjects.subjects_of(writing, authors, level, parents),
            subjects.languages_of(writing, authors, level, size),
            (subjects.adult_shares(writing, authors, level, size) >= THRESHOLDS.min_adult_share).tolist(),
            ([(int(accounts.keys[account]), audience) for account, audience in each] for each in known),
        )
    sub[sub != NO_GROUP] += top.max(initial=NO_GROUP) + 1
    return InterestGrouping(groups, len(network.actors), accounts, np.array([top, sub], np.int32), support)
