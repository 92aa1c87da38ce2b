from dataclasses import replace

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from trendtop.core.analysis.authorities.mixture import fit_mixture
from trendtop.core.analysis.authorities.thresholds import LIMITS


def fit(rows, components, criterion="bic", **changes):
    return fit_mixture(rows, criterion, limits=replace(LIMITS, components=components, **changes))


def blobs(seed, count, width=3, apart=8):
    random = np.random.default_rng(seed)
    shapes = [np.eye(width) + random.normal(0, 0.25, (width, width)) for _ in range(count)]
    return np.vstack(
        [random.normal(size=(80 + 60 * at, width)) @ shape + apart * at for at, shape in enumerate(shapes)]
    )


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("criterion", ["bic", "aic"])
def test_agrees_with_scikit_learn(count, criterion):
    rows = blobs(count, count)
    ours = fit(rows, [count], criterion, min_variance=1e-9)
    theirs = GaussianMixture(count, reg_covar=1e-9, n_init=3, random_state=0).fit(rows)
    assert ours.likelihood == pytest.approx(theirs.score(rows), abs=1e-4)
    assert ours.criterion == pytest.approx(getattr(theirs, criterion)(rows), abs=0.1)
    mine, other = np.argsort(ours.means[:, 0]), np.argsort(theirs.means_[:, 0])
    assert ours.membership[mine] == pytest.approx(theirs.predict_proba(rows).T[other], abs=1e-3)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_bic_finds_the_number_of_components(count):
    assert len(fit(blobs(7, count), [1, 2, 3, 4]).means) == count


def test_repeated_rows_weigh_as_they_would_one_by_one():
    rows = np.repeat(blobs(0, 2), np.random.default_rng(0).integers(1, 9, 220), axis=0)
    theirs = GaussianMixture(2, reg_covar=1e-9, random_state=0).fit(rows)
    assert fit(rows, [2], min_variance=1e-9).likelihood == pytest.approx(theirs.score(rows), abs=1e-4)


def test_no_step_loses_likelihood():
    rows = blobs(3, 3, apart=1.5).round()
    likelihoods = [fit(rows, [3], runs=1, min_variance=0.3, max_steps=n).likelihood for n in range(1, 15)]
    assert likelihoods == sorted(likelihoods)
    assert likelihoods[-1] > likelihoods[0]


@pytest.mark.parametrize("rows", [np.zeros((40, 3)), np.ones((1, 2)), np.repeat(np.eye(2), [1, 99], axis=0)])
def test_rows_without_variance_give_finite_results(rows):
    with np.errstate(all="raise", under="ignore"):
        fitted = fit_mixture(rows)
    assert np.isfinite([fitted.likelihood, fitted.criterion]).all()
    assert fitted.membership.sum(axis=0) == pytest.approx(1)
