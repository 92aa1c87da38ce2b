"""Turns candidates into the populations that the community search counts."""

import numpy as np

from trendtop.core.analysis.candidates import Candidates
from trendtop.core.common.arrays import Indices, Mask, group_sums, numbered, run_starts
from trendtop.core.common.hashing import scramble
from trendtop.core.model.attributes import INTEREST, SENTIMENT
from trendtop.core.model.hierarchy import Nodes
from trendtop.core.model.population import Population, TopicPopulations
from trendtop.core.window.authors import AuthorAttributes, original_keys
from trendtop.core.window.sliding import value_column


def topic_populations(
    topics: Candidates, attributes: AuthorAttributes, population: Population, *, by_post: bool
) -> TopicPopulations:
    """List each topic's members of `population`: its distinct authors or, if `by_post`, its posts.

    `population` must be `attributes.authors()` or, if `by_post`, `attributes.posts()`.
    """
    posts = topics.window.posts
    rows = topics.window.rows_of(topics.occurrences) if by_post else topics.latest_rows
    bounds = topics.occurrence_bounds if by_post else topics.bounds
    texts = original_keys(topics.window, rows)
    signatures = attributes.signatures[posts["slot"][rows]] + texts
    if by_post:
        signatures += posts["key"][rows]
    sentiment = np.zeros(len(rows), np.int32)
    slots = rows.astype(np.int32) if by_post else topics.slots
    if SENTIMENT in population.hierarchies and population.opinions is not None:
        sentiment = posts[value_column(SENTIMENT)][rows]
        keys = population.hierarchies[SENTIMENT].keys
        signatures += keys[sentiment] + keys[population.opinions[slots]] * np.uint64(3)
    values = {}
    if attributes.interests and INTEREST in population.values:
        values[INTEREST] = interests_apart(topics, attributes, rows, bounds)
        signatures += population.hierarchies[INTEREST].keys[values[INTEREST]] * np.uint64(5)
    return TopicPopulations(
        keys=topics.keys,
        fingerprints=group_sums(scramble(signatures), bounds),
        bounds=bounds,
        slots=slots,
        sentiment=sentiment,
        texts=texts,
        self_evidenced=_self_evidenced(topics),
        authors=posts["slot"][rows] if by_post else None,
        values=values,
    )


def interests_apart(
    topics: Candidates, attributes: AuthorAttributes, rows: Indices, bounds: Indices
) -> Nodes:
    """Return the interest of the author of each of `rows`, as far as it is known apart from their topic.

    `bounds` cuts the rows into `topics`. Where most of a topic's members of one group are in it only
    through the topic, the group is of its making, and the rest of them lose it too.
    """
    window, interests = topics.window, attributes.interests
    if not interests:
        return np.zeros(len(rows), np.int32)
    hierarchy, numbers = window.hierarchies[INTEREST], interests.members.find(window.posts["author"][rows])
    owners = np.repeat(np.arange(len(topics)), np.diff(bounds))
    originals = original_keys(window, window.rows_of(topics.occurrences))
    nodes = interests.nodes_of_members(numbers, hierarchy)
    depths = interests.depths_apart(
        numbers, owners, originals, np.repeat(np.arange(len(topics)), topics.posts)
    )
    kept = np.zeros(len(rows), np.int32)
    for depth, ancestors in enumerate(hierarchy.lineage, 1):
        at = np.flatnonzero(ancestors[nodes] * ((kept != 0) | (depth == 1)))
        values, apart = ancestors[nodes[at]], depths[at] >= depth
        cells = numbered(owners[at] * len(hierarchy) + values, len(topics) * len(hierarchy))[1]
        apart &= (2 * np.bincount(cells, apart) > np.bincount(cells))[cells]
        kept[at[apart]] = values[apart]
    return kept


def members_among_authors(topics: Candidates, member_posts: Mask) -> Mask:
    """Turn a flag for each of `topics.occurrences` into one for each of `topics.slots`.

    An author gets the flag of one of their posts on the topic.
    """
    slots = topics.window.posts["slot"][topics.window.rows_of(topics.occurrences)]
    first_of_author = run_starts(slots)
    first_of_author[topics.occurrence_bounds[:-1]] = True
    return member_posts[first_of_author]


def _self_evidenced(topics: Candidates) -> dict[str, Mask]:
    """Tell for each attribute and topic whether most of its authors' evidence is in the topic's own posts.

    Such an attribute says nothing new: people who name a senator in those posts are not thereby of one party.
    """
    window, evidence = topics.window, topics.window.evidence
    if not len(evidence):
        return {}
    rows = evidence["post"] - window.posts.first
    slots = window.posts["slot"][rows]
    # Few authors have any evidence, so only their posts and pairs are summed.
    has_evidence = np.zeros(len(window.authors.keys), np.bool_)
    has_evidence[slots] = True
    topic_rows = window.rows_of(topics.occurrences)
    occurrences = np.flatnonzero(has_evidence[window.posts["slot"][topic_rows]])
    authors = np.flatnonzero(has_evidence[topics.slots])
    names, found = list(window.hierarchies), {}
    for number in np.unique(evidence["attribute"]).tolist():
        weights = evidence["weight"].astype(np.float64) * (evidence["attribute"] == number)
        by_post = np.bincount(rows, weights, len(window.posts))[topic_rows[occurrences]]
        by_author = np.bincount(slots, weights, len(has_evidence))[topics.slots[authors]]
        own = group_sums(by_post, np.searchsorted(occurrences, topics.occurrence_bounds))
        found[names[number]] = 2 * own > group_sums(by_author, np.searchsorted(authors, topics.bounds))
    return found
