"""A running console reuses authorities for a few refreshes, and never names one that has gone."""

import pytest

from tests.core.analysis.storylines.scenes import BRIDGE, END, chatter, in_order, reposts, story
from trendtop.core import Delete, Engine, Settings
from trendtop.core.analysis.storylines.thresholds import THRESHOLDS
from trendtop.core.model.snapshot import storyline_key


@pytest.fixture
def running():
    posts = story("#kestrel", BRIDGE, 200)
    engine = Engine(Settings(), background=True)
    engine.feed(in_order(chatter(500), posts, reposts(posts[0], 12), reposts(posts[1], 8)))
    return engine, posts


def reasons(engine):
    key = storyline_key(engine.snapshot(authorities=False).storylines[0].id)
    return {each.id: each.reason for each in engine.detail(key).storyline.authorities}


def test_authorities_lag_by_a_few_refreshes_at_most(running):
    engine, posts = running
    before = reasons(engine)
    engine.feed(reposts(posts[0], 1, END, END))
    assert reasons(engine) == before
    for _ in range(THRESHOLDS.max_carried_refreshes):
        engine.advance(END)
        after = reasons(engine)
    assert after[posts[0].author.id].startswith("13 reposters")


def test_many_new_posts_or_the_end_of_the_input_renew_them(running):
    engine, posts = running
    reasons(engine)
    engine.feed(reposts(posts[0], 20, END, END))
    assert reasons(engine)[posts[0].author.id].startswith("32 reposters")
    engine.feed(reposts(posts[0], 1, END, END))
    engine.finish()
    assert reasons(engine)[posts[0].author.id].startswith("33 reposters")


def test_an_authority_goes_at_once_when_muted_or_deleted(running):
    engine, posts = running
    first, second = (post.author.id for post in posts[:2])
    assert set(reasons(engine)) == {first, second}
    engine.feed([Delete(posts[1].id)])
    assert set(reasons(engine)) == {first}
    engine.retune(Settings(mute_accounts=(first,)))
    assert not reasons(engine)
