import json
import random
import time
from dataclasses import replace
from datetime import timedelta
from itertools import islice

import pytest

from tests.core.live.harness import PATIENCE, Listener, hurried, items
from trendtop.core.common.errors import TrendtopError
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.enrich.sifting import sift
from trendtop.core.live import bluesky
from trendtop.core.live.bluesky import V1_PATH, V2_PATH
from trendtop.core.live.services import Bluesky
from trendtop.core.model.batch import ControlEvent
from trendtop.core.model.events import Like, Post
from trendtop.core.model.settings import Settings
from trendtop.fixtures.loopback.bluesky import JetstreamServer, did, jetstream_frame, resync, uri
from trendtop.fixtures.loopback.capture import captured
from trendtop.fixtures.loopback.server import Fault
from trendtop.fixtures.loopback.traffic import Item, traffic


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
    assert len([value for name, value in server.calls[-1].query if name == key]) == 4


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


def frames_of(stream, wanted):
    return [jetstream_frame(item, seq) for seq, item in enumerate(stream, 1) if wanted(item)]


class Beating(JetstreamServer):
    """A server that always has something new for a connection with no cursor, as the real one does."""

    behind = 0.0

    def _next_fault(self):
        if "cursor" not in dict(self.calls[-1].query):
            self.publish([Item("follow", 10**7 + len(self.calls), time.time() - self.behind, 1)])
        return super()._next_fault()


@pytest.mark.parametrize("flood", [0, 30_000])
async def test_a_server_that_starts_an_hour_early_is_not_read_through(flood):
    stream = items(20_000, rate=5)
    stream[9000:9000] = [stream[9000]] * flood
    with Beating(stream) as server:
        listener = Listener(hurried(Bluesky(url=server.url)))
        await listener.until(lambda: listener.inbox.events and server.sent > len(stream) and listener.settled)
    asked, *_, resumed = (int(dict(call.query).get("cursor", 0)) for call in server.calls)
    expected = frames_of(stream, lambda item: item.time * 1e6 >= asked)
    assert 1400 < len(expected) < 1500
    assert whole_events(listener.data)[:-1] == expected
    assert 0 <= expected[0]["payload"]["seq"] - resumed <= 5 * bluesky.MAX_EARLY_SECONDS
    assert len(server.calls) <= (15 if flood else 4)
    assert listener.health.reconnects == 0


async def test_a_clock_that_is_ahead_does_not_make_every_event_early():
    stream = [replace(item, time=item.time - 1000) for item in items(2000, rate=2)]
    with Beating(stream) as server:
        server.behind = 1000
        listener = Listener(hurried(Bluesky(url=server.url)))
        await listener.until(lambda: listener.inbox.events and listener.settled)
    assert 560 < listener.inbox.events < 600


async def test_without_a_backfill_no_cursor_is_sent():
    with Beating(items(50)) as server:
        listener = Listener(hurried(Bluesky(url=server.url, backfill=timedelta())))
        await listener.until(lambda: listener.inbox.events)
    assert (listener.inbox.events, len(server.calls)) == (1, 1)
    assert "cursor" not in dict(server.calls[0].query)


@pytest.mark.parametrize("failures", [1, 2, 3])
async def test_only_repeated_failures_change_server_and_the_next_sends_nothing_old(monkeypatch, failures):
    monkeypatch.setattr(bluesky, "PROBE_SECONDS", 0.1)
    stream = items(1000, rate=1)
    faults = [Fault("close", 900), *[Fault("refuse")] * failures]
    with JetstreamServer(stream, faults) as first, JetstreamServer(stream) as second:
        first.segment_seconds = 0
        monkeypatch.setattr(bluesky, "SERVERS", [first.url + V2_PATH, second.url + V2_PATH])
        listener = Listener(hurried(Bluesky()))
        await listener.until(lambda: 1000 in (first.sent, second.sent) and listener.settled)
    asked, *later = (int(dict(call.query)["cursor"]) for call in first.calls)
    assert later == [900] * min(failures + 1, 3)
    assert bool(second.calls) == (failures == 3)
    assert whole_events(listener.data) == frames_of(stream, lambda item: item.time * 1e6 >= asked)


