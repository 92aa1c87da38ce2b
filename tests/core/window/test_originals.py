"""A repost counts for its original, whichever comes first."""

import json
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.core.live.harness import items
from trendtop.core import Account, Delete, Engine, Post, Settings, analyse
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.networks import recording
from trendtop.core.story import reduction, story_of
from trendtop.core.window.sliding import Window
from trendtop.fixtures.loopback.bluesky import bluesky_record, did, jetstream_frame, uri
from trendtop.fixtures.loopback.traffic import Item

START = 1_700_000_000
ORIGINAL = Post("0", START, Account("7", "ana", followers=90), "What a wonderful day at #fair", language="en")
enrich = Pipeline(Settings(), remember=False).from_events


def reposts(original, count=30):
    return [Post(f"r{n}", START + n, Account(f"u{n}"), repost_of=original) for n in range(count)]


def bare(post_id):
    return Post(post_id, 0, Account())


def fed(events, **settings):
    engine = Engine(Settings(**settings))
    engine.feed(events)
    return engine


@pytest.mark.parametrize("at", [0, 12, 30])
def test_a_bare_repost_gives_what_a_whole_one_does(at):
    whole, named = ([*each[:at], ORIGINAL, *each[at:]] for each in (reposts(ORIGINAL), reposts(bare("0"))))
    assert fed(named).snapshot() == fed(whole).snapshot()
    assert fed(named).detail("fair") == fed(whole).detail("fair")
    assert fed(named).snapshot().topics[0].authors == 31


@pytest.mark.parametrize("window", [20, timedelta(seconds=20)])
def test_the_original_need_not_be_in_the_window_any_more(window):
    detail = fed([ORIGINAL, *reposts(bare("0"), 50)], window=window).detail("fair")
    assert (detail.topic.authors, detail.latest[0].handle, detail.latest[0].text) == (
        20,
        "ana",
        ORIGINAL.text,
    )


def test_a_hidden_original_stays_hidden_and_a_deleted_one_is_not_revived():
    hidden = fed([*reposts(bare("0")), replace(ORIGINAL, hidden=True)]).detail("fair")
    assert (hidden.topic.authors, hidden.latest) == (31, [])
    assert fed([ORIGINAL, Delete("0"), *reposts(bare("0"))]).detail("fair") is None


@given(
    st.lists(
        st.tuples(st.sampled_from(["post", "repost", "repost", "delete"]), st.integers(0, 5), st.booleans())
    ),
    st.integers(1, 12),
)
def test_against_brute_force_however_often_the_window_evicts(script, capacity):
    window, posts, written, deleted = Window(capacity, None, max_original_age=4), [], {}, {}
    for kind, number, evicts in script:
        name = str(number)
        if kind == "delete" and name in written:
            deleted.setdefault(name, len(posts))
            posts = [None if post and name in post else post for post in posts]
            window.add(enrich([Delete(name)]))
        elif kind == "post" and name not in written:
            written[name] = len(posts)
            posts.append((name,))
            window.add(enrich([Post(name, START, Account("ana"), f"#t{name}")]))
        elif kind == "repost":
            posts.append((name, len(posts)))
            window.add(enrich([Post(f"r{len(posts)}", START, Account("bo"), repost_of=bare(name))]))
        if evicts:
            window.evict()
    window.evict()

    def topics(name, came=None):
        known = name in written and (came is None or (name not in deleted and written[name] >= came - 4))
        return [f"#t{name}"] * known

    expected = [topics(*post) for post in posts[-capacity:] if post]
    present = window.posts["slot"].nonzero()[0].tolist()
    assert [list(window.strings(row).topics) for row in present] == expected
    assert window.topics.counts.sum() == sum(map(len, expected))


@pytest.mark.parametrize("backwards", [False, True])
def test_a_table_of_bare_reposts(tmp_path, backwards):
    rows = [f"1,{START},ana,big news #fair,", *(f"{n},{START + n},u{n},,1" for n in range(2, 42))]
    header = "tweet_id,created_at,screen_name,text,retweet_status_id"
    (path := tmp_path / "posts.csv").write_text("\n".join([header, *rows[:: -1 if backwards else 1]]))
    assert analyse(path).snapshot().topics[0].authors == story_of("#fair", path).authors == 41


def test_a_look_up_that_comes_later_reaches_the_earlier_reposts(tmp_path, monkeypatch):
    monkeypatch.setattr(reduction, "RECENT_POSTS", 50)
    others = items(6000)
    old, now = Item("post", 999_999, START, 7, "from last week #fair"), others[0].time
    view = {
        "uri": uri(old),
        "author": {"did": did(7), "handle": "ana.example"},
        "record": bluesky_record(old),
    }
    stream = [*(Item("repost", n, now, n, target=old) for n in range(10, 50)), *others]
    lines = [json.dumps(jetstream_frame(item)).encode() for item in stream]
    (path := tmp_path / "night.jsonl").write_bytes(
        b"\n".join([*lines, recording.encode("bluesky.post", view)])
    )
    detail = analyse(path).detail("#fair")
    assert detail.topic.authors == story_of("#fair", path).authors == 40
    assert (detail.latest[0].handle, detail.latest[0].text) == ("ana.example", old.text)
