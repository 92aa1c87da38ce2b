"""Each author's attribute values, and how many authors have each value.

Only authors whose rows changed are worked out again, and always from their rows in the window,
so that nothing about an author outlives their last post.
"""

from collections.abc import Collection

import numpy as np

from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import Keys, key_of, scramble
from trendtop.core.model.attributes import SENTIMENT
from trendtop.core.model.hierarchy import ROOT, Hierarchy, Nodes
from trendtop.core.model.population import Population
from trendtop.core.window.evidence import values_from_evidence
from trendtop.core.window.sliding import WORD_SCORES, Window, value_column
from trendtop.core.window.slots import NO_SLOT, grown
from trendtop.core.window.word_scores import values_from_word_scores


class AuthorAttributes:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._values: dict[str, Nodes] = {}
        self._counts: dict[str, Indices] = {}
        self.signatures: Keys = np.zeros(1, np.uint64)
        """By slot: a hash of the author and all their values."""

    def authors(self, without: Collection[str] = ()) -> Population:
        """The settled window's authors."""
        self._update()
        window = self._window
        values = {name: self._values[name] for name in sorted(self._values) if name not in without}
        counts = {name: self._counts[name] for name in values}
        return self._with_sentiment(window.authors.keys, values, counts, len(window.authors), without)

    def posts(self, without: Collection[str] = ()) -> Population:
        """The settled window's posts, each with its author's values."""
        slots = self._window.posts["slot"]
        values = {name: column[slots] for name, column in self.authors(without).values.items()}
        counts = {name: self._tally(name, column) for name, column in values.items()}
        keys = np.where(slots == NO_SLOT, np.uint64(0), self._window.posts["key"])
        return self._with_sentiment(keys, values, counts, int(np.count_nonzero(slots)), without)

    def _with_sentiment(
        self,
        keys: Keys,
        values: dict[str, Nodes],
        counts: dict[str, Indices],
        size: int,
        without: Collection[str],
    ) -> Population:
        window = self._window
        if SENTIMENT in window.trees and SENTIMENT not in without:
            present = window.posts["slot"] != NO_SLOT
            counts[SENTIMENT] = self._tally(SENTIMENT, window.posts[value_column(SENTIMENT)] * present)
        # An attribute whose last value has left must look as if it had never been.
        counts = {name: tally for name, tally in counts.items() if tally.any()}
        values = {name: column for name, column in values.items() if name in counts}
        return Population(keys, values, counts, {name: window.trees[name] for name in counts}, size)

    def _tally(self, attribute: str, nodes: Nodes) -> Indices:
        counts = np.bincount(nodes, minlength=len(self._window.trees[attribute]))
        counts[ROOT] = 0
        return counts

    def _update(self) -> None:
        window = self._window
        window.changed_authors[NO_SLOT] = False
        slots = np.flatnonzero(window.changed_authors)
        if not len(slots):
            return
        size = len(window.authors.keys)
        signatures = window.authors.keys[slots]
        for name, fresh in self._values_of(slots).items():
            tree = window.trees[name]
            column = self._values[name] = grown(self._values.get(name, np.zeros(0, np.int32)), size)
            if name in self._counts and len(slots) < size // 2:
                lost = self._tally(name, column[slots])
                self._counts[name] = grown(self._counts[name], len(tree)) + self._tally(name, fresh) - lost
                column[slots] = fresh
            else:
                column[slots] = fresh
                self._counts[name] = self._tally(name, column)
            signatures += tree.keys[fresh] * np.uint64(key_of(name) | 1)
        self.signatures = grown(self.signatures, size)
        self.signatures[slots] = scramble(signatures)
        window.changed_authors[:] = False

    def _values_of(self, slots: Indices) -> dict[str, Nodes]:
        """From the weakest source to the strongest, each overwriting the last where it knows."""
        window = self._window
        rows = np.flatnonzero(window.changed_authors[window.posts["slot"]])
        places = np.zeros(len(window.authors.keys), np.int32)
        places[slots] = np.arange(len(slots))
        owners = places[window.posts["slot"][rows]]

        guesses = self._from_words(rows, owners, len(slots))
        values = {
            name: np.zeros(len(slots), np.int32) for name in window.trees if name != SENTIMENT
        } | guesses
        self._add_evidence(values, places)
        if window.profiles:
            for place, key in enumerate(window.authors.keys[slots].tolist()):
                if key in window.profiles:
                    for name, path in window.profiles[key][2].values.items():
                        values[name][place] = window.trees[name].node(path) or values[name][place]
        for name, fresh in values.items():
            stated = window.posts[value_column(name)][rows]
            known = np.flatnonzero(stated)
            # Rows are in order of arrival, and of repeated indices the last one stays.
            fresh[owners[known]] = stated[known]
        return values

    def _from_words(self, rows: Indices, owners: Nodes, authors: int) -> dict[str, Nodes]:
        if WORD_SCORES not in self._window.posts:
            return {}
        scores = self._window.posts[WORD_SCORES][rows]
        sums = np.stack([np.bincount(owners, column, authors) for column in scores.T], axis=1)
        return {
            name: self._window.tree(name).nodes(paths)[choices]
            for name, (choices, paths) in values_from_word_scores(sums).items()
        }

    def _add_evidence(self, values: dict[str, Nodes], places: Nodes) -> None:
        window = self._window
        evidence = window.evidence
        slots = window.posts["slot"][evidence["post"] - window.posts.first]
        relevant = window.changed_authors[slots]
        names = list(window.trees)
        for number in np.unique(evidence["attribute"][relevant]).tolist():
            chosen = relevant & (evidence["attribute"] == number)
            owners, nodes = values_from_evidence(
                places[slots[chosen]], evidence["node"][chosen], evidence["weight"][chosen]
            )
            if names[number] in values:
                values[names[number]][owners] = nodes


def in_trees(voters: Population, trees: dict[str, Hierarchy]) -> Population:
    """The same voters, renumbered into another window's trees."""
    values, counts = {}, {}
    for name in [name for name in voters.trees if name in trees]:
        renumbered = trees[name].nodes(voters.trees[name].paths)
        counts[name] = np.zeros(len(trees[name]), np.int64)
        counts[name][renumbered[: len(voters.counts[name])]] = voters.counts[name]
        if name in voters.values:
            values[name] = renumbered[voters.values[name]]
    return Population(voters.keys, values, counts, {name: trees[name] for name in counts}, voters.size)
