import pytest

from tests.core.analysis.storylines.scenes import (
    BRIDGE,
    DAY,
    END,
    HOUR,
    JAM,
    START,
    STORM,
    breaking,
    chatter,
    engine_of,
    evenly,
    post,
    reposts,
    rows,
    story,
)
from trendtop.core.analysis import candidates
from trendtop.core.model.snapshot import storyline_key

LATELY = END - 170


def test_a_new_story_breaks_and_comes_first():
    first, second = rows(chatter(), story("#old", JAM, 300), story("#new", BRIDGE, 20, LATELY))
    assert (first.title, first.breaking, first.recent_authors, second.breaking) == ("#new", True, 20, False)
    assert first.rise > 10 > 2 > second.rise
    assert LATELY <= first.since.timestamp() <= LATELY + 20


@pytest.mark.parametrize(("people", "breaks"), [(7, False), (8, True)])
def test_a_few_people_are_not_news(people, breaks):
    assert bool(breaking(chatter(), story("#new", BRIDGE, people, LATELY), min_authors=3)) == breaks


@pytest.mark.parametrize(("people", "breaks"), [(8, False), (10, True)])
def test_a_large_stream_asks_for_more_people(people, breaks):
    stream = chatter(30_000, START, LATELY - 10) + chatter(12_500, LATELY)
    assert bool(breaking(stream, story("#new", BRIDGE, people, LATELY))) == breaks


@pytest.mark.parametrize(("more", "breaks"), [(60, False), (110, True)])
def test_a_large_story_must_have_four_times_its_share(more, breaks):
    assert (
        bool(breaking(chatter(10_000), story("#old", JAM, 500), story("#old", JAM, more, LATELY))) == breaks
    )


@pytest.mark.parametrize(("earlier", "breaks"), [(200, False), (3000, True)])
def test_little_history_asks_for_more(earlier, breaks):
    stream = chatter(earlier, START, LATELY - 10) + chatter(150, LATELY)
    assert bool(breaking(stream, story("#new", BRIDGE, 10, LATELY))) == breaks


def test_a_busier_stream_lifts_nothing():
    assert not breaking(
        chatter(), story("#old", JAM, 100), chatter(3000, LATELY), story("#old", JAM, 100, LATELY)
    )


def test_the_end_of_an_outage_lifts_nothing():
    before = {"start": START, "end": START + 600}
    assert not breaking(
        chatter(**before),
        story("#old", JAM, 90, **before),
        chatter(900, LATELY),
        story("#old", JAM, 27, LATELY),
    )


def test_regulars_are_not_a_rise():
    regulars = [
        post(time, f"#club w{n}", f"regular{n % 30}") for n, time in enumerate(evenly(900, START, END))
    ]
    (row,) = rows(chatter(), regulars)
    assert not row.breaking
    assert row.rise == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(("minutes", "breaks"), [(10, True), (50, False)])
def test_a_story_that_goes_on_stops_breaking(minutes, breaks):
    start = END - 60 * minutes
    assert (
        bool(breaking(chatter(9000, START - 9 * HOUR), story("#new", BRIDGE, 5 * minutes, start))) == breaks
    )


def test_a_burst_that_has_died_down_is_not_breaking():
    assert not breaking(chatter(), story("#new", BRIDGE, 60, END - 600, END - 400))


@pytest.mark.parametrize(("texts", "breaks"), [(2, False), (3, True)])
def test_one_or_two_popular_posts_are_not_a_story(texts, breaks):
    shared = [reposts(original, 25, LATELY) for original in story("#new", BRIDGE, texts, LATELY)]
    assert bool(breaking(chatter(), *shared)) == breaks


@pytest.mark.parametrize(("others", "breaks"), [(120, False), (50, True)])
def test_one_post_breaks_if_it_fills_the_stream(others, breaks):
    (original,) = story("#new", BRIDGE, 1, LATELY)
    stream = chatter(3000, START - DAY, END - DAY) + chatter(others, LATELY)
    assert bool(breaking(stream, reposts(original, 90, LATELY))) == breaks


def test_pasted_texts_and_answers_to_one_post_are_few_voices():
    pasted = [post(time, f"#new text w{n % 4}") for n, time in enumerate(evenly(60, LATELY, END))]
    assert not breaking(chatter(), pasted)
    assert not breaking(chatter(), story("#new", BRIDGE, 30, LATELY, reply_to=post(START, "Who knows?")))


@pytest.mark.parametrize(
    "fields", [{"name": "#BREAKING"}, {"name": "#new nsfw"}, {"name": "#new", "client": "IFTTT"}]
)
def test_labels_pornography_and_apps_never_break(fields):
    found = rows(chatter(), story("#old", JAM), story(words=BRIDGE, start=LATELY, **fields))
    assert [row.breaking for row in found] == [False, False]
    assert found[0].title == "#old"


def test_a_window_of_two_minutes_has_shorter_spans():
    assert breaking(chatter(3000, END - 120), story("#new", BRIDGE, 20, END - 20)) == ["#new"]


def test_a_story_breaks_below_the_floor_of_a_full_window(monkeypatch):
    monkeypatch.setitem(vars(candidates.THRESHOLDS), "window_posts_per_author", 60)
    parts = chatter(), story("#old", JAM, 99), story("#small", STORM, 30), story("#new", BRIDGE, 20, LATELY)
    engine = engine_of(*parts)
    snapshot = engine.snapshot()
    assert [topic.topic for topic in snapshot.topics] == ["#old"]
    assert [(row.title, row.breaking) for row in snapshot.storylines] == [("#new", True), ("#old", False)]
    (member,) = engine.detail(storyline_key(snapshot.storylines[0].id)).members
    assert (member.rank, member.authors) == (0, 20)
    assert not breaking(*parts, mute=("new",))
    assert not breaking(*parts, min_authors=50)


def test_the_present_outweighs_the_past_and_a_community_outweighs_size():
    parts = story("#past", JAM, 90, START, START + 600), story("#present", STORM, 40, START + 1200)
    assert [row.title for row in rows(chatter(), *parts)] == ["#present", "#past"]
    crowd = [
        post(each.time, each.text, attributes={"city": f"c{n % 20}"}) for n, each in enumerate(chatter())
    ]
    local = story("#local", STORM, 40, attributes={"city": "c1"})
    assert [row.title for row in rows(crowd, story("#large", JAM, 80), local)] == ["#local", "#large"]


def test_a_story_that_ended_weeks_ago_follows_even_one_post():
    later = {"start": START + 60 * DAY, "end": END + 60 * DAY}
    one_post = reposts(post(later["start"], f"#now {STORM}"), 12, **later)
    found = rows(chatter(), story("#then", JAM, 300), chatter(**later), one_post)
    assert [(row.title, row.marks) for row in found] == [("#now", ["one post"]), ("#then", [])]
