"""Quick versions of the benchmarks, and the right results on real captures."""

from functools import cache

import pytest

from benchmarks import community_real
from benchmarks.community_speed import busy_window
from benchmarks.recovery import outcome
from trendtop.core.analysis.communities import CommunityFinder
from trendtop.core.model.settings import Settings
from trendtop.core.runs.saved_input import analyse
from trendtop.fixtures.populations import VARIANTS, planted_population

SMALL = (5000, 10_000)


@pytest.mark.parametrize(
    ("variant", "policy"),
    [*((variant, "anchored") for variant in VARIANTS), ("plain", "greedy"), ("plain", "exact")],
)
def test_the_papers_protocol(variant, policy):
    cases = [
        outcome(seed, planted_population(seed, variant, rows=SMALL), Settings(policy=policy))
        for seed in range(10)
    ]
    assert sum(case.focused and case.exact for case in cases) >= 9


def test_the_protocol_notices_a_wrong_tuple():
    case = planted_population(0, rows=SMALL)
    right = {
        name: [case.hierarchies[name].paths[node] for node in nodes if node]
        for name, nodes in case.planted.items()
    }
    assert case.right_values(right) == len(case.hierarchies)
    name = next(name for name, paths in right.items() if paths)
    assert case.right_values(right | {name: []}) == len(case.hierarchies) - 1


def test_many_tiny_topics():
    population, topics = busy_window(20_000, [1 + number % 12 for number in range(6000)])
    scores = CommunityFinder(Settings()).find(population, topics, topic_count=6000).scores.reshape(-1, 12)
    assert not scores[:, :4].any() and scores[:, 11].any()


@cache
def engine_of(path):
    return analyse([path], Settings(workers=0))


def test_random_and_planted_groups_of_real_authors(corpus):
    population = engine_of(corpus / "streams/sample-2015-08").population()
    assert community_real.false_alarms(population, 1000) <= 0.02
    assert community_real.planted(population, 200)[0] >= 0.95


CANADA, BRAZIL = {"location": [("CA",)]}, {"location": [("BR",)], "language": [("pt",)]}


@pytest.mark.parametrize(
    ("capture", "topic", "values", "support"),
    [
        ("events", "#cdnpoli", CANADA, 0.85),
        ("events", "#ottnews", CANADA, 0.85),
        ("events", "#ferguson", {"location": [("US",)]}, 0.8),
        ("events", "#mikebrown", {"location": [("US",)]}, 0.8),
        ("events", "#germanwings", {"location": [("DE",)], "language": [("de",)]}, 0.5),
        ("events/ottawashooting.jsonl.gz", "#ottnews", {"location": [("CA", "Ontario", "Ottawa")]}, 0.45),
        ("sample-2015-08", "#mpn", BRAZIL, 0.85),
        ("sample-2015-08", "#escreveai", BRAZIL, 0.85),
    ],
)
def test_real_communities(corpus, capture, topic, values, support):
    [community] = engine_of(corpus / "streams" / capture).detail(topic).topic.communities
    assert values.items() <= community.values.items() and community.support >= support


def test_breaking_news_has_no_community(corpus):
    assert engine_of(corpus / "streams/events").detail("#breaking").topic.communities == []


def test_a_posting_app_is_named(corpus):
    [community] = engine_of(corpus / "streams/sample-2019-07").detail("#peing").topic.communities
    assert community.values["language"] == [("ja",)] and community.values["device"][0][0] == "app"
