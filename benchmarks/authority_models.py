"""Puts our authority ranking, its ablations and Pal and Counts's baselines behind one call."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from trendtop.core.analysis.authorities.candidates import TopicAccounts
from trendtop.core.analysis.authorities.features import compute_features
from trendtop.core.analysis.authorities.interactions import sum_by
from trendtop.core.analysis.authorities.metrics import Columns, compute_metrics, follow_edges
from trendtop.core.analysis.authorities.mixture import fit_mixture, kmeans
from trendtop.core.analysis.authorities.ranking import (
    CLUSTERED,
    Clustering,
    by_mixture,
    log_cdf,
    rank,
    top,
)
from trendtop.core.analysis.authorities.thresholds import LIMITS
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.analysis.topic_posts import TopicPosts
from trendtop.core.common.arrays import Floats, Indices, Mask
from trendtop.core.common.hashing import Keys
from trendtop.core.model.settings import Settings

TOP = 10
GRAPH = ("repost_impact", "mention_impact", "information_diffusion", "network_score")
LESS_IS_BETTER = ("self_similarity",)


class ModelInputs:
    """This holds one topic, ready for every model. A model returns up to ten account numbers, best first."""

    def __init__(self, topic: TopicPosts) -> None:
        self.accounts = TopicAccounts(OriginalPosts(topic))
        self.everybody = np.arange(len(self.accounts.originals.accounts))

    def keys(self, accounts: Indices) -> Keys:
        """Return the key of each account number."""
        return self.accounts.originals.accounts[accounts]

    def ours(self, fit: Clustering = by_mixture, **changes: str) -> Indices:
        """Rank as trendtop does, optionally with another clustering or changed settings."""
        candidates = self.accounts.candidates()
        if not len(candidates.accounts):
            return candidates.accounts
        return candidates.accounts[top(*rank(candidates, Settings().changed(**changes), fit), TOP)]

    @cached_property
    def features(self) -> Columns:
        """Return the features as printed: for every account, with all attention counted in full."""
        metrics = compute_metrics(self.accounts.originals, self.accounts.interactions, self.everybody)
        return compute_features(metrics, self.accounts.stats.window_posts)

    def printed(self, features: Columns) -> Indices:
        """Run the slides' method on these features: two components, then equal weights."""
        members = np.flatnonzero(_printed_cluster(features))
        standard = standardised({name: column[members] for name, column in features.items()})
        scores = log_cdf(standard).sum(axis=1)
        return members[np.argsort(-scores, kind="stable")[:TOP]]

    def b1(self) -> Indices:
        """Rank by the impact and graph features, with PageRank."""
        pagerank = _pagerank(
            *follow_edges(self.accounts.originals, self.accounts.interactions), len(self.everybody)
        )
        return self.printed({name: self.features[name] for name in GRAPH} | {"pagerank": pagerank})

    def b2(self) -> Indices:
        """Rank by the text features."""
        return self.printed({name: column for name, column in self.features.items() if name not in GRAPH})

    def b3(self) -> Indices:
        """Draw accounts at random from outside the cluster."""
        return np.random.default_rng(0).permutation(self.everybody[~_printed_cluster(self.features)])[:TOP]

    def reposts(self) -> Indices:
        """Return the accounts that were reposted most."""
        edges = self.accounts.interactions.reposts
        return np.argsort(-edges.received(edges.counts)[self.everybody], kind="stable")[:TOP]


def _two_means(rows: Floats, settings: Settings) -> Floats:
    labels = kmeans(rows, np.ones(len(rows)), 2, np.random.default_rng(settings.seed))
    return np.eye(2)[labels].T


MODELS: dict[str, Callable[[ModelInputs], Indices]] = {
    "trendtop": ModelInputs.ours,
    "  with AIC": lambda inputs: inputs.ours(criterion="aic"),
    "  with k-means": lambda inputs: inputs.ours(_two_means),
    "  with no clustering": lambda inputs: inputs.ours(lambda rows, _: np.ones((1, len(rows)))),
    "  with list ranking": lambda inputs: inputs.ours(authority_rank="list"),
    "as printed": lambda inputs: inputs.printed(inputs.features),
    "b1, graph and PageRank": ModelInputs.b1,
    "b2, text": ModelInputs.b2,
    "b3, outside the cluster": ModelInputs.b3,
    "repost count": ModelInputs.reposts,
}


def standardised(features: Columns) -> Floats:
    """Return z-scores, shape (accounts, features). A feature without variance becomes zeros."""
    rows = np.array([-column if name in LESS_IS_BETTER else column for name, column in features.items()]).T
    standard: Floats = (rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), 1e-9)
    return standard


def _printed_cluster(features: Columns) -> Mask:
    mixture = fit_mixture(standardised(features), limits=replace(LIMITS, components=(2,), min_variance=1e-6))
    clustered = np.isin(list(features), CLUSTERED)
    members: Mask = (
        mixture.membership[mixture.means[:, clustered].sum(axis=1).argmax()] > LIMITS.min_membership
    )
    return members


def _pagerank(follower: Indices, followed: Indices, count: int, damping: float = 0.85) -> Floats:
    ranks, degrees = np.full(count, 1 / count), sum_by(follower, None, count)
    for _ in range(50):
        ranks = damping * sum_by(followed, ranks[follower] / degrees[follower], count)
        ranks += (1 - ranks.sum()) / count
    return ranks
