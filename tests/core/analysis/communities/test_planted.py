"""Planted communities come back exactly, and nothing else does."""

import numpy as np
import pytest

from tests.core.analysis.communities.people import (
    SHAPES,
    crowd,
    findings_of,
    population_from,
    topics_from,
    tuple_of,
    tuples_of,
)
from trendtop.core import Engine
from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.analysis.communities.thresholds import seeds_for
from trendtop.core.model.events import Account, Post
from trendtop.core.model.settings import Settings

OTHERS = crowd(2000)
POLICIES = ["anchored", "greedy", "exact"]


def having(people, **values):
    return [each | {name: (value,) for name, value in values.items()} for each in people]


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(
    "planted",
    [
        {"place": "3"},
        {"place": "3/1", "side": "0"},
        {"place": "3/1/2", "plan": "4", "team": "5"},
        {"place": "3/1/2|7/0/0", "side": "1"},
        {"place": "3/1/0|3/1/2", "plan": "4"},
    ],
    ids=str,
)
def test_every_policy_finds_the_planted_tuple(planted, policy):
    assert tuples_of(crowd(240, **planted) + crowd(60), OTHERS, policy=policy) == [tuple_of(**planted)]


def test_two_attributes_may_both_be_split():
    planted = {"place": "3/1/2|7/0/0", "team": "1|6"}
    assert tuples_of(crowd(240, **planted) + crowd(60), OTHERS) == [tuple_of(**planted)]


def test_all_of_a_parents_children_are_the_parent():
    assert tuples_of(crowd(200, place="3/0|3/1|3/2"), OTHERS) == [tuple_of(place="3")]


def test_a_deep_hierarchy():
    shapes = {"unit": (6, 2, 3, 2, 2, 3, 2, 2)}
    topic = crowd(150, shapes=shapes, unit="4/1/2/0/1/2") + crowd(100, shapes=shapes)
    assert tuples_of(topic, crowd(2000, shapes=shapes)) == [tuple_of(unit="4/1/2/0/1/2")]


def test_depth_comes_from_the_topic_when_nobody_else_is_near():
    elsewhere = [each for each in OTHERS if each["place"][0] != "3"]
    assert tuples_of(crowd(100, place="3/1/2"), elsewhere) == [tuple_of(place="3/1/2")]


@pytest.mark.parametrize("gaps", [{"missing": 0.5}, {"vague": 0.5}], ids=str)
def test_values_that_are_missing_or_vague(gaps):
    planted = {"place": "3/1/2", "plan": "4", "side": "0"}
    topic = crowd(300, **planted, **gaps) + crowd(150, **gaps)
    assert tuples_of(topic, crowd(2000, **gaps)) == [tuple_of(**planted)]


def test_a_few_known_to_their_city_do_not_speak_for_a_country():
    in_country = [each | {"place": ("3",)} for each in crowd(200)]
    assert tuples_of(in_country + crowd(6, place="3/1/2"), OTHERS) == [tuple_of(place="3")]


def test_a_value_known_for_hardly_anybody_is_unknown():
    others = [each | {"pet": (str(number % 30),)} for number, each in enumerate(OTHERS)]
    assert tuples_of(crowd(400) + having(crowd(8), pet="7"), others) == []
    [community] = findings_of(crowd(400, plan="4") + having(crowd(8, plan="4"), pet="7"), others).communities(
        0
    )
    assert (community.values, community.unknown) == (tuple_of(plan="4"), ["pet"])


@pytest.mark.parametrize(
    "planted",
    [
        [{"place": "3/1/2", "side": "0"}, {"place": "7/0", "side": "1"}],
        [{"place": "3/1/2", "plan": "1", "side": "0"}, {"place": "7/0/1", "plan": "2", "side": "0"}],
        [{"place": "3/1/2", "plan": "1"}, {"place": "3/1/0", "plan": "2"}],
        [{"place": "3/1/2", "plan": "1"}, {"team": "5/0"}],
        [{"place": "1/1", "plan": "1"}, {"place": "2/2", "plan": "2"}, {"place": "3/0", "plan": "3"}],
    ],
    ids=["apart", "sharing a value", "neighbours", "other attributes", "three"],
)
def test_several_communities_in_one_topic(planted):
    found = tuples_of([each for values in planted for each in crowd(150, **values)], OTHERS)
    assert sorted(found, key=sorted_items) == sorted((tuple_of(**each) for each in planted), key=sorted_items)


