"""Boils a whole input down to one topic's posts and a row or two for each other author.

What is left gives every author the values that all their posts would, and what folding takes away
(how many posts each account has, and their sentiment) is tallied beside it. Recent rows are left
unfolded, so that repeats and deletes still find them.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from trendtop.core.common.arrays import Indices, Mask, among, locate, run_starts
from trendtop.core.common.hashing import Keys
from trendtop.core.model.attributes import SENTIMENT
from trendtop.core.model.batch import EVIDENCE, Batch, ControlEvent, Flag, Records
from trendtop.core.model.events import ValuePath
from trendtop.core.model.settings import DEFAULT_WINDOW
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import NO_SLOT

RECENT_ROWS = 20_000
_FOLDED = -2
"""In `followers`: the row stands for its author, not for a post."""


class Activity:
    """Each account's number of posts, those seen only inside reposts included."""

    def __init__(self) -> None:
        self._accounts: Keys = np.zeros(0, np.uint64)
        self._posts: Indices = np.zeros(0, np.int64)
        self._counted: Keys = np.zeros(0, np.uint64)
        """The latest ids, so that a post counts once however often it is reposted."""

    def add(self, posts: Records) -> None:
        reposts = posts[posts["flags"] & Flag.REPOST != 0]
        ids = np.append(posts["key"], reposts["origin"])
        accounts = np.append(posts["author"], reposts["origin_author"])
        distinct, first = np.unique(ids, return_index=True)
        new = (distinct != 0) & ~np.isin(distinct, self._counted[among(self._counted, distinct)])
        self._counted = np.append(self._counted, distinct[new])[-2 * DEFAULT_WINDOW :]
        accounts = np.append(accounts[first[new]], accounts[ids == 0])
        self._accounts, places = np.unique(np.append(self._accounts, accounts), return_inverse=True)
        self._posts = np.bincount(places, np.append(self._posts, np.ones(len(accounts)))).astype(np.int64)

    def of(self, accounts: Keys) -> Indices:
        return np.append(self._posts, 0)[locate(self._accounts, accounts)]


class Digest:
    def __init__(self, topics: Keys, *, fold: bool = True) -> None:
        """Without `fold`, a bare row stays for every post."""
        self.found = False
        """Whether any post has been on one of the topics."""
        self.posts = 0
        """Those folded; after `finish`, all."""
        self.activity = Activity()
        self.folded_sentiment: Counter[ValuePath] = Counter()
        self._topics, self._folds = topics, fold
        self._batches: list[Batch] = []
        self._kept = self._fresh = 0

    def add(self, batch: Batch) -> None:
        on_topic = np.zeros(len(batch), np.bool_)
        on_topic[batch.topics["post"][np.isin(batch.topics["key"], self._topics)]] = True
        self.found |= bool(on_topic.any())
        self._batches.append(
            replace(
                batch,
                strings=[
                    text if kept else b"" for text, kept in zip(batch.strings, on_topic.tolist(), strict=True)
                ],
                topics=batch.topics[on_topic[batch.topics["post"]]],
                mentions=batch.mentions[on_topic[batch.mentions["post"]]],
            )
        )
        self._fresh += len(batch) + len(batch.controls)
        if self._fresh > max(RECENT_ROWS, self._kept):
            kept = self._settled()
            kept = _with_useful_follows(self._fold(kept) if self._folds else kept)
            self._batches, self._kept, self._fresh = [kept], len(kept) + len(kept.controls), 0

    def finish(self) -> Window:
        """A settled window that holds all that was kept."""
        window = Window(1 << 40, None)
        if self._batches:
            batch = self._settled()
            self._tally(batch.posts[batch.posts["followers"] != _FOLDED])
            window.add(batch)
        window.evict()
        return window

    def _tally(self, posts: Records) -> None:
        self.posts += len(posts)
        self.activity.add(posts)

    def _settled(self) -> Batch:
        """All the batches as one, less repeats and deleted posts. Follows and profiles move to its head."""
        batch, self._batches = Batch.join(self._batches), []
        lasting = batch.controls[batch.controls["kind"] >= ControlEvent.FOLLOW]
        lasting["post"] = 0
        return replace(batch.take(_survivors(batch)), controls=lasting)

    def _fold(self, batch: Batch) -> Batch:
        old = (np.arange(len(batch)) < len(batch) - RECENT_ROWS) & ~_on_topic(batch)
        rows = np.flatnonzero(old)
        posts = batch.posts
        self._tally(posts[old & (posts["followers"] != _FOLDED)])
        if SENTIMENT in batch.values:
            values, counts = np.unique(batch.values[SENTIMENT][rows], return_counts=True)
            for value, count in zip(values.tolist(), counts.tolist(), strict=True):
                self.folded_sentiment[batch.vocabulary[value][1]] += count
            batch.values[SENTIMENT][rows] = 0

        # An author's last row takes over the sums of the others.
        authors, owners = np.unique(posts["author"][rows], return_inverse=True)
        carriers = _last_rows(rows, owners, len(authors))
        heir = np.arange(len(batch))
        heir[rows] = carriers[owners]
        if batch.word_scores is not None:
            sums = [np.bincount(owners, column, len(authors)) for column in batch.word_scores[rows].T]
            batch.word_scores[rows] = 0
            batch.word_scores[carriers] = np.transpose(sums)

        kept = ~old
        kept[carriers] = True
        for column in batch.values.values():
            known = column[rows] != 0
            latest = _last_rows(rows[known], owners[known], len(authors))
            kept[latest[latest >= 0]] = True
        for name, blank in (("key", 0), ("flags", 0), ("followers", _FOLDED)):
            posts[name][rows] = blank
        folded = replace(batch, evidence=_summed(batch.evidence, heir)).take(np.flatnonzero(kept))
        return replace(folded, controls=batch.controls)


