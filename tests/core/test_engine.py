"""Snapshots against from-scratch runs and brute-force counts, and what each setting does."""

import random
from collections import defaultdict
from datetime import timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.core.analysis.rings.scenes import Scene as RingScene
from tests.core.analysis.scenes import START, crowd, names, post, snapshot_of
from trendtop.core import Engine
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.attributes import BUILT_IN
from trendtop.core.model.events import Account, Delete, Post, Profile
from trendtop.core.model.posts import FindPosts
from trendtop.core.model.settings import Settings
from trendtop.core.runs.intervals import interval_snapshots, snapshots_between
from trendtop.core.window import sliding as window_module

PLACES = [
    ("CA", "Ontario", "Ottawa"),
    ("CA", "Ontario", "Toronto"),
    ("CA", "Quebec"),
    ("US", "Ohio"),
    ("FR",),
]


def random_stream(rng, count):
    events, originals = [], []
    for number in range(count):
        if originals and rng.random() < 0.06:
            events.append(Delete(rng.choice(originals).id))
        home = rng.randrange(len(PLACES))
        author = f"a{home}_{rng.randrange(30)}"
        given = {
            "location": PLACES[home],
            "plan": rng.choice("xy"),
            "sentiment": rng.choice(["positive", "negative"]),
        }
        given = {name: value for name, value in given.items() if rng.random() < 0.7}
        if originals and rng.random() < 0.35:
            events.append(post(number, author, repost_of=rng.choice(originals[-12:]), **given))
            continue
        topics = {
            rng.choice([f"#Home{home}", f"#home{home}", "#all", f"#any{rng.randrange(3)}"]) for _ in range(2)
        }
        text = f"note {number} {rng.choice(['', '@redsox', '@yankees', '@a0_1'])}"
        originals.append(post(number, author, *sorted(topics), text=text, **given))
        events.append(originals[-1])
    return events


def survivors(events, size):
    posts = [event for event in events if isinstance(event, Post)]
    held = (
        posts[-size:]
        if isinstance(size, int)
        else [p for p in posts if p.time > posts[-1].time - size.seconds]
    )
    present = {}
    for event in events[events.index(held[0]) :]:
        if isinstance(event, Post):
            present[event.id] = event
        else:
            present = {
                key: p for key, p in present.items() if event.id not in (key, p.repost_of and p.repost_of.id)
            }
    return list(present.values())


@settings(max_examples=25)
@given(
    st.integers(0, 10**6),
    st.sampled_from([150, 300, timedelta(seconds=250)]),
    st.sampled_from(["authors", "posts"]),
)
def test_any_history_gives_the_snapshot_of_a_fresh_engine(seed, size, count):
    rng = random.Random(seed)
    events = random_stream(rng, 600)
    options = Settings(window=size, min_authors=5, top=0, count=count)
    engine, enrich, at = Engine(options), Pipeline(options, remember=False).from_events, 0
    while at < len(events):
        step = rng.choice([1, 7, 40, 200])
        engine.add(enrich(events[at : at + step]))
        at += step
        if rng.random() < 0.4:
            engine.snapshot(authorities=False)

    remaining = survivors(events, size)
    actual, fresh = engine.snapshot(), snapshot_of(remaining, min_authors=5, top=0, count=count)
    assert (actual.window, actual.topics) == (fresh.window, fresh.topics)

    authors = defaultdict(set)
    for survivor in remaining:
        for topic in (survivor.repost_of or survivor).topics:
            authors[topic.lower()].add(survivor.author.id)
    listed = {topic.key: topic.authors for topic in actual.topics}
    merged = {alias.lower() for topic in actual.topics for alias in topic.aliases}
    assert listed == {key: len(them) for key, them in authors.items() if len(them) >= 5 and key not in merged}


def test_an_unchanged_topic_is_not_climbed_again():
    engine = Engine()
    engine.feed(crowd(300))
    engine.feed(post(300 + n, f"fan{n}", f"#t{n % 3}", city=f"c{n % 3}") for n in range(90))
    engine.snapshot()
    assert engine.finder.climbs == 3
    engine.feed([post(400, "stranger", city="c1"), post(401, "newcomer", "#t1", city="c1")])
    engine.snapshot()
    assert engine.finder.climbs == 4
    # A post on no topic that moves one of a topic's authors is a change too.
    engine.feed([post(402, "fan0", city="c9")])
    engine.snapshot()
    assert engine.finder.climbs == 5


