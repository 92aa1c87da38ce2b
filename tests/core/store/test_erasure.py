"""Deletes on a store's recording, against `compact` on the same lines."""

import json
import random
import shutil
from collections import namedtuple
from math import inf

import pytest

from tests.core.store.stores import (
    SECRET,
    START,
    closure,
    deletion,
    files_holding,
    record,
    secret_post,
    some_items,
)
from trendtop.core import Post, Settings, analyse
from trendtop.core.analysis.timeline import moment
from trendtop.core.common.callbacks import ignore
from trendtop.core.common.streams import zstd
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.live.compact import compact
from trendtop.core.live.recorder import Recorder, RecordingPlan
from trendtop.core.sources.stored import files_of_store
from trendtop.core.store import erasure, parts
from trendtop.core.store.erasure import erase_withdrawn
from trendtop.core.store.folder import Part, StorePlan, parts_in, size_of
from trendtop.fixtures.loopback.mastodon import mastodon_frame
from trendtop.fixtures.loopback.traffic import Item


@pytest.fixture(autouse=True)
def small_frames(monkeypatch):
    monkeypatch.setattr(parts, "FRAME_BYTES", 8000)


def on_disk(store):
    return b"".join(zstd.decompress(part.path.read_bytes()) for part in parts_in(store))


def as_read(store):
    return b"".join(file.open().readall() for file in files_of_store(store, -inf, inf))


def with_late_removals(seed):
    chance, items = random.Random(seed), some_items(1500, seed=seed)
    for post in chance.sample([item for item in items[:1200] if item.kind == "post"], 30):
        at = chance.randrange(len(items))  # Some come before the post, which then stays.
        items.insert(
            at, chance.choice([deletion(post, items[at].time), closure(post.author, items[at].time)])
        )
    return [items[at : at + 300] for at in range(0, len(items), 300)]


@pytest.mark.parametrize("seed", range(3))
def test_readers_and_the_disk_lose_just_what_compact_removes(tmp_path, seed):
    store = record(tmp_path / "store", *with_late_removals(seed))
    counts = compact(Part(1, store).path, tmp_path / "compacted.jsonl", ignore)
    wanted, removed = (tmp_path / "compacted.jsonl").read_bytes(), 0
    for before in range(1, 8):
        removed += erase_withdrawn(store, before)[1]
        assert as_read(store) == wanted
    assert on_disk(store) == wanted
    assert removed == counts.removed > 10


@pytest.fixture
def store(tmp_path):
    """Its first part is sealed, and the second deletes a post of the first."""
    items, post = some_items(600), secret_post(7, START + 10)
    store = record(tmp_path / "store", [*items[:100], post, *items[100:300]])
    erase_withdrawn(store, inf)
    return record(store, [*items[300:], deletion(post, START + 60)])


def test_a_delete_changes_a_part_where_it_lies_unless_it_is_being_read(store, tmp_path):
    busy, first = shutil.copytree(store, tmp_path / "busy"), Part(1, store).path
    before = first.stat()
    assert files_holding(store, SECRET) == ["recording/stream.jsonl.zst"]
    erase_withdrawn(store, inf)
    assert (first.stat().st_ino, first.stat().st_size) == (before.st_ino, before.st_size)
    wanted = files_of_store(busy, -inf, inf)[0].open().readall()
    with files_of_store(busy, -inf, inf)[0].open() as reading:
        head = reading.take(10)
        erase_withdrawn(busy, inf)
        assert head + reading.readall() == wanted
    assert files_holding(store, SECRET) == files_holding(busy, SECRET) == []


def test_a_change_that_a_crash_tore_is_completed(store, monkeypatch):
    wanted, finish = as_read(store), erasure.finish_journal

    def tear(store):
        if (journal := store / "index/journal").exists():
            _, [(offset, data)] = erasure.msgspec.msgpack.decode(journal.read_bytes())
            with Part(1, store).path.open("r+b") as file:
                file.seek(offset)
                file.write(data[:200])
            raise KeyboardInterrupt

    monkeypatch.setattr(erasure, "finish_journal", tear)
    with pytest.raises(KeyboardInterrupt):
        erase_withdrawn(store, inf)
    monkeypatch.setattr(erasure, "finish_journal", finish)
    erase_withdrawn(store, inf)
    assert on_disk(store) == wanted


