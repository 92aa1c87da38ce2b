"""Each threshold of the community search is tested from both sides, with literal numbers."""

import math

import numpy as np
import pytest

from tests.core.analysis.communities.people import (
    findings_of,
    path,
    population_from,
    topics_from,
    tuple_of,
    tuples_of,
)
from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.model.settings import Settings


def people(size, attribute="plan", unknown=0, **holders):
    """Exactly so many hold each value, where "a_1" is the path a/1. The rest are spread over 40 others."""
    values = [path(value.replace("_", "/")) for value, count in holders.items() for _ in range(count)]
    values += [(f"other{number % 40}",) for number in range(size - unknown - len(values))]
    return [{attribute: value} for value in values + [()] * unknown]


def both(first, second):
    return [one | other for one, other in zip(first, second, strict=True)]


def found(topic, others, **settings):
    return tuples_of(topic, others, samples=1000, **settings)


def companion(attribute, among_holders, among_others):
    """The attribute's value in the tuple of a topic whose authors all have one very rare plan."""
    topic = both(people(len(among_holders), rare=len(among_holders)), among_holders)
    [values] = found(topic, both(people(len(among_others)), among_others))
    return "|".join(map("/".join, values.get(attribute, [])))


OTHERS = people(2000, a=10, b=10, c=10, d=10)
A, B, A_OR_B = tuple_of(plan="a"), tuple_of(plan="b"), tuple_of(plan="a|b")


def test_a_value_needs_five_holders():
    assert found(people(10, a=5), OTHERS) == [A]
    assert found(people(10, a=4), OTHERS) == []


def test_each_part_of_a_split_needs_five_holders():
    assert found(people(20, a=5, b=5), OTHERS) == [A_OR_B]
    assert found(people(20, a=5, b=4), OTHERS) == []
    others = people(2000, "team", x=40, y=40)
    assert companion("team", people(20, "team", x=15, y=5), others) == "x|y"
    assert companion("team", people(20, "team", x=16, y=4), others) == "x"


@pytest.mark.parametrize(("size", "known"), [(400, 20), (2000, 100)])
def test_an_anchor_is_known_for_a_twentieth_of_the_topic(size, known):
    assert found(people(size, unknown=size - known, a=known), OTHERS) == [A]
    assert found(people(size, unknown=size - known + 1, a=known - 1), OTHERS) == []


@pytest.mark.parametrize(("size", "known"), [(40, 5), (400, 20), (2000, 50)])
def test_a_companion_is_known_for_a_twentieth_of_the_holders_or_for_fifty(size, known):
    others = people(2000, "team", x=40)
    assert companion("team", people(size, "team", unknown=size - known, x=known), others) == "x"
    assert companion("team", people(size, "team", unknown=size - known + 1, x=known - 1), others) == ""


@pytest.mark.parametrize(("size", "others"), [(950, 50), (45_000, 2000), (20, 5)])
def test_a_background_is_a_twentieth_of_the_window_or_two_thousand(size, others):
    topic = people(size, a=size)
    assert findings_of(topic, people(others)).makeup(0)[0].expected == 0
    assert findings_of(topic, people(others - 1)).makeup(0)[0].expected is None


def test_the_corrected_p_is_at_most_five_percent():
    [community] = findings_of(people(20, a=7), people(2000, a=204), samples=1000).communities(0)
    assert 0.04 < community.p <= 0.05
    assert found(people(20, a=7), people(2000, a=212)) == []


def test_an_anchors_uncorrected_p_is_at_most_one_percent():
    assert found(people(7, a=7), people(2000, a=1020)) == [A]
    assert found(people(7, a=7), people(2000, a=1040)) == []


@pytest.mark.parametrize(
    ("attribute", "elsewhere", "needed"),
    [("plan", 640, 800), ("plan", 200, 334), ("language", 200, 429), ("device", 200, 429)],
    ids=["1.25 times the share", "twice the odds", "three times for language", "three times for device"],
)
def test_an_anchor_needs_a_large_effect(attribute, elsewhere, needed):
    others = people(1000, attribute, a=elsewhere)
    assert found(people(1000, attribute, a=needed), others) == [{attribute: [("a",)]}]
    assert found(people(1000, attribute, a=needed - 1), others) == []


def test_a_split_language_needs_twice_the_share():
    others = people(1000, "language", a=200, b=200)
    assert found(people(1000, "language", a=400, b=400), others) == [tuple_of(language="a|b")]
    assert found(people(1000, "language", a=400, b=399), others) == []


def test_a_companion_passes_with_a_tenth_more_and_twenty_times_the_odds():
    def kept(here, elsewhere):
        return companion("tier", people(1000, "tier", x=here), people(1000, "tier", x=elsewhere))

    assert (kept(1000, 909), kept(1000, 910)) == ("x", "")
    assert (kept(992, 850), kept(991, 850)) == ("x", "")


def test_a_split_has_at_most_three_parts_by_default_and_never_over_ten():
    def most_parts(values, **settings):
        topic = people(50 * values, **{f"v{number}": 50 for number in range(values)})
        return max((len(each["plan"]) for each in found(topic, OTHERS, **settings)), default=0)

    assert (most_parts(3), most_parts(4)) == (3, 0)
    assert (most_parts(10, support=0.05), most_parts(11, support=0.05)) == (10, 10)


