"""Finds what tells each group from the others: its topics, its language, whom it reads."""

from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.interests.clustering import NO_GROUP
from trendtop.core.analysis.interests.inputs import Writing
from trendtop.core.analysis.interests.network import Numbers
from trendtop.core.analysis.interests.thresholds import THRESHOLDS
from trendtop.core.common.arrays import PAIRED_KEY_BITS, Floats, Indices, Mask, distinct, paired, run_starts
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import Flag
from trendtop.core.model.topics import TopicKind


class Subject(NamedTuple):
    """Holds a topic that a group uses far more than its siblings do."""

    key: int
    voices: int
    """The fewer of its authors and its different texts in the group, so that one viral post is one voice."""
    score: float


def subjects_of(writing: Writing, authors: Indices, groups: Indices, parents: Indices) -> list[list[Subject]]:
    """List each group's subjects, best first.

    `authors`, shape (posts,), numbers each post's author, and `groups`, shape (accounts,), has each one's
    group. Groups with the same number in `parents`, shape (groups,), are compared with each other.

    A topic scores voices * sqrt(the group's share of its voices - the group's share of the authors).
    """
    at = np.flatnonzero((groups[authors[writing.rows]] != NO_GROUP) & (writing.kinds != TopicKind.LINK))
    rows = writing.rows[at]
    topics, topic_of = np.unique(writing.topics[at], return_inverse=True)
    cells, cell_of = np.unique(groups[authors[rows]] << 32 | topic_of, return_inverse=True)
    voices = np.minimum(_different(cell_of, writing.authors[rows]), _different(cell_of, writing.texts[rows]))
    group, topic = cells >> 32, cells & 0xFFFF_FFFF

    sizes = np.bincount(groups[distinct(authors)] + 1, minlength=len(parents) + 1)[1:]
    usual = (sizes / np.bincount(parents, sizes)[parents])[group]
    family = np.unique(parents[group] << 32 | topic, return_inverse=True)[1]
    share = voices / np.bincount(family, voices)[family]
    scores = voices * np.sqrt(np.maximum(share - usual, 0))
    scores[cell_of[writing.kinds[at] == TopicKind.TAG]] *= THRESHOLDS.tag_weight
    # A group that is most of the stream cannot have the full lift.
    telling = share >= np.minimum(THRESHOLDS.min_lift * usual, (1 + usual) / 2)
    subjects: list[list[Subject]] = [[] for _ in parents]
    for cell in _best_of_each(
        group, scores, telling & (voices >= THRESHOLDS.min_voices), THRESHOLDS.subjects
    ):
        subjects[group[cell]].append(
            Subject(int(topics[topic[cell]]), int(voices[cell]), float(scores[cell]))
        )
    return subjects


def languages_of(writing: Writing, authors: Indices, groups: Indices, count: int) -> list[str]:
    """Return for each group the code of its language, or "" if it has none apart from the stream's."""
    width, known = len(writing.language_codes), writing.languages != 0
    writers, languages = np.divmod(distinct(authors[known] * width + writing.languages[known]), width)
    table = np.bincount((groups[writers] + 1) * width + languages, minlength=(count + 1) * width)
    table = table.reshape(-1, width)
    main, own = table.sum(0).argmax(), table[1:].argmax(1)
    clear = (table[1:].max(1) >= THRESHOLDS.min_language_share * table[1:].sum(1)) & (own != main)
    clear &= table[1:].max(1) >= THRESHOLDS.min_authors
    return [writing.language_codes[language] for language in (own * clear).tolist()]


def adult_shares(writing: Writing, authors: Indices, groups: Indices, count: int) -> Floats:
    """Return for each group the share with an adult post, of its authors who used any tag or label."""
    adult = writing.flags & Flag.ADULT != 0
    tagged = adult.copy()
    tagged[writing.rows[writing.kinds == TopicKind.TAG]] = True
    with_adult, with_any = (
        np.bincount(groups[distinct(authors[posts])] + 1, minlength=count + 1)[1:]
        for posts in (adult, tagged)
    )
    return np.asarray(with_adult / np.maximum(with_any, THRESHOLDS.min_authors))


def known_accounts(
    actors: Numbers, targets: Numbers, groups: Indices, nameable: Mask, count: int
) -> list[list[tuple[int, int]]]:
    """List for each group the accounts that most of it attend to, as numbers with the size of that audience.

    `actors` and `targets` are distinct pairs. A target need not be in the group. Its audience there is
    weighed by its share of the whole, or every group would list the same celebrities.
    """
    whole = np.bincount(targets, minlength=len(groups))
    kept = (groups != NO_GROUP)[actors] & (nameable & (whole >= THRESHOLDS.min_audience))[targets]
    cells, audience = np.unique(groups[actors[kept]] << 32 | targets[kept], return_counts=True)
    group, target = cells >> 32, cells & 0xFFFF_FFFF
    scores = audience**2 / whole[target]
    known: list[list[tuple[int, int]]] = [[] for _ in range(count)]
    for cell in _best_of_each(group, scores, audience >= THRESHOLDS.min_audience, THRESHOLDS.known_accounts):
        known[group[cell]].append((int(target[cell]), int(audience[cell])))
    return known


def _different(cells: Indices, keys: Keys) -> Indices:
    """Count the different keys in each cell."""
    return np.bincount(distinct(paired(cells, keys)) >> PAIRED_KEY_BITS)


def _best_of_each(groups: Indices, scores: Floats, allowed: Mask, most: int) -> list[int]:
    """Return the indices of each group's `most` allowed items with the highest scores, best first."""
    at = np.flatnonzero(allowed)
    at = at[np.lexsort((-scores[at], groups[at]))]
    starts = np.flatnonzero(run_starts(groups[at]))
    places = np.arange(len(at)) - np.repeat(starts, np.diff(starts, append=len(at)))
    return [*at[places < most].tolist()]
