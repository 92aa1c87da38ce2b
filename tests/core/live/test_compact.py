import gzip
import json

import pytest

from tests.core.live.harness import items
from trendtop.core.common.callbacks import ignore
from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.networks import recording
from trendtop.core.live.compact import compact
from trendtop.core.live.recorder import Recorder, RecordingPlan
from trendtop.fixtures.loopback.bluesky import bluesky_profile, bluesky_record, did, jetstream_frame, uri
from trendtop.fixtures.loopback.mastodon import mastodon_frame
from trendtop.fixtures.loopback.traffic import Item, old_post


def record(path, records, rotate=None):
    recorder = Recorder(RecordingPlan(path, rotate), "test")
    for each in records:
        recorder.write((each if isinstance(each, bytes) else json.dumps(each).encode()) + b"\n")
    return recorder


def read(path):
    lines = [
        line for part in recording.parts_of(path) for line in gzip.decompress(part.read_bytes()).splitlines()
    ]
    return [json.loads(line) for line in lines if b'"start"' not in line]


@pytest.mark.parametrize("spell", [jetstream_frame, mastodon_frame])
def test_exactly_the_deleted_posts_go_from_every_part(tmp_path, spell):
    stream, path = items(600), tmp_path / "night.jsonl.gz"
    deleted = {item.number for item in stream if item.kind == "delete"}
    record(path, filter(None, map(spell, stream)), rotate=5000).close()
    parts = recording.parts_of(path)
    counts = compact(parts[-1], None, ignore)
    kept = [item for item in stream if not (item.kind == "post" and item.number in deleted)]
    assert read(path) == list(filter(None, map(spell, kept)))
    assert counts.removed == len(deleted) > 0
    assert sorted(tmp_path.iterdir()) == parts
    assert compact(path, None, ignore).removed == 0


def test_look_ups_and_closed_accounts_go_too(tmp_path):
    old, path, output = old_post(5), tmp_path / "night.jsonl.gz", tmp_path / "copy.jsonl.gz"
    closing = {"did": did(9), "time_us": 1, "kind": "account", "account": {"active": False}}
    view = {"uri": uri(old), "author": {"did": did(old.author)}, "record": bluesky_record(old)}
    before, after = [jetstream_frame(Item("post", number, 1.7e9, 9, "hello")) for number in (1, 2)]
    delete = jetstream_frame(Item("delete", old.number, 1.7e9, old.author))
    profile = recording.encode("bluesky.profile", bluesky_profile(9))
    record(path, [before, profile, closing, delete, recording.encode("bluesky.post", view), after]).close()
    original = path.read_bytes()
    compact(path, output, ignore)
    assert read(output) == [closing, delete, after]
    assert path.read_bytes() == original
    with pytest.raises(TrendtopError, match="exists"):
        compact(path, path, ignore)
    assert path.read_bytes() == original


def test_a_line_that_cannot_be_read_is_kept_and_counted(tmp_path):
    post, delete = [jetstream_frame(Item(kind, 1, 1.7e9, 1)) for kind in ("post", "delete")]
    record(path := tmp_path / "night.jsonl", [post, b'{"did": "cut sh', delete]).close()
    counts = compact(path, None, ignore)
    assert (counts.removed, counts.unreadable) == (1, 1)
    assert b"cut sh" in path.read_bytes()


def test_a_recording_in_progress_is_refused(tmp_path):
    recorder = record(tmp_path / "night.jsonl", map(jetstream_frame, items(5)))
    with pytest.raises(TrendtopError, match="still being recorded"):
        compact(recorder.path, None, ignore)
    recorder.close()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"a,b\n1,2\n", "not a recording"), (b"\x1f\x8b\x08" + b"\xff" * 99, "damaged|not a")],
)
def test_other_files_are_left_alone(tmp_path, content, cause):
    (path := tmp_path / "file").write_bytes(content)
    with pytest.raises(TrendtopError, match=cause):
        compact(path, None, ignore)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [content]
