"""Compression, archives, folders and damage."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.sources.captures import START, Read, delete, saved, tweet, tweets, upto, zip_of
from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.streams import Content, Prefixed, zstd
from trendtop.core.formats.errors import NoPosts
from trendtop.core.sources import batch_reader, jobs
from trendtop.core.sources.lines import line_chunks
from trendtop.core.sources.reading import Reading

PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}


def tar_of(members, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_compression_is_told_by_content_and_joined_files_are_read_whole(tmp_path, pack):
    data = pack(tweets(range(50))) + bytes(4) + pack(b"") + pack(tweets(range(50, 99), 51))
    read = Read(saved(tmp_path, data, "misnamed.json.gz"))
    assert (read.events, read.bad, read.notes) == (upto(99), 0, [])


def test_a_plain_file_with_a_compressed_name_is_read(tmp_path):
    assert Read(saved(tmp_path, tweets(range(5)), "unpacked.json.gz")).events == upto(5)


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_a_cut_file_gives_its_posts_so_far(tmp_path, pack):
    read = Read(saved(tmp_path, pack(tweets(range(50))) + pack(tweets(range(50, 99), 51))[:30]))
    assert (read.events, read.bad) == (upto(50), 1)
    assert "is cut short" in read.notes[-1]


def test_an_unfinished_gzip_gives_all_that_was_flushed(tmp_path):
    packer = zlib.compressobj(wbits=31)
    read = Read(saved(tmp_path, packer.compress(tweets(range(500))) + packer.flush(zlib.Z_SYNC_FLUSH)))
    assert (read.events, read.bad) == (upto(500), 1)


@pytest.mark.parametrize(
    "pack", [*PACKERS.values(), lambda data: zip_of({"a": data}), lambda data: tar_of({"a": data}, "w:gz")]
)
def test_damage_anywhere_ends_in_posts_or_a_clear_error(tmp_path, pack):
    whole, chance = pack(tweets(range(200))), random.Random(1)
    for _ in range(25):
        data = bytearray(whole)
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        try:
            read = Read(saved(tmp_path, data[: chance.choice([len(data), chance.randrange(len(data))])]))
        except TrendtopError as error:
            assert "capture" in str(error)
        except ValueError as error:
            assert "invalid literal for int" in str(error), "only this test's own reading of a damaged id"
        else:
            assert len(read.events) == 200 or read.notes


ARCHIVES = {
    "tar": tar_of,
    "tar.gz": lambda members: tar_of(members, "w:gz"),
    "zip": zip_of,
    "zip in tar": lambda members: tar_of({"inner.zip": zip_of(members)}),
    "tar in zip": lambda members: zip_of({"inner.tar": tar_of(members)}),
}


@pytest.mark.parametrize("archive", ARCHIVES.values(), ids=ARCHIVES)
def test_an_archive_of_compressed_minutes_is_read_in_time_order(tmp_path, archive):
    members = {
        f"2019/{minute}.json.bz2": bz2.compress(
            tweets(range(60 * minute, 60 * minute + 60, 20), 3 * minute + 1)
        )
        for minute in random.Random(0).sample(range(50), 50)
    }
    members |= {"README": b"What this is.\n", "__MACOSX/2019/._1.json.bz2": b"\0\5"}
    read = Read(saved(tmp_path, archive(members)))
    assert (read.events, read.restarts) == (upto(150), 0)
    assert len(read.notes) == 1 and "README" in read.notes[0]


def test_a_long_series_shows_progress_as_it_is_opened(tmp_path):
    for minute in range(300):
        saved(tmp_path, gzip.compress(tweet(minute + 1, 60 * minute)), f"{minute}.json.gz")
    told = []
    with Reading(tmp_path, on_progress=lambda *progress: told.append(progress)) as reading:
        assert (reading.first_time, reading.last_time) == (START, START + 299 * 60)
    assert told == [("Opening", done / 300) for done in upto(300)]


def test_a_cut_tar_gives_its_first_members(tmp_path):
    data = tar_of(
        {
            f"{number}.json": tweets(range(20 * number, 20 * number + 20), 20 * number + 1)
            for number in range(4)
        }
    )
    read = Read(saved(tmp_path, data[: data.index(b'"id_str": "51"')]))
    assert read.events == upto(50)
    assert any("cut short" in note for note in read.notes)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zip_of({"a.json": tweets(range(90))})[:200], "damaged or cut zip"),
        (zip_of({"[Content_Types].xml": b"<a/>"}), "save its sheet of posts as CSV"),
        (zip_of({"a": zip_of({"b": zip_of({"c": zip_of({"d": tweet(1, 1)})})})}), "the limit"),
        (zip_of({}), "holds no files"),
        (b"", "capture"),
        (b"Dear diary\n", "Dear diary"),
    ],
    ids=range(6),
)
def test_a_named_file_without_posts_is_an_error_that_says_why(tmp_path, data, message):
    with pytest.raises(TrendtopError, match=message):
        Read(
            saved(tmp_path, data),
            saved(tmp_path, tweet(1, 1), "good") if data[:2] != b"PK" else tmp_path / "capture",
        )


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(TrendtopError, match=r"cannot read .*nowhere: no such file"):
        Read(tmp_path / "nowhere")


def test_a_folder_skips_what_holds_no_posts_and_says_so_briefly(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    for number in range(20):
        saved(tmp_path, b"Just a memo.\n", f"memo{number}.txt")
    with pytest.raises(NoPosts, match="none of the 20 files"):
        Read(tmp_path)
    path = saved(tmp_path / "deep", tweets(range(3)))
    read = Read(tmp_path, path)
    assert read.events == upto(3)
    assert len(read.notes) == 6 and read.notes[-1] == "and 15 more skipped files"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_first_bad_lines_are_named_by_file_and_line(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(batch_reader, "MIN_JOB_BYTES", 3000)
    monkeypatch.setattr(batch_reader, "MAX_JOB_BYTES", 3000)
    lines = tweets(range(900)).splitlines(keepends=True)
    for number in range(100, 900, 100):
        lines[number - 1] = lines[number - 1][:40] + b"\n"
    path = saved(tmp_path, pack(b"".join(lines)))
    read = Read(path)
    assert (len(read.events), read.bad) == (892, 8)
    assert [note.partition(":")[0] for note in read.notes] == [f"{path}, line {n}00" for n in range(1, 6)]


def test_a_line_past_the_limit_is_one_bad_line(tmp_path, monkeypatch):
    monkeypatch.setattr("trendtop.core.sources.lines.MAX_RECORD_BYTES", 2 << 20)
    read = Read(saved(tmp_path, tweets(range(3)) + bytes(3 << 20) + b"\n" + tweets(range(3, 6), 4) + b"{\n"))
    assert (read.events, read.bad) == (upto(6), 2)
    assert "line 4: the line is longer" in read.notes[0] and "line 8" in read.notes[1]


@given(st.lists(st.integers(0, 30), max_size=12), st.booleans(), st.integers(1, 20))
def test_chunks_are_the_lines_within_the_limit(lengths, finished, size):
    lines = [b"x" * length + b"\n" for length in lengths] + ([] if finished else [b"y" * 7])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("trendtop.core.sources.lines.MAX_RECORD_BYTES", 20)
        chunks = list(line_chunks(Prefixed(b"".join(lines), Content(io.BytesIO())), size))
    found = [line for chunk in chunks for line in (chunk.splitlines(keepends=True) if chunk else [None])]
    assert found == [line if len(line) <= 20 else None for line in lines]


def test_a_small_file_that_unpacks_to_much_is_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_MAX_WHOLE_FILE_POSTS", 10)
    saved(tmp_path, tweets(range(5)), "1")
    saved(tmp_path, gzip.compress(tweets(range(5, 90), 6)), "2")
    assert Read(tmp_path).events == upto(90)


@pytest.mark.parametrize(
    ("folder", "distinct"), [("events", 36_734), ("sample-2015-08", 7337), ("sample-2016-01", 8132)]
)
def test_real_captures_are_in_order_and_whole(corpus, folder, distinct):
    stages = set()
    with Reading(corpus / "streams" / folder, on_progress=lambda stage, _: stages.add(stage)) as reading:
        keys = {key for batch in reading.batches() for key in batch.posts["key"].tolist()}
        assert len(keys) == distinct
        assert "Sorting" not in stages
        assert reading.estimated_posts == pytest.approx(distinct, rel=0.3)


def test_a_file_damaged_before_its_first_post_is_counted_in_a_folder(tmp_path):
    saved(tmp_path, tweets(range(5)), "1")
    saved(tmp_path, bz2.compress(tweets(range(5, 90), 6))[:-40], "2")
    read = Read(tmp_path)
    assert (read.events, read.bad) == (upto(5), 1)
    assert "2 is cut short" in read.notes[0]


def test_a_file_of_deletes_alone_is_read_last(tmp_path):
    with pytest.raises(NoPosts, match="only notices"):
        Read(saved(tmp_path, delete(2), "1"))
    saved(tmp_path, tweets(range(3)), "2")
    assert Read(tmp_path).events == [1, 2, 3, -2]
