"""Orders the candidates: a mixture picks the authorities' cluster, and scores rank it.

With z a standardised feature, w its weight (the weights sum to 1) and Φ the normal CDF, Pal and Counts's
two scores are

    gaussian = the product over features of Φ(z) ** w
    list     = the sum over features of w * the candidate's rank in z, as a share of the candidates

Departures from the slides: features are rescaled first, and their standard deviations have floors. The
mixture sees three features, since a full covariance of ten needs more candidates than most topics have.
High scorers join the cluster, and only the two impacts are centred on it.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from trendtop.core.analysis.authorities.candidates import AuthorityCandidates
from trendtop.core.analysis.authorities.features import topical_posts
from trendtop.core.analysis.authorities.mixture import fit_mixture
from trendtop.core.analysis.authorities.thresholds import LIMITS
from trendtop.core.common.arrays import Floats, Indices, Mask
from trendtop.core.model.authority_weights import FEATURES, resolve_weights
from trendtop.core.model.settings import Settings

Clustering: TypeAlias = Callable[[Floats, Settings], Floats]
"""A function from rows, shape (n, d), to their probabilities of membership, shape (components, n)."""

CLUSTERED = ("topical_signal", "repost_impact", "mention_impact")
"""These are the features by which the slides recognise the authorities' cluster."""

_IS_CLUSTERED = np.isin(FEATURES, CLUSTERED)
_IS_IMPACT = np.isin(FEATURES, ["repost_impact", "mention_impact"])
_erfc = np.frompyfunc(math.erfc, 1, 1)


def by_mixture(rows: Floats, settings: Settings) -> Floats:
    """Cluster rows with a Gaussian mixture. This is the `Clustering` that the product uses."""
    return fit_mixture(rows, settings.criterion, settings.seed).membership


def rank(
    candidates: AuthorityCandidates, settings: Settings, fit: Clustering = by_mixture
) -> tuple[Floats, Mask]:
    """Score the candidates, and pick out the authorities' cluster.

    Returns
    -------
    scores : shape (candidates,)
        From 0 to 1.
    in_cluster : shape (candidates,)
    """
    weights = np.array(list(resolve_weights(settings.weights).values()))
    weights /= weights.max()  # So that huge weights cannot overflow their sum.
    weights /= weights.sum()
    standard = standardise(candidates)
    in_cluster = cluster(standard, weights, settings, fit)
    score = gaussian_scores if settings.authority_rank == "gaussian" else list_scores
    return score(centre_impacts(standard, in_cluster), weights), in_cluster


def top(scores: Floats, in_cluster: Mask, limit: int) -> Indices:
    """Return the indices of the cluster's best `limit`, filled from the other candidates, by score."""
    chosen = np.lexsort((-scores, ~in_cluster))[:limit]
    return chosen[np.argsort(-scores[chosen], kind="stable")]


def standardise(candidates: AuthorityCandidates) -> Floats:
    """Return z-scores, shape (candidates, features), on scales where more is better and tails are short."""
    features, stats = candidates.features, candidates.stats
    topical, mentioned = topical_posts(candidates.metrics), features["mention_impact"]
    unseen = LIMITS.unseen_posts + np.maximum(stats.lifetime_posts, 0) / LIMITS.lifetime_posts_per_unseen
    columns = features | {
        "topical_signal": np.log(np.maximum(topical, 1) / (np.maximum(stats.window_posts, topical) + unseen)),
        "repost_impact": np.log1p(features["repost_impact"]),
        "mention_impact": np.sign(mentioned) * np.log1p(np.abs(mentioned)),
        "link_rate": np.minimum(features["link_rate"], 1),
        "hashtag_rate": -np.maximum(features["hashtag_rate"], LIMITS.max_honest_hashtags),
        "self_similarity": -np.maximum(features["self_similarity"], LIMITS.max_honest_similarity),
    }
    rows = np.array([columns[name] for name in FEATURES]).T
    floors = [getattr(LIMITS.min_spreads, name) for name in FEATURES]
    return np.asarray((rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), floors))


def cluster(standard: Floats, weights: Floats, settings: Settings, fit: Clustering = by_mixture) -> Mask:
    """Mark who is almost surely in the component with the greatest means, or everybody if too few to tell.

    `standard` has shape (candidates, features), and `weights`, which sum to 1, shape (features,). The
    result has shape (candidates,), and marks at least one.
    """
    used = _IS_CLUSTERED & (weights > 0)
    if len(standard) < LIMITS.min_candidates_to_cluster or not used.any():
        return np.ones(len(standard), np.bool_)
    rows = standard[:, used]
    membership = fit(rows, settings)
    means = membership @ rows.sum(axis=1) / (membership.sum(axis=1) + 1e-9)
    members = membership[means.argmax()] > LIMITS.min_membership
    # Authorities can lie between two components, or lose the choice to a tight group of celebrities.
    scores = gaussian_scores(standard, weights)
    ranked = np.sort(scores[members])
    return np.asarray(
        members | (scores >= (ranked[int(LIMITS.join_quantile * len(ranked))] if len(ranked) else 0))
    )


def centre_impacts(standard: Floats, in_cluster: Mask) -> Floats:
    """Measure the two impacts from the cluster's mean. From the crowd's, every authority's CDF would be 1.

    `standard` and the result have shape (candidates, features).
    """
    return np.asarray(standard - _IS_IMPACT * standard[in_cluster].mean(axis=0))


def log_cdf(standard: Floats) -> Floats:
    """Return log Φ of each z-score, in the same shape."""
    return np.asarray(np.log(_erfc(standard.clip(-30, 30) / -math.sqrt(2)).astype(np.float64) / 2))


def gaussian_scores(standard: Floats, weights: Floats) -> Floats:
    """Return the `gaussian` score, shape (candidates,), of z-scores of shape (candidates, features)."""
    return np.asarray(np.exp((log_cdf(standard) * weights).sum(axis=1)))


def list_scores(standard: Floats, weights: Floats) -> Floats:
    """Return the `list` score, with the shapes of `gaussian_scores`. Ties take their middle rank."""
    ranks = [
        ordered.searchsorted(column) + ordered.searchsorted(column, "right")
        for column, ordered in zip(standard.T, np.sort(standard.T), strict=True)
    ]
    return np.asarray((np.array(ranks).T * weights).sum(axis=1) / (2 * len(standard)))
