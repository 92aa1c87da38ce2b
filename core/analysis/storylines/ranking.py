"""Measures the storylines that are not muted or filtered out, and puts them in order."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.analysis.communities.inputs import members_among_authors
from trendtop.core.analysis.ranking.breadth import Breadth, breadth_of
from trendtop.core.analysis.storylines.breaking import Surge
from trendtop.core.analysis.storylines.finding import FoundStoryline, FoundStorylines
from trendtop.core.analysis.storylines.identity import Identity
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.common.arrays import Floats, Mask, group_sums
from trendtop.core.model.topics import keys_meant


@dataclass(frozen=True)
class Measured:
    """Holds some topics, or some unions of topics, with what the order needs to know of each."""

    topics: Candidates
    breadth: Breadth
    surge: Surge
    present: Floats
    """Their authors, each weighed by how lately they posted, and with how many tags."""
    over: Mask


class RankedStoryline(NamedTuple):
    """Holds one storyline before it is put into words."""

    identity: Identity
    members: list[int]
    own: list[int]
    """The members whose posts are its posts."""
    measured: Measured
    row: int
    """Its index in `measured`."""
    unfit: bool
    """Whether it is pornography, or was made by apps or empty accounts."""
    breaking: bool


def ranked(
    found: FoundStorylines, stories: list[FoundStoryline], analysis: Analysis
) -> list[RankedStoryline]:
    """Return some found storylines, best first, without the topics that are muted or outside the group."""
    shown = set(analysis.order("popularity").tolist())
    if len(found.topics) > found.listed and not analysis.settings.group:
        new = found.topics.only(np.arange(len(found.topics)) >= found.listed)
        hidden = np.isin(new.keys, keys_meant(analysis.settings.mute)) | analysis.unlisted(new)
        shown.update((found.listed + np.flatnonzero(~hidden)).tolist())
    lone, several = list[FoundStoryline](), list[FoundStoryline]()
    for identity, members in stories:
        if members := [topic for topic in members if topic in shown]:
            own = found.own(members)
            (lone if len(own) == 1 and own[0] < found.listed else several).append(
                FoundStoryline(identity, members)
            )

    storylines, sort_keys = list[RankedStoryline](), list[list[Floats]]()
    for part in filter(None, (lone, several)):
        groups = [found.own(story.members) for story in part]
        if part is lone:  # A lone topic keeps what the analysis found for it.
            measured = _measure(analysis, analysis.topics, analysis.measures.breadth, found.surge)
            rows = [group[0] for group in groups]
        else:
            measured, rows = _measure_unions(analysis, found, groups), [*range(len(groups))]
        breadth, authors = measured.breadth, measured.topics.authors[rows]
        unfit, vague = found.unfit(groups, breadth.artificial[rows]), found.vague(groups)
        breaking = measured.surge.breaking[rows] & ~unfit & ~vague
        score = measured.present[rows] * _interest(analysis, found, groups) * breadth.factor[rows]
        surprise, over, narrow = measured.surge.surprise[rows] * breaking, measured.over, breadth.narrow
        keys = -surprise, unfit, vague, over[rows], narrow[rows], -score, -authors, measured.topics.keys[rows]
        sort_keys.append([key.astype(np.float64) for key in keys])
        for story, own, row, *flags in zip(
            part, groups, rows, unfit.tolist(), breaking.tolist(), strict=True
        ):
            storylines.append(RankedStoryline(*story, own, measured, row, *flags))
    if storylines:
        storylines = [storylines[index] for index in np.lexsort(np.hstack(sort_keys)[::-1]).tolist()]
    _note_breaks(found, storylines)
    return storylines


def _measure(analysis: Analysis, topics: Candidates, breadth: Breadth, surge: Surge) -> Measured:
    half_life = max(THRESHOLDS.half_life_share * (analysis.end - analysis.start), THRESHOLDS.min_half_life)
    posts = analysis.window.posts
    ages = (analysis.end - posts["time"][topics.latest_rows]).clip(min=0)
    ages /= min(half_life, THRESHOLDS.max_half_life)
    weights = np.exp2(30 - ages)
    weights[posts["hashtags"][topics.latest_rows] >= THRESHOLDS.min_piled_tags] *= THRESHOLDS.piled_weight
    # Whole numbers add up alike in any order, and the order of the authors is that of their arrival.
    present = np.bincount(topics.topic_of, np.rint(weights), len(topics)) / 2**30
    current = group_sums(ages < THRESHOLDS.current_half_lives, topics.bounds)
    return Measured(topics, breadth, surge, present, current < THRESHOLDS.min_current_share * topics.authors)


def _measure_unions(analysis: Analysis, found: FoundStorylines, groups: list[list[int]]) -> Measured:
    unions, members = found.united(groups), analysis.findings.members
    if analysis.settings.count == "posts":
        members = members_among_authors(analysis.topics, members)
    in_community = np.zeros(len(analysis.window.posts), np.bool_)
    in_community[analysis.topics.latest_rows[members]] = True
    breadth = breadth_of(unions, analysis.authors, in_community[unions.latest_rows])
    return _measure(analysis, unions, breadth, found.surge_of(groups, unions))


def _interest(analysis: Analysis, found: FoundStorylines, groups: list[list[int]]) -> Floats:
    """Score each group by how unusual its audience is, and by how far its texts tell of one event."""
    findings, extra = analysis.findings, len(found.topics) - found.listed
    owners = np.repeat(np.arange(len(groups)), [*map(len, groups)])
    members = [topic for group in groups for topic in group]
    scores = np.bincount(owners, np.pad(findings.scores * findings.weights, (0, extra))[members])
    sizes = found.topics.authors[members]
    authors, focus = np.bincount(owners, sizes), np.bincount(owners, sizes * found.vectors.focus[members])
    weights: Floats = (focus / authors / THRESHOLDS.full_focus).clip(THRESHOLDS.min_focus_weight, 1)
    return weights * (THRESHOLDS.ordinary_interest + np.log1p(scores / authors))


def _note_breaks(found: FoundStorylines, storylines: list[RankedStoryline]) -> None:
    """Remember when each breaking storyline broke."""
    for identity, _, _, measured, row, _, breaking in storylines:
        if breaking and not identity.breaking:
            topics = measured.topics
            rows = topics.window.rows_of(topics.occurrences[slice(*topics.occurrence_bounds[row : row + 2])])
            identity.broke = found.activity.onset(rows, int(measured.surge.spans[row]))
        identity.breaking = breaking
