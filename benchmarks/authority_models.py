"""trendtop's authority ranking, its ablations, and the baselines of Pal and Counts, behind one call."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from trendtop.core.analysis.authorities.candidates import Field
from trendtop.core.analysis.authorities.features import derive
from trendtop.core.analysis.authorities.metrics import Columns, edges, measure
from trendtop.core.analysis.authorities.mixture import fit_mixture, kmeans
from trendtop.core.analysis.authorities.ranking import (
    MEMBERSHIP,
    TELLING,
    Clustering,
    best,
    log_cdf,
    mixture_of,
    rank,
)
from trendtop.core.analysis.authorities.ties import totals
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.topic_posts import TopicPosts
from trendtop.core.common.arrays import Floats, Indices, Mask
from trendtop.core.common.hashing import Keys
from trendtop.core.model.settings import Settings

TOP = 10
GRAPH = ("repost_impact", "mention_impact", "information_diffusion", "network_score")
LESS_IS_BETTER = ("self_similarity",)


class Contest:
    """One topic, ready for every model. A model gives up to ten of `field`'s account numbers."""

    def __init__(self, topic: TopicPosts) -> None:
        self.field = Field(OriginalPosts(topic))
        self.everybody = np.arange(len(self.field.writings.accounts))

    def keys(self, accounts: Indices) -> Keys:
        return self.field.writings.accounts[accounts]

    def ours(self, fit: Clustering = mixture_of, **changes: str) -> Indices:
        candidates = self.field.candidates()
        if not len(candidates.accounts):
            return candidates.accounts
        return candidates.accounts[best(*rank(candidates, Settings().changed(**changes), fit), TOP)]

    @cached_property
    def features(self) -> Columns:
        """As printed: for every account, with every repost and mention counted in full."""
        metrics = measure(self.field.writings, self.field.interactions, self.everybody)
        return derive(metrics, self.field.standing.window_posts)

    def printed(self, features: Columns) -> Indices:
        """The paper's method on these features: two components, and equal weights within the better one."""
        members = np.flatnonzero(_printed_cluster(features))
        scores = log_cdf(standardised({name: column[members] for name, column in features.items()})).sum(
            axis=1
        )
        return members[np.argsort(-scores, kind="stable")[:TOP]]

    def b1(self) -> Indices:
        pagerank = _pagerank(*edges(self.field.writings, self.field.interactions), len(self.everybody))
        return self.printed({name: self.features[name] for name in GRAPH} | {"pagerank": pagerank})

    def b2(self) -> Indices:
        return self.printed({name: column for name, column in self.features.items() if name not in GRAPH})

    def b3(self) -> Indices:
        return np.random.default_rng(0).permutation(self.everybody[~_printed_cluster(self.features)])[:TOP]

    def reposts(self) -> Indices:
        ties = self.field.interactions.reposts
        return np.argsort(-ties.received(ties.acts)[self.everybody], kind="stable")[:TOP]


def _two_means(rows: Floats, settings: Settings) -> Floats:
    labels = kmeans(rows, np.ones(len(rows)), 2, np.random.default_rng(settings.seed))
    return np.eye(2)[labels].T


MODELS: dict[str, Callable[[Contest], Indices]] = {
    "trendtop": Contest.ours,
    "  with AIC": lambda contest: contest.ours(criterion="aic"),
    "  with k-means": lambda contest: contest.ours(_two_means),
    "  with no clustering": lambda contest: contest.ours(lambda rows, _: np.ones((1, len(rows)))),
    "  with list ranking": lambda contest: contest.ours(authority_rank="list"),
    "as printed": lambda contest: contest.printed(contest.features),
    "b1, graph and PageRank": Contest.b1,
    "b2, text": Contest.b2,
    "b3, outside the cluster": Contest.b3,
    "repost count": Contest.reposts,
}


def standardised(features: Columns) -> Floats:
    """Features without variance become zeros."""
    rows = np.array([-column if name in LESS_IS_BETTER else column for name, column in features.items()]).T
    standard: Floats = (rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 1e-9)
    return standard


def _printed_cluster(features: Columns) -> Mask:
    mixture = fit_mixture(standardised(features), [2], floor=1e-6)
    telling = np.isin(list(features), TELLING)
    members: Mask = mixture.membership[mixture.means[:, telling].sum(axis=1).argmax()] > MEMBERSHIP
    return members


def _pagerank(follower: Indices, followed: Indices, count: int, damping: float = 0.85) -> Floats:
    ranks, degrees = np.full(count, 1 / count), totals(follower, None, count)
    for _ in range(50):
        ranks = damping * totals(followed, ranks[follower] / degrees[follower], count)
        ranks += (1 - ranks.sum()) / count
    return ranks