def sorted_items(values):
    return sorted(values.items())


def test_a_value_common_everywhere_is_dropped_before_it_can_cost_the_focus():
    def mostly_free(people):
        return [each | {"tier": ("paid" if n % 12 == 0 else "free",)} for n, each in enumerate(people)]

    topic = mostly_free(crowd(176, place="3/1", plan="4") + crowd(24, place="3/1", plan="0"))
    assert tuples_of(topic, mostly_free(OTHERS)) == [tuple_of(place="3/1", plan="4")]
    assert tuples_of(mostly_free(crowd(300)), mostly_free(OTHERS)) == []


def test_the_weakest_value_is_generalised_until_the_tuple_is_focused():
    def members(count, plan="4", team="5/1"):
        return crowd(count, place="3/1/2", plan=plan, team=team)

    topic = members(160) + members(16, plan="0") + members(24, team="5/0")
    [community] = findings_of(topic, OTHERS).communities(0)
    assert community.values == tuple_of(place="3/1/2", plan="4", team="5")
    assert community.focus == pytest.approx(0.08)


def test_a_place_displaces_the_language_that_it_explains():
    others = having(OTHERS, language="en") + having(crowd(20), language="de")
    german = having(crowd(150, place="3") + crowd(50), language="de")
    found = tuples_of(german + having(crowd(200, missing=1), language="de"), others)
    assert found == [tuple_of(place="3", language="de")]


def test_a_language_alone_weighs_less_than_a_place():
    others = having(OTHERS, language="en")
    assert 0 < findings_of(having(crowd(100), language="de"), others).weights[0] < 0.5
    assert findings_of(having(crowd(100, place="3"), language="en"), others).weights[0] == 1


def test_a_language_added_to_a_place_does_not_lift_its_rank():
    others = having(OTHERS, language="en")
    findings = findings_of(having(crowd(100, place="3"), language="de"), others)
    [community] = findings.communities(0)
    assert community.icf == pytest.approx(np.log(100) ** 2)
    assert community.icf * findings.weights[0] == pytest.approx(np.log(100))


def test_the_support_is_a_threshold():
    def topic(members):
        return crowd(members, place="3/1/2") + crowd(100 - members, place="|".join("012456789"))

    assert tuples_of(topic(30), OTHERS, samples=100) == [tuple_of(place="3/1/2")]
    assert tuples_of(topic(29), OTHERS, samples=100) == []
    assert tuples_of(topic(29), OTHERS, samples=100, support=0.2) == [tuple_of(place="3/1/2")]


def test_equation_3_gives_the_papers_sample_sizes():
    assert (seeds_for(0.99, 0.3), seeds_for(0.99, 0.7), seeds_for(0.99, 1)) == (13, 4, 1)


@pytest.mark.parametrize(("how", "chance"), [({"samples": 1}, 0.4), ({"success": 0.6}, 1 - 0.6**3)])
def test_seeds_reach_a_community_as_often_as_equation_3_says(how, chance):
    population = population_from(
        crowd(80, plan="4") + crowd(120, plan="0|1|2|3|5") + crowd(900, plan="0|1|2|3|5")
    )
    topics = topics_from(population, {f"#{number}": range(200) for number in range(600)})
    found = CommunityFinder(Settings(**how)).find(population, topics, topic_count=1000).scores > 0
    assert found.mean() == pytest.approx(chance, abs=0.06)


def test_a_topic_that_fills_the_window_claims_nothing_without_a_baseline():
    population = population_from(crowd(400, place="3") + crowd(12))
    topics = topics_from(population, {"#all": range(400)})
    alone = CommunityFinder(Settings()).find(population, topics, topic_count=9)
    assert alone.communities(0) == [] and "fills the window" in alone.climb(0)[0]
    assert {facet.expected for facet in alone.makeup(0)} == {None}

    baseline = population_from([{"place": each["place"]} for each in OTHERS], population.hierarchies)
    [community] = (
        CommunityFinder(Settings()).find(population, topics, topic_count=9, baseline=baseline).communities(0)
    )
    assert community.values == tuple_of(place="3")
    assert community.expected == pytest.approx(np.mean([each["place"][0] == "3" for each in OTHERS]))


