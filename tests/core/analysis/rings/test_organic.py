"""A ring counts as one voice, and is named only as far as its accounts allow."""

import msgspec
import numpy as np
import pytest

from tests.core.analysis.rings.scenes import START, Scene, ids
from trendtop.core import Engine, Settings
from trendtop.core.analysis.membership import Membership
from trendtop.core.analysis.rings import FoundRings
from trendtop.core.common.hashing import key_of
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.events import AccountGone
from trendtop.core.story import tell
from trendtop.core.story.rings import InputRings


def joined_story(ring_size=60):
    """Forty people and an expert talk of #bridge. A ring pushes it late, with a tag of its own."""
    scene = Scene()
    people, expert = scene.accounts("witness", 40), scene.accounts("expert", 1)[0]
    for person in people:
        scene.post(person, f"{scene.text()} #bridge")
    report = scene.post(expert, f"{scene.text()} #bridge")
    scene.repost(people[:20], report)
    ring = scene.accounts("ring", ring_size)
    for text in (scene.text() for _ in range(3)):
        for account in ring:
            post = scene.post(account, f"{text} #bridge #buynow", at=3500, attributes={"plan": "free"})
    scene.repost(ring, report)
    scene.repost(people[20:30], post) if ring else None
    return scene, ring


def topics_of(engine):
    return {topic.topic: topic for topic in engine.snapshot(top=0).topics}


def test_a_story_that_a_ring_has_joined_keeps_its_figures_and_tells_the_share():
    scene, ring = joined_story()
    engine = scene.engine()
    bridge = topics_of(engine)["#bridge"]
    assert (bridge.authors, bridge.posts, bridge.ring_share) == (42, 311, round(60 / 101, 4))
    assert (bridge.marks, bridge.communities) == ([], []) and bridge.rise < 2
    assert [(each.handle[:6], each.caution) for each in bridge.authorities] == [
        ("expert", "many reposters are in a ring")
    ]
    storyline = next(each for each in engine.snapshot().storylines if "#bridge" in each.topics)
    assert storyline.authors == 42 and storyline.headline.author_id not in ids(ring)


def test_a_rings_own_topic_is_marked_and_comes_last():
    scene = Scene()
    scene.paste(scene.accounts("ring", 60), 3, " #buynow")
    for person in scene.accounts("person", 12):
        scene.post(person, f"{scene.text()} #small")
    topics = topics_of(scene.engine())
    assert [(name, topic.authors, topic.marks) for name, topic in topics.items()] == [
        ("#small", 12, []),
        ("#buynow", 1, ["ring"]),
    ]


@pytest.mark.parametrize("count", ["authors", "posts"])
def test_a_topics_story_agrees_with_the_list(count):
    scene, _ = joined_story()
    engine = scene.engine(count=count)
    story = tell(
        "#bridge", [Pipeline(Settings()).from_events(scene.events())], engine.settings, engine.reference
    )
    listed = topics_of(engine)["#bridge"]
    for field in ("authors", "posts", "ring_share", "marks", "authorities"):
        assert getattr(story, field) == getattr(listed, field)


def test_a_long_inputs_rings_are_found_in_every_stretch():
    scene = Scene()
    early, late = scene.accounts("early", 6), scene.accounts("late", 7)
    for accounts, at in ((early, 0), (late, 3600)):
        for text in (scene.text() for _ in range(3)):
            for account in accounts:
                scene.post(account, text, at)
    rings = InputRings(stretch=100)
    rings.add(Pipeline(Settings()).from_events(scene.events()))
    found = rings.finish()
    numbers = [{*found.of(np.array([key_of(one.id) for one in each], np.uint64))} for each in (early, late)]
    assert len(found.accounts) == 13 and all(len(each) == 1 for each in numbers) and numbers[0] != numbers[1]


def test_hidden_and_muted_accounts_are_counted_and_never_named():
    scene = Scene()
    ring = scene.accounts("shown", 6) + scene.accounts("shy", 3, hidden=True) + scene.accounts("loud", 1)
    scene.paste(ring, 3)
    for _ in range(3):
        scene.repost(ring, scene.post(scene.accounts("shy", 1, hidden=True)[0]))
    engine = scene.engine(mute_accounts=(ring[-1].handle,))
    detail = engine.ring(engine.rings()[0].id, posts=True)
    assert (detail.ring.accounts, len(detail.members), detail.unnamed, len(detail.posts)) == (10, 6, 4, 36)
    written = msgspec.json.encode([detail, engine.snapshot()])
    assert (
        b"shy" not in written and b"loud" not in written and b"bot" not in str(detail.ring.evidence).encode()
    )


def test_muting_a_ring_hides_it_and_its_own_topics_and_posts():
    scene = Scene()
    scene.paste(scene.accounts("ring", 60), 3, " #buynow #bridge")
    for person in scene.accounts("person", 20):
        scene.post(person, f"{scene.text()} #bridge")
    engine = scene.engine()
    assert any(post.handle.startswith("ring") for post in engine.detail("#bridge").latest)
    engine.retune(engine.settings.changed(mute=(engine.rings()[0].id,)))
    assert (engine.rings(), list(topics_of(engine))) == ([], ["#bridge"])
    assert not any(post.handle.startswith("ring") for post in engine.detail("#bridge").latest)


def test_a_running_engine_keeps_a_rings_id_as_its_accounts_change_and_ends_like_any_other():
    scene = Scene(0)
    texts = [scene.text() for _ in range(3)]
    for at, account in enumerate(scene.accounts("ring", 60)):
        for text in texts:
            scene.post(account, text, at)
    running, seen = Engine(Settings(window=45), background=True), set()
    for post in scene.events():
        running.feed([post])
        seen |= {ring.id for ring in running.rings()}
    assert len(seen) == 1
    running.finish()
    assert running.rings() == scene.engine(window=45).rings() != []
    assert running.ring(*seen).ring == running.rings()[0]


def test_the_two_parts_of_a_split_ring_have_different_ids():
    keys = np.arange(1, 11, dtype=np.uint64) << np.uint64(32)
    whole = FoundRings(Membership(keys, np.zeros(10, np.int64)), ids=["r0000000a"])
    parts = FoundRings(Membership(keys, np.array([0] * 6 + [1] * 4)), ids=["r00000001", "r0000000a"])
    first, second = parts.following(whole, keep_ids=True).ids
    assert first == "r0000000a" != second


def test_a_closed_account_is_not_named_while_the_last_result_stands():
    scene = Scene(2500)
    customer = scene.accounts("customer", 1)[0]
    scene.repost(scene.accounts("ring", 30, followers=0), scene.post(customer, at=0))
    engine = Engine(background=True)
    engine.feed(scene.events())
    engine.settle_rings()
    assert engine.rings()[0].amplified and engine.window.clock.now > START
    engine.feed([AccountGone(customer.id)])
    assert b"customer" not in msgspec.json.encode(engine.rings())
