from datetime import UTC, datetime, timedelta

import pytest
from scipy.stats import binomtest

from trendtop.core.common.statistics import wilson
from trendtop.core.history.episodes import episodes_of
from trendtop.core.model.snapshot import Headline, InputCounts, Snapshot, Topic, WindowSummary


def at(minute):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=minute)


def snapshot(minute, window=5, **authors):
    topics = [
        Topic(
            rank=rank, topic=name, key=name, aliases=[], posts=2 * size, authors=size, score=0, communities=[]
        )
        for rank, (name, size) in enumerate(authors.items(), 1)
    ]
    summary = WindowSummary(posts=1, authors=1, start=at(minute - window), end=at(minute - 1))
    return Snapshot(time=at(minute), window=summary, input=InputCounts(), topics=topics)


def courses(snapshots, every=300):
    return [(e.topic, e.rise, e.peak, e.end, e.authors) for e in episodes_of(snapshots, every)]


def test_an_episode_has_a_rise_a_first_peak_and_an_end():
    snapshots = [snapshot(5, a=10), snapshot(10, b=70, a=50), snapshot(15, a=50, b=20), snapshot(20, a=12)]
    assert courses(snapshots) == [("a", at(0), at(5), at(19), 50), ("b", at(5), at(5), at(14), 70)]
    assert [(e.best_rank, e.posts) for e in episodes_of(snapshots)] == [(1, 100), (1, 140)]


def test_a_short_absence_is_bridged_and_a_long_one_is_not():
    snapshots = [snapshot(5, a=10), snapshot(10), snapshot(15, a=11), snapshot(90_000, a=30)]
    assert [course[1:4] for course in courses(snapshots)] == [
        (at(0), at(10), at(14)),
        (at(89_995), at(89_995), at(89_999)),
    ]


def test_long_intervals_and_long_windows_make_no_break():
    assert len(courses([snapshot(0, a=10), snapshot(1440, a=10)], every=86_400)) == 1
    assert len(courses([snapshot(0, a=10), snapshot(600, window=1440, a=10)])) == 1


def test_in_a_long_window_an_episode_rises_with_its_interval():
    assert courses([snapshot(65, window=60, a=10)]) == [("a", at(60), at(60), at(64), 10)]


def test_big_news_has_an_episode_even_below_the_list():
    snapshots = [snapshot(5, news=40), snapshot(10, a=10), snapshot(15, a=10)]
    for each, size in zip(snapshots, (40, 900, 300), strict=True):
        each.largest = [Headline(topic="news", key="news", authors=size, rise=1)]
    news = episodes_of(snapshots)[0]
    assert (news.peak, news.end, news.authors, news.best_rank, news.posts) == (at(5), at(14), 900, 1, None)


def test_a_tracked_phrase_that_nobody_says_has_no_episode():
    assert courses([snapshot(5, a=0), snapshot(10, a=0)]) == []


@pytest.mark.parametrize(("members", "known"), [(0, 5), (5, 5), (3, 7), (590, 1000)])
def test_intervals_are_wilsons(members, known):
    expected = binomtest(members, known).proportion_ci(method="wilson")
    assert wilson(members / known, known) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize(
    ("every", "gap", "episodes"), [(60, 15, 1), (60, 16, 2), (3600, 180, 1), (3600, 181, 2)]
)
def test_a_break_is_over_fifteen_minutes_and_three_intervals(every, gap, episodes):
    assert len(courses([snapshot(5, a=10), snapshot(5 + gap, a=10)], every)) == episodes
