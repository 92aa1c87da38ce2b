"""A Gaussian mixture with full covariances, fitted by expectation-maximisation.

Equal rows are fitted once, with a weight. A Gaussian's log density is linear in the products of pairs of
(1, x), and so are the sums that refit it, so each step of every run at once is one matrix product.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from trendtop.core.common.arrays import Floats, Indices, bounds_of

VARIANCE_FLOOR = 0.05
"""The least variance in any direction. Without it a component collapses on a feature that most rows share."""
TOLERANCE, LEAST_TOLERANCE = 0.2, 1e-5
"""The runs have converged when a step adds less than these to the log likelihood, in all or for each row."""
MOST_STEPS = 100
KMEANS_STEPS = 5


@dataclass(frozen=True)
class Mixture:
    means: Floats
    """A row for each component."""
    membership: Floats
    """For each component, each row's probability of belonging to it."""
    likelihood: float
    """A row's mean log likelihood."""
    criterion: float
    """BIC or AIC: less is better."""


def fit_mixture(
    rows: Floats,
    sizes: Sequence[int] = (1, 2, 3),
    *,
    runs: int = 3,
    criterion: Literal["bic", "aic"] = "bic",
    floor: float = VARIANCE_FLOOR,
    seed: int = 0,
) -> Mixture:
    """The best by the criterion of several runs, each from a k-means start, for each number of components."""
    random = np.random.default_rng(seed)
    count, width = rows.shape
    # Rows are equal where a random projection of them is, which is far quicker to sort.
    projection = (rows * random.normal(size=width)).sum(axis=1)
    _, first, inverse, repeats = np.unique(
        projection, return_index=True, return_inverse=True, return_counts=True
    )
    distinct, shares = rows[first], repeats / count
    tried = np.array([min(size, len(distinct)) for size in sizes for _ in range(runs if size > 1 else 1)])
    starts = [kmeans(distinct, shares, size, random) == np.arange(size)[:, None] for size in tried]
    tolerance = max(TOLERANCE / count, LEAST_TOLERANCE)
    means, membership, likelihoods = _maximise(
        distinct, shares, np.vstack(starts) * 1.0, tried, floor, tolerance
    )

    parameters = tried * (1 + width + width * (width + 1) // 2) - 1
    criteria = parameters * (math.log(count) if criterion == "bic" else 2) - 2 * count * likelihoods
    best = int(criteria.argmin())
    own = slice(*bounds_of(tried)[best : best + 2])
    return Mixture(means[own], membership[own][:, inverse], float(likelihoods[best]), float(criteria[best]))


def kmeans(rows: Floats, shares: Floats, size: int, random: np.random.Generator) -> Indices:
    """Each row's cluster, after a k-means++ start and a few of Lloyd's steps."""
    centres = np.empty((size, rows.shape[1]))
    chances, nearest = shares, np.full(len(rows), np.inf)
    for centre in centres:
        running = chances.cumsum()
        centre[:] = rows[running.searchsorted(random.random() * running[-1])]
        nearest = np.minimum(nearest, np.square(rows - centre).sum(axis=1))
        chances = shares * nearest
    for _ in range(KMEANS_STEPS):
        labels: Indices = (np.square(centres).sum(axis=1) - 2 * rows @ centres.T).argmin(axis=1)
        members = (labels == np.arange(size)[:, None]) * shares
        centres = members @ rows / (members.sum(axis=1, keepdims=True) + 1e-12)
    return labels


def _maximise(
    rows: Floats, shares: Floats, membership: Floats, sizes: Indices, floor: float, tolerance: float
) -> tuple[Floats, Floats, Floats]:
    """Means, memberships and each run's likelihood. The runs' components lie end to end."""
    width = rows.shape[1]
    left, right = np.triu_indices(width + 1)
    padded = np.vstack([np.ones(len(rows)), rows.T])
    products = padded[left] * padded[right]
    packed = np.empty((width + 1, width + 1), np.int64)
    packed[left, right] = packed[right, left] = np.arange(len(left))
    firsts, runs = bounds_of(sizes)[:-1], np.repeat(np.arange(len(sizes)), sizes)
    halved = np.where(left == right, -0.5, -1.0)
    form = np.empty((len(runs), width + 1, width + 1))
    likelihoods = np.full(len(sizes), -np.inf)
    for _ in range(MOST_STEPS):
        sums = (membership * shares) @ products.T
        masses = sums[:, 0] + 1e-300
        moments = (sums / masses[:, None])[:, packed]
        means = moments[:, 0, 1:]
        covariances = moments[:, 1:, 1:] - means[:, :, None] * means[:, None, :]
        # Raising the eigenvalues is the likeliest fit above the floor, so no step loses likelihood.
        variances, axes = np.linalg.eigh(covariances)
        variances = np.maximum(variances, floor)

        # Minus twice the log of mass times density, as a quadratic form in (1, x).
        form[:, 1:, 1:] = precisions = (axes / variances[:, None, :]) @ axes.mT
        form[:, 0, 1:] = pulls = -(precisions @ means[:, :, None])[:, :, 0]
        volumes = np.log(2 * math.pi * variances).sum(axis=1)
        form[:, 0, 0] = volumes - 2 * np.log(masses) - (pulls * means).sum(axis=1)
        densities = (form[:, left, right] * halved) @ products
        peaks = np.maximum.reduceat(densities, firsts)
        membership = np.exp(densities - peaks[runs])
        totals = np.add.reduceat(membership, firsts)
        membership /= totals[runs]

        before, likelihoods = likelihoods, (peaks + np.log(totals)) @ shares
        if (likelihoods - before).max() < tolerance:
            break
    return means, membership, likelihoods
