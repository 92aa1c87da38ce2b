"""The quick version of benchmarks/storylines, on the first quarter of an hour of the Bluesky capture."""

import re
from datetime import UTC, datetime

import numpy as np
import pytest

from benchmarks.storylines import measures, streams
from trendtop.core import Settings


@pytest.fixture(scope="module")
def bluesky(corpus):
    return streams.capture(corpus, "bluesky-2025-03", Settings(end=datetime(2025, 3, 24, 15, 52, tzinfo=UTC)))


@pytest.fixture(scope="module")
def crises(corpus):
    return dict(list(streams.crises(corpus).items())[1::2])


def test_crises_are_grouped_better_than_by_shared_posts(bluesky, crises):
    overlap = measures.Overlap(bluesky, crises, np.random.default_rng(0))
    score = overlap.score(overlap.storylines(), crises)
    assert score.precision >= 0.95
    assert score.f >= 0.9
    assert score.f > overlap.score([[name] for name in overlap.people], crises).f


def test_small_stories_break_within_three_minutes(bluesky, crises):
    for texts in list(crises.values())[:3]:
        assert measures.seconds_to_break(bluesky, texts, np.random.default_rng(0))


def test_shuffled_posts_hardly_break(bluesky):
    assert len(measures.ever_breaking(streams.shuffled(bluesky, np.random.default_rng(0)), 120)) <= 1


def test_ids_are_steady(bluesky):
    assert measures.steadiness(bluesky, 15).ids < 0.01


def test_each_event_is_one_row_and_soon_first(corpus):
    results = list(measures.event_results(streams.capture(corpus, "events"), Settings(window=20_000)))
    assert [len(result.rows) for result in results] == [1, 1, 1, 1]
    for result, words in zip(results[1:], ("shoot", "shoot", "crash|accident"), strict=True):
        assert result.first.breaking
        assert re.search(words, result.first.headline.text.lower())