def test_a_part_is_a_fifth_of_the_largest():
    assert found(people(1000, a=500, b=100), OTHERS) == [A_OR_B]
    assert found(people(1000, a=500, b=99), OTHERS) == [A]


def test_a_split_anchor_needs_a_quarter_more_support():
    assert found(people(1000, a=188, b=187), OTHERS) == [A_OR_B]
    assert found(people(1000, a=187, b=187), OTHERS) == []


def test_a_split_anchor_explains_85_percent_of_its_levels_excess():
    assert found(people(1000, a=175, b=175, c=175, d=94), OTHERS) == [tuple_of(plan="a|b|c")]
    assert found(people(1000, a=175, b=175, c=175, d=96), OTHERS) == []


def test_a_value_is_nearly_all_of_its_parent_from_95_percent():
    others = people(2000, "team", x_1=190, x_2=10)
    assert companion("team", people(1000, "team", x_1=950, x_2=50), others) == "x/1"
    assert companion("team", people(1000, "team", x_1=949, x_2=51), others) == "x"


def test_a_value_speaks_for_its_parent_if_half_are_known_that_deep():
    others = people(2000, "team", x_1=200)
    assert companion("team", people(1000, "team", x_1=500, x=500), others) == "x/1"
    assert companion("team", people(1000, "team", x_1=499, x=501), others) == "x"


def test_a_value_beats_its_parent_at_one_chance_in_five_hundred():
    holders = people(20, "team", x_1=18, x_2=2)
    assert companion("team", holders, people(2000, "team", x_1=285, x_2=215)) == "x/1"
    assert companion("team", holders, people(2000, "team", x_1=288, x_2=212)) == "x"


def test_a_value_beats_its_parent_by_a_tenth():
    others = people(4000, "team", x_1=800, x_2=200)
    assert companion("team", people(1000, "team", x_1=881, x_2=119), others) == "x/1"
    assert companion("team", people(1000, "team", x_1=879, x_2=121), others) == "x"


def test_a_rival_is_tried_if_most_members_share_it():
    others = both(people(2000, "language", de=20), people(2000, "place", x=2))

    def tuples(holders):
        return found(both(people(400, "language", de=400), people(400, "place", 300, x=holders)), others)

    assert tuples(51) == [tuple_of(language="de", place="x")]
    assert tuples(50) == [tuple_of(language="de")]


def test_two_values_anchor_two_communities_if_a_companion_is_under_half_as_common():
    others = both(OTHERS, people(2000, "team", x=400))

    def plans(shared):
        topic = both(people(1000, a=500, b=500), people(1000, "team", x=500 + shared))
        return sorted(each["plan"] for each in found(topic, others))

    assert plans(249) == [[("a",)], [("b",)]]
    assert plans(250) == [[("a",), ("b",)]]


@pytest.mark.parametrize(("epsilon", "allowed"), [(0.15, 150), (0.4, 200)])
def test_communities_overlap_by_at_most_epsilon_and_half_of_the_smaller(epsilon, allowed):
    others = both(OTHERS, people(2000, "team", x=20))

    def communities(overlap):
        teams = people(400, "team", x=overlap) + people(600, "team", x=400 - overlap)
        return len(found(both(people(1000, a=400), teams), others, epsilon=epsilon))

    assert (communities(allowed), communities(allowed + 1)) == (2, 1)


@pytest.mark.parametrize(("attribute", "needed"), [("team", 3), ("location", 7)])
def test_the_papers_climb_goes_up_once_enough_children_are_represented(attribute, needed):
    others = people(2000, attribute, **{f"x_{number}": 5 for number in range(20)})

    def best(children):
        topic = people(50 * children, attribute, **{f"x_{number}": 50 for number in range(children)})
        return found(topic, others, policy="greedy", support=0.1)[0][attribute]

    assert best(needed) == [("x",)]
    assert best(needed - 1) == [("x", str(number)) for number in range(needed - 1)]


@pytest.mark.parametrize(("topic_count", "icf"), [(1, 0.01), (2, math.log(2))])
def test_a_factor_of_icf_is_at_least_a_hundredth(topic_count, icf):
    population = population_from(people(50, a=50) + OTHERS)
    topics = topics_from(population, {"#a": range(50)})
    [community] = CommunityFinder(Settings()).find(population, topics, topic_count=topic_count).communities(0)
    assert community.icf == pytest.approx(icf)


@pytest.mark.parametrize(
    ("attribute", "known", "weight"),
    [("plan", 200, 1), ("plan", 190, 0.95), ("language", 1000, 0.25), ("device", 1000, 0.25)],
)
def test_weak_attributes_and_anchors_known_for_under_a_fifth_weigh_less(attribute, known, weight):
    topic = people(1000, attribute, unknown=1000 - known, a=known)
    assert findings_of(topic, people(2000, attribute)).weights[0] == pytest.approx(weight)


@pytest.mark.parametrize(("busiest", "shown"), [(20, True), (21, False)])
def test_a_private_attribute_is_hidden_where_one_author_wrote_over_a_fifth(busiest, shown):
    population = population_from(people(100, "gender", female=100) + people(500, "gender", male=500))
    authors = np.maximum(np.arange(100, dtype=np.int32), busiest - 1)
    topics = topics_from(population, {"#a": range(100)}, authors=authors)
    findings = CommunityFinder(Settings(count="posts")).find(population, topics, topic_count=9)
    assert bool(findings.makeup(0)) == bool(findings.communities(0)) == shown
