import bz2
import gzip
import json
import lzma
import os
from datetime import timedelta
from pathlib import Path

import pytest
from xopen import xopen

from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.networks.recording import first_part, next_part, parts_of
from trendtop.core.live.recorder import Recorder, RecordingPlan


@pytest.mark.parametrize(
    ("suffix", "opener"),
    [("", open), (".gz", gzip.open), (".bz2", bz2.open), (".xz", lzma.open), (".zst", xopen)],
)
def test_the_file_is_whole_after_every_write(tmp_path, suffix, opener):
    path = tmp_path / f"night.jsonl{suffix}"
    recorder, written = Recorder(RecordingPlan(path), "x"), b""
    for number in range(3):
        written += recorder.write(b'{"n":%d}\n' % number)
        with opener(path, "rb") as stream:
            assert stream.read() == written
    recorder.close()
    assert json.loads(written.splitlines()[0])["data"] == {"service": "x", "part": 1}
    assert os.name != "posix" or path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("rotate", "parts"), [(250, 3), (timedelta(), 6), (timedelta(hours=1), 1)])
def test_rotation_keeps_every_line_in_order(tmp_path, rotate, parts):
    path, lines = tmp_path / "night.jsonl", [b'"%0100d"\n' % number for number in range(6)]
    recorder = Recorder(RecordingPlan(path, rotate), "x")
    for line in lines:
        recorder.write(line)
    recorder.close()
    assert parts_of(path) == sorted(tmp_path.iterdir())
    assert len(parts_of(path)) == parts
    assert [line for part in parts_of(path) for line in part.read_bytes().splitlines(True)[1:]] == lines


@pytest.mark.parametrize("taken", ["night.jsonl", "night_part0007.jsonl"])
def test_it_never_overwrites_or_joins_an_earlier_recording(tmp_path, taken):
    (tmp_path / taken).write_text("mine")
    with pytest.raises(TrendtopError, match="never overwrites"):
        Recorder(RecordingPlan(tmp_path / "night.jsonl"), "x")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_run_that_received_nothing_leaves_no_file(tmp_path):
    Recorder(RecordingPlan(tmp_path / "night.jsonl"), "x").close()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a.jsonl.gz", "a_part0002.jsonl.gz"),
        ("a", "a_part0002"),
        ("2027.01.02.zst", "2027.01_part0002.02.zst"),
        ("b_2027.gz", "b_2027_part0002.gz"),
    ],
)
def test_part_names(first, second):
    assert next_part(Path(first)) == Path(second)
    assert first_part(next_part(Path(second))) == Path(first)
