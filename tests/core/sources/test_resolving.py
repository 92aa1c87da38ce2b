"""Streams whose events refer to earlier ones are decoded and enriched by workers, to the same result."""

import gzip
from datetime import UTC, datetime
from itertools import islice

import numpy as np
import pytest
from msgspec.json import encode

from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.networks import recording
from trendtop.core.model.batch import Batch, Flag
from trendtop.core.model.settings import Settings
from trendtop.core.sources import batch_reader, jobs
from trendtop.core.sources.reading import read_batches
from trendtop.fixtures.loopback.bluesky import jetstream_frame
from trendtop.fixtures.loopback.mastodon import mastodon_frame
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


def test_many_small_files_give_what_one_does(tmp_path):
    for at in range(0, len(ITEMS), 250):
        name = {750: "0500_part0002", 1000: "0500_part0003"}.get(at, f"{at:04}")
        (tmp_path / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines_of(ITEMS[at : at + 250])))
    whole = Pipeline(Settings()).from_lines(lines_of(ITEMS))
    assert contents(read_batches(tmp_path, Settings(workers=1))) == contents([whole])


@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("lines_per_file", [400, 9000])
def test_what_a_recording_withholds_is_inferred_by_no_later_job(tmp_path, workers, lines_per_file):
    heading = recording.encode("start", {"without": ["language"]}) + b"\n"
    lines = (lines_of(ITEMS[:1300]) + heading + lines_of(ITEMS[1300:])).splitlines(keepends=True)
    for at in range(0, len(lines), lines_per_file):
        (tmp_path / f"{at:04}.jsonl").write_bytes(b"".join(lines[at : at + lines_per_file]))
    batches = [*read_batches(tmp_path, Settings(workers=workers))]
    first = next(at for at, batch in enumerate(batches) if batch.withheld)
    assert 0 < first < len(batches) - 5 and "language" in batches[first - 1].values
    # Only a repost of an earlier post can still have that post's language.
    later = Batch.join(batches[first + 1 :])
    assert not later.values["language"][later.posts["flags"] & Flag.REPOST == 0].any()


@pytest.mark.parametrize("write", [jetstream_frame, mastodon_frame])
def test_a_time_range_gives_the_same_posts_as_the_whole_stream_has_there(tmp_path, write):
    items = [item for item in ITEMS if item.kind in ("post", "repost", "delete")]
    (path := tmp_path / "stream.jsonl").write_bytes(b"".join(encode(write(item)) + b"\n" for item in items))
    start, end = (datetime.fromtimestamp(items[at].time, UTC) for at in (1500, 2500))
    whole = Batch.join([*read_batches(path, Settings(workers=0))])
    part = Batch.join([*read_batches(path, Settings(workers=0, start=start, end=end))])
    within = whole.take(np.flatnonzero((start.timestamp() <= whole.times) & (whole.times < end.timestamp())))
    assert len(part) > 500 and (part.strings, part.topics.tolist()) == (
        within.strings,
        within.topics.tolist(),
    )
    assert len(part) + len(part.controls) + part.other == len(whole) + len(whole.controls) + whole.other
