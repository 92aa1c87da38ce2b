"""Streams whose events refer to earlier ones are decoded and enriched by workers, to the same result."""

import pickle
from itertools import islice

import pytest
from msgspec.json import encode

from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Batch, Flag
from trendtop.core.model.events import Account, Delete, Post
from trendtop.core.model.settings import Settings
from trendtop.core.sources import batch_reader, jobs
from trendtop.core.sources.packing import PackedList
from trendtop.core.sources.reading import read_batches
from trendtop.fixtures.loopback.bluesky import jetstream_frame
from trendtop.fixtures.loopback.traffic import traffic

ITEMS = [*islice(traffic(1.7e9, story_at=1.7e9 + 20, story_share=0.1), 4000)]


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(jobs.blocks_of, "__defaults__", (1 << 16,))
    for name in "BLOCK_BYTES", "MAX_CHUNK_BYTES":
        monkeypatch.setattr(batch_reader, name, 1 << 16)


def lines_of(items):
    return b"".join(encode(jetstream_frame(item)) + b"\n" for item in items)


def contents(batches):
    batch = Batch.join([*batches])
    tables = batch.posts, batch.topics, batch.controls
    return [table.tobytes() for table in tables], batch.strings, batch.other


def test_workers_give_what_one_pipeline_does(tmp_path):
    (path := tmp_path / "stream.jsonl").write_bytes(lines_of(ITEMS))
    batches = [*read_batches(path, Settings(workers=1))]
    assert len(batches) > 10 and any(b"earthquake" in each for each in batches[-1].strings)
    assert contents(batches) == contents([Pipeline(Settings()).from_lines(lines_of(ITEMS))])


def test_files_that_overlap_take_the_same_turns_with_and_without_workers(tmp_path):
    (tmp_path / "posts.jsonl").write_bytes(lines_of(item for item in ITEMS if item.kind != "repost"))
    (tmp_path / "reposts.jsonl").write_bytes(lines_of(item for item in ITEMS if item.kind == "repost"))
    alone, shared = ([*read_batches(tmp_path, Settings(workers=workers))] for workers in (0, 1))
    assert (Batch.join(alone).posts["flags"] & (Flag.REPOST | Flag.UNRESOLVED) == Flag.REPOST).any()
    assert contents(alone) == contents(shared)


def test_packed_events_come_back_as_they_were():
    post = Post("1", 2.5, Account("ana", hidden=True), "hi", "bluesky", mentions=[], tags=["#a"], replaces=[])
    events = [post, Delete("1"), Post("2", 3.0, Account("bo"), attributes={"pro": True, "age": 3}), post]
    assert repr(pickle.loads(pickle.dumps(PackedList(events)))) == repr(events)
