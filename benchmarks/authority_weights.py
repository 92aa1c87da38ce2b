"""Fits the default feature weights on planted experts, from seeds that the accuracy benchmark does not use.

python -m benchmarks.authority_weights [--scenarios 150]
"""

import argparse
from collections.abc import Iterable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.authority_models import TOP
from benchmarks.authority_planted import contest_of
from trendtop.core.analysis.authorities.ranking import TELLING, centred, cluster, log_cdf, merits, standardise
from trendtop.core.common.arrays import Floats, Mask
from trendtop.core.model.authority_weights import FEATURES
from trendtop.core.model.settings import Settings
from trendtop.fixtures.planted_authorities import scenario

FIRST_SEED = 1000
PRIOR = np.where(np.isin(FEATURES, TELLING), 5.0, 1.0) / (5 * len(TELLING) + len(FEATURES) - len(TELLING))
"""The paper's finding, roughly. The fit is drawn to it, since a generator has quirks of its own."""
PULL = 0.2
LEAST_WEIGHT = 0.01
SOFTNESS = 0.05
"""The gap in log score over which one account goes from losing to another to beating it."""


def example(seed: int) -> tuple[Floats, Mask]:
    """The log CDFs of the cluster's features, in which a log score is linear, and who in it is an expert."""
    contest, roles = contest_of(scenario(seed))
    candidates = contest.field.candidates()
    standard = standardise(merits(candidates))
    members = cluster(standard, PRIOR, Settings())
    experts = np.array([roles[key] == "expert" for key in contest.keys(candidates.accounts).tolist()])
    return log_cdf(centred(standard, members))[members], experts[members]


def fit_weights(seeds: Iterable[int]) -> Floats:
    """Those that least often put one of the ten strongest impostors above an expert."""
    examples = [example(seed) for seed in seeds]

    def loss(weights: Floats) -> float:
        upsets = 0.0
        for logs, experts in examples:
            scores = logs @ weights
            upsets += expit((np.sort(scores[~experts])[-TOP:] - scores[experts, None]) / SOFTNESS).sum()
        return upsets / (TOP * TOP * len(examples)) + PULL * float(np.square(weights - PRIOR).sum())

    sum_to_one = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    fitted: Floats = minimize(loss, PRIOR, bounds=[(LEAST_WEIGHT, 1)] * len(PRIOR), constraints=sum_to_one).x
    return fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scenarios", type=int, default=150)
    weights = fit_weights(range(FIRST_SEED, FIRST_SEED + parser.parse_args().scenarios))
    for name, weight in zip(FEATURES, weights, strict=True):
        print(f"{name:24}{10 * weight:4.1f}")


if __name__ == "__main__":
    main()
