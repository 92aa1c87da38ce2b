"""Test the community search on real authors. TRENDTOP_CORPUS names the folder that holds `streams/`.

For each capture: how often a random group gets a community, how often a planted one is found,
and how the community and popularity rankings differ (sections 6.2 and 6.3 of Georgiou,
El Abbadi and Yan).
"""

import math
import os
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np

from trendtop.core import Engine
from trendtop.core.analysis.communities import CommunityFinder, Findings
from trendtop.core.common.arrays import Indices
from trendtop.core.model.population import Population
from trendtop.core.model.settings import Ranking, Settings
from trendtop.core.model.snapshot import Snapshot, Topic
from trendtop.core.runs.saved_input import analyse
from trendtop.fixtures.populations import topics_of

CAPTURES = ("events", "sample-2011-09", "sample-2015-08", "sample-2016-01", "sample-2019-07", "cashtags")
PLANTED_AT = {"location": 1, "device": 2}
"""The depth of a country and of a client."""


def search(population: Population, groups: list[Indices]) -> Findings:
    """Search each group of slots as if it were a topic."""
    authors = replace(
        population, hierarchies={name: population.hierarchies[name] for name in population.values}
    )  # No sentiment.
    return CommunityFinder(Settings()).find(authors, topics_of(groups), topic_count=len(groups))


def everyone(population: Population) -> Indices:
    """Return the slots in use in the order of their keys, since slots differ between runs."""
    return np.argsort(population.keys)[len(population.keys) - population.size :]


def false_alarms(population: Population, trials: int) -> float:
    """Return the share of random groups of 10 to 300 authors that get a community."""
    rng, slots = np.random.default_rng(0), everyone(population)
    groups = [rng.choice(slots, size, replace=False) for size in rng.integers(10, 301, trials)]
    return float(np.mean(search(population, groups).scores > 0))


def planted(population: Population, trials: int) -> tuple[float, float]:
    """Search groups of 100 authors, half from one country or client that has under 10% of the window.

    Returns the share in which a community names that value or one inside it, and just that value.
    """
    rng, slots = np.random.default_rng(0), everyone(population)
    pools = []
    for name, depth in PLANTED_AT.items():
        hierarchy = population.hierarchies[name]
        nodes = hierarchy.lineage[depth - 1][population.values[name][slots]]
        sizes = np.bincount(nodes)
        suitable = np.flatnonzero((sizes >= 50) & (sizes < population.size / 10))
        pools += sorted((name, hierarchy.paths[node], slots[nodes == node]) for node in suitable if node)
    chosen = [pools[at] for at in rng.integers(len(pools), size=trials)]
    groups = []
    for _, _, pool in chosen:
        half = rng.choice(pool, 50, replace=False)
        rest = rng.choice(slots, 100, replace=False)
        groups.append(np.concatenate([half, rest[~np.isin(rest, half)][:50]]))

    findings, within, exact = search(population, groups), 0, 0
    for topic, (name, path, _) in enumerate(chosen):
        named = [found.values[name] for found in findings.communities(topic) if name in found.values]
        within += any(all(each[: len(path)] == path for each in paths) for paths in named)
        exact += [path] in named
    return within / trials, exact / trials


def self_information(topic: Topic, snapshot: Snapshot) -> float:
    """Return how rare a topic's best community is in the window, in bits; 0 if it has none."""
    if not topic.communities:
        return 0.0
    best = topic.communities[0]
    known = snapshot.window.coverage[best.facets[0].attribute] * snapshot.window.authors
    return -math.log2(best.members / best.rp / known)


def overlap(first: list[str], second: list[str], depth: int) -> float:
    """Return the set-based measure: the mean, over depths up to `depth`, of the share in both lists."""
    depths = range(1, min(depth, len(first)) + 1)
    return mean(len({*first[:at]} & {*second[:at]}) / at for at in depths)


def ranked(engine: Engine, ranking: Ranking) -> Snapshot:
    """Switch the engine to a ranking, and take a snapshot."""
    engine.retune(engine.settings.changed(rank=ranking))
    return engine.snapshot(authorities=False)


def main() -> None:
    print(
        "capture | random groups | planted found, exactly | bits: community, popularity | overlap at 10, 20"
    )
    for capture in CAPTURES:
        engine = analyse([Path(os.environ["TRENDTOP_CORPUS"]) / "streams" / capture], Settings(workers=0))
        snapshots = [ranked(engine, "community"), ranked(engine, "popularity")]
        bits = [mean(self_information(topic, each) for topic in each.topics[:10]) for each in snapshots]
        first, second = ([topic.key for topic in each.topics] for each in snapshots)
        found, exact = planted(engine.population(), 1000)
        print(
            f"{capture} | {false_alarms(engine.population(), 5000):.2%} | {found:.1%}, {exact:.1%} | "
            f"{bits[0]:.2f}, {bits[1]:.2f} | "
            f"{overlap(first, second, 10):.2f}, {overlap(first, second, 20):.2f}"
        )


if __name__ == "__main__":
    main()