def test_evidence_from_a_topics_own_posts_does_not_anchor_it():
    population = population_from(crowd(100, team="5") + OTHERS)
    topics = topics_from(
        population, {"#a": range(100), "#b": range(100)}, self_evidenced={"team": np.array([1, 0], bool)}
    )
    assert list(CommunityFinder(Settings()).find(population, topics, topic_count=9).scores > 0) == [
        False,
        True,
    ]


def test_fewer_than_five_are_not_described():
    findings = findings_of(crowd(4, place="3/1/2"), OTHERS)
    assert (findings.communities(0), findings.makeup(0)) == ([], [])


def test_two_hundred_attributes_give_finite_figures():
    shapes = {f"a{number}": (9,) for number in range(200)}
    planted = dict.fromkeys(shapes, "1")
    population = population_from(crowd(40, shapes=shapes, **planted) + crowd(200, shapes=shapes))
    findings = CommunityFinder(Settings()).find(
        population, topics_from(population, {"#a": range(40)}), topic_count=10**18
    )
    [community] = findings.communities(0)
    assert community.values == tuple_of(**planted)
    assert np.isfinite(findings.scores[0]) and community.p > 0


def test_the_climb_says_what_was_kept_and_why():
    others = [each | {"tier": ("free",)} for each in OTHERS]
    steps = findings_of(having(crowd(200, place="3/1", plan="4"), tier="free"), others).climb(0)
    assert [step.split()[0] for step in steps] == [
        "Seed",
        "Climb",
        "Anchor:",
        "Kept:",
        "Dropped:",
        "No",
        "Community:",
    ]
    assert "tier free" in steps[4] and "too small a difference" in steps[4] and "side, team" in steps[5]
    assert findings_of(crowd(200), OTHERS).climb(0)[-1].startswith("No community")


def posts_of(people, topic, start, repost_of=None):
    return [
        Post(
            str(n),
            1e9 + n,
            Account(f"a{n}"),
            "the same words",
            topics=topic,
            attributes=each,
            repost_of=repost_of,
        )
        for n, each in enumerate(people, start)
    ]


def tuples_in_engine(posts, **settings):
    moods = ["negative", "neutral", "positive"]
    engine = Engine(Settings(**settings))
    engine.feed(
        posts_of([each | {"sentiment": moods[n % 3]} for n, each in enumerate(OTHERS)], [], 0) + posts
    )
    return [community.values for community in engine.detail("#x").topic.communities]


def test_sentiment_describes_a_community_but_never_makes_one():
    assert tuples_in_engine(posts_of(having(crowd(100), sentiment="negative"), ["#x"], 5000)) == []
    angry = having(crowd(100, place="3"), sentiment="negative")
    assert tuples_in_engine(posts_of(angry, ["#x"], 5000)) == [tuple_of(place="3", sentiment="negative")]


def test_reposts_of_one_text_are_one_opinion():
    angry = having(crowd(100, place="3"), sentiment="negative")
    [original] = posts_of(angry[:1], ["#x"], 4000)
    assert tuples_in_engine([original, *posts_of(angry, ["#x"], 5000, original)]) == [tuple_of(place="3")]


def test_one_busy_author_is_a_community_only_when_posts_are_counted():
    busy = dict.fromkeys(SHAPES, ()) | {"place": ("3", "1", "2")}
    posts = posts_of(crowd(30), ["#x"], 4000)
    posts += [
        Post(str(n), 1e9 + n, Account("busy"), topics=["#x"], attributes=busy) for n in range(5000, 5070)
    ]
    assert tuples_in_engine(posts) == []
    assert tuples_in_engine(posts, count="posts") == [tuple_of(place="3/1/2")]


def test_counting_posts_never_tells_one_authors_gender():
    busy = {"place": ("3", "1", "2"), "gender": "female"}
    men = having(OTHERS[:400], gender="male")
    engine = Engine(Settings(count="posts"))
    engine.feed(posts_of(men, [], 0) + posts_of(men[:40], ["#x"], 1000))
    engine.feed(posts_of([busy] * 60, ["#y"], 2000))
    engine.feed(
        Post(str(n), 1e9 + n, Account("busy"), topics=["#x"], attributes=busy) for n in range(5000, 5060)
    )
    alone, many = engine.detail("#x"), engine.detail("#y")
    assert alone.topic.communities[0].values == tuple_of(place="3/1/2")
    assert "women" not in " ".join(alone.climb) and "gender" not in {f.attribute for f in alone.topic.makeup}
    assert many.topic.communities[0].values == tuple_of(place="3/1/2", gender="female")
