import os
import time
from contextlib import closing
from dataclasses import replace

import pytest

from tests.core.live.harness import items, recorder_of, wait_until
from trendtop.core.common.errors import TrendtopError
from trendtop.core.live.feed import Feed
from trendtop.core.live.recorder import RecordingPlan
from trendtop.core.live.services import Bluesky, LiveSource
from trendtop.core.model.settings import Settings
from trendtop.fixtures.loopback.bluesky import JetstreamServer


def lines_in(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def drained(feed):
    feed.stop()
    records = 0
    while not feed.finished:
        if (batch := feed.poll(0.1)) is not None:
            records += len(batch) + len(batch.controls) + batch.other
    return records


def test_above_capacity_drops_are_counted_and_the_recording_is_whole(tmp_path):
    path = tmp_path / "night.jsonl"
    with JetstreamServer() as server:
        source = LiveSource(Bluesky(url=server.url), RecordingPlan(path), queue_bytes=100_000)
        with closing(Feed(source, Settings())) as feed:
            wait_until(lambda: server.calls)
            stream = items(12_000)
            server.publish(replace(item, time=time.time()) for item in stream)
            wait_until(lambda: lines_in(path) == 1 + len(stream))  # with no analysis at all
            records = drained(feed)
    assert feed.health().dropped > 0
    assert records + feed.health().dropped == 1 + len(stream)


def test_history_waits_for_analysis_and_is_never_dropped():
    stream, posts = items(8000), 0
    expected = sum(item.kind in ("post", "repost") for item in stream)
    with JetstreamServer(stream) as server:
        source = LiveSource(Bluesky(url=server.url), queue_bytes=2_500_000)
        with closing(Feed(source, Settings())) as feed:
            wait_until(lambda: server.sent > 4000)
            time.sleep(0.5)
            while posts < expected and not feed.health().dropped:
                posts += len(feed.poll(0.1) or ())
    assert (posts, feed.health().dropped) == (expected, 0)


def test_closing_raises_if_the_receiver_was_killed_meanwhile(tmp_path):
    path = tmp_path / "night.jsonl"
    with JetstreamServer(items(10)) as server:
        feed = Feed(LiveSource(Bluesky(url=server.url), RecordingPlan(path)), Settings())
        wait_until(lambda: lines_in(path) == 11)
        recorder_of(os.getpid(), path).kill()
        with pytest.raises(TrendtopError, match="killed"):
            feed.close()
