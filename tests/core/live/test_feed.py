import time
from contextlib import closing
from itertools import islice

from tests.core.live.harness import items, wait_until
from trendtop.core.live.feed import Feed
from trendtop.core.live.recorder import RecordingPlan
from trendtop.core.live.services import Bluesky, LiveSource
from trendtop.core.model.settings import Settings
from trendtop.fixtures.loopback.bluesky import JetstreamServer
from trendtop.fixtures.loopback.traffic import traffic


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
    path, stream = tmp_path / "night.jsonl", list(islice(traffic(time.time() + 60, 5000), 12_000))
    with JetstreamServer(stream) as server:
        source = LiveSource(Bluesky(url=server.url), RecordingPlan(path), queue_bytes=100_000)
        with closing(Feed(source, Settings())) as feed:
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
