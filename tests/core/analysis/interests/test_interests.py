import random
import threading
import time

import msgspec
import numpy as np
import pytest

from benchmarks.interests import TIES, crowd
from tests.core.analysis.interests.circles import (
    PEOPLE,
    START,
    TAGS,
    fed,
    group_names,
    interests_of,
    member,
    network,
    saying,
)
from trendtop.core import Account, Engine, Follow, Like, Post, Settings
from trendtop.core.analysis.interests import tracker
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.unresolved import Withheld
from trendtop.core.model.decency import is_adult_tag, is_unfit_name
from trendtop.core.model.events import AccountGone
from trendtop.core.story import tell

NAMES = ["#Patchwork & #QuiltGuild", "game development", "photography"]


def plain(names):
    return [" & ".join(sorted(name.split(" & "))) for name in names]


def test_circles_become_named_groups_and_a_topics_community():
    engine = fed(network() + saying("#news", [member("c", n) for n in range(40)]))
    assert plain(group_names(engine)) == NAMES
    assert engine.snapshot().window.coverage["interest"] > 0.95
    assert interests_of(engine, "#news") == [("game development",)]
    games = next(group for group in engine.interests() if group.path == ("game development",))
    assert games.accounts[0].handle == "c0.example"
    assert any("#news" in storyline.topic for storyline in games.storylines)


def test_follows_and_reposts_are_enough_without_likes():
    events = [Follow(e.liker, e.author) if isinstance(e, Like) else e for e in network()]
    assert plain(group_names(fed(events))) == NAMES


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize("newcomers", [False, True])
def test_a_crowd_tied_only_by_its_topic_gets_no_interest(tie, newcomers):
    people = [f"{'new' * newcomers}{circle}{n}" for circle in TAGS for n in range(1, 31)]
    engine = fed([*network(), *crowd("#flash", people, tie, START + 900, np.random.default_rng(0))])
    assert engine.detail("#flash").topic.authors == 90
    assert not interests_of(engine, "#flash")


def test_random_people_get_no_community():
    chance, everyone = random.Random(1), [member(circle, n) for circle in TAGS for n in range(PEOPLE)]
    topics = {f"#any{number}": chance.sample(everyone, chance.randint(12, 100)) for number in range(60)}
    engine = fed(network() + [post for tag, people in topics.items() for post in saying(tag, people)])
    assert sum(bool(interests_of(engine, tag)) for tag in topics) <= 1


def test_reach_is_in_order_and_points_at_no_post():
    late = saying("#news", [member("a", n) for n in range(20)], START + 1500)
    events = network() + saying("#news", [member("c", n) for n in range(8)] + [member("b", 1)]) + late
    reach = fed(events).detail("#news").reach
    assert [(each.path, each.authors) for each in reach] == [
        (("game development",), 8),
        (("photography",), 20),
    ]
    assert [each.since.timestamp() - START for each in reach] == [900, 1500]


@pytest.mark.parametrize("reason", ["sparse", "without", "withheld", "given"])
def test_interests_are_not_inferred(reason):
    events, settings = network(), {"without": ("interest",)} if reason == "without" else {}
    if reason == "sparse":
        events += [Post(f"x{n}", START + 900, Account(f"x{n}"), "hello") for n in range(3000)]
    elif reason == "withheld":
        events.insert(0, Withheld(("politics",)))
    elif reason == "given":
        events += saying("#own", [member("a", n) for n in range(20)], attributes={"interest": "chess"})
    engine = fed(events, **settings)
    assert [group.path for group in engine.groups() if group.attribute == "interest"] == [("chess",)] * (
        reason == "given"
    )


def test_the_result_does_not_depend_on_batches_or_on_earlier_snapshots():
    events, piecemeal = network(), Engine(Settings(top=0, window=700))
    for start in range(0, len(events), 777):
        piecemeal.feed(events[start : start + 777])
        piecemeal.snapshot()
    whole = fed(events, window=700)
    assert piecemeal.snapshot().topics == whole.snapshot().topics and whole.interests()
    assert group_names(piecemeal) == group_names(whole)


def settle(engine):
    while not (engine.snapshot() and engine.is_settled):
        time.sleep(0.01)


def test_in_the_background_a_snapshot_never_waits_and_the_end_is_exact(monkeypatch):
    events, may_end, find = network(posts=2500), threading.Event(), tracker.find_groups
    exact = fed(events).snapshot()
    monkeypatch.setattr(tracker, "find_groups", lambda *given: may_end.wait() and find(*given))
    engine = Engine(Settings(top=0), background=True)
    engine.feed(events)
    assert "interest" not in engine.snapshot().window.coverage
    may_end.set()
    engine.finish()
    settle(engine)
    assert engine.snapshot().topics == exact.topics and "interest" in exact.window.coverage


def test_a_group_keeps_its_name_from_tick_to_tick_and_a_filter_follows_a_new_one():
    engine = fed(network(), window=900)
    before, groups = group_names(engine), engine._slow.interests
    quilts = next(path for path in groups.paths if "#" in path[0])

    def tick(seed, tags):
        engine.feed(network(seed, tags=TAGS | {"b": tags}, start=START + 900 * seed))
        engine._flush()
        engine.window.evict()
        groups.apply(groups.prepare(groups.grouping)())

    tick(1, ("#Sewalong", "#Sewalong", *TAGS["b"]))
    assert sorted(path[0] for path in groups.paths) == before
    tick(2, ("#Weaving",))
    assert engine._attributes.interests.renamed == {quilts: ("#Weaving",)}


