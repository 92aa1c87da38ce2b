"""This module runs the slow steps, from a copy of the interactions to groups that only lack their names."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.interests import clustering, subjects
from trendtop.core.analysis.interests.clustering import NO_GROUP
from trendtop.core.analysis.interests.inputs import Interactions, Writing
from trendtop.core.analysis.interests.subjects import Subject
from trendtop.core.analysis.interests.support import support_of
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Indices, among, distinct, locate
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import Flag
from trendtop.core.window.interests import Support
from trendtop.core.window.slots import Slots


class FoundGroup(NamedTuple):
    """Describes a group or a subgroup. Groups refer to each other by their index in `Grouping.groups`."""

    parent: int
    """`NO_GROUP` at the top level."""
    predecessor: int
    """The group that it carries on, in the last tick's `Grouping`, or `NO_GROUP`."""
    authors: int
    subjects: list[Subject]
    language: str
    is_adult: bool
    accounts: list[tuple[int, int]]
    """The keys of the accounts that it attends to most, each with the size of that audience."""


@dataclass(frozen=True)
class Grouping:
    """Holds the groups as of one moment.

    Attributes
    ----------
    groups
        Those of the top level, largest first, and then the subgroups.
    accounts, levels : shapes (accounts,) and (2, accounts)
        Every account's key, ascending, with its group and its subgroup as indices into `groups`.
    members, deepest, support
        A slot for each account that is in a group, and by slot, its deepest group and what that rests on.
    """

    groups: list[FoundGroup]
    interactions: int
    accounts: Keys
    levels: Indices
    members: Slots
    deepest: Indices
    support: Support


def find_groups(
    interactions: Interactions, writing: Writing, earlier: Grouping | None, seed: int
) -> Grouping:
    """Cluster the accounts and describe the groups. `earlier`, if given, is carried on as far as it fits."""
    accounts, (actors, targets, authors), posts = _numbered(interactions, writing.authors)
    is_author = np.bincount(authors, minlength=len(accounts)) > 0
    before = np.full((2, len(accounts)), NO_GROUP)
    if earlier:
        at = locate(earlier.accounts, accounts)
        before[:, at >= 0] = earlier.levels[:, at[at >= 0]]
    pulls = earlier and len(actors) <= THRESHOLDS.max_pulled_growth * earlier.interactions
    pull = before if pulls else np.full_like(before, NO_GROUP)

    pairs = np.divmod(distinct(actors * len(accounts) + targets), len(accounts))
    graph = clustering.graph_of(*pairs, len(accounts))
    top = clustering.clusters_of(graph, pull[0], THRESHOLDS.resolution, seed)
    top = clustering.large_enough(graph, top, is_author)
    sub = clustering.subgroups_of(graph, top, pull[1], is_author, seed)

    nameable = is_author.copy()
    nameable[targets[among(posts, writing.originals[writing.flags & Flag.REPOST != 0])]] = True
    groups: list[FoundGroup] = []
    for level, own_before, is_top in ((top, before[0], True), (sub, before[1], False)):
        count = level.max(initial=NO_GROUP) + 1
        parents = np.zeros(count, np.int64)
        if not is_top:
            parents[level[level != NO_GROUP]] = top[level != NO_GROUP]
        known = subjects.known_accounts(*pairs, level, nameable, count)
        groups += map(
            FoundGroup,
            (parents - is_top).tolist(),
            clustering.predecessors(level, own_before).tolist(),
            np.bincount(level[is_author] + 1)[1:].tolist(),
            subjects.subjects_of(writing, authors, level, parents),
            subjects.languages_of(writing, authors, level, count),
            (subjects.adult_shares(writing, authors, level, count) >= THRESHOLDS.min_adult_share).tolist(),
            ([(int(accounts[account]), size) for account, size in each] for each in known),
        )

    # Not only the authors: those who post before the next tick are the first on any breaking story.
    slots, slot_of, grouped = Slots(), np.zeros(len(accounts), np.int64), top != NO_GROUP
    slot_of[grouped] = slots.acquire(np.maximum(accounts[grouped], 1))
    levels = np.array([top, np.where(sub == NO_GROUP, NO_GROUP, sub + top.max(initial=NO_GROUP) + 1)])
    deepest = np.full(len(slots.keys), NO_GROUP, np.int32)
    deepest[slot_of[grouped]] = levels.max(0)[grouped]
    # A repost whose original is not known yet may still turn out to have topics.
    may_have_topics = np.append(writing.rows, np.flatnonzero(writing.flags & Flag.UNRESOLVED))
    topical = np.zeros(len(posts), np.bool_)
    topical[among(posts, writing.originals[may_have_topics])] = True
    support = support_of(graph, [top, sub], (actors, targets), posts, topical, slot_of)
    return Grouping(groups, len(actors), accounts, levels.astype(np.int32), slots, deepest, support)


def _numbered(interactions: Interactions, authors: Keys) -> tuple[Keys, list[Indices], Keys]:
    """Number the accounts in the order of their keys, and drop the interactions that say nothing.

    Returns the keys; the numbers of the actors, the targets and the posts' authors; and the posts.
    """
    actors, targets, posts = interactions
    followers, follows = np.unique(actors[posts == 0], return_counts=True)
    kept = (actors != 0) & (actors != targets)
    in_bulk = among(actors, followers[follows > THRESHOLDS.max_follows])
    kept[in_bulk[posts[in_bulk] == 0]] = False
    accounts, numbers = np.unique(np.concatenate([actors[kept], targets[kept], authors]), return_inverse=True)
    return accounts, np.split(numbers, np.array([1, 2]) * kept.sum()), posts[kept]
