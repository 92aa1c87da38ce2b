"""Fits a Gaussian mixture with full covariances by expectation-maximisation (EM).

Pal and Counts fit two components. Here an information criterion chooses their number, where L is the
log likelihood of n rows and p the number of parameters:

    BIC = p * log(n) - 2 L        AIC = 2 p - 2 L

They regularise the covariances. Here the eigenvalues are raised to a floor instead, which is the likeliest
fit above that floor, so that no step loses likelihood.

Equal rows are fitted once, with a weight. A Gaussian's log density is linear in the products of pairs of
(1, x), and so are the sums that refit it, so one matrix product makes a step of every run at once.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from trendtop.core.analysis.authorities.thresholds import LIMITS, AuthorityThresholds
from trendtop.core.common.arrays import Floats, Indices, bounds_of


class Mixture(NamedTuple):
    """A mixture is the result of a fit.

    Attributes
    ----------
    means : shape (components, features)
    membership : shape (components, rows)
        Each row's probability of belonging to each component.
    likelihood : float
        The mean log likelihood of a row.
    criterion : float
        The BIC or AIC, of which less is better.
    """

    means: Floats
    membership: Floats
    likelihood: float
    criterion: float


def fit_mixture(
    rows: Floats,
    criterion: Literal["bic", "aic"] = "bic",
    seed: int = 0,
    limits: AuthorityThresholds = LIMITS,
) -> Mixture:
    """Fit mixtures from several k-means starts, and return the best.

    Parameters
    ----------
    rows : shape (rows, features)
    criterion : "bic" or "aic"
        Chooses among the fits.
    seed : int
        Seeds the starts.
    limits : AuthorityThresholds
        Gives the numbers of components, the runs, the variance floor and when to stop.
    """
    random = np.random.default_rng(seed)
    count, width = rows.shape
    # Rows are equal where a random projection of them is, which is far quicker to sort.
    projection = (rows * random.normal(size=width)).sum(axis=1)
    _, first, inverse, repeats = np.unique(
        projection, return_index=True, return_inverse=True, return_counts=True
    )
    distinct, shares = rows[first], repeats / count
    runs = [size for size in limits.components for _ in range(limits.runs if size > 1 else 1)]
    sizes = np.minimum(runs, len(distinct))
    starts = [kmeans(distinct, shares, size, random) == np.arange(size)[:, None] for size in sizes]
    means, membership, likelihoods = _run_em(distinct, repeats, np.vstack(starts) * 1.0, sizes, limits)

    parameters = sizes * (1 + width + width * (width + 1) // 2) - 1
    criteria = parameters * (math.log(count) if criterion == "bic" else 2) - 2 * count * likelihoods
    best = int(criteria.argmin())
    own = slice(*bounds_of(sizes)[best : best + 2])
    return Mixture(means[own], membership[own][:, inverse], float(likelihoods[best]), float(criteria[best]))


def kmeans(rows: Floats, shares: Floats, size: int, random: np.random.Generator) -> Indices:
    """Cluster rows into `size` groups with a k-means++ start and a few of Lloyd's steps.

    `rows` has shape (rows, features). `shares`, their weights, and the labels returned have shape (rows,).
    """
    centres = np.empty((size, rows.shape[1]))
    chances, nearest = shares, np.full(len(rows), np.inf)
    for centre in centres:
        running = chances.cumsum()
        centre[:] = rows[running.searchsorted(random.random() * running[-1])]
        nearest = np.minimum(nearest, np.square(rows - centre).sum(axis=1))
        chances = shares * nearest
    for _ in range(LIMITS.kmeans_steps):
        labels: Indices = (np.square(centres).sum(axis=1) - 2 * rows @ centres.T).argmin(axis=1)
        members = (labels == np.arange(size)[:, None]) * shares
        centres = members @ rows / (members.sum(axis=1, keepdims=True) + 1e-12)
    return labels


def _run_em(
    rows: Floats, repeats: Indices, membership: Floats, sizes: Indices, limits: AuthorityThresholds
) -> tuple[Floats, Floats, Floats]:
    """Run EM from every start at once, with the runs' components end to end.

    `repeats`, shape (rows,), weighs the rows. `membership`, shape (sizes.sum(), rows), is the start, and
    `sizes`, shape (runs,), each run's number of components. Returns the means, the memberships, and each
    run's mean log likelihood.
    """
    width, shares = rows.shape[1], repeats / repeats.sum()
    tolerance = max(limits.min_gain / repeats.sum(), limits.min_gain_per_row)
    left, right = np.triu_indices(width + 1)
    padded = np.vstack([np.ones(len(rows)), rows.T])
    products = padded[left] * padded[right]
    packed = np.empty((width + 1, width + 1), np.int64)
    packed[left, right] = packed[right, left] = np.arange(len(left))
    firsts, runs = bounds_of(sizes)[:-1], np.repeat(np.arange(len(sizes)), sizes)
    halved = np.where(left == right, -0.5, -1.0)
    form = np.empty((len(runs), width + 1, width + 1))
    likelihoods = np.full(len(sizes), -np.inf)
    for _ in range(limits.max_steps):
        # The M step.
        sums = (membership * shares) @ products.T
        masses = sums[:, 0] + 1e-300
        moments = (sums / masses[:, None])[:, packed]
        means = moments[:, 0, 1:]
        covariances = moments[:, 1:, 1:] - means[:, :, None] * means[:, None, :]
        variances, axes = np.linalg.eigh(covariances)
        variances = np.maximum(variances, limits.min_variance)

        # The E step: minus twice the log of mass times density is a quadratic form in (1, x).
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
