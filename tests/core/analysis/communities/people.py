"""Invented people, as dictionaries of paths, and the arrays that the search takes."""

import random

import numpy as np

from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.common.arrays import bounds_of
from trendtop.core.common.hashing import key_of
from trendtop.core.model.hierarchy import Hierarchy
from trendtop.core.model.population import Population, TopicPopulations
from trendtop.core.model.settings import Settings

SHAPES = {"place": (12, 3, 4), "plan": (6,), "team": (8, 3), "side": (2,)}
"""Each attribute's children at each level."""


def path(text):
    return tuple(text.split("/"))


def person(rng, shapes=SHAPES, missing=0.0, vague=0.0, **planted):
    """Anybody under the planted values, which are written "3/1" or "3/1|5/0"."""
    values = {}
    for name, shape in shapes.items():
        start = path(rng.choice(planted[name].split("|"))) if name in planted else ()
        value = start + tuple(str(rng.randrange(width)) for width in shape[len(start) :])
        if rng.random() < vague:
            value = value[: rng.randint(1, len(value))]
        values[name] = () if rng.random() < missing else value
    return values


def crowd(count, seed=0, **how):
    rng = random.Random(f"{count} {seed} {how}")
    return [person(rng, **how) for _ in range(count)]


def tuple_of(**planted):
    return {name: sorted(map(path, text.split("|"))) for name, text in planted.items()}


def population_from(people, trees=None, slots=None):
    """`slots` may scatter the people, leaving gaps."""
    names = sorted({name for each in people for name in each})
    trees = {name: Hierarchy() for name in names} if trees is None else trees
    slots = list(range(len(people))) if slots is None else slots
    keys = np.zeros(max(slots) + 1, np.uint64)
    keys[slots] = [key_of(str(number)) for number in range(len(people))]
    values = {name: np.zeros(len(keys), np.int32) for name in names}
    for name in names:
        values[name][slots] = trees[name].nodes(each.get(name, ()) for each in people)
    counts = {name: np.bincount(values[name], minlength=len(trees[name])) for name in names}
    return Population(keys, values, counts, trees, len(people))


def topics_from(population, topics, slots=None, **more):
    """`topics` maps each name to its people's numbers. Everybody writes a text of their own."""
    groups = [sorted(slots[number] if slots else number for number in each) for each in topics.values()]
    members = np.array([slot for group in groups for slot in group], np.int32)
    return TopicPopulations(
        keys=np.array([key_of(name) for name in topics], np.uint64),
        fingerprints=np.array([key_of(str(sorted(each))) for each in topics.values()], np.uint64),
        bounds=bounds_of([len(group) for group in groups]),
        slots=members,
        sentiment=population.values.get("sentiment", np.zeros(len(population.keys), np.int32))[members],
        texts=population.keys[members],
        **more,
    )


def findings_of(topic, others, **settings):
    population = population_from(topic + others)
    topics = topics_from(population, {"#topic": range(len(topic))})
    return CommunityFinder(Settings(**settings)).find(population, topics, topic_count=100)


def tuples_of(topic, others, **settings):
    return [community.values for community in findings_of(topic, others, **settings).communities(0)]
