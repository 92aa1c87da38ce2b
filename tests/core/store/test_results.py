"""A store's results: what is kept, deletes, the three refusals, and rebuilding."""

import json
import sqlite3
import stat
from contextlib import closing
from math import inf

import pytest
from msgspec.structs import replace

from tests.core.store.stores import START, files_holding, record, some_items
from trendtop.core.common.callbacks import ignore
from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.streams import zstd
from trendtop.core.common.text import key_of
from trendtop.core.formats.networks import recording
from trendtop.core.model.messages import Removed
from trendtop.core.service.rebuilding import rebuild
from trendtop.core.store.folder import MANIFEST, Manifest, Part, write_manifest
from trendtop.core.store.ownership import owning
from trendtop.core.store.result_writer import ResultWriter
from trendtop.core.store.results import DATABASE, Results


@pytest.fixture
def store(tmp_path):
    """Ten minutes, with a story in the second half."""
    items = some_items(6000)
    store = record(tmp_path / "store", items[:3000], items[3000:])
    assert rebuild(store, ignore, ignore) == 11
    return store


def snapshots(store, *span, **options):
    with closing(Results(store)) as results:
        return list(results.snapshots(*span, **options))


def test_a_snapshot_is_kept_for_each_minute_and_a_span_can_be_read(store):
    every = snapshots(store, whole=True)
    assert [each.time.second for each in every[1:-1]] == [0] * 9
    assert any(storyline.breaking and storyline.headline for each in every for storyline in each.storylines)
    assert any(topic.authorities for topic in every[-1].topics)
    outlines = snapshots(store, START + 300, inf, every=110)
    assert [each.time for each in outlines] == [every[at].time for at in (5, 7, 9, 10)]
    assert outlines[0].storylines == [replace(each, authorities=[]) for each in every[5].storylines]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o77 for path in (store, *store.rglob("*"))} == {0}


def test_a_deleted_post_or_account_leaves_every_snapshot_and_the_file(store):
    last = snapshots(store, whole=True)[-1]
    first, second = [each.headline for each in last.storylines if each.headline][:2]
    authority = next(topic.authorities[0] for topic in last.topics if topic.authorities)
    gone = (first.text, second.text, second.author_id, authority.id)
    with closing(Results(store)) as reader, closing(ResultWriter(store)) as writer:
        assert all(any(name.startswith(DATABASE) for name in files_holding(store, text)) for text in gone)
        writer.remove(Removed([key_of(first.id)], [key_of(second.author_id), key_of(authority.id)]))
        shown = repr(list(reader.snapshots(whole=True)))
        writer.trim(-inf, -inf, 10**9)
        for text in gone:
            assert text not in shown
            assert not any(name.startswith(DATABASE) for name in files_holding(store, text))


def test_no_field_of_a_stored_snapshot_names_an_account_where_a_delete_would_miss_it(store):
    with closing(sqlite3.connect(store / DATABASE)) as database:
        blobs = [blob for row in database.execute("SELECT outline, rest FROM snapshots") for blob in row]
    assert blobs and not any(b"did:plc:" in zstd.decompress(blob) for blob in blobs)


def test_a_headline_is_shown_once_its_author_has_been_looked_up_and_may_be(store):
    write_manifest(store, Manifest(service="bluesky", looks_up=True))
    first, second = [each.headline for each in snapshots(store)[-1].storylines if each.headline][:2]
    rebuild(store, ignore, ignore)
    assert not any(storyline.headline for each in snapshots(store) for storyline in each.storylines)
    views = [
        {"did": first.author_id, "handle": "willing.example"},
        {"did": second.author_id, "handle": "shy.example", "labels": [{"val": "!no-unauthenticated"}]},
    ]
    record(store, [recording.encode("bluesky.profile", view) + b"\n" for view in views])
    write_manifest(store, Manifest(service="bluesky", looks_up=True))
    rebuild(store, ignore, ignore)
    shown = {
        line.headline.handle for each in snapshots(store)[:-1] for line in each.storylines if line.headline
    }
    assert shown == {"willing.example"}


def test_results_are_trimmed_by_age_and_by_size(store):
    with closing(ResultWriter(store)) as writer:
        writer.trim(START + 200, -inf, 10**9)
        assert len(times := writer.times()) == 7
        writer.trim(-inf, -inf, size := (store / DATABASE).stat().st_size - 10_000)
        assert 0 < len(left := writer.times()) < 7 and left == times[-len(left) :]
    assert (store / DATABASE).stat().st_size <= size


@pytest.mark.parametrize("where", [MANIFEST, DATABASE])
def test_a_store_of_a_later_version_is_refused_and_left_alone(store, where):
    if where == MANIFEST:
        (store / MANIFEST).write_text(json.dumps({"version": 2, "settings": "of another shape"}))
    else:
        with closing(sqlite3.connect(store / DATABASE)) as database:
            database.execute("PRAGMA user_version=2")
    before = {name: (store / name).read_bytes() for name in (MANIFEST, DATABASE)}
    for use in (snapshots, lambda store: rebuild(store, ignore, ignore)):
        with pytest.raises(TrendtopError, match=r"version 2.*upgrade"):
            use(store)
    assert before == {name: (store / name).read_bytes() for name in before}


@pytest.mark.parametrize("start", [0, 4096 * 2])
def test_a_damaged_database_is_named_and_rebuilt_the_same(store, start):
    before, notes = snapshots(store, whole=True), []
    with (store / DATABASE).open("r+b") as file:
        file.seek(start)
        file.write(b"\xa5" * 9000)
    with pytest.raises(TrendtopError, match=r"is damaged .*trendtop rebuild"):
        ResultWriter(store)
    rebuild(store, notes.append, ignore)
    assert snapshots(store, whole=True) == before
    assert (store / "results.damaged").exists() and "results.damaged" in notes[0]


def test_rebuilding_keeps_the_results_that_have_outlived_their_posts(store):
    before = snapshots(store, -inf, START + 299, whole=True)
    Part(1, store).remove()
    rebuild(store, ignore, ignore)
    assert snapshots(store, -inf, START + 299, whole=True) == before != []


def test_a_folder_with_other_files_or_another_writer_is_refused(tmp_path):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(TrendtopError, match="holds other files"), owning(tmp_path):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]
    with owning(tmp_path / "new"), pytest.raises(TrendtopError, match="in use by process"):
        owning(tmp_path / "new").__enter__()
