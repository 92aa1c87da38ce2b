"""From features to an order: the mixture picks out the authorities' cluster, and the scores rank it."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from trendtop.core.analysis.authorities.candidates import Candidates
from trendtop.core.analysis.authorities.features import topical_posts
from trendtop.core.analysis.authorities.mixture import fit_mixture
from trendtop.core.common.arrays import Floats, Indices, Mask
from trendtop.core.model.authority_weights import FEATURES, resolve_weights
from trendtop.core.model.settings import Settings

Clustering: TypeAlias = Callable[[Floats, Settings], Floats]
"""Gives, for each component, each row's probability of belonging to it."""

LEAST_SPREAD = {
    "topical_signal": 0.5,
    "signal_strength": 0.2,
    "non_chat_signal": 0.2,
    "repost_impact": 0.3,
    "mention_impact": 1.0,
    "information_diffusion": 0.5,
    "network_score": 0.5,
    "link_rate": 0.3,
    "hashtag_rate": 1.0,
    "self_similarity": 0.2,
}
"""Floors for the standard deviations of the merits, or standardising would make much of a trifle."""
UNSEEN_POSTS, LIFETIME_PER_UNSEEN = 6, 20_000
"""Everybody is taken to have other posts that the window lacks, and a prolific account more of them.
So one post in one is no perfect signal, and a keyword capture still tells a specialist from a newswire."""
USUAL_SIMILARITY, USUAL_HASHTAGS = 0.3, 2
"""Honest posts on one topic reach these, so only the excess counts against an account."""

TELLING = ("topical_signal", "repost_impact", "mention_impact")
"""The features by which the paper knows the authorities' cluster."""
FEWEST_TO_CLUSTER = 30
MEMBERSHIP = 0.9
FEWEST_TO_COMPARE = 5
"""A cluster of this size sets the mean that impact is measured from."""

_FLOORS = np.array([LEAST_SPREAD[name] for name in FEATURES])
_IS_TELLING = np.isin(FEATURES, TELLING)
_IS_IMPACT = np.isin(FEATURES, ["repost_impact", "mention_impact"])
_erfc = np.frompyfunc(math.erfc, 1, 1)


def mixture_of(rows: Floats, settings: Settings) -> Floats:
    return fit_mixture(rows, criterion=settings.criterion, seed=settings.seed).membership


def rank(candidates: Candidates, settings: Settings, fit: Clustering = mixture_of) -> tuple[Floats, Mask]:
    """Each candidate's score from 0 to 1, and whether it is in the authorities' cluster."""
    weights = weights_of(settings)
    standard = standardise(merits(candidates))
    members = cluster(standard, weights, settings, fit)
    score = gaussian_scores if settings.authority_rank == "gaussian" else list_scores
    return score(centred(standard, members), weights), members


def weights_of(settings: Settings) -> Floats:
    return np.array(list(resolve_weights(settings.weights).values()))


def best(scores: Floats, members: Mask, limit: int) -> Indices:
    """The cluster's highest scorers, and other candidates where it has too few, in order of score."""
    chosen = np.lexsort((-scores, ~members))[:limit]
    return chosen[np.argsort(-scores[chosen], kind="stable")]


def merits(candidates: Candidates) -> Floats:
    """A row for each account: its features, on scales where more is better and the tails are short."""
    features, standing = candidates.features, candidates.standing
    topical, mentioned = topical_posts(candidates.metrics), features["mention_impact"]
    unseen = UNSEEN_POSTS + np.maximum(standing.lifetime_posts, 0) / LIFETIME_PER_UNSEEN
    columns = features | {
        "topical_signal": np.log(
            np.maximum(topical, 1) / (np.maximum(standing.window_posts, topical) + unseen)
        ),
        "repost_impact": np.log1p(features["repost_impact"]),
        "mention_impact": np.sign(mentioned) * np.log1p(np.abs(mentioned)),
        "link_rate": np.minimum(features["link_rate"], 1),
        "hashtag_rate": -np.maximum(features["hashtag_rate"], USUAL_HASHTAGS),
        "self_similarity": -np.maximum(features["self_similarity"], USUAL_SIMILARITY),
    }
    return np.array([columns[name] for name in FEATURES]).T


def standardise(rows: Floats) -> Floats:
    standard: Floats = (rows - rows.mean(axis=0)) / np.maximum(rows.std(axis=0), _FLOORS)
    return standard


def centred(standard: Floats, members: Mask) -> Floats:
    """Impact measured from the cluster's mean. From the crowd's, every authority's CDF would be 1."""
    if np.count_nonzero(members) < FEWEST_TO_COMPARE:
        return standard
    moved: Floats = standard - _IS_IMPACT * standard[members].mean(axis=0)
    return moved


def log_cdf(standard: Floats) -> Floats:
    logs: Floats = np.log(_erfc(standard.clip(-30, 30) / -math.sqrt(2)).astype(np.float64) / 2)
    return logs


def gaussian_scores(standard: Floats, weights: Floats) -> Floats:
    """The product of each feature's normal CDF to the power of its weight, with weights that sum to 1."""
    scores: Floats = np.exp((log_cdf(standard) * _shares(weights)).sum(axis=1))
    return scores


def list_scores(standard: Floats, weights: Floats) -> Floats:
    """The weighted mean of each feature's rank, as a share of the candidates; ties take the middle."""
    ranks = [
        ordered.searchsorted(column) + ordered.searchsorted(column, "right")
        for column, ordered in zip(standard.T, np.sort(standard.T), strict=True)
    ]
    scores: Floats = (np.array(ranks).T * _shares(weights)).sum(axis=1) / (2 * len(standard))
    return scores


def cluster(standard: Floats, weights: Floats, settings: Settings, fit: Clustering = mixture_of) -> Mask:
    """Who is almost surely in the component with the greatest means; everybody, if too few to tell."""
    telling = _IS_TELLING & (weights > 0)
    if len(standard) < FEWEST_TO_CLUSTER or not telling.any():
        return np.ones(len(standard), np.bool_)
    rows = standard[:, telling]
    membership = fit(rows, settings)
    quality = membership @ rows.sum(axis=1) / (membership.sum(axis=1) + 1e-9)
    members = membership[quality.argmax()] > MEMBERSHIP
    # Authorities can lie between two components, or lose the choice to a tight group of celebrities.
    # So whoever would be in the cluster's best quarter joins it.
    scores = gaussian_scores(standard, weights)
    ranked = np.sort(scores[members])
    widened: Mask = members | (scores >= (ranked[3 * len(ranked) // 4] if len(ranked) else 0))
    return widened


def _shares(weights: Floats) -> Floats:
    # By the greatest first, so that huge weights cannot overflow their sum.
    scaled = weights / weights.max()
    shares: Floats = scaled / scaled.sum()
    return shares
