import random

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from tests.core.analysis.storylines.scenes import (
    BRIDGE,
    END,
    JAM,
    START,
    STORM,
    chatter,
    engine_of,
    in_order,
    post,
    rows,
    story,
)
from trendtop.core import Delete, Engine, Settings
from trendtop.core.analysis.storylines import audiences
from trendtop.core.analysis.storylines.identity import Identities
from trendtop.core.analysis.storylines.words import PostWords
from trendtop.core.common.text import fold
from trendtop.core.model.snapshot import storyline_key


@pytest.fixture(scope="module")
def scene():
    crowd = [
        post(each.time, each.text, attributes={"city": f"c{n % 20}"}) for n, each in enumerate(chatter())
    ]
    local = {"attributes": {"city": "c1", "sentiment": "negative"}}
    return in_order(
        crowd,
        story("#kestrel", BRIDGE, 60, **local),
        story("#ferry", BRIDGE, 30, **local),
        story("#kestrel #ferry", BRIDGE, 10, **local),
        story("#inkjam #pixels", JAM, 50),
        story("#gale9", STORM, 20),
    )


def titles(*parts, **settings):
    return [row.title for row in rows(*parts, **settings)]


def test_every_listed_topic_is_in_exactly_one_storyline(scene):
    snapshot = engine_of(scene, track=("oil spill", "sandbags")).snapshot()
    names = [name for topic in snapshot.topics for name in [topic.topic, *topic.aliases]]
    assert sorted(name for row in snapshot.storylines for name in row.topics) == sorted(names)
    assert [row.rank for row in snapshot.storylines] == [1, 2, 3, 4]
    assert len({row.id for row in snapshot.storylines}) == 4


@pytest.mark.parametrize("count", ["authors", "posts"])
def test_a_storyline_is_analysed_as_one_topic_with_its_posts_would_be(scene, count):
    row = rows(scene, count=count)[0]
    as_one = [
        replace(each, topics=["#one"]) if "#kestrel" in each.text or "#ferry" in each.text else each
        for each in scene
    ]
    topic = engine_of(as_one, count=count).detail("#one").topic
    assert (row.title, row.authors, row.posts) == ("#kestrel, #ferry", 100, 100)
    assert (
        [(each.values, each.support, each.rp) for each in row.communities]
        == [(each.values, each.support, each.rp) for each in topic.communities]
        != []
    )
    assert (row.makeup, row.trend, row.authorities) == (topic.makeup, topic.trend, topic.authorities)


def test_top_search_mutes_pins_tracking_and_groups(scene):
    assert titles(scene, top=1) == ["#kestrel, #ferry"]
    assert [row.rank for row in engine_of(scene).snapshot(search="GALE").storylines] == [3]
    muted = rows(scene, mute=("kestrel",))[0]
    assert (muted.topics, muted.authors, muted.id) == (["#ferry"], 40, rows(scene)[0].id)
    assert titles(scene, top=1, pin=("gale9",))[1:] == ["#gale9"]
    assert titles(scene, top=1, pin=(storyline_key(rows(scene)[2].id),))[1:] == ["#gale9"]
    assert titles(scene, top=1, track=("sandbags", "oil spill"))[1:] == ["sandbags, #gale9", "oil spill"]
    assert titles(scene, group=("city", ("c1",))) == ["#kestrel, #ferry"]
    assert titles(scene, mute=("kestrel", "ferry", "inkjam", "pixels", "gale9")) == []


def test_a_row_does_not_depend_on_how_many_are_listed(scene, monkeypatch):
    monkeypatch.setattr(audiences, "BLOCK_STARTS", (0, 1))
    events = in_order(scene, story("#gale8", STORM, 20))
    assert rows(events, top=1) == rows(events)[:1]
    assert [row.authors for row in rows(events)] == [100, 50, 40]


def test_authorities_are_left_out_on_request(scene):
    engine = engine_of(scene)
    assert all(row.authorities or row.authority_note for row in engine.snapshot().storylines)
    assert not any(
        row.authorities or row.authority_note for row in engine.snapshot(authorities=False).storylines
    )


def test_the_detail_of_a_storyline(scene):
    engine = engine_of(scene, top=1)
    row = engine.snapshot().storylines[0]
    detail = engine.detail(key := storyline_key(row.id))
    assert key != fold(key)
    assert (detail.topic.topic, detail.topic.key, detail.storyline) == (row.title, key, row)
    assert [(member.topic, member.authors) for member in detail.members] == [("#kestrel", 70), ("#ferry", 40)]
    assert detail.sentiment == {"negative": detail.volume}
    assert sum(detail.volume) == 100
    assert detail.phrases
    assert all(set(phrase.text.split()) & set(BRIDGE.split()) for phrase in detail.phrases)
    times = [headline.time for headline in detail.headlines]
    assert times == sorted(set(times))
    assert len(times) == 6
    assert engine.detail(storyline_key("gone")) is None


