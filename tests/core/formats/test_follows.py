import gzip

import pytest

from trendtop.core.common.errors import TrendtopError
from trendtop.core.common.hashing import key_of
from trendtop.core.formats.tables.follows import read_follows
from trendtop.core.formats.tables.rows import read_rows


def edges_in(tmp_path, data):
    (tmp_path / "follows").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_follows(tmp_path / "follows").tolist()


@pytest.mark.parametrize(
    "data",
    [
        "11\t12\n12\t13\n",
        "11 12\n\n12   13",
        "1.1E+01 12\n# more, later\n12 13",
        "Wer;Wem\r\n11;12\r\n12;13\r\n",
        'My graph\n\nsource,target,weight\n"x11", "x12",1\n12.0,13.0,1\n',
        "# Directed, with 3 nodes\n# From\tTo\n11 12\n12 13\n",
        "11,12\n12,13\n".encode("utf-16"),
        gzip.compress(b"11|12\n12|13\n", mtime=0),
    ],
)
def test_edges_as_people_save_them(tmp_path, data):
    assert edges_in(tmp_path, data) == [[key_of("11"), key_of("12")], [key_of("12"), key_of("13")]]


@pytest.mark.parametrize("header", ["", "Follower,Followed\n", "from_id,to_id\n"])
def test_ids_may_be_names(tmp_path, header):
    names = [["ana", "bo"], ["bo", "2pac"]]
    assert edges_in(tmp_path, header + "ana,bo\nbo,2pac\n") == [list(map(key_of, edge)) for edge in names]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("11,12\n13\n", "line 2: '13' is not two account ids"),
        ("11,12\n5.70306E+17,13\n", "line 2: a spreadsheet rounded"),
        ("570306000000000000,13\n", "rounded"),
        ("11,\n12,13\n", "line 1: '11 ' is not two"),
        ("11,12\n#N/A,13\n", "line 2: '#N/A 13' is not two"),
        ("", "no follow edges"),
        (gzip.compress(b"11,12\n" * 99, mtime=0)[:-12], "cannot read"),
    ],
)
def test_faults_are_named(tmp_path, data, words):
    with pytest.raises(TrendtopError, match=words):
        edges_in(tmp_path, data)


def test_rows_start_at_the_header_and_keep_their_lines(tmp_path):
    (tmp_path / "clubs.csv").write_bytes(
        'Clubs;\n\nhandle; club\nana;"Málaga; CF"\n;\nbo;\n'.encode("cp1252")
    )
    rows = [(3, ["handle", "club"]), (4, ["ana", "Málaga; CF"]), (6, ["bo", ""])]
    assert list(read_rows(tmp_path / "clubs.csv")) == rows


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(TrendtopError, match=r"cannot read .*absent\.csv: No such file"):
        list(read_rows(tmp_path / "absent.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "followed,follower\n2,1",
        "Target\tSource\n2\t1",
        "user_id,follower_id\n2,1",
        "user_id,friend_id\n1,2",
        "weight,to,from\n9,2,1",
        "A title\nfollowee follower\n2 1",
    ],
)
def test_a_header_says_who_follows_whom(tmp_path, text):
    (tmp_path / "named").write_text(text)
    (tmp_path / "bare").write_text("1,2")
    assert read_follows(tmp_path / "named").tolist() == read_follows(tmp_path / "bare").tolist()
