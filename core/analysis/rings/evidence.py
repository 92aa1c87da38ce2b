"""Counts what each ring's accounts have in common, whichever test found them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trendtop.core.analysis.membership import NO_RING
from trendtop.core.analysis.rings.acts import Acts
from trendtop.core.analysis.rings.posts import RingPosts
from trendtop.core.analysis.rings.thresholds import THRESHOLDS
from trendtop.core.common.arrays import Floats, Indices, distinct, run_starts
from trendtop.core.wording import rings as words

MAX_TOPICS = 10
MAX_AMPLIFIED = 5


class Common(NamedTuple):
    """Holds a topic that a ring posts on, or an account that it reposts."""

    key: int
    accounts: int
    example: int
    """The sequence number of a post from which its name can be read."""


class Evidence(NamedTuple):
    """Holds what one ring did. Whatever needs a name is left to `RingListing`."""

    accounts: int
    times: Floats
    """Of all its posts."""
    acts: list[str]
    """What its accounts did alike, in words."""
    traits: list[str]
    """How its accounts are alike, in words."""
    topics: list[Common]
    amplified: list[Common]


class Examiner:
    """Gathers the evidence of rings. `texts` and `rings` have each post's text group and ring."""

    def __init__(self, posts: RingPosts, texts: Indices, rings: Indices) -> None:
        self._posts, self._texts, self._authors = posts, texts, posts.accounts[1]
        self.rows = split_by_ring(rings, rings.max() + 1)
        """For each ring, its posts in order."""
        self._occurrences = split_by_ring(rings[posts.topic_rows], len(self.rows))

    def evidence(self, ring: int) -> Evidence:
        """Return the evidence of one ring."""
        posts, rows, occurrences = self._posts, self.rows[ring], self._occurrences[ring]
        members = distinct(self._authors[rows])
        least = max(2, int(np.ceil(THRESHOLDS.min_described_share * len(members))))
        reposts = rows[posts.is_repost[rows] & (posts.origin_author[rows] != 0)]
        amplified = self._commonest(reposts, posts.origin_author[reposts], MAX_AMPLIFIED)
        traits = self._traits(rows, members, least)
        return Evidence(
            accounts=len(members),
            times=posts.time[rows],
            acts=self._acts(rows, least) or ([] if traits else self._acts(rows, 2)),
            traits=traits,
            topics=self._commonest(posts.topic_rows[occurrences], posts.topic_keys[occurrences], MAX_TOPICS),
            amplified=[
                one for one in amplified if one.accounts >= THRESHOLDS.min_amplifying_share * len(members)
            ],
        )

    def _shared(self, rows: Indices, keys: NDArray[Any]) -> Acts:
        return Acts.shared(self._authors, rows, keys, 2)

    def _commonest(self, rows: Indices, keys: NDArray[np.uint64], most: int) -> list[Common]:
        """Rank the keys of some posts by their number of accounts."""
        # The latest posts come first, so that the examples are the last to leave the window.
        acts, names = self._shared(rows[::-1], keys[::-1]), distinct(keys)
        starts = np.flatnonzero(run_starts(acts.items))
        sizes, latest = np.diff(starts, append=len(acts.items)), np.maximum.reduceat(acts.rows, starts)
        return [
            Common(int(names[acts.items[starts[at]]]), int(sizes[at]), int(self._posts.sequence[latest[at]]))
            for at in np.argsort(-sizes, kind="stable")[:most]
        ]

    def _acts(self, rows: Indices, least: int) -> list[str]:
        """Describe the shared texts, links and reposts, where `least` accounts have a part in them."""
        posts, sentences = self._posts, []
        written, reposts = rows[~posts.is_repost[rows]], rows[posts.is_repost[rows]]
        linking = rows[posts.link[rows] != 0]
        texts = self._shared(written, self._texts[written])
        copies = self._shared(reposts, posts.origin[reposts])
        links = self._shared(linking, posts.link[linking])
        posted, copied, linked = map(_counts, (texts, copies, links))
        if posted.accounts >= least:
            nearly = len(distinct(posts.text[texts.rows])) > THRESHOLDS.max_wordings * posted.items
            sentences.append(words.same_texts(*posted, nearly=nearly))
        if copied.accounts >= least:
            sentences.append(words.same_reposts(*copied, seconds=self._usual_wait(copies)))
        traded = reposts[np.isin(posts.origin_author[reposts], posts.author[rows])]
        traded = traded[posts.origin_author[traded] != posts.author[traded]]
        if len(distinct(posts.origin_author[traded])) >= least:
            sentences.append(words.one_another(len(distinct(posts.author[traded])), len(traded)))
        # A repost has its original's link, which is no news once the repost has been told of.
        is_told = linked.accounts <= copied.accounts and posts.is_repost[links.rows].all()
        if linked.accounts >= least and not is_told:
            sentences.append(words.same_links(*linked))
        return sentences

    def _usual_wait(self, reposts: Acts) -> float | None:
        """Return the median time from a post's first repost by the ring to the others, if it is short."""
        order = np.lexsort((self._posts.time[reposts.rows], reposts.items))
        times, is_first = self._posts.time[reposts.rows[order]], run_starts(reposts.items[order])
        wait = float(np.median((times - times[is_first][np.cumsum(is_first) - 1])[~is_first]))
        wait += self._posts.time_step * (self._posts.time_step > 1)
        return wait if wait <= THRESHOLDS.max_repost_seconds else None

    def _traits(self, rows: Indices, members: Indices, least: int) -> list[str]:
        """Describe the batch, the app and the lack of followers that `least` of the accounts share."""
        posts = self._posts
        sentences = self._batch(members, least)
        by_app = rows[posts.client[rows] != 0]
        for app in self._commonest(by_app, posts.client[by_app], 1):
            if app.accounts >= least:
                sentences.append(words.one_app(app.accounts, posts.client_names[app.key]))
        followers = posts.account_followers[members]
        limits = THRESHOLDS.follower_limits
        counts = [int(np.count_nonzero((followers >= 0) & (followers < limit))) for limit in limits]
        if counts[-1] >= max(least, THRESHOLDS.min_own_share * len(members)):
            tightest = _tightest(counts)
            sentences.append(words.few_followers(counts[tightest], limits[tightest]))
        return sentences

    def _batch(self, members: Indices, least: int) -> list[str]:
        """Describe the short time in which many of the accounts were made, if there is one."""
        dates = np.sort(self._posts.account_created[members])
        if len(dates := dates[dates > 0]) < least:
            return []
        spans = THRESHOLDS.batch_spans
        sizes = [np.searchsorted(dates, dates + span, "right") - np.arange(len(dates)) for span in spans]
        chosen = sizes[_tightest([int(each.max()) for each in sizes])]
        first, size = int(chosen.argmax()), int(chosen.max())
        if size < max(least, THRESHOLDS.min_accounts):
            return []
        return [words.one_batch(size, float(dates[first]), float(dates[first + size - 1]))]


class _Counts(NamedTuple):
    accounts: int
    items: int
    times: int


def _counts(acts: Acts) -> _Counts:
    return _Counts(len(distinct(acts.accounts)), int(run_starts(acts.items).sum()), int(acts.times.sum()))


def _tightest(counts: list[int]) -> int:
    """Given the accounts within ever wider limits, choose the first limit that has most of them."""
    return next(at for at, count in enumerate(counts) if count >= THRESHOLDS.min_tight_share * counts[-1])


def split_by_ring(rings: Indices, count: int) -> list[Indices]:
    """Return the indices, ascending, at which each of `count` rings occurs."""
    inside = np.flatnonzero(rings != NO_RING)
    ordered = inside[np.argsort(rings[inside], kind="stable")]
    return np.split(ordered, np.searchsorted(rings[ordered], np.arange(1, count)))
