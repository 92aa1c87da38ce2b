"""Exports that are more than one stream of text: workbooks, Parquet, and files that belong together."""

import csv
import gzip
import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import nullcontext
from datetime import datetime, timedelta, timezone

import pyarrow
import pytest
import xlsxwriter
from pyarrow import parquet

from tests.core.formats.loading import SAMPLES, sample
from tests.core.formats.test_samples import TIMES, TOPICS
from tests.core.sources.captures import saved, zip_of
from tests.core.sources.test_pipes import fifo_with
from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.tables import workbook
from trendtop.core.formats.tables.follows import read_follows
from trendtop.core.model.batch import Batch, Flag, unpack_strings
from trendtop.core.model.settings import Settings
from trendtop.core.runs.saved_input import analyse, read_reference_data
from trendtop.core.sources.reading import read_batches

HEADER, *ROWS = csv.reader(io.StringIO(sample("minet-twitter.csv").decode()))
HEADER[1] = "created_at"
for _row in ROWS:
    _row[1], _row[7] = datetime(1970, 1, 1) + timedelta(seconds=int(_row[1])), int(_row[7])


class Posts:
    def __init__(self, *paths, **settings):
        self.notes = []
        self.batch = Batch.join(list(read_batches(paths, Settings(**settings), on_note=self.notes.append)))
        self.strings = [unpack_strings(packed) for packed in self.batch.strings]

    def are_the_six_samples(self):
        kinds = (self.batch.posts["flags"] & (Flag.REPOST | Flag.REPLY)).tolist()
        found = self.batch.times.tolist(), [set(each.topics) for each in self.strings], kinds[1:3]
        return found == (TIMES, TOPICS, [Flag.REPOST, Flag.REPLY])


