"""Measure exact recovery of planted communities, as in section 6.4 of Georgiou, El Abbadi and Yan.

python -m benchmarks.recovery                      the protocol in full
python -m benchmarks.recovery --variant split      also log-uniform and missing
python -m benchmarks.recovery --policy greedy --cases 300
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import msgspec

from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.model.settings import Policy, Settings
from trendtop.fixtures.populations import VARIANTS, PlantedPopulation, planted_population


class Outcome(msgspec.Struct, array_like=True):
    """An outcome says how well one planted community was recovered."""

    seed: int
    focused: bool
    """Whether the planted tuple is a focused community by the paper's definition."""
    exact: bool
    """Whether it was found, and nothing else was."""
    right_values: int
    values: int


def outcome(seed: int, case: PlantedPopulation, settings: Settings) -> Outcome:
    """Search one case, and compare the result with what was planted."""
    found = CommunityFinder(settings).find(case.population, case.topics, topic_count=1000).communities(0)
    right = case.right_values(found[0].values) if found else 0
    focused = case.focus <= settings.epsilon and case.support >= settings.support
    return Outcome(
        seed, focused, len(found) == 1 and right == len(case.hierarchies), right, len(case.hierarchies)
    )


def summary(outcomes: Iterable[Outcome]) -> str:
    """Sum up the outcomes in a line, leaving out the cases that are not focused."""
    cases = list(outcomes)
    focused = [case for case in cases if case.focused]
    exact = sum(case.exact for case in focused)
    values = sum(case.right_values for case in focused) / sum(case.values for case in focused)
    return (
        f"{len(cases):,} populations, {len(cases) - len(focused)} not focused; "
        f"exact {exact:,} of {len(focused):,} ({exact / len(focused):.2%}); values {values:.2%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--variant", choices=VARIANTS, default="plain")
    parser.add_argument("--policy", choices=get_args(Policy), default="anchored")
    parser.add_argument("--cases", type=int, help="default: 10,000 plain ones, or 1,000 of a variant")
    parser.add_argument("--first", type=int, default=0, help="the first case's seed")
    parser.add_argument("--rows", type=int, default=1_000_000, help="in the largest population")
    parser.add_argument("--log", type=Path, help="keeps each outcome, so that a stopped run resumes")
    args = parser.parse_args()

    seeds = range(args.first, args.first + (args.cases or (10_000 if args.variant == "plain" else 1_000)))
    logged = args.log.read_bytes() if args.log and args.log.exists() else b""
    done = {case.seed: case for case in msgspec.json.Decoder(Outcome).decode_lines(logged)}
    for seed in seeds:
        if seed not in done:
            case = planted_population(seed, args.variant, rows=(10_000, args.rows))
            done[seed] = outcome(seed, case, Settings(policy=args.policy))
            if args.log:
                with args.log.open("ab") as log:
                    log.write(msgspec.json.encode(done[seed]) + b"\n")
    print(f"{args.variant}, {args.policy}: {summary(done[seed] for seed in seeds)}")


if __name__ == "__main__":
    main()