@pytest.mark.parametrize("adult", [False, True])
def test_adult_topics_and_groups_are_counted_and_listed_only_when_asked_for(adult):
    events = network(tags=TAGS | {"b": ("#nsfw", "#SpicyArtNSFW")})
    events += saying("#afterdark", [member("b", n) for n in range(30)])
    events += saying("#labelled", [Account(f"x{n}") for n in range(30)], adult=True)
    engine = fed(events, adult=adult)
    snapshot = engine.snapshot()
    listed = {name for each in snapshot.storylines for name in each.topics} | {
        t.topic for t in snapshot.topics
    }
    hidden = {"#nsfw", "#SpicyArtNSFW", "#afterdark", "#labelled"}
    assert listed & hidden == (hidden if adult else set()) and "#gamedev" in listed
    assert len(engine.interests()) == 2 + adult and snapshot.window.coverage["interest"] > 0.85
    assert (b"nsfw" in msgspec.json.encode([snapshot, engine.groups(), engine.interests()]).lower()) == adult
    assert b"unlisted" not in msgspec.json.encode(engine.detail("#afterdark").topic.makeup)
    assert bool(engine.detail("#nsfw").latest) == adult


def test_no_group_is_named_by_a_slur_and_a_smaller_language_names_one():
    engine = fed(network(tags=TAGS | {"b": ("#FuckTheRetards",), "c": ("",)}, language={"c": "pt"}))
    assert group_names(engine) == ["Portuguese-language", "photography"]


@pytest.mark.parametrize(
    "tag", ["#Scunthorpe", "#foodporn", "#Essex", "#cumbria", "#Gooner", "#XXXIX", "#analysis"]
)
def test_innocent_tags_are_neither_adult_nor_unfit(tag):
    assert not is_adult_tag(tag) and not is_unfit_name(tag)


def test_no_output_ties_an_account_to_its_group():
    engine = fed(network() + saying("#solo", [member("a", 3)] * 1 + [member("a", 4)]), min_authors=1)
    detail = engine.detail("#solo")
    assert b"photography" not in msgspec.json.encode(
        [detail.topic, detail.reach, detail.climb, detail.latest]
    )


@pytest.mark.parametrize(("language", "is_community"), [("en", False), ("fr", False), ("pt", True)])
def test_neither_english_nor_the_main_language_is_a_community(language, is_community):
    mix = ["fr"] * 9 + ["en"] * 3 + ["pt", "de"] * 3
    events = [
        Post(str(n), START, Account(f"u{n}"), f"some plain words {n}", language=mix[n % len(mix)])
        for n in range(900)
    ]
    events += saying("#word", [Account(f"w{n}") for n in range(60)], language=language)
    assert bool(fed(events).detail("#word").topic.communities) == is_community


@pytest.mark.parametrize("seed", range(5))
def test_the_window_holds_the_likes_that_a_plain_list_would(seed, monkeypatch):
    monkeypatch.setattr("trendtop.core.window.likes.MAX_LIKES", 90)
    chance, engine, held, posts = random.Random(seed), Engine(Settings(window=30)), [], 0
    for _ in range(600):
        who, name, draw = f"u{chance.randrange(6)}", str(chance.randrange(8)), chance.random()
        if draw < 0.2:
            event, posts = Post(f"p{posts}", START, Account("writer"), "x"), posts + 1
        elif draw < 0.85:
            event = Like(who, "p0", "writer", name)
            held.append({"post": posts, "who": who, "name": name, "stands": True})
        else:
            event = Like(who, id=name, undone=True) if draw < 0.99 else AccountGone(who)
            for like in held:
                like["stands"] &= not (like["who"] == who and (draw >= 0.99 or like["name"] == name))
        engine.feed([event])
        if chance.random() < 0.05:
            engine.population()
    engine.population()
    expected = [like["stands"] for like in held if like["post"] >= posts - 30][-90:]
    assert (engine.window.likes["key"] != 0).tolist() == expected


def test_a_topics_story_has_the_same_interest_and_authorities_as_the_window(monkeypatch):
    monkeypatch.setattr("trendtop.core.story.reduction.RECENT_POSTS", 100)
    events = network() + saying("#news", [member("c", n) for n in range(100)])
    events += [Like(f"fan{n}", "#news/c7", "c7", "1") for n in range(30)] + network(1, 100, start=START + 950)
    events += [Like("fan0", id="1", undone=True)]
    engine, pipeline = fed(events), Pipeline(Settings())
    batches = (pipeline.from_events(events[at : at + 200]) for at in range(0, len(events), 200))
    story, topic = tell("#news", batches, engine.settings, engine.reference), engine.detail("#news").topic
    assert story.communities[0].values == topic.communities[0].values == {"interest": [("game development",)]}
    assert (
        story.authorities[0].reason == topic.authorities[0].reason
        and "liked by 29" in topic.authorities[0].reason
    )


@pytest.mark.parametrize("turnover", [0, 0.4])
def test_a_brief_keeps_the_groups_until_enough_of_the_window_is_new(monkeypatch, turnover):
    monkeypatch.setattr(Engine, "_interest_turnover", turnover)
    engine, found = fed(network()), []
    size = engine.snapshot().window.posts
    for step in range(3):
        found.append(engine._slow.interests.grouping)
        engine.feed(saying(f"#new{step}", [Account(f"n{step}-{n}") for n in range(size // 4)]))
        assert plain(group_names(engine)) == NAMES
    assert (found[1] is found[0], found[2] is found[1]) == (bool(turnover), False)