@pytest.mark.parametrize("tail", [lambda data: data[:-9], lambda data: data[:-300] + bytes(4000)])
def test_a_torn_end_is_cut_back_to_whole_lines(tmp_path, tail):
    store = record(tmp_path / "store", [item for item in some_items(400) if item.kind != "delete"][:200])
    whole, part = on_disk(store), Part(1, store)
    part.path.write_bytes(tail(part.path.read_bytes()))
    read = as_read(store)
    parts.cut_torn_end(part)
    assert on_disk(store) == read == b"".join(whole.splitlines(keepends=True)[:151])


def test_a_store_is_a_path_and_only_the_parts_of_a_span_are_opened(tmp_path):
    items, notes = some_items(3000), []
    store = record(tmp_path / "store", *(items[at : at + 300] for at in range(0, 3000, 300)))
    span = Settings(start=moment(START + 125), end=moment(START + 175), workers=0)
    wanted = analyse(store, span).snapshot().window.posts
    erase_withdrawn(store, 10)
    Part(1, store).remove()
    assert [file.part.number for file in files_of_store(store, *span.time_range)] == [4, 5, 6, 7]
    assert analyse(store, span).snapshot().window.posts == wanted > 300
    assert analyse(store, Settings(workers=0), on_note=notes.append).snapshot().window.gaps == notes == []
    assert parts.last_time(store) == pytest.approx(START + 300, abs=1)


def test_the_cap_and_a_nearly_full_disk_take_the_oldest_parts(tmp_path, monkeypatch):
    store = record(tmp_path / "store", *[some_items(300)] * 6)
    size = size_of(Part(1, store).path)
    assert StorePlan(store).make_room() == ""
    assert "--max-size" in StorePlan(store, max_bytes=size_of(*store.rglob("*")) - size).make_room()
    assert [part.number for part in parts_in(store)] == [3, 4, 5, 6]
    usage = namedtuple("usage", "total free")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage(10**12, 10**9 - 1))
    assert "nearly full" in StorePlan(store).make_room()
    assert [part.number for part in parts_in(store)] == [4, 5, 6]
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage(10**12, 0))
    StorePlan(store).make_room()
    assert [part.number for part in parts_in(store)] == [6]


def test_a_full_disk_costs_the_oldest_part_and_not_the_newest_posts(tmp_path):
    store = record(tmp_path / "store", *[some_items(100)] * 3)
    recorder = Recorder(RecordingPlan(Part(1, store).path, store=StorePlan(store)), "bluesky")
    real = recorder._file

    class Full:
        def __getattr__(self, name):
            return getattr(real, name)

        def write(self, data):
            if len(parts_in(store)) > 3:
                real.write(data[:5])
                raise OSError(28, "No space left on device")
            return real.write(data)

    recorder._file = Full()
    written = recorder.write(b'{"new": 1}\n')
    recorder.close()
    assert [part.number for part in parts_in(store)] == [2, 3, 4]
    assert on_disk(store).endswith(written)


@pytest.mark.parametrize("is_sealed", [False, True])
def test_a_deleted_status_leaves_the_quotes_and_boosts_that_hold_a_copy_of_it(tmp_path, is_sealed):
    def status(item, **more):
        return json.loads(mastodon_frame(item)["payload"]) | more

    def frame(event, payload):
        return json.dumps({"event": event, "payload": payload}).encode() + b"\n"

    gone = status(secret_post(7, START))
    others = [Item("post", number, START + number, number, "quite so") for number in (8, 9, 10)]
    quote = status(others[0], quote={"state": "accepted", "quoted_status": gone})
    held = [quote, status(others[1], reblog=gone), status(others[2], reblog=quote)]
    store = record(tmp_path / "store", [frame("update", json.dumps(each)) for each in held])
    erase_withdrawn(store, 1 + is_sealed)
    record(store, [frame("delete", gone["id"])])
    read = as_read(store)
    assert SECRET.encode() not in read
    erase_withdrawn(store, inf)
    assert on_disk(store) == read
    left = [event for event in decode_lines(read).events if isinstance(event, Post)]
    assert [(post.repost_of or post).text for post in left] == ["quite so"] * 2
