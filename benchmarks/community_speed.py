"""Measure the community search's CPU time on synthetic authors.

python -m benchmarks.community_speed [refresh] [growth] [fpmax]
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np

from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.model.attributes import SPORTS
from trendtop.core.model.hierarchy import Nodes
from trendtop.core.model.population import Population, TopicPopulations
from trendtop.core.model.settings import Settings
from trendtop.fixtures.populations import (
    EvenTree,
    PlantedPopulation,
    planted_population,
    population_of,
    topics_of,
)

FLAT = {"gender": (2, 0.4), "age": (4, 0.04), "politics": (3, 0.01)} | dict.fromkeys(SPORTS, (30, 0.005))
"""Each flat attribute has this number of values, and this share of authors known."""


def seconds(job: Callable[[], object]) -> float:
    """Run a job, and return its CPU seconds."""
    start = time.process_time()
    job()
    return time.process_time() - start


def busy_window(author_count: int, sizes: list[int]) -> tuple[Population, TopicPopulations]:
    """Make a window with a topic of about each of these sizes.

    Its eleven attributes are skewed and mostly unknown. Two topics in three lean to a place or a language.
    """
    rng = np.random.default_rng(0)

    def skewed(hierarchy: EvenTree, size: int, power: int) -> Nodes:
        leaves = hierarchy.level(len(hierarchy.widths) - 1)
        return (leaves.start + len(leaves) * rng.random(size) ** power).astype(np.int32)

    hierarchies = {"location": EvenTree(40_000, 3), "device": EvenTree(2_000, 2), "language": EvenTree(40, 1)}
    hierarchies |= {name: EvenTree(values, 1) for name, (values, _) in FLAT.items()}
    places = hierarchies["location"].lineage[:, skewed(hierarchies["location"], author_count, 5)]
    spoken = np.where(
        rng.random(author_count) < 0.93, places[0], skewed(hierarchies["language"], author_count, 3)
    )
    values = {
        "location": places[rng.choice(3, author_count, p=[0.2, 0.2, 0.6]), np.arange(author_count)],
        "device": skewed(hierarchies["device"], author_count, 12),
        "language": spoken,
    } | {name: skewed(hierarchies[name], author_count, 1) for name in FLAT}
    for name, known in ({"location": 0.4} | {name: known for name, (_, known) in FLAT.items()}).items():
        values[name] *= rng.random(author_count) < known

    kinds = [*places, spoken]
    orders = [np.argsort(kind) for kind in kinds]
    ordered = [kind[order] for kind, order in zip(kinds, orders, strict=True)]
    groups = []
    for size in sizes:
        kind, group = rng.integers(6), rng.integers(author_count, size=size)
        if kind < len(kinds):
            value = kinds[kind][group[0]]
            alike = orders[kind][slice(*ordered[kind].searchsorted(np.array([value, value + 1], np.int32)))]
            leaning = int(size * rng.uniform(0.4, 1))
            group[:leaning] = rng.choice(alike, leaning)
        groups.append(np.unique(group))

    population, topics = population_of(values, hierarchies), topics_of(groups)
    population.hierarchies["sentiment"] = EvenTree(3, 1)
    population.counts["sentiment"] = np.array([0, 1, 1, 1]) * (author_count // 3)
    pairs = len(topics.slots)
    sentiment, texts = (
        rng.integers(4, size=pairs, dtype=np.int32),
        rng.integers(99, size=pairs, dtype=np.uint64),
    )
    return population, replace(topics, sentiment=sentiment, texts=texts)


def refresh() -> None:
    """Time a refresh of a full window in which most topics have changed."""
    population, topics = busy_window(430_000, [50 + 30_000 // rank for rank in range(1, 1501)])
    finder, rng, times = CommunityFinder(Settings()), np.random.default_rng(1), []
    for _ in range(10):
        changed = rng.random(len(topics.keys)) < 0.75
        topics = replace(topics, fingerprints=topics.fingerprints + changed)
        times.append(seconds(partial(finder.find, population, topics, topic_count=200_000)))
    found = np.count_nonzero(finder.find(population, topics, topic_count=200_000).scores)
    print(
        f"A refresh of 430,000 authors, 1,500 topics ({found} with a community), "
        f"{len(topics.slots):,} pairs, three quarters changed: {median(times[1:]) * 1000:.0f} ms"
    )


def mine(population: Population, topics: TopicPopulations) -> None:
    """Search the topics from scratch."""
    CommunityFinder(Settings()).find(population, topics, topic_count=1000).communities(0)


def growth() -> None:
    """Time the search as the rows, the attributes and the topics grow."""

    def mean_seconds(rows: int, attributes: int) -> float:
        cases = (
            planted_population(seed, rows=(rows, rows), attributes=(attributes, attributes))
            for seed in range(3)
        )
        return sum(seconds(partial(mine, case.population, case.topics)) for case in cases) / 3

    for rows, attributes in [
        (10**5, 10),
        (10**6, 10),
        (4 * 10**6, 10),
        *((10**5, n) for n in (5, 20, 50, 200)),
    ]:
        taken = mean_seconds(rows, attributes)
        each = taken / rows / attributes * 1e9
        print(f"{rows:>9,} rows, {attributes:>3} attributes: {taken * 1000:5.0f} ms, {each:.0f} ns a value")
    for candidates in (10_000, 100_000):
        window = busy_window(430_000, [1 + number % 12 for number in range(candidates)])
        print(f"{candidates:>9,} topics of 1 to 12 authors: {seconds(partial(mine, *window)) * 1000:5.0f} ms")


def mine_itemsets(case: PlantedPopulation) -> None:
    """Run `fpmax` with an item for each value and ancestor. To favour it, rare items are left out."""
    import pandas as pd
    from mlxtend.frequent_patterns import fpmax

    support, columns = Settings().support, {}
    for name, hierarchy in case.hierarchies.items():
        for level in hierarchy.lineage[:, case.population.values[name][case.topics.slots]]:
            for node in np.flatnonzero(np.bincount(level) >= support * len(level)):
                columns[f"{name}={node}"] = level == node
    fpmax(pd.DataFrame(columns), min_support=support, use_colnames=True)


def fpmax() -> None:
    """Time the search beside frequent-itemset mining on the same populations."""
    cases = map(planted_population, range(8))
    mine_itemsets(planted_population(0, rows=(100, 100)))  # Importing it is not part of its time.
    pairs = [
        (seconds(partial(mine, case.population, case.topics)), seconds(partial(mine_itemsets, case)))
        for case in cases
    ]
    ours, theirs = np.sum(pairs, axis=0)
    print(f"{len(pairs)} populations: {ours:.2f} s, fpmax {theirs:.2f} s, {theirs / ours:.0f} times")


if __name__ == "__main__":
    measures = {"refresh": refresh, "growth": growth, "fpmax": fpmax}
    for name in sys.argv[1:] or measures:
        measures[name]()