@pytest.fixture(scope="module")
def scene():
    events = crowd(600, language="en")
    events += [post(600 + n, f"local{n}", "#local", city="c0", language="fr") for n in range(40)]
    events += [post(700 + n, f"crowd{n}", "#popular") for n in range(200)]
    events += [post(900 + n, f"player{n}", "#game", client="Coin Farm", city="c1") for n in range(60)]
    viral = post(1000, "star", "#one", "#two", "#three", text="look at this")
    events += [viral, *[post(1001 + n, f"fan{n}", repost_of=viral, city="c2") for n in range(50)]]
    return events


def test_community_ranking_demotes_one_post_and_one_app(scene):
    topics = snapshot_of(scene).topics
    assert (topics[0].topic, topics[2].topic) == ("#local", "#popular")
    assert topics[0].communities[0].values["city"] == [("c0",)]
    assert [topic.marks for topic in topics] == [[], ["one post"], [], ["one app"]]
    assert sorted([topics[1].topic, *topics[1].aliases]) == ["#one", "#three", "#two"]


def test_other_rankings(scene):
    assert names(snapshot_of(scene, rank="popularity"))[:2] == ["#popular", "#game"]
    assert names(snapshot_of(scene, rank="paper"))[-1] == "#popular"
    assert names(snapshot_of(scene, rank="rising"))[0] == "#game"


def test_a_small_topic_inside_a_large_one_keeps_its_row():
    events = [post(n, f"a{n}", "#large", *["#small"] * (n < 15)) for n in range(60)]
    assert sorted(names(snapshot_of(crowd(300, 100) + events))) == ["#large", "#small"]


def test_muting_pinning_tracking_and_groups(scene):
    assert "#local" not in names(snapshot_of(scene, mute=("LOCAL",)))
    pinned = snapshot_of(scene, top=1, pin=("#game",))
    assert [(topic.rank, topic.topic) for topic in pinned.topics] == [(1, "#local"), (4, "#game")]
    tracked = snapshot_of(scene, top=1, track=("Look At", "oil spill")).topics
    assert [(topic.topic, topic.authors) for topic in tracked[1:]] == [("Look At", 51), ("oil spill", 0)]
    french = snapshot_of(scene, group=("language", ("fr",))).topics
    assert [(topic.topic, topic.in_group) for topic in french] == [("#local", 40)]


def test_detail_search_and_muted_accounts(scene):
    engine = Engine()
    engine.feed(scene)
    assert names(engine.snapshot(search="LOC")) == ["#local"]
    assert engine.detail("nothing") is None
    detail = engine.detail("Two")
    assert (sum(detail.volume), detail.spread.drivers[0].handle) == (51, "star")
    engine.retune(Settings(mute_accounts=("@Star",)))
    assert b"star" not in msgspec.json.encode([engine.detail("two").spread, engine.snapshot().topics])
    with pytest.raises(SettingsError):
        engine.retune(Settings(window=5))


def test_an_entity_needs_three_texts():
    def about(name, texts):
        return [post(n, f"{name}{n}", text=f"we saw {name} at {'abc'[n % texts]}") for n in range(12)]

    assert names(snapshot_of(about("Zorblax", 3))) == ["Zorblax"]
    assert names(snapshot_of(about("Zorblax", 2))) == []


def test_values_leave_with_their_posts():
    engine = Engine(Settings(window=2))
    engine.feed([post(0, "ana", plan="pro"), post(1, "ana")])
    assert engine.snapshot().window.coverage["plan"] == 1
    engine.feed([post(2, "ana")])
    assert "plan" not in engine.snapshot().window.coverage


def test_a_later_profile_names_and_locates_an_author():
    engine = Engine(Settings(window=3))
    engine.feed([Post("1", START, Account("did:x"), "#tag")])
    engine.feed([Profile(Account("did:x", "ana.example", location="Ottawa, Ontario"))])
    assert engine.detail("#tag").latest[0].handle == "ana.example"
    assert engine.detail("#tag").places[0].path == ("CA", "Ontario", "Ottawa")
    engine.feed([post(n, "bo") for n in range(2, 8)])
    engine.snapshot()
    assert not engine.window.profiles


def test_values_that_left_are_forgotten(monkeypatch, scene):
    monkeypatch.setattr(window_module, "MAX_SPARE_VALUES", 50)
    churn = [post(n, f"early{n}", time=0, city=f"gone{n}") for n in range(2000, 4000)]
    engine = Engine(Settings(window=len(scene)))
    for at in range(0, len(churn) + len(scene), 500):
        engine.feed((churn + scene)[at : at + 500])
        engine.snapshot(authorities=False)
    assert len(engine.window.hierarchies["city"]) < len(churn)
    assert engine.snapshot().topics == snapshot_of(scene).topics


