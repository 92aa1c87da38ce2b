import asyncio
import json
import random
from dataclasses import replace
from datetime import timedelta

import pytest

from tests.core.live.harness import Listener, hurried, items
from trendtop.core.common.errors import TrendtopError
from trendtop.core.live import lookups
from trendtop.core.live.bluesky import V1_PATH, V2_PATH
from trendtop.core.live.outbox import LookupRequest, is_sampled
from trendtop.core.live.services import Bluesky
from trendtop.core.live.web import open_session
from trendtop.core.model.events import Profile
from trendtop.fixtures.loopback.bluesky import JetstreamServer, did, jetstream_frame, uri
from trendtop.fixtures.loopback.server import Fault
from trendtop.fixtures.loopback.traffic import old_post


def whole_events(data):
    return [json.loads(line) for line in data.splitlines() if len(line) > 90]


@pytest.mark.parametrize("path", [V1_PATH, V2_PATH])
async def test_nothing_is_lost_or_doubled_over_200_faults(path):
    chance, stream = random.Random(1), items(3000, rate=20)
    # Times are a little out of order, as on the real service.
    stream = [replace(item, time=item.time + chance.uniform(0, 0.3)) for item in stream]
    faults = [
        Fault(kind, chance.randrange(25), chance.choice([429, 500, 502, 503]))
        for kind in ["refuse", "close", "cut", "half", "error"] * 39 + ["stall"] * 5
    ]
    chance.shuffle(faults)
    with JetstreamServer(stream, faults) as server:
        listener = Listener(hurried(Bluesky(url=server.url + path), stall=0.3))
        await listener.until(lambda: not server.faults and listener.inbox.events >= len(stream))
    seqs = range(1, len(stream) + 1) if path == V2_PATH else [None] * len(stream)
    assert whole_events(listener.data) == list(map(jetstream_frame, stream, seqs))
    assert len(server.calls) > 200
    assert listener.health.received == sum(item.kind in ("post", "repost") for item in stream)
    assert listener.health.gap == 0
    assert listener.health.reconnects >= 160


@pytest.mark.parametrize(
    ("address", "versions"),
    [
        ("ws://127.0.0.1:{}", (1,)),
        ("ws://127.0.0.1:{}/", (2,)),
        ("http://127.0.0.1:{}/subscribe?a=b", (1, 2)),
    ],
)
async def test_an_address_may_leave_out_the_path(address, versions):
    with JetstreamServer(items(20), versions=versions) as server:
        listener = Listener(hurried(Bluesky(url=address.format(server.port))))
        await listener.until(lambda: listener.inbox.events == 20)
    key = "wantedCollections" if 1 in versions else "collections"
    assert len([value for name, value in server.calls[-1].query if name == key]) == 3


async def test_it_starts_as_far_back_as_asked():
    stream = items(300, rate=1)
    with JetstreamServer(stream) as server:
        listener = Listener(hurried(Bluesky(url=server.url, backfill=timedelta(seconds=110))))
        await listener.until(lambda: server.sent == 300 and listener.inbox.events >= 90)
    assert listener.inbox.events <= 100


async def test_a_cursor_that_is_too_old_gives_way_to_a_time():
    faults = [Fault("close", 10), Fault("refuse", status=400, body={"error": "CursorTooOld"})]
    with JetstreamServer(items(30), faults) as server:
        listener = Listener(hurried(Bluesky(url=server.url + V2_PATH)))
        await listener.until(lambda: listener.inbox.events == 30)
    cursors = [int(dict(call.query)["cursor"]) for call in server.calls]
    assert cursors[1] == 10
    assert cursors[2] > 10**15


async def test_one_absurd_time_does_not_spoil_the_cursor():
    stream = items(30)
    with JetstreamServer([*stream[:19], replace(stream[19], time=4e9)], [Fault("close", 20)]) as server:
        listener = Listener(hurried(Bluesky(url=server.url)))
        await listener.until(lambda: len(server.calls) == 2)
    assert int(dict(server.calls[1].query)["cursor"]) < stream[19].time * 1e6


async def test_a_wrong_address_stops_with_the_cause():
    with JetstreamServer() as server, pytest.raises(TrendtopError, match=r"HTTP 404.*check the address"):
        await Listener(hurried(Bluesky(url=server.url + "/nowhere"))).until_it_fails()


async def test_a_refusal_is_shown_and_so_is_a_stall_until_events_come():
    faults = [Fault("refuse", status=429, headers={"Retry-After": "1"}), Fault("stall", 0)]
    with JetstreamServer(items(10), faults) as server:
        listener = Listener(hurried(Bluesky(url=server.url + V2_PATH), stall=0.3))
        await listener.until(lambda: listener.inbox.events == 10)
    assert ("waiting", "HTTP 429; trying again in 1 s") in listener.states
    assert server.calls[1].time - server.calls[0].time >= 1
    assert "stalled" in dict(listener.states)
    assert (listener.health.state, listener.health.message) == ("live", "")


def test_with_a_url_nothing_is_looked_up_unasked():
    assert Bluesky(url="ws://127.0.0.1:1").lookups is None
    assert Bluesky(url="ws://127.0.0.1:1", lookup_url="http://127.0.0.1:2").lookups == "http://127.0.0.1:2"


async def test_look_ups_are_batched_spaced_cached_and_retried(monkeypatch):
    monkeypatch.setattr(lookups, "CALL_EVERY", 0.02)
    monkeypatch.setattr(lookups, "GATHER_FOR", 0.0)
    dids, popular, rare = (
        [did(number) for number in range(1, 61)],
        uri(old_post(1)),
        uri(old_post(2)),
    )
    with JetstreamServer() as server:
        server.lookup_faults += [429, 500]
        listener = Listener(hurried(Bluesky(url=server.url)))
        async with open_session(use_proxy=False) as session, asyncio.timeout(60):
            asker = lookups.Lookups(server.url, listener.service.policy, session, listener.inbox)
            task = asyncio.create_task(asker.run())
            for _ in range(2):
                asker.want(LookupRequest([*dids, "no did"], dids[:9], [popular] * 3 + [rare]))
                while listener.data.count(b"\n") < 61:
                    await asyncio.sleep(0.01)
                    listener.inbox.flush()
            await asyncio.sleep(0.1)
            task.cancel()
    assert len(server.calls) <= 2 + 5
    assert sorted(name for call in server.calls[2:] for _, name in call.query) == [popular, *dids]
    assert all(
        later.time - call.time >= 0.02 for call, later in zip(server.calls, server.calls[1:], strict=False)
    )
    accounts = [event.account for event in listener.events if isinstance(event, Profile)]
    assert sorted(account.id for account in accounts) == dids
    assert all(account.handle and bool(account.bio) == is_sampled(account.id) for account in accounts)
    assert [event.post.id for event in listener.events if not isinstance(event, Profile)] == [popular]