def book(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yy hh:mm"}) as written:
        for name, rows in sheets.items():
            sheet = written.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


def columns(table=None, **options):
    buffer = io.BytesIO()
    table = table or dict(zip(HEADER, map(list, zip(*ROWS, strict=True)), strict=True))
    parquet.write_table(pyarrow.table(table), buffer, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("packed", [bytes, gzip.compress, lambda data: zip_of({"inner": data})])
@pytest.mark.parametrize(
    "data", [book(Posts=[HEADER, *ROWS]), columns(row_group_size=4)], ids=["xlsx", "parquet"]
)
def test_workbooks_and_parquet_give_the_same_posts_however_packed(tmp_path, data, packed):
    assert Posts(saved(tmp_path, packed(data))).are_the_six_samples()


def test_each_sheet_is_a_table_and_bad_rows_have_their_numbers(tmp_path):
    sheets = {"About": [["Kite fair"]], "A": [[], ["Title"], HEADER, *ROWS[:4], ["7", "soon", *ROWS[0][2:]]]}
    posts = Posts(saved(tmp_path, book(**sheets, Empty=[], B=[HEADER, *ROWS[4:]])))
    assert posts.are_the_six_samples()
    assert any("skipped" in note and "capture/About" in note for note in posts.notes)
    assert any("capture/A, line 8: 'soon'" in note for note in posts.notes)


def test_ids_that_a_workbook_rounded_merge_no_posts(tmp_path):
    rows = [[1_768_200_393_323_450_593 + number, ROWS[0][1], 4711, f"up {number}"] for number in range(3)]
    posts = Posts(saved(tmp_path, book(A=[["tweet_id", "date", "user_id", "text"], *rows])))
    assert [(each.id, each.author_id) for each in posts.strings] == [("", "4711")] * 3


def test_follow_edges_may_be_in_a_workbook(tmp_path):
    edges = read_follows(saved(tmp_path, book(A=[["follower", "followed"], [11, 12]])))
    assert edges.tolist() == read_follows(saved(tmp_path, b"11,12", "text")).tolist()


def test_a_workbook_past_the_limit_is_refused_unopened(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 1 << 20)
    monkeypatch.delattr(workbook, "subprocess")
    path = saved(tmp_path, book(A=[HEADER, *ROWS]))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", bytes(2 << 20))
    with pytest.raises(TrendtopError, match="capture unpacks to 2 MB, past the limit of 1 MB"):
        Posts(path)


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited on Linux only")
def test_a_cell_in_the_far_corner_of_a_sheet_does_not_exhaust_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as written:
        sheet = written.add_worksheet()
        sheet.write("A1", "here")
        sheet.write("XFD1048576", "there")
    with pytest.raises(TrendtopError, match=r"limit.*save its sheet of posts as CSV"):
        Posts(tmp_path / "far.xlsx")


def test_parquets_own_types(tmp_path):
    nine = datetime(2024, 3, 14, 18, tzinfo=timezone(timedelta(hours=9)))
    table = {
        "record": [{"createdAt": nine, "text": "up #kite", "langs": ["en"], "other": 1.5}] * 2,
        "author": pyarrow.array(["ana", "bo"]).dictionary_encode(),
        "id": [1_768_200_393_323_450_593, 1_768_200_393_323_450_594],
        "referenced_tweets": [None, [{"type": "replied_to", "id": "1768200393323450593"}]],
        "picture": [b"\xff", None],
    }
    posts = Posts(saved(tmp_path, columns(table)))
    assert posts.batch.times.tolist() == [TIMES[0]] * 2
    assert [(each.id[-1], each.handle, *each.topics) for each in posts.strings] == [
        ("3", "ana", "#kite"),
        ("4", "bo", "#kite"),
    ]
    assert posts.batch.posts["origin"][1] == posts.batch.posts["key"][0]


@pytest.mark.parametrize(
    ("data", "words"),
    [(columns()[:-20], "damaged or cut"), (book(A=ROWS)[:-30], "cut zip")],
    ids=["parquet", "xlsx"],
)
def test_a_cut_file_is_named_and_neither_kind_can_be_piped(tmp_path, data, words):
    with pytest.raises(TrendtopError, match=f"capture.*{words}"):
        Posts(saved(tmp_path, data))
    with pytest.raises(TrendtopError, match="name its file"):
        Posts(fifo_with(tmp_path / "pipe", data))


def test_their_libraries_load_only_when_used():
    code = "import sys, trendtop.core; trendtop.core.analyse(sys.argv[1]);"
    code += "assert not {'pyarrow', 'python_calamine'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code, SAMPLES / "rtweet.csv"], check=True)


@pytest.mark.parametrize("way", ["folder", "named", "zip"])
@pytest.mark.parametrize(("folder", "authors"), [("academictwitteR", 4), ("personal-archive", 1)])
def test_authors_come_from_the_files_beside_the_posts(tmp_path, folder, authors, way):
    paths = {
        "folder": lambda: [SAMPLES / folder],
        "named": lambda: [*(SAMPLES / folder).glob("data_*"), *(SAMPLES / folder).glob("tweets.js")],
        "zip": lambda: [shutil.make_archive(tmp_path / "all", "zip", SAMPLES, folder)],
    }[way]()
    posts = Posts(*paths)
    assert posts.are_the_six_samples()
    assert (posts.strings[0].handle, len({each.handle for each in posts.strings})) == ("sample_desk", authors)
    assert posts.batch.vocabulary[posts.batch.values["location"][0]][1] == ("CA", "Ontario", "Ottawa")
    assert posts.notes == []


def numbered(folder, name, day, table):
    rows = [
        {"id": n, "time": day * 86_400 + TIMES[n], "author": f"{day}-{n}", "text": ""} for n in range(1, 5)
    ]
    rows = [row | {"repost_of": 1} for row in rows]
    rows[0] |= {"repost_of": None, "text": f"#day{day}"}
    lines = [",".join(str(cell or "") for cell in row) for row in [rows[0], *map(dict.values, rows)]]
    saved(folder, "\n".join(lines if table else map(json.dumps, rows)).encode(), name)


@pytest.mark.parametrize("table", [False, True])
def test_files_that_number_their_own_rows_share_no_posts_unless_they_are_copies(tmp_path, table):
    for name, day in (("a", 1), ("b", 2), ("copy of b", 2)):
        numbered(tmp_path, name, day, table)
    snapshot = analyse(tmp_path, Settings(min_authors=2)).snapshot()
    assert (snapshot.input.posts, snapshot.input.duplicates) == (8, 4)
    assert {topic.topic: topic.authors for topic in snapshot.topics} == {"#day1": 4, "#day2": 4}


def test_a_parquet_column_may_have_a_dot_in_its_name(tmp_path):
    table = {"created_at": [TIMES[0]], "user.screen_name": ["ana"], "user": [3.5], "text": ["up"]}
    assert Posts(saved(tmp_path, columns(table))).strings[0].handle == "ana"


def test_a_file_of_users_that_cannot_be_joined_is_named(tmp_path):
    saved(tmp_path, sample("plain.jsonl"), "data_1.json")
    saved(tmp_path, b'{"users": []}', "users_1.json")
    assert "users_1.json, which is not read" in Posts(tmp_path).notes[0]


def test_analyse_logs_its_notes_unless_they_are_taken(tmp_path, caplog):
    saved(tmp_path, sample("plain.jsonl"))
    saved(tmp_path, b"Mine", "notes.txt")
    analyse(tmp_path, on_note=[].append)
    assert caplog.messages == []
    analyse(tmp_path)
    assert "notes.txt" in caplog.messages[0]


@pytest.mark.parametrize("option", ["follows", "accounts", "profiles"])
def test_the_encoding_of_a_table_beside_the_posts_is_named(tmp_path, option):
    rows = "".join(f"{number},Привет из Москвы и Новосибирска\n" for number in range(30))
    path, notes = saved(tmp_path, f"account,motto\n{rows}".encode("cp1251")), []
    read_reference_data(Settings(**{option: (str(path),)}), notes.append)
    assert notes == [f"{path}: the text is not UTF-8, and is read as Windows-1251"]


def test_follows_in_a_pipe_are_refused_and_not_read_in_part(tmp_path):
    os.mkfifo(tmp_path / "edges")
    with pytest.raises(TrendtopError, match="is a pipe"):
        read_follows(tmp_path / "edges")


@pytest.mark.parametrize("change", ["capitals", "NaN", "empty"])
def test_an_untidy_file_of_users_is_joined_or_refused(tmp_path, change):
    folder = shutil.copytree(SAMPLES / "academictwitteR", tmp_path / "pages")
    for path in folder.glob("users_*"):
        data = path.read_bytes().replace(b"{", b'{"score": NaN, ', change == "NaN")
        path.write_bytes(b"" if change == "empty" else data)
        path.rename(path.with_suffix(".JSON" if change == "capitals" else ".json"))
    with pytest.raises(TrendtopError, match="is empty") if change == "empty" else nullcontext():
        strings = Batch.join([*read_batches(folder)]).strings
        assert len(strings) == 6 and all(unpack_strings(each).handle for each in strings)
