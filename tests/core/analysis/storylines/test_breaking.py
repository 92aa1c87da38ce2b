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
    groups,
    in_order,
    post,
    reposts,
    rows,
    story,
)
from trendtop.core import Engine, Settings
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


QUAKE = "strong shaking felt across town buildings swayed lights flickered"


def test_a_story_with_no_tag_or_name_breaks_under_its_words():
    parts = chatter(), story("#old", JAM), story("earthquake", QUAKE, 30, LATELY)
    engine = engine_of(*parts)
    snapshot = engine.snapshot()
    first, second = snapshot.storylines
    assert (first.topics[0], first.breaking, first.authors, second.title) == ("earthquake", True, 30, "#old")
    assert [topic.topic for topic in snapshot.topics] == ["#old"]
    assert engine.detail("earthquake").topic.authors == 30
    assert not breaking(*parts, mute=("earthquake", *QUAKE.split()))


def test_a_word_rises_and_goes_whenever_snapshots_are_taken():
    posts = in_order(chatter(), story("earthquake", QUAKE, 30, END - 1200, END - 1000))
    engine, seen = Engine(Settings(top=0)), []
    for at in range(0, len(posts), 200):
        engine.feed(posts[at : at + 200])
        seen.append([row.topics for row in engine.snapshot().storylines])
        assert seen[-1] == [row.topics for row in rows(posts[: at + 200])]
    assert any(seen)
    assert not seen[-1]
    assert engine.detail("earthquake") is None


def test_a_language_that_wakes_has_no_rising_words():
    fields = {"start": LATELY, "language": "pt"}
    assert not rows(chatter(), story("trabalho", "cedo hoje acordar semana sono aula", 60, **fields))


def test_words_beside_a_name_are_no_further_story():
    assert groups(chatter(), story("#new", QUAKE, 30, LATELY)) == [["#new"]]


def crowded(texts):
    """A stream so busy that a few dozen people are no crowd."""
    late = [post(time, text) for time, text in zip(evenly(len(texts), LATELY, END), texts, strict=True)]
    return chatter(6000, START, LATELY - 10), chatter(2500, LATELY), late


@pytest.mark.parametrize(
    ("template", "people", "breaks"),
    [
        ("A barge struck the pier and closed #new to traffic near a{0}x", 15, True),
        ("I know what a barge and a pier are, and #new too, from my a{0}x", 15, False),
        ("Did anyone else feel that in #new, a{0}x?", 40, True),
        ("The a{0}x b{0}x of c{0}x d{0}x e{0}x at f{0}x #new", 15, False),
        ("Station a{0}x #new wind {0} gust 1{0} rain 0.{0} pressure 10{0}", 60, False),
    ],
    ids=["reports", "remarks", "a crowd's remarks", "unrelated texts", "readings"],
)
def test_a_small_story_needs_reports_and_instruments_never_break(template, people, breaks):
    assert bool(breaking(*crowded([template.format(n) for n in range(people)]))) == breaks


@pytest.mark.parametrize(("writers", "breaks"), [(1, False), (12, True)])
def test_one_account_does_not_make_a_steady_topic_break(writers, breaks):
    originals = [
        post(LATELY, each.text, f"desk{n % writers}") for n, each in enumerate(story("#old", JAM, 12, LATELY))
    ]
    shared = [reposts(original, 25, LATELY) for original in originals]
    assert bool(breaking(chatter(30_000), story("#old", JAM, 400), *shared)) == breaks


@pytest.mark.parametrize("everyday", ["#past #one #two", "unfocused"])
def test_an_event_outranks_a_larger_pile_of_tags_or_everyday_subject(everyday):
    if everyday == "unfocused":
        larger = [post(each.time, f"{each.text} #past") for each in chatter(80, START + 1)]
    else:
        larger = story(everyday, JAM, 80)
    assert rows(chatter(), larger, story("#event", BRIDGE, 40))[0].title == "#event"
