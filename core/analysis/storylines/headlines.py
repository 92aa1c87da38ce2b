"""Chooses the real post that best says what a storyline is about.

A post's merit is the product of how near its words are to the storyline's, how much it reads like a report,
how many people carried it, and how lately they did.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from trendtop.core.analysis.listing import Listing
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.analysis.storylines.vectors import Centre
from trendtop.core.analysis.storylines.wording import Wording, Wordings, without_links
from trendtop.core.analysis.timeline import moment
from trendtop.core.analysis.topic_posts import post_link
from trendtop.core.common.arrays import Floats, Indices, Mask, among, distinct, locate
from trendtop.core.common.hashing import Keys
from trendtop.core.model.batch import Flag
from trendtop.core.model.snapshot import HeadlinePost
from trendtop.core.window.rows import writers_of
from trendtop.core.window.sliding import value_column
from trendtop.core.window.slots import NO_SLOT


class Contest(NamedTuple):
    """Holds the posts from which one headline is chosen."""

    rows: Indices
    """A row of the window for each author."""
    centre: Centre
    incumbent: int = 0
    """The key of the text of the present headline."""
    broke: float | None = None
    """When the story broke, if it is breaking. Earlier posts are seldom about the news."""


class HeadlineChooser:
    """Chooses headlines among a window's posts. It is valid until the window changes."""

    def __init__(self, listing: Listing, wordings: Wordings) -> None:
        self._window, self._rings = listing.analysis.window, listing.analysis.rings
        self._gatherer, self._wordings = listing.gatherer, wordings

    def is_rings(self, rows: Indices) -> Mask:
        """Tell for each row whether a ring's account wrote its text."""
        theirs = np.zeros(len(rows), np.bool_)
        theirs[among(writers_of(self._window, rows), self._rings.accounts)] = True
        return theirs

    def choose(
        self, contests: list[Contest], rivals: Sequence[Centre] = ()
    ) -> list[tuple[int, HeadlinePost] | None]:
        """Return each contest's winner with the key of its text, or None where no post may be shown.

        A text that has won already is passed over, unless the rest are far worse. So is one that is nearer
        to one of the `rivals`, which are the centres of the leading storylines, unless its own is breaking.
        """
        if not contests:
            return []
        shortlists = [self._shortlist(contest) for contest in contests]
        # Gathering has a cost of its own, so it is done once for all.
        rows = distinct(np.concatenate([rows for rows, _ in shortlists]))
        originals = OriginalPosts(self._gatherer.gather(rows, follows=False))
        shown = originals.shown & (locate(self._hidden_accounts, originals.accounts[originals.writer]) < 0)
        shown[originals.of_post[self._reposts_of_deleted(rows)]] = False
        wordings, table = self._wordings.of(rows), _table(rivals)
        winners: list[tuple[int, HeadlinePost] | None] = []
        for contest, (own_rows, standing) in zip(contests, shortlists, strict=True):
            indices, texts = locate(rows, own_rows), self._window.posts["text"][own_rows]
            own = [wordings[index] for index in indices.tolist()]
            merits = standing * _merits(own, contest.centre, table if contest.broke is None else _table([]))
            # A link without its scheme is in no column.
            uncounted = (self._window.posts["links"][own_rows] == 0) & [each.has_link for each in own]
            merits[uncounted] *= THRESHOLDS.link_standing
            merits *= shown[originals.of_post[indices]]
            merits[texts == contest.incumbent] /= THRESHOLDS.min_kept_merit
            merits[np.isin(texts, [winner[0] for winner in winners if winner])] *= THRESHOLDS.repeated_merit
            best = int(merits.argmax())
            post = _headline(originals, int(originals.of_post[indices[best]])) if merits[best] else None
            winners.append((int(texts[best]), post) if post else None)
        return winners

    @cached_property
    def _hidden_accounts(self) -> Keys:
        """Return the writers of the hidden posts on any topic, ascending."""
        posts = self._window.posts
        rows = np.flatnonzero(posts["flags"] & Flag.HIDDEN.value)
        return distinct(writers_of(self._window, rows[posts["slot"][rows] != NO_SLOT]))

    def _reposts_of_deleted(self, rows: Indices) -> Indices:
        """Return the indices of the rows that repost a post whose delete came before them."""
        window, origins = self._window, self._window.posts["origin"][rows]
        at = np.flatnonzero((window.posts["flags"][rows] & Flag.REPOST != 0) & (origins != 0))
        deleted: Mask = (window.ids.find(origins[at]) != NO_SLOT) & ~window.holds(origins[at])
        return at[deleted]

    def _shortlist(self, contest: Contest) -> tuple[Indices, Floats]:
        """Return a row for each of the texts that most people carried lately, and each one's standing."""
        posts, rows = self._window.posts, np.sort(contest.rows)
        times, flags = posts["time"][rows], posts["flags"][rows]
        texts, first, text_of = np.unique(posts["text"][rows], return_index=True, return_inverse=True)
        # A stray late post must not make all the rest look old.
        early, late = np.sort(times)[[len(times) // 20, len(times) * 19 // 20]]
        half_life = max((late - early) / 3, THRESHOLDS.min_half_life)
        weights = np.exp2((times - late).clip(max=0) / half_life).clip(min=0.001)
        reposts = flags & Flag.REPOST != 0
        carried = np.bincount(text_of, weights * reposts) + weights[first]
        pasted = np.bincount(text_of, ~reposts).clip(min=1)
        followers = np.where(reposts, posts["origin_followers"][rows], posts["followers"][rows])[first]
        standing = np.sqrt(np.log1p(carried) * np.log10(10 + followers.clip(min=0))) / pasted
        standing *= 1 + 2 * np.bincount(text_of, weights) / np.bincount(text_of)
        standing[posts["links"][rows[first]] > 0] *= THRESHOLDS.link_standing
        if (column := value_column("language")) in posts:
            languages = posts[column][rows[first]]
            texts_in = np.bincount(languages)
            standing *= np.sqrt(texts_in / texts_in.max())[languages]
        if contest.broke is not None:
            is_old = np.bincount(text_of, times >= contest.broke) == 0
            standing[is_old] *= THRESHOLDS.earlier_standing
            standing *= np.sqrt(1 + carried)  # The posts that make the rise are the likeliest to say why.
        standing[flags[first] & (Flag.REPLY | Flag.REPOSTS_REPLY | Flag.AUTOMATED) != 0] /= 2
        standing[(flags[first] & Flag.HIDDEN != 0) | self.is_rings(rows[first])] = 0
        priority = np.where(texts == contest.incumbent, np.inf, standing)
        best = np.argsort(-priority, kind="stable")[: THRESHOLDS.headline_texts]
        return rows[first[best]], standing[best]


def _table(centres: Sequence[Centre]) -> tuple[Indices, Floats]:
    """Return some centres' words, and their weights in each; shapes (words,) and (words + 1, centres)."""
    words = distinct(np.concatenate([np.zeros(0, np.int64), *(centre.words for centre in centres)]))
    weights = np.zeros((len(words) + 1, len(centres)))
    for column, centre in enumerate(centres):
        weights[locate(words, centre.words), column] = centre.weights
    return words, weights


def _merits(wordings: list[Wording], centre: Centre, rivals: tuple[Indices, Floats]) -> Floats:
    """Judge some texts by their form and their words. `rivals` is a `_table`."""
    # Each text opens with a word of no weight, so that none is empty.
    words = np.fromiter(chain.from_iterable((-1, *each.words) for each in wordings), np.int64)
    starts = np.flatnonzero(words < 0)
    nearness = np.add.reduceat(np.append(centre.weights, 0)[locate(centre.words, words)], starts)
    nearest = np.add.reduceat(rivals[1][locate(rivals[0], words)], starts).max(axis=1, initial=0)
    lengths = (np.diff(starts, append=len(words)) - 1).clip(min=16)
    merits: Floats = [each.form for each in wordings] * (0.05 + nearness) ** 1.5 / np.sqrt(lengths)
    merits[nearest > THRESHOLDS.min_rival_nearness * nearness] *= THRESHOLDS.rival_merit
    return merits


def _headline(originals: OriginalPosts, original: int) -> HeadlinePost:
    post = originals.text_of(original)
    return HeadlinePost(
        text=without_links(post.text),
        handle=post.handle,
        link=post_link(post.network, post.id, post.handle),
        time=moment(originals.time[original]),
        id=post.id,
        author_id=post.author_id,
    )
