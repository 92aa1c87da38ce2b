import random
import time

import pytest

from tests.core.live.harness import SECRET, Listener, hurried, items
from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.unresolved import LocalDelete
from trendtop.core.live.services import Mastodon, Token
from trendtop.fixtures.loopback.mastodon import MastodonServer, mastodon_status
from trendtop.fixtures.loopback.server import Fault
from trendtop.fixtures.loopback.traffic import Item

CATS = [Item("post", 1, time.time(), 2, "asleep #cats"), Item("post", 2, time.time(), 2, "asleep #猫")]


def streams(server):
    return [call for call in server.calls if "streaming" in call.path]


def listener_to(url, stall=30.0, token=SECRET, **details):
    return Listener(hurried(Mastodon(url=url, token=Token(token), **details), stall))


@pytest.mark.parametrize("scheme", ["http", "ws"])
async def test_it_survives_every_fault_and_without_a_timeline_shows_the_gap(scheme):
    chance, stream = random.Random(2), items(1500)
    kinds = ["refuse", "close", "cut", "half", "error"] * 6 + ["stall"]
    faults = [Fault(kind, chance.randrange(40), chance.choice([429, 500, 503])) for kind in kinds]
    posts = [mastodon_status(item)["uri"] for item in stream if item.kind == "post"]
    deletes = [str(item.number) for item in stream if item.kind == "delete"]
    with MastodonServer(stream, faults, SECRET) as server:
        server.has_timelines = False
        listener = listener_to(f"{scheme}://127.0.0.1:{server.port}", stall=1)
        await listener.until(lambda: listener.inbox.events >= len(posts + deletes))
    assert not server.faults
    assert listener.post_ids == posts
    assert [event.local_id for event in listener.events if isinstance(event, LocalDelete)] == deletes
    assert listener.health.gap >= 1
    assert b'"kind":"gap"' in listener.data


async def test_the_streaming_host_is_discovered_and_alone_gets_the_token():
    with MastodonServer() as front, MastodonServer(CATS, token=SECRET) as back:
        front.streaming_url = f"ws://127.0.0.1:{back.port}"
        listener = listener_to(front.url, hashtag="cats", timeline="local")
        await listener.until(lambda: listener.health.received)
    assert {call.authorization for call in front.calls} == {""}
    assert back.calls[0].query == [("stream", "hashtag:local"), ("tag", "cats")]


async def test_with_a_url_a_host_in_another_domain_is_not_contacted():
    with MastodonServer() as server, pytest.raises(TrendtopError, match=r"streams from localhost"):
        server.streaming_url = f"ws://localhost:{server.port}"
        await listener_to(server.url).until_it_fails()


@pytest.mark.parametrize("scheme", ["http", "ws"])
async def test_a_redirect_is_not_followed(scheme):
    with MastodonServer(items(20)) as elsewhere:
        moved = Fault("refuse", status=307, headers={"Location": elsewhere.url + "/api/v1/streaming"})
        with MastodonServer(faults=[moved]) as server, pytest.raises(TrendtopError, match="moved to"):
            await listener_to(f"{scheme}://127.0.0.1:{server.port}").until_it_fails()
    assert not elsewhere.calls


@pytest.mark.parametrize("scheme", ["http", "ws"])
async def test_the_other_transport_is_tried(scheme):
    with MastodonServer(items(20)) as server:
        server.has_events, server.has_socket = scheme == "ws", scheme == "http"
        listener = listener_to(f"{scheme}://127.0.0.1:{server.port}")
        await listener.until(lambda: listener.health.received)
    assert listener.post_ids


async def test_a_hashtag_over_server_sent_events():
    with MastodonServer(CATS) as server:
        listener = listener_to(server.url, hashtag="猫")
        await listener.until(lambda: listener.health.received)
    assert [(call.path, call.query) for call in streams(server)] == [
        ("/api/v1/streaming/hashtag", [("tag", "猫")])
    ]
    assert server.calls[-1].path == "/api/v1/timelines/tag/猫"


@pytest.mark.parametrize(("token", "cause"), [("", "needs a token"), ("wrong", "refused the token")])
async def test_a_bad_token_stops_at_once(token, cause):
    path = "/api/v1/streaming?stream=public"
    with (
        MastodonServer(token=SECRET) as server,
        pytest.raises(TrendtopError, match=f"{cause}.*read:statuses"),
    ):
        await listener_to(f"ws://127.0.0.1:{server.port}{path}", token=token).until_it_fails()
    assert len(streams(server)) == 1


async def test_a_token_refused_inside_the_stream_stops_it():
    fault = Fault("error", body={"error": "Access token does not cover required scopes"})
    with MastodonServer(faults=[fault]) as server, pytest.raises(TrendtopError, match="required scopes"):
        await listener_to(f"ws://127.0.0.1:{server.port}").until_it_fails()
