"""Random windows: every figure against brute force, and results that depend on nothing incidental."""

import math
import random
from collections import Counter
from fractions import Fraction

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.analysis.communities.people import SHAPES, crowd, person, population_from, topics_from
from trendtop.core.analysis.communities import CommunityFinder, bitsets
from trendtop.core.analysis.communities.significance import fisher_log_p
from trendtop.core.model.hierarchy import Hierarchy
from trendtop.core.model.settings import Settings

TOPIC_COUNT = 50
seeds = st.integers(0, 2**32)
any_settings = st.builds(
    Settings,
    policy=st.sampled_from(["anchored", "anchored", "greedy", "exact"]),
    epsilon=st.sampled_from([0.15, 0.15, 0, 0.4]),
    support=st.sampled_from([0.3, 0.3, 0.1, 0.6, 1]),
    samples=st.sampled_from([20, 2]),
)


def random_window(seed, shapes=SHAPES, gaps=(0, 0.3)):
    """People, and topics that mix a few planted kinds of them with strangers."""
    rng = random.Random(seed)
    how = {"shapes": shapes, "missing": rng.choice(gaps), "vague": rng.choice(gaps)}
    people, topics = [person(rng, **how) for _ in range(400)], {}
    for number in range(5):
        topic = topics[f"#{number}"] = rng.sample(range(len(people)), rng.randrange(25))
        for _ in range(rng.randrange(3)):
            models, planted = [person(rng, shapes) for _ in range(2)], {}
            for name in rng.sample(sorted(shapes), rng.randint(1, 3)):
                depth = rng.randint(1, len(shapes[name]))
                planted[name] = "|".join(
                    "/".join(each[name][:depth]) for each in models[: rng.choice([1, 1, 2])]
                )
            for _ in range(rng.choice([6, 20, 40])):
                topic.append(len(people))
                people.append(person(rng, **how, **{k: v for k, v in planted.items() if rng.random() < 0.95}))
    return people, topics


def find(people, topics, chosen):
    population = population_from(people)
    return CommunityFinder(chosen).find(population, topics_from(population, topics), topic_count=TOPIC_COUNT)


def holds(value, paths):
    return any(value[: len(path)] == path for path in paths)


def allows(value, paths):
    return any(value[: len(path)] == path[: len(value)] for path in paths)


def share_of(values, path, prior=0):
    """Level by level: at each step down, the share among those known that far."""
    share = sum(value[:1] == path[:1] for value in values) / sum(map(bool, values))
    for depth in range(1, len(path)):
        within = [value for value in values if value[:depth] == path[:depth]]
        deeper = sum(len(value) > depth for value in within)
        inside = sum(holds(value, [path[: depth + 1]]) for value in within)
        share *= inside and inside / len(within) * (len(within) + prior) / (deeper + prior)
    return share


def members_of(people, community):
    anchor = community.facets[0]
    holders = [each for each in people if holds(each[anchor.attribute], anchor.paths)]
    return holders, [
        h for h in holders if all(allows(h[name], paths) for name, paths in community.values.items())
    ]


@given(seeds, any_settings, st.sampled_from([0, 1]))
@settings(max_examples=40)
def test_every_figure_equals_brute_force(seed, chosen, min_bitset_share):
    people, topics = random_window(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bitsets, "MIN_BITSET_SHARE", min_bitset_share)
        findings = find(people, topics, chosen)
    found = [findings.communities(row) for row in range(len(topics))]
    topics_with = Counter(
        value
        for communities in found
        for value in {(name, path) for c in communities for name, paths in c.values.items() for path in paths}
    )
    flags = iter(findings.members)
    for row, numbers in enumerate(topics.values()):
        inside = [people[number] for number in sorted(numbers)]
        outside = [each for number, each in enumerate(people) if number not in numbers]
        for community in found[row]:
            holders, members = members_of(inside, community)
            assert community.members == len(members) >= 3
            assert community.focus == pytest.approx(1 - len(members) / len(holders))
            assert community.focus <= chosen.epsilon + 1e-9
            assert community.support == len(members) / community.known >= chosen.support - 1e-9
            assert community.rp == pytest.approx(len(members) / len(members_of(people, community)[1]))
            assert 0 < community.p <= 0.05
            assert community.icf == pytest.approx(
                math.prod(
                    math.log(TOPIC_COUNT / max(topics_with[name, path] for path in paths))
                    for name, paths in community.values.items()
                )
            )
            assert community.unknown == [n for n in sorted(SHAPES) if sum(bool(h[n]) for h in holders) < 5]

        for facet in findings.makeup(row) + [facet for community in found[row] for facet in community.facets]:
            here, there = ([each[facet.attribute] for each in group] for group in (inside, outside))
            assert facet.share == pytest.approx(sum(share_of(here, path) for path in facet.paths))
            assert facet.expected == pytest.approx(sum(share_of(there, path, 1) for path in facet.paths))
        for facet in findings.makeup(row):
            tops = Counter(each[facet.attribute][0] for each in inside if each[facet.attribute])
            assert tops[facet.paths[0][0]] == max(tops.values())

        scores = [len(inside) * community.rp * community.icf for community in found[row]]
        assert findings.scores[row] == pytest.approx(max(scores, default=0)) == next(iter(scores), 0)
        best = members_of(inside, found[row][0])[0] if scores else []
        assert [next(flags) for _ in inside] == [each in best for each in inside]


