"""Polling, backfill, gaps and access, against a loopback server with Mastodon's limits."""

import time
from dataclasses import replace
from datetime import timedelta

import pytest
from msgspec.json import encode

from tests.core.live.harness import SECRET, Listener, hurried
from trendtop.core.common.errors import TrendtopError
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.live.mastodon_merge import StreamMerger
from trendtop.core.live.services import Mastodon, Token
from trendtop.core.model.batch import ControlEvent
from trendtop.core.model.settings import Settings
from trendtop.fixtures.loopback.mastodon import (
    MISDATED_EVERY,
    MastodonServer,
    RateLimit,
    mastodon_frame,
    mastodon_status,
)
from trendtop.fixtures.loopback.server import Fault
from trendtop.fixtures.loopback.traffic import Item
from trendtop.fixtures.loopback.wire import iso


def listener_to(server, token="", stall=30.0, **details):
    service = Mastodon(url=server.url, token=Token(token), min_poll_interval=0.01, **details)
    return Listener(hurried(service, stall))


def fast(server):
    """The same limits over shorter periods, so that polls follow each other quickly."""
    server.call_limit = RateLimit(300, 3)
    return server


def posts(first, count, start, end=None, text="hello"):
    """Posts by local and remote authors in turn, evenly spread from `start` to `end`."""
    step = ((end or start) - start) / count
    return [
        Item("post", number, start + step * at, number, text, "de" if number % 10 == 0 else "en")
        for at, number in enumerate(range(first, first + count))
    ]


def numbers(listener):
    return sorted(int(uri.rpartition("/")[2]) for uri in listener.post_ids)


def resolved(listener):
    listener.inbox.flush()
    return Pipeline(Settings()).from_events(listener.events)


def streams(server):
    return [call for call in server.calls if "streaming" in call.path]


def once(condition, action):
    """Make a step for `Listener.until`, which acts when the condition first holds and is true from then."""
    done = []

    def step():
        if not done and condition():
            done.append(action())
        return bool(done)

    return step


async def test_without_a_token_it_backfills_and_then_polls():
    now = time.time()
    with fast(MastodonServer()) as server:
        server.unstreamed = posts(1, 400, now - 900, now - 310) + posts(401, 300, now - 290, now)
        listener = listener_to(server)
        rush = once(
            lambda: listener.health.received >= 300, lambda: server.publish(posts(701, 130, time.time()))
        )
        await listener.until(lambda: rush() and listener.health.received >= 430)
    assert numbers(listener) == list(range(401, 831))
    times = resolved(listener).times.tolist()
    assert times[:300] == sorted(times[:300])
    assert max(times) <= time.time()
    assert (listener.health.state, listener.health.gap, streams(server)) == ("live", 0, [])


@pytest.mark.parametrize("token", ["", SECRET])
@pytest.mark.parametrize(("minutes", "first"), [(0, 201), (10, 101), (60, 1)])
async def test_the_backfill_is_as_long_as_asked(token, minutes, first):
    now = time.time()
    with fast(MastodonServer()) as server:
        server.unstreamed = posts(1, 100, now - 3000, now - 610) + posts(101, 100, now - 590, now - 5)
        server.unstreamed[100] = replace(server.unstreamed[100], author=2)
        listener = listener_to(server, token, backfill=timedelta(minutes=minutes))
        more = once(lambda: listener.inbox.has_connected, lambda: server.publish(posts(201, 1, time.time())))
        await listener.until(lambda: more() and listener.health.received > 201 - first)
    assert numbers(listener) == list(range(first, 202))


async def test_polling_spreads_its_calls_over_the_limit():
    with MastodonServer(posts(1, 5, time.time())) as server:
        server.call_limit = RateLimit(6, 1)
        await listener_to(server).until(lambda: len(server.calls) > 15)
    assert not server.refused_calls


async def test_a_backfill_stops_short_of_the_limit_and_says_so():
    now = time.time()
    with MastodonServer(posts(1, 1000, now - 250, now)) as server:
        server.paging_limit = RateLimit(14, 900)
        listener = listener_to(server)
        await listener.until(lambda: listener.health.received >= 200)
    assert numbers(listener) == list(range(801, 1001))
    assert "a backfill of only 49 s" in listener.health.message
    assert (server.refused_calls, listener.health.gap) == (0, 0)


async def after_an_outage(access, paging_calls):
    """The stream carries 50 posts, and is silent for a second while the timeline gets 400."""
    with fast(MastodonServer(posts(1, 50, time.time()), [Fault("stall", 50)], SECRET)) as server:
        server.access["live_feeds"] = {"local": access, "remote": access}
        listener = listener_to(server, SECRET, stall=1)
        silent = []

        def miss():
            silent.append(time.time())
            server.paging_limit = RateLimit(paging_calls, 900)
            server.unstreamed = posts(51, 400, silent[0], silent[0] + 0.8)

        missed = once(lambda: listener.health.received == 50, miss)
        back = once(lambda: len(streams(server)) == 2, lambda: server.publish(posts(451, 1, time.time())))
        await listener.until(lambda: missed() and back() and resolved(listener) and 451 in numbers(listener))
    assert not server.refused_calls
    return listener, silent[0]


