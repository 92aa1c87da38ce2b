"""Communities among real authors. TRENDTOP_CORPUS names the folder that holds `streams/`.

For each capture: how often a random group gets a community, how often a planted one is found,
and how the community and popularity rankings differ (the paper's sections 6.2 and 6.3).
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


def search(voters: Population, groups: list[Indices]) -> Findings:
    authors = replace(voters, trees={name: voters.trees[name] for name in voters.values})  # No sentiment.
    return CommunityFinder(Settings()).find(authors, topics_of(groups), topic_count=len(groups))


def everyone(voters: Population) -> Indices:
    """In the order of their keys, since slots differ between runs."""
    return np.argsort(voters.keys)[len(voters.keys) - voters.size :]


def false_alarms(voters: Population, trials: int) -> float:
    """The share of random groups of 10 to 300 authors that get a community."""
    rng, slots = np.random.default_rng(0), everyone(voters)
    groups = [rng.choice(slots, size, replace=False) for size in rng.integers(10, 301, trials)]
    return float(np.mean(search(voters, groups).scores > 0))


def planted(voters: Population, trials: int) -> tuple[float, float]:
    """100 authors, half from one country or client that has under 10% of the window.

    Gives the share in which a community names that value or one inside it, and just that value.
    """
    rng, slots = np.random.default_rng(0), everyone(voters)
    pools = []
    for name, depth in PLANTED_AT.items():
        tree = voters.trees[name]
        nodes = tree.lineage[depth - 1][voters.values[name][slots]]
        sizes = np.bincount(nodes)
        suitable = np.flatnonzero((sizes >= 50) & (sizes < voters.size / 10))
        pools += sorted((name, tree.paths[node], slots[nodes == node]) for node in suitable if node)
    chosen = [pools[at] for at in rng.integers(len(pools), size=trials)]
    groups = []
    for _, _, pool in chosen:
        half = rng.choice(pool, 50, replace=False)
        rest = rng.choice(slots, 100, replace=False)
        groups.append(np.concatenate([half, rest[~np.isin(rest, half)][:50]]))

    findings, within, exact = search(voters, groups), 0, 0
    for topic, (name, path, _) in enumerate(chosen):
        named = [found.values[name] for found in findings.communities(topic) if name in found.values]
        within += any(all(each[: len(path)] == path for each in paths) for paths in named)
        exact += [path] in named
    return within / trials, exact / trials


def self_information(topic: Topic, snapshot: Snapshot) -> float:
    """Bits: how rare the topic's best community is in the window. No community is everybody, or 0."""
    if not topic.communities:
        return 0.0
    best = topic.communities[0]
    known = snapshot.window.coverage[best.facets[0].attribute] * snapshot.window.authors
    return -math.log2(best.members / best.rp / known)


def overlap(first: list[str], second: list[str], depth: int) -> float:
    """The set-based measure: the mean, over each depth down to this, of the share in both lists."""
    depths = range(1, min(depth, len(first)) + 1)
    return mean(len({*first[:at]} & {*second[:at]}) / at for at in depths)


def ranked(engine: Engine, ranking: Ranking) -> Snapshot:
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