def _on_topic(batch: Batch) -> Mask:
    return np.bincount(batch.topics["post"], minlength=len(batch)) > 0


def _survivors(batch: Batch) -> Indices:
    """The rows that a window would hold: it is the one judge of repeats and deletes."""
    posts = batch.posts.copy()
    posts["text"] = np.arange(len(posts))
    window = Window(max(len(posts), 1), None)
    removals = batch.controls[batch.controls["kind"] < ControlEvent.FOLLOW]
    nothing = batch.take(np.zeros(0, np.int64))
    window.add(
        replace(
            nothing,
            posts=posts,
            strings=[b""] * len(posts),
            controls=removals,
            values={},
            word_scores=None,
            profiles=[],
        )
    )
    window.evict()
    return np.asarray(window.posts["text"][window.posts["slot"] != NO_SLOT], np.int64)


def _last_rows(rows: Indices, owners: Indices, count: int) -> Indices:
    """Each owner's last row, or -1."""
    last = np.full(count, -1)
    np.maximum.at(last, owners, rows)
    return last


def _summed(evidence: Records, heir: Indices) -> Records:
    """The evidence moved to each post's heir, with one record for each value."""
    pairs, places = np.unique(heir[evidence["post"]] << 32 | evidence["value"], return_inverse=True)
    summed = np.empty(len(pairs), EVIDENCE)
    summed["post"], summed["value"] = np.divmod(pairs, 1 << 32)
    summed["weight"] = np.bincount(places, evidence["weight"], len(pairs))
    return summed


def _with_useful_follows(batch: Batch) -> Batch:
    """Keeps each account's latest profile, and the follows that touch somebody who is on the topic by now."""
    controls = batch.controls
    on_topic = batch.posts[_on_topic(batch)]
    people = np.append(on_topic["author"], on_topic["origin_author"])
    follows = controls[controls["kind"] != ControlEvent.PROFILE]
    follows = follows[np.isin(follows["key"], people) | np.isin(follows["other"], people)]
    newest_first = controls[controls["kind"] == ControlEvent.PROFILE][::-1]
    by_account = newest_first[np.argsort(newest_first["key"], kind="stable")]
    latest = by_account[run_starts(by_account["key"])]
    profiles = [batch.profiles[place] for place in latest["other"].tolist()]
    latest["other"] = np.arange(len(latest))
    return replace(batch, controls=np.concatenate([follows, latest]), profiles=profiles)
