"""Fit the default feature weights on planted experts, from seeds that the accuracy benchmark does not use.

python -m benchmarks.authority_weights [--scenarios 150]
"""

import argparse
from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.authority_models import TOP
from benchmarks.authority_planted import inputs_of
from trendtop.core.analysis.authorities.ranking import (
    CLUSTERED,
    centre_impacts,
    cluster,
    log_cdf,
    standardise,
)
from trendtop.core.common.arrays import Floats, Mask
from trendtop.core.model.authority_weights import FEATURES
from trendtop.core.model.settings import Settings
from trendtop.fixtures.planted_authorities import scenario

FIRST_SEED = 1000
PRIOR = np.where(np.isin(FEATURES, CLUSTERED), 5.0, 1.0) / (
    5 * len(CLUSTERED) + len(FEATURES) - len(CLUSTERED)
)
"""This is roughly what Pal and Counts found. The fit is drawn to it, since a generator has its quirks."""
PULL = 0.2
MIN_WEIGHT = 0.01
SOFTNESS = 0.05
"""The gap in log score over which one account goes from losing to another to beating it."""


def example(seed: int) -> tuple[Floats, Mask]:
    """Return the log CDFs of a scenario's cluster, shape (members, features), and which members are experts.

    A log score is linear in the log CDFs.
    """
    inputs, roles = inputs_of(scenario(seed))
    candidates = inputs.accounts.candidates()
    standard = standardise(candidates)
    members = cluster(standard, PRIOR, Settings())
    experts = np.array([roles[key] == "expert" for key in inputs.keys(candidates.accounts).tolist()])
    return log_cdf(centre_impacts(standard, members))[members], experts[members]


def fit_weights(seeds: Iterable[int]) -> Floats:
    """Return the weights that least often put one of the ten strongest impostors above an expert."""
    examples = [example(seed) for seed in seeds]

    def loss(weights: Floats) -> float:
        upsets = 0.0
        for logs, experts in examples:
            scores = logs @ weights
            upsets += expit((np.sort(scores[~experts])[-TOP:] - scores[experts, None]) / SOFTNESS).sum()
        return upsets / (TOP * TOP * len(examples)) + PULL * float(np.square(weights - PRIOR).sum())

    sum_to_one = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    fitted: Floats = minimize(loss, PRIOR, bounds=[(MIN_WEIGHT, 1)] * len(PRIOR), constraints=sum_to_one).x
    return fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scenarios", type=int, default=150)
    weights = fit_weights(range(FIRST_SEED, FIRST_SEED + parser.parse_args().scenarios))
    for name, weight in zip(FEATURES, weights, strict=True):
        print(f"{name:24}{10 * weight:4.1f}")


if __name__ == "__main__":
    main()