def test_more_than_256_attributes_are_refused():
    events = [post(n, "ana", **{f"name{n}": "x"}) for n in range(257)]
    assert len(snapshot_of(events[:256], without=BUILT_IN).window.coverage) == 256
    with pytest.raises(TrendtopError, match="different attributes"):
        snapshot_of(events, without=BUILT_IN)


@pytest.mark.parametrize(("length", "shown"), [(1000, 1000), (1001, 1000)])
def test_1000_characters_of_a_text_are_kept(length, shown):
    engine = Engine()
    engine.feed([post(0, "ana", "#long", text="x" * length)])
    assert len(engine.detail("#long").latest[0].text) == shown


@pytest.mark.parametrize("step", [1, 4, 100])
def test_intervals_skip_gaps_and_hold_their_own_posts(step):
    options = Settings(window=timedelta(seconds=300))
    # START is a multiple of 300.
    events = [post(n, f"a{n}", time=time) for n, time in enumerate([0, 10, 299, 300, 301, 9000, 9299, 9300])]
    batches = [
        Pipeline(options, remember=False).from_events(events[at : at + step])
        for at in range(0, len(events), step)
    ]
    found = [
        (s.time.timestamp() - START, s.window.posts)
        for s in interval_snapshots(Engine(options), batches, 300)
    ]
    assert found == [(300, 3), (600, 2), (9300, 2), (9600, 2)]
    part = snapshots_between(Engine(options), batches, 300, START, START + 300, START + 9300)
    assert [(s.time.timestamp() - START, s.window.posts) for s in part] == found[1:3]


@pytest.mark.parametrize("count", ["authors", "posts"])
def test_a_private_attribute_never_describes_one_account(count):
    events = crowd(300, gender="male") + [post(300 + n, "ana", "#mine", gender="female") for n in range(40)]
    events += [post(400 + n, f"other{n}", "#mine") for n in range(12)]
    snapshot = snapshot_of(events, count=count)
    assert names(snapshot) == ["#mine"]
    assert b"female" not in msgspec.json.encode(snapshot)
    assert not snapshot_of(events, count=count, group=("gender", ("female",))).topics


def test_a_ring_on_an_ordinary_client_and_empty_accounts_are_marked():
    events = [post(n, f"a{n}", client="Twitter for iPhone", city=f"c{n % 20}") for n in range(400)]
    events += [post(400 + n, f"ring{n}", "#ring", client="TweetDeck") for n in range(30)]
    for n in range(30):
        events.append(post(500 + n, f"egg{n}", "#eggs", client="Twitter for iPhone", city="c1"))
        events[-1].author.followers = 0
    marks = {topic.topic: (topic.marks, topic.score) for topic in snapshot_of(events).topics}
    assert marks == {"#ring": (["ring"], 0), "#eggs": (["empty accounts"], 0)}


def test_compared_rankings_carry_each_topics_community(scene):
    engine = Engine()
    engine.feed(scene)
    listed = {t.topic: t.communities[0].values if t.communities else {} for t in engine.snapshot().topics}
    assert {line.topic: line.community for line in engine.compared("popularity", 9)} == listed


def test_an_accounts_posts_include_those_seen_only_in_reposts():
    seen, unseen = post(0, "ana", "#a"), post(1, "ana", "#b")
    engine = Engine()
    engine.feed([seen, *[post(2 + n, f"fan{n}", repost_of=[seen, unseen][n % 2]) for n in range(4)]])
    # The first topic asked about and the later ones are counted in different ways.
    for name in ("#a", "#b"):
        topic = engine.topic_posts(name)
        assert topic.window_posts(topic.posts["origin_author"][-1:]).tolist() == [2]


def test_a_search_leaves_out_a_muted_rings_posts():
    ringed = RingScene()
    ringed.paste(ringed.accounts("ring", 60), 3, " #bridge")
    for person in ringed.accounts("person", 20):
        ringed.post(person, f"{ringed.text()} #bridge")
    engine = ringed.engine()
    assert engine.find_posts("#bridge").total == 200
    engine.retune(engine.settings.changed(mute=(engine.rings()[0].id,)))
    assert engine.find_posts("#bridge").total == engine.find_posts(FindPosts(within="#bridge")).total == 20
