"""Describes the groups for users: each one's size, its storylines and whom it reads."""

from collections.abc import Callable

import numpy as np

from trendtop.core.analysis.communities.thresholds import MIN_GROUP_SIZE
from trendtop.core.analysis.gather import Gatherer
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.analysis.interests.tracker import InterestTracker
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.window_analysis import Analysis
from trendtop.core.common.arrays import among, distinct, locate
from trendtop.core.model.attributes import INTEREST, is_named_interest
from trendtop.core.model.batch import Flag
from trendtop.core.model.snapshot import Driver, InterestGroup, TopicSummary
from trendtop.core.window.slots import NO_SLOT

TitleOf = Callable[[int], tuple[str, str] | None]
"""Gives the key and the title of the storyline that holds a row of the topic list."""


def interest_groups(
    tracker: InterestTracker, analysis: Analysis, gatherer: Gatherer, title_of: TitleOf
) -> list[InterestGroup]:
    """Describe the groups that have names, largest first, each followed by its subgroups."""
    authors = analysis.authors
    if tracker.grouping is None or INTEREST not in authors.values:
        return []
    hierarchy = authors.hierarchies[INTEREST]
    sizes = hierarchy.totals(authors.counts[INTEREST])
    # A subgroup without a name has its parent's value, and the parent comes first.
    found = dict(reversed([*zip(tracker.paths, tracker.grouping.groups, strict=True)]))
    nodes = {path: hierarchy.node(path) for path in found if is_named_interest(path)}
    nodes = {path: node for path, node in nodes.items() if sizes[node] >= THRESHOLDS.min_listed_authors}
    names = _names([key for path in nodes for key, _ in found[path].accounts], analysis, gatherer)

    rows = analysis.order("popularity")
    values = authors.values[INTEREST][analysis.topics.slots]
    cells = np.concatenate(
        [analysis.topics.topic_of * len(hierarchy) + level[values] for level in hierarchy.lineage]
    )
    inside = np.bincount(cells, minlength=len(analysis.topics) * len(hierarchy)).reshape(-1, len(hierarchy))[
        rows
    ]
    groups = []
    for path in sorted(nodes, key=lambda path: (-sizes[nodes[path[:1]]], path[0], -sizes[nodes[path]], path)):
        size, own = int(sizes[nodes[path]]), inside[:, nodes[path]]
        # As for subjects: many of the group, and more than its size would give.
        scores = own * np.sqrt((own / analysis.topics.authors[rows] - size / authors.size).clip(min=0))
        storylines: dict[str, TopicSummary] = {}
        for at in np.argsort(-scores, kind="stable")[: 3 * THRESHOLDS.listed_storylines].tolist():
            if scores[at] and own[at] >= MIN_GROUP_SIZE and (story := title_of(int(rows[at]))):
                storylines.setdefault(
                    story[0], TopicSummary(key=story[0], topic=story[1], authors=int(own[at]), rise=1)
                )
        accounts = [
            Driver(
                id=names[key][0],
                handle=names[key][1],
                authors=audience,
                share=round(min(audience / size, 1), 4),
            )
            for key, audience in found[path].accounts
            if key in names
        ]
        listed = [*storylines.values()][: THRESHOLDS.listed_storylines]
        groups.append(InterestGroup(path=path, authors=size, storylines=listed, accounts=accounts))
    return groups


def _names(accounts: list[int], analysis: Analysis, gatherer: Gatherer) -> dict[int, tuple[str, str]]:
    """Return the id and the handle of those of the accounts that have a post which may be shown."""
    posts, wanted = analysis.window.posts, distinct(np.array(accounts, np.uint64))
    reposted = among(posts["origin_author"], wanted)
    rows = distinct(
        np.append(among(posts["author"], wanted), reposted[posts["flags"][reposted] & Flag.REPOST != 0])
    )
    rows = rows[posts["slot"][rows] != NO_SLOT]
    if not len(rows):
        return {}
    originals = OriginalPosts(gatherer.gather(rows, follows=False))
    sources = np.append(originals.name_sources, -1)[locate(originals.accounts, wanted)]
    texts = {
        int(key): originals.text_of(at) for key, at in zip(wanted, sources.tolist(), strict=True) if at >= 0
    }
    return {key: (text.author_id, text.handle) for key, text in texts.items()}
