"""The same posts give the same topics by every route to an engine."""

import json
import subprocess
from copy import deepcopy
from datetime import timedelta
from itertools import islice

import msgspec
import pytest

from benchmarks.terminal import trendtop
from trendtop.core import Engine, Settings, analyse
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.sources.reading import read_batches
from trendtop.fixtures.loopback.bluesky import jetstream_frame
from trendtop.fixtures.loopback.mastodon import mastodon_frame
from trendtop.fixtures.loopback.traffic import STORY_WORD, traffic

START = 1_800_000_000
SETTINGS = Settings(window=timedelta(hours=1), top=0)


def last_topics(*arguments, **details):
    output = subprocess.check_output(trendtop(*arguments, "--json", "--window", "1h", "--top", 0), **details)
    return json.loads(output.splitlines()[-1])["topics"]


def topics_of(engine):
    engine.finish()
    return json.loads(msgspec.json.encode(engine.snapshot().topics))


@pytest.mark.parametrize("spell", [jetstream_frame, mastodon_frame])
def test_every_route_gives_the_same_topics(tmp_path, spell):
    items = islice(traffic(START, 120, story_at=START + 30), 9000)
    lines = b"".join(msgspec.json.encode(frame) + b"\n" for frame in map(spell, items) if frame)
    (path := tmp_path / "posts.jsonl").write_bytes(lines)

    expected = last_topics("report", path)
    # Only as a bursting word is this a topic: it has no hashtag and no capital.
    assert next(topic for topic in expected if topic["topic"] == STORY_WORD)["authors"] > 40
    assert last_topics("report", "-", input=lines) == expected
    assert last_topics("replay", path) == expected
    assert last_topics("report", path, "--every", "30s", "--cluster", "local", "--workers", 1) == expected
    assert topics_of(analyse(path, SETTINGS)) == expected
    assert topics_of(Engine(SETTINGS).add_all(read_batches(path, SETTINGS))) == expected

    engine, events = Engine(SETTINGS), RecordDecoder().add_chunk(lines).events
    untouched = deepcopy(events)
    for at in range(0, len(events), 777):
        engine.feed(events[at : at + 777])
        engine.snapshot(authorities=False)
    assert topics_of(engine) == expected
    assert events == untouched
