from datetime import UTC, datetime, timedelta

import pytest
from scipy.stats import binomtest

from trendtop.core.common.statistics import wilson
from trendtop.core.history.episodes import Episodes
from trendtop.core.model.snapshot import (
    HeadlinePost,
    InputCounts,
    Snapshot,
    Storyline,
    Topic,
    TopicSummary,
    WindowSummary,
)


def episodes_of(snapshots, every=None):
    episodes = Episodes(every)
    for each in snapshots:
        episodes.add(each)
    return episodes.finish()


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


def storyline(rank, topics, authors, text="", *, link="", **fields):
    headline = HeadlinePost(text=text, handle="citydesk", link=link, time=at(0)) if text else None
    fields = {"id": topics[0], "title": topics[0], "since": at(0)} | fields
    return Storyline(rank=rank, topics=topics, authors=authors, posts=authors, headline=headline, **fields)


def told(*intervals):
    """Make a snapshot for each list of (names, authors, headline). Ids are reused, as by new engines."""
    snapshots = [snapshot(5 * number) for number in range(1, len(intervals) + 1)]
    for each, rows in zip(snapshots, intervals, strict=True):
        each.storylines = [
            storyline(rank, names.split(), *rest, id=f"id{rank}")
            for rank, (names, *rest) in enumerate(rows, 1)
        ]
    return snapshots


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
        each.largest = [TopicSummary(topic="news", key="news", authors=size, rise=1)]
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


def test_a_storyline_is_one_episode_as_its_names_and_id_change_with_the_headline_at_its_peak():
    snapshots = told(
        [("jam", 30), ("Bridge barge", 20, "A barge is adrift")],
        [("#Kestrel bridge BARGE", 90, "The bridge is closed"), ("jam", 30)],
        [("jam", 30)],
        [("jam", 30), ("#kestrel inquiry", 40, "An inquiry opens")],
    )
    snapshots[0].storylines[1].breaking = True
    assert courses(snapshots) == [("#Kestrel", at(0), at(5), at(19), 90), ("jam", at(0), at(0), at(19), 30)]
    bridge = episodes_of(snapshots, 300)[0]
    assert (bridge.headline.text, bridge.breaking, bridge.best_rank) == ("The bridge is closed", True, 1)


def test_neither_a_shared_tag_nor_a_reused_id_joins_two_stories():
    snapshots = told([("fire smoke #news", 50)], [("jam", 5), ("flood rain #news", 60)], [("comet", 9)])
    assert [course[0] for course in courses(snapshots)] == ["fire", "flood", "jam", "comet"]


def test_a_story_that_is_listed_in_pieces_at_first_and_now_and_then_is_one_episode():
    pieces, whole = [("barge", 15), ("bridge", 80)], [("bridge barge", 99)]
    assert courses(told(pieces, whole, pieces, whole)) == [("bridge", at(0), at(5), at(19), 99)]


def test_lasting_stories_keep_their_own_episodes_through_a_brief_merge():
    apart, merged = [("barge", 15), ("bridge", 80)], [("bridge barge", 99)]
    assert courses(told(*[apart] * 4, merged, apart)) == [
        ("bridge", at(0), at(20), at(29), 99),
        ("barge", at(0), at(0), at(29), 15),
    ]


def test_a_piece_keeps_its_own_episode_if_it_lasts_or_breaks():
    apart, merged = [("bridge", 80), ("barge", 15)], [("bridge barge", 99)]
    lasting, breaking = told(merged, apart, apart, apart, merged), told(merged, apart, merged)
    breaking[1].storylines[1].breaking = True
    for snapshots in (lasting, breaking):
        assert [course[:2] for course in courses(snapshots)] == [("bridge", at(0)), ("barge", at(5))]


def test_a_large_storyline_that_drops_below_the_list_is_still_one_episode():
    snapshots = told([("bridge barge tug", 80, "The bridge is closed")], [("jam", 9)])
    names = ("bridge", "barge", "tug")
    snapshots[1].largest = [TopicSummary(topic=name, key=name, authors=90, rise=1) for name in names]
    bridge, jam = episodes_of(snapshots, 300)
    assert (bridge.end, bridge.authors, bridge.headline.text) == (at(9), 90, "The bridge is closed")
    assert jam.topic == "jam"