async def test_what_was_missed_in_an_outage_waits_for_the_analysis(monkeypatch):
    monkeypatch.setattr(bluesky, "REWIND", 0.0)
    stream = items(400, rate=2)
    with JetstreamServer(stream[:20], [Fault("close", 20)]) as server:
        listener = Listener(hurried(Bluesky(url=server.url)))

        def is_held_up():
            if listener.inbox.events == 20 and not listener.is_crowded:
                listener.is_crowded = True
                server.publish(replace(item, time=time.time()) for item in stream[20:])
            return server.sent == 400 and listener.settled

        await listener.until(is_held_up)
    assert listener.inbox.events <= 21


@pytest.mark.parametrize("path", [V1_PATH, V2_PATH])
async def test_an_accounts_old_records_after_sync_are_not_posts(path):
    stream = items(100)
    new = Item("post", 5000, stream[-1].time, 7, "back again")
    with JetstreamServer([*stream[:50], *resync(7, stream[50].time, 300), *stream[50:], new]) as server:
        listener = Listener(hurried(Bluesky(url=server.url + path)))
        await listener.until(lambda: server.sent == 402 and listener.settled)
    assert listener.post_ids == [uri(item) for item in [*stream, new] if "post" in item.kind]
    assert listener.health.received == len(listener.post_ids)


async def test_a_future_time_is_capped_at_arrival():
    with JetstreamServer([*items(5), Item("post", 5000, 4e9, 7, "hello")]) as server:
        listener = Listener(hurried(Bluesky(url=server.url)))
        await listener.until(lambda: listener.inbox.events == 6)
    assert 0 <= time.time() + 0.001 - Pipeline(Settings()).from_events(listener.events).times[-1] < PATIENCE


async def test_the_server_plays_a_capture_at_its_pace_from_now(tmp_path):
    stream = list(islice(traffic(1.7e9, rate=2), 50))
    commit = {"collection": "app.bsky.graph.block"}
    block = {"did": "did:plc:ana", "time_us": 17 * 10**14, "kind": "commit", "commit": commit}
    lines = [json.dumps(frame) for frame in [block, *map(jetstream_frame, stream)]]
    (path := tmp_path / "capture.jsonl").write_text("\n".join(lines))
    start = int(time.time()) - 100
    with JetstreamServer(captured(path, start)) as server:
        listener = Listener(hurried(Bluesky(url=server.url)))
        await listener.until(lambda: listener.inbox.events == 50)
    assert [(post.id, post.time - start) for post in listener.events if isinstance(post, Post)] == [
        (uri(item), item.time - 1.7e9) for item in stream if "post" in item.kind
    ]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("likes", [False, True])
async def test_likes_come_unless_they_are_unwanted(version, likes):
    stream = list(islice(traffic(time.time() - 10), 20))
    commit = {"operation": "create", "collection": "app.bsky.feed.like", "rkey": "3k"}
    frame = {
        "did": "did:plc:ana",
        "kind": "commit",
        "commit": commit | {"record": {"subject": {"uri": uri(stream[0])}}},
    }
    stream.insert(1, Item("post", 0, stream[0].time, 0, captured=json.dumps(frame).encode()))
    with JetstreamServer(stream, versions=(version,)) as server:
        listener = Listener(hurried(Bluesky(url=server.url, likes=likes)))
        await listener.until(lambda: listener.inbox.events == 20 + likes)
    expected = Like("did:plc:ana", uri(stream[0]), did(stream[0].author), "3k")
    likes_seen, likes_sent = (sift(events).ties for events in (listener.events, [expected] * likes))
    fields = ["key", "other", "liked", "like"]
    assert likes_seen[likes_seen["kind"] == ControlEvent.LIKE][fields].tolist() == likes_sent[fields].tolist()


async def test_version_2_is_compressed_and_a_retired_dictionary_is_replaced():
    class Retraining(JetstreamServer):
        def _next_fault(self):
            self.dictionary_edition = 1
            return super()._next_fault()

    with Retraining(islice(traffic(time.time() - 10), 40), [Fault("cut", after=20)], (2,)) as server:
        listener = Listener(hurried(Bluesky(url=server.url)))
        await listener.until(lambda: listener.inbox.events == 40)
    first, refused, last = (dict(call.query)["zstdDictionary"] for call in server.calls)
    assert first == refused != last and len(server.dictionary_calls) == 2