@pytest.mark.parametrize("access", ["public", "authenticated"])
async def test_an_outage_is_filled_and_leaves_no_gap(access):
    listener, _ = await after_an_outage(access, 300)
    assert numbers(listener) == list(range(1, 452))
    assert (listener.health.reconnects, listener.health.gap, resolved(listener).gaps) == (1, 0, [])


async def test_only_what_the_limit_kept_back_is_a_gap():
    listener, silent = await after_an_outage("authenticated", 14)
    # Five pages, of which the first may hold the post that follows the outage.
    assert numbers(listener) in ([*range(1, 51), *range(first, 452)] for first in (251, 252))
    (gap,) = resolved(listener).gaps
    assert gap.start.timestamp() <= silent
    assert gap.end.timestamp() == pytest.approx(silent + 0.41, abs=0.02)
    assert listener.health.gap == pytest.approx((gap.end - gap.start).total_seconds(), abs=0.01)


async def test_an_open_timeline_supplies_what_the_token_owners_languages_hold_back():
    with fast(MastodonServer(token=SECRET)) as server:
        server.languages = ("de",)
        listener = listener_to(server, SECRET)
        more = once(lambda: len(server.calls) > 3, lambda: server.publish(posts(1, 100, time.time())))
        await listener.until(lambda: more() and listener.health.received == 100)
    assert numbers(listener) == list(range(1, 101))
    assert {call.authorization for call in server.calls if "timelines" in call.path} == {""}
    assert not listener.health.message


async def test_filters_that_cannot_be_avoided_are_named():
    with MastodonServer(posts(1, 100, time.time()), token=SECRET) as server:
        server.languages, server.access["live_feeds"]["remote"] = ("de",), "authenticated"
        listener = listener_to(server, SECRET)
        await listener.until(lambda: listener.health.received == 10)
    assert "languages, blocks and mutes" in listener.health.message


@pytest.mark.parametrize(
    ("token", "access", "cause"),
    [
        ("", "disabled", "switched off its live feed of local and remote posts; follow a --hashtag"),
        (SECRET, "disabled", "switched off its live feed"),
        ("", "authenticated", "needs a token for its live feed.*TRENDTOP_MASTODON_TOKEN"),
    ],
)
async def test_a_closed_feed_is_named_at_once(token, access, cause):
    with MastodonServer(posts(1, 9, time.time())) as server, pytest.raises(TrendtopError, match=cause):
        server.access["live_feeds"] = {"local": access, "remote": access}
        await listener_to(server, token).until_it_fails()
    assert not streams(server)


@pytest.mark.parametrize("token", ["", SECRET])
async def test_half_a_feed_is_read_and_named(token):
    with MastodonServer(posts(1, 10, time.time())) as server:
        server.access["live_feeds"]["local"] = "disabled"
        listener = listener_to(server, token)
        await listener.until(lambda: listener.health.received == 5)
    assert numbers(listener) == [1, 3, 5, 7, 9]
    assert "remote posts only" in listener.health.message


@pytest.mark.parametrize("hashtag", ["", "expo"])
async def test_a_live_feed_that_is_off_stops_neither_staff_nor_a_hashtag(hashtag):
    with MastodonServer(posts(1, 10, time.time(), text="#expo")) as server:
        server.access["live_feeds"], server.is_staff = (
            {"local": "disabled", "remote": "disabled"},
            not hashtag,
        )
        listener = listener_to(server, "" if hashtag else SECRET, hashtag=hashtag)
        await listener.until(lambda: listener.health.received == 10)
    assert "switched off" not in listener.health.message


async def test_a_streaming_address_without_a_token_turns_to_the_timeline():
    with MastodonServer(posts(1, 5, time.time())) as server:
        listener = Listener(hurried(Mastodon(url=f"ws://127.0.0.1:{server.port}")))
        await listener.until(lambda: listener.health.received == 5)
    assert len(streams(server)) == 1


async def test_without_a_token_or_a_timeline_it_asks_for_a_token():
    with MastodonServer() as server, pytest.raises(TrendtopError, match="needs a token"):
        server.has_timelines = False
        await listener_to(server).until_it_fails()


async def test_a_late_backlog_is_left_out_and_a_future_date_is_capped():
    now = time.time()
    stream = posts(1, 20, now) + posts(21, 60, now - 7200) + posts(81, 19, now - 60) + posts(100, 5, now)
    with MastodonServer(stream) as server:
        server.has_timelines = False
        listener = listener_to(server, SECRET)
        await listener.until(lambda: listener.inbox.events == len(stream))
    assert MISDATED_EVERY in numbers(listener) == [*range(1, 21), *range(81, 105)]
    assert resolved(listener).times.max() <= time.time() + 0.001
    assert listener.data.count(b'"late"') == 60


def test_an_edit_dated_in_the_future_is_capped():
    listener, (item,) = Listener(Mastodon(url="")), posts(1, 1, time.time())
    merger = StreamMerger(listener.service, "public", None, listener.inbox)
    edit = mastodon_status(item) | {"edited_at": iso(item.time + 1e8)}
    merger.take(encode(mastodon_frame(item)))
    merger.take(encode({"event": "status.update", "payload": encode(edit).decode()}))
    batch = resolved(listener)
    assert batch.controls[["kind", "key"]].tolist() == [(ControlEvent.SUPERSEDE, batch.posts["key"][0])]
    assert batch.times[1] <= time.time() + 0.001
