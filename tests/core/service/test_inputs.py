"""What each kind of source adds to a frame, or takes out of it."""

import json
from contextlib import closing

from tests.core.service.test_session import after
from tests.tui.console.fakes import NOON, story_frame
from trendtop.core.history.removals import on_show
from trendtop.core.live.feed import Feed
from trendtop.core.live.services import Bluesky, LiveSource
from trendtop.core.model.messages import Chapter, Pause
from trendtop.core.model.settings import Settings
from trendtop.core.service.inputs import DemoInput, LiveInput
from trendtop.core.service.runner import Runner
from trendtop.core.service.sources import Demo
from trendtop.fixtures.loopback.bluesky import JetstreamServer


def reviewed(source, frame):
    opened = (
        DemoInput(source, Settings(), True) if isinstance(source, Demo) else LiveInput(source, Settings())
    )
    with closing(opened):
        return opened.review(frame)


def test_the_demo_links_to_nothing():
    demo = Demo(chunks=lambda seed: [], chapters=[], start=NOON, end=NOON + 1, speed=1, window=10)
    frame = reviewed(demo, story_frame())
    assert frame.snapshot.storylines[0].headline and "example.org" not in repr(frame)


def test_a_headline_waits_for_its_authors_look_up(monkeypatch):
    asked, given = [], story_frame()
    monkeypatch.setattr(Feed, "show_accounts", lambda self, ids: asked.extend(ids))
    given.snapshot.storylines[0].headline.handle = ""
    with JetstreamServer() as server:
        frame = reviewed(LiveSource(Bluesky(url=server.url, lookup_url=server.url)), given)
    assert asked[:3] == ["wa1", "wb2", "wc3"] and "1desk_nightmarket" in asked
    assert "News of #harbor" not in repr(frame) and "News of #quilts" in repr(frame)
    assert all(shown.handle for shown in on_show(frame))


def test_the_storyline_of_a_chapters_topic_is_listed_however_low_it_ranks():
    tags = ["#harbor"] * 40 + ["#quilts"] * 12
    posts = [
        {"time": NOON + n, "author": f"a{n}", "text": f"{tag[1:]}{n} {tag}"} for n, tag in enumerate(tags)
    ]
    lines = "".join(json.dumps(post) + "\n" for post in [*posts, posts[0] | {"time": NOON + 999}]).encode()
    for topic in ("#harbor", "#quilts"):
        chapters = [Chapter(time=NOON, title="", caption="", topic=topic)]
        demo = Demo(
            chunks=lambda seed: [lines],
            chapters=chapters,
            start=NOON + 60,
            end=NOON + 999,
            speed=1,
            window=99,
        )
        with closing(Runner(demo, Settings(top=1), [], interactive=True)) as runner:
            listed = after(runner, Pause(True), state="paused").snapshot.storylines
        assert [topic] in [storyline.topics for storyline in listed]
