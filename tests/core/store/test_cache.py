"""The cache gives the window that the recording gives, and holds nothing inferred or deleted."""

import os
import pickle
from datetime import timedelta
from itertools import chain
from math import inf

import pytest

from tests.core.store.stores import (
    SECRET,
    START,
    closure,
    deletion,
    files_holding,
    lines_of,
    record,
    secret_post,
    some_items,
    ties_of,
)
from trendtop.core import Engine, Settings
from trendtop.core.common.text import key_of
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.networks import recording
from trendtop.core.service import window_cache
from trendtop.core.service.upkeep import keep_up
from trendtop.core.service.window_cache import WindowCache
from trendtop.core.store.folder import StorePlan, parts_in
from trendtop.core.store.parts import blocks_in, packed_frame
from trendtop.fixtures.loopback.bluesky import bluesky_profile, bluesky_record, did, uri
from trendtop.fixtures.loopback.traffic import Item

SETTINGS = Settings(window=2500, top=0)


def looked_up(item):
    view = {"uri": uri(item), "author": bluesky_profile(item.author), "record": bluesky_record(item)}
    return recording.encode("bluesky.post", view) + b"\n"


@pytest.fixture
def parts():
    """Authors are looked up. A post is deleted, an account closes, and a looked-up post is deleted."""
    posts = [secret_post(7, START + 100), secret_post(8, START + 101, 888_887), secret_post(9, 1e9, 777_777)]
    items = []
    for item in some_items(4500):
        items += [recording.encode("bluesky.profile", bluesky_profile(item.author)) + b"\n", item]
    reposts = [Item("repost", 20 + at, START + 102, 5, target=post) for at, post in enumerate(posts)]
    removals = [
        deletion(posts[0], START + 300),
        closure(888_887, START + 300),
        deletion(posts[2], START + 300),
    ]
    first = [*items[:2000], *posts[:2], looked_up(posts[2]), *reposts, *items[2000:3000]]
    return first, [*items[3000:6000], *removals], items[6000:]


def restored(store, settings):
    cache = WindowCache(store, settings)
    engine, pipeline = Engine(settings), Pipeline(settings, resolver=cache.state.resolver)
    for batch in cache.batches():
        engine.add(batch)
    return engine.add_all(
        pipeline.from_lines(block) for part in cache.uncached() for block in blocks_in(part)
    )


def test_a_restart_from_the_cache_equals_an_unbroken_run(tmp_path, parts):
    store = record(tmp_path / "store", *parts)
    assert not keep_up(StorePlan(store), SETTINGS, before=3).problem
    assert [part.number for part in WindowCache(store, SETTINGS).uncached()] == [3]
    unbroken = Engine(SETTINGS).add_all([Pipeline(SETTINGS).from_lines(lines_of(chain(*parts)))]).snapshot()
    snapshot = restored(store, SETTINGS).snapshot()
    assert (snapshot.topics, snapshot.window) == (unbroken.topics, unbroken.window)
    assert any("location" in each.values for topic in snapshot.topics for each in topic.communities)


def test_nothing_deleted_or_inferred_stays_in_any_file(tmp_path, parts):
    store = record(tmp_path / "store", parts[0])
    keep_up(StorePlan(store), SETTINGS)
    assert sorted(files_holding(store, SECRET)) == [
        "cache/1.bin",
        "cache/state.bin",
        "recording/stream.jsonl.zst",
    ]
    keep_up(StorePlan(record(store, parts[1])), SETTINGS)
    assert files_holding(store, SECRET) == []
    values = {name for group in restored(store, SETTINGS).groups() for name in group.path}
    for inferred in ("female", "Ontario", "Illinois"):
        assert inferred in values
        assert files_holding(store, inferred) == []


@pytest.mark.parametrize("is_sealed", [False, True])
def test_a_closed_accounts_likes_and_follows_go_and_no_others(tmp_path, is_sealed):
    def cached_ties(author):
        controls = [each.controls for each in WindowCache(store, SETTINGS).batches()]
        return sum((each["key"] == key_of(did(author))).sum() for each in controls)

    first = [*some_items(100), *ties_of(888_887, START + 10), *ties_of(888_886, START + 10)]
    store = record(tmp_path / "store", first)
    keep_up(StorePlan(store), SETTINGS, 1 + is_sealed)
    keep_up(StorePlan(record(store, [closure(888_887, START + 11)])), SETTINGS)
    on_disk = b"".join(block for part in parts_in(store) for block in blocks_in(part))
    assert [on_disk.count(did(author).encode()) for author in (888_887, 888_886)] == [1, 7]
    # What is left is the closure, and a blank in place of the handle.
    assert [cached_ties(author) for author in (888_887, 888_886)] == [2, 7]


def test_the_cache_outlasts_an_expired_part_but_keeps_none_of_its_words(tmp_path):
    items = some_items(900)
    store = record(tmp_path / "store", [secret_post(7, START), *items[:300]], items[300:600], items[600:])
    for _ in range(2):
        keep_up(StorePlan(store, keep=timedelta(seconds=10)), SETTINGS)
    assert [part.number for part in WindowCache(store, SETTINGS).state.parts] == [2, 3]
    assert files_holding(store, SECRET) == []


@pytest.mark.parametrize("fault", ["settings", "damage", "code"])
def test_a_cache_that_cannot_be_trusted_is_passed_over(tmp_path, fault):
    class Planted:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    store, settings = record(tmp_path / "store", some_items(300)), SETTINGS.changed(rank="rising")
    keep_up(StorePlan(store), SETTINGS)
    assert not WindowCache(store, settings).uncached()
    if fault == "settings":
        settings = settings.changed(track=("harbor",))
    elif fault == "damage":
        (store / "cache/1.bin").write_bytes((store / "cache/1.bin").read_bytes()[:-20])
    else:
        (store / "cache/state.bin").write_bytes(packed_frame(pickle.dumps(Planted())))
    assert WindowCache(store, settings).uncached() == parts_in(store)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("window", "first"), [(500, 8), (timedelta(seconds=100), 7)])
def test_only_the_windows_parts_are_cached_and_only_those_within_keep_stay(
    tmp_path, monkeypatch, window, first
):
    monkeypatch.setattr(window_cache, "MIN_CACHED_POSTS", 0)
    items = some_items(3000)
    store = record(tmp_path / "store", *(items[at : at + 300] for at in range(0, 3000, 300)))
    for _ in range(2):
        keep_up(StorePlan(store, keep=timedelta(seconds=140)), Settings(window=window), inf)
    assert [part.number for part in parts_in(store) if part.cached.exists()] == [*range(first, 11)]
    assert parts_in(store)[0].number == 5