def test_a_detail_shows_nothing_of_hidden_posts():
    engine = engine_of(chatter(), story("#kestrel", BRIDGE), story("#kestrel", JAM, hidden=True))
    shown = msgspec.json.encode(engine.detail(storyline_key(engine.snapshot().storylines[0].id))).decode()
    assert "barge" in shown
    assert not any(word in shown for word in ("sprites", "palette", "midnight"))


def test_windows_with_no_topics_or_no_words():
    assert Engine().snapshot().storylines == rows(chatter(20)) == []
    engine = engine_of([post(START, "", topics=["order"]) for _ in range(12)])
    (row,) = engine.snapshot().storylines
    assert (row.title, row.headline, engine.detail(storyline_key(row.id)).phrases) == ("order", None, [])


@pytest.mark.parametrize("seed", range(4))
def test_only_ids_times_and_headlines_depend_on_earlier_refreshes(scene, seed):
    rng, engine = random.Random(seed), Engine(Settings(window=2500, top=0))
    events = in_order(scene, story("#new", "comet tail sky bright dawn orbit", 25, END - 170))
    deleted = {each.id for each in rng.sample(events, 100)}
    for start in range(0, len(events), 450):
        engine.feed(events[start : start + 450])
        engine.snapshot(authorities=False)
    engine.feed(map(Delete, deleted))
    fresh = rows([each for each in events[-2500:] if each.id not in deleted])

    def settled(storylines):
        return [replace(row, id="", since=None, headline=None) for row in storylines]

    assert settled(engine.snapshot().storylines) == settled(fresh)
    assert fresh[0].breaking


def test_remembered_words_survive_being_pruned(scene):
    engine = engine_of(scene)
    reader, everything = PostWords(engine.window), np.arange(len(scene))
    reader.start_refresh()
    expected = reader.of(everything[::50])
    reader.of(everything)
    for _ in range(3):
        reader.start_refresh()
        assert all(map(np.array_equal, reader.of(everything[::50]), expected))


def test_an_id_lasts_when_another_name_takes_the_lead():
    engine = engine_of(chatter(), story("#kestrel", BRIDGE, 20, END - 170))
    (before,) = engine.snapshot().storylines
    engine.feed(story("#ferry", BRIDGE, 60, END, END + 100))
    (after,) = engine.snapshot().storylines
    assert (after.title, after.id, after.since) == ("#ferry, #kestrel", before.id, before.since)


def test_the_larger_part_keeps_the_id_in_a_merge_or_a_split():
    identities, keys = Identities(), [11, 22, 33]

    def ids(groups, authors=(30, 20, 10)):
        return [each.id for each in identities.assign(groups, keys, list(authors))]

    large, small = ids([[0], [1, 2]], (40, 20, 10))
    assert ids([[0, 1, 2]], (40, 20, 10)) == [large] == [identities.successor(small)]
    kept, parted = ids([[1, 2], [0]], (10, 20, 10))
    assert kept == large != parted
    assert identities.successor("unknown") == "unknown"


def test_a_storyline_can_be_muted_by_its_key(scene):
    engine = engine_of(scene)
    first, *rest = engine.snapshot().storylines
    assert engine.any_risen(first.rise)
    assert engine.any_risen(1000) == any(row.breaking for row in [first, *rest])
    muted = engine.settings.changed(mute=(storyline_key(first.id),))
    assert [row.id for row in engine.view(muted).snapshot().storylines] == [row.id for row in rest]
    assert engine.snapshot().storylines == [first, *rest]
    engine.retune(muted)
    assert [row.id for row in engine.snapshot().storylines] == [row.id for row in rest]


def test_an_id_lasts_when_its_only_topic_becomes_an_alias():
    texts = [each.text for each in story("#ferry Kestrel Bridge", BRIDGE, 44)]
    engine = engine_of(chatter(), [post(END, texts[n % 2]) for n in range(40)])
    (before,) = engine.snapshot().storylines
    engine.feed(post(END, text.replace("#ferry", "")) for text in texts[2:6])
    (after,) = engine.snapshot().storylines
    assert (before.topics, after.topics, after.id) == (["#ferry"], ["Kestrel Bridge", "#ferry"], before.id)


@pytest.mark.parametrize(("older", "keeps"), [(60, True), (600, False)])
def test_a_breaking_storyline_keeps_its_id_unless_it_merges_into_a_far_larger_one(older, keeps):
    identities, keys, authors = Identities(), [1, 2], [older, 40]
    _, news = identities.assign([[0], [1]], keys, authors)
    news.breaking = True
    assert (identities.assign([[0, 1]], keys, authors)[0].id == news.id) == keeps