def exact_tail(a, b, c, d):
    ways = sum(math.comb(a + c, k) * math.comb(b + d, a + b - k) for k in range(a, a + min(b, c) + 1))
    return Fraction(ways, math.comb(a + b + c + d, a + b))


@given(seeds)
@settings(max_examples=25)
def test_no_clear_excess_is_missed_and_communities_barely_overlap(seed):
    people, topics = random_window(seed, gaps=[0])
    findings = find(people, topics, Settings(samples=1000))
    for row, numbers in enumerate(topics.values()):
        inside = [people[number] for number in numbers]
        groups = [{id(each) for each in members_of(inside, c)[1]} for c in findings.communities(row)]
        assert all(
            len(one & other) <= 0.15 * len(inside) for one in groups for other in groups if one is not other
        )

        values = {(name, each[name][:depth]) for each in inside for name in SHAPES for depth in (1, 2, 3)}
        for name, path in values:
            a = sum(holds(each[name], [path]) for each in inside)
            if a >= max(5, 0.3 * len(inside)):
                c = sum(holds(each[name], [path]) for each in people) - a
                b, d = len(inside) - a, len(people) - len(inside) - c
                assert groups or a / (a + b) < 2 * c / (c + d) or exact_tail(a, b, c, d) > 1e-7


@given(st.tuples(*[st.integers(0, 300)] * 4))
def test_the_exact_test_is_fishers_and_never_flatters(cells):
    a, b, c, d = cells
    [log_p] = fisher_log_p(*np.array([[a], [a + b], [c], [c + d]], float))
    tail = exact_tail(*cells)
    exact = math.log(tail.numerator) - math.log(tail.denominator)
    assert exact - 1e-6 <= log_p <= 0
    if a * d > 2 * b * c:
        assert log_p == pytest.approx(exact, abs=1e-3)


def everything(findings, row, *, with_icf=True):
    communities = findings.communities(row)
    if not with_icf:
        return sorted(msgspec.json.encode(msgspec.structs.replace(each, icf=0)) for each in communities)
    shown = [communities, findings.makeup(row), findings.climb(row)]
    return msgspec.json.encode(shown), findings.scores[row], findings.weights[row]


@given(seeds, any_settings)
@settings(max_examples=30)
def test_results_depend_on_the_authors_and_the_settings_alone(seed, chosen):
    people, topics = random_window(seed, SHAPES | {"sentiment": (3,)})
    plain = find(people, topics, chosen)

    rng = random.Random(seed)
    trees = {name: Hierarchy() for name in [*people[0], "gone"]}
    for each in rng.sample(people, len(people)):
        for name, tree in trees.items():
            tree.node((*each.get(name, ())[:2], *["stale"] * rng.randrange(5)))
    slots = rng.sample(range(2 * len(people)), len(people))
    population = population_from([each | {"gone": ()} for each in people], trees, slots)
    finder, names = CommunityFinder(chosen), rng.sample(list(topics), len(topics))

    def find_again(population, topics):
        return finder.find(population, topics_from(population, topics, slots), topic_count=TOPIC_COUNT)

    alone = find_again(population, {names[2]: topics[names[2]]})
    # Remembered from a larger window, in which one topic had other authors.
    find_again(
        population_from(
            people + crowd(300, shapes=SHAPES | {"gone": (2,)}), trees, [*slots, *range(5000, 5300)]
        ),
        {names[0]: topics[names[0]], names[1]: topics[names[1]][1:]},
    )
    scattered = find_again(population, {name: topics[name] for name in names})
    for row, name in enumerate(names):
        assert everything(scattered, row) == everything(plain, list(topics).index(name))
    assert everything(alone, 0, with_icf=False) == everything(scattered, 2, with_icf=False)


@pytest.mark.parametrize("policy", ["anchored", "greedy"])
def test_only_changed_topics_are_climbed_again(policy):
    people = crowd(60, place="3") + crowd(500)
    population, finder = population_from(people), CommunityFinder(Settings(policy=policy))

    def climbs(population, **topics):
        before = finder.climbs
        finder.find(population, topics_from(population, topics), topic_count=9)
        return finder.climbs - before

    assert climbs(population, a=range(60), b=range(30, 90)) == 2
    assert climbs(population, a=range(60), b=range(30, 90)) == 0
    assert climbs(population, a=range(60), b=range(30, 91)) == 1
    assert climbs(population) == 0
    assert climbs(population, a=range(60)) == 1, "a topic that left is forgotten"
    assert climbs(population_from(people), a=range(60)) == 1, "new trees have new node numbers"
