"""Tables in any usual encoding give the text that was written."""

import io
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.formats.loading import SAMPLES, layout_of, load, posts_of
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.formats import encoding
from trendtop.core.formats.errors import NoPosts

LEGACY = [
    ("cp1252", "Windows-1252", "Crème brûlée à la fête, c’est très réussi"),
    ("mac-roman", "Mac Roman", "Crème brûlée à la fête, c’est très réussi"),
    ("cp1250", "Windows-1250", "Święto latawców już się zaczęło, wiatr się wzmógł"),
    ("cp1251", "Windows-1251", "Праздник воздушных змеев уже начался"),
    ("koi8-r", "KOI8-R", "Праздник воздушных змеев уже начался"),
    ("cp1253", "Windows-1253", "Η γιορτή των χαρταετών μόλις άρχισε"),
    ("cp1254", "Windows-1254", "Uçurtma şenliği bugün başladı, çocukların hepsi dışarıda oynuyorlar"),
    ("cp1256", "Windows-1256", "بدأ مهرجان الطائرات الورقية في المدينة"),
    ("cp932", "Shift JIS", "凧祭りが始まりました。今日は風が強いです"),
    ("euc-jp", "EUC-JP", "凧祭りが始まりました。今日は風が強いです"),
    ("gbk", "GBK", "风筝节已经开始了，今天的风很大"),
    ("big5", "Big5", "風箏節已經開始了，今天的風很大"),
    ("euc-kr", "EUC-KR", "연 축제가 시작되었습니다 오늘은 바람이 많이 붑니다"),
]
WESTERN = LEGACY[0][2]


def table(*texts):
    return "date;author;text\n" + "".join(f"2024-03-14;ana;{text}\n" for text in texts)


def texts_in(data):
    return [post.text for post in posts_of(data)]


@pytest.mark.parametrize(("codec", "name", "text"), LEGACY)
def test_a_legacy_encoding_is_read_and_named(codec, name, text):
    data = table(*[text] * 10).encode(codec)
    assert texts_in(data) == [text] * 10
    assert layout_of(data).notes[-1] == f"the text is not UTF-8, and is read as {name}"


def test_windows_text_is_noticed_however_late():
    assert texts_in(table(*["a" * 2000] * 600, WESTERN).encode("cp1252"))[-1] == WESTERN


def test_one_cut_character_does_not_garble_a_utf8_table():
    assert texts_in(table("café", "cut!").encode().replace(b"!", b"\xe2\x80")) == ["café", "cut\ufffd"]


def test_a_stray_byte_may_come_first():
    data = table("cut!", "café").encode().replace(b"!", b"\xe9")
    assert texts_in(data) == ["cut\ufffd", "café"]


@given(st.text(max_size=8), st.integers(0, 3))
def test_utf8_is_never_misread_however_short_or_cut(text, cut):
    data = table().encode() + text.encode()
    assert encoding.detect_encoding(io.BytesIO(data[: len(data) - cut])) == "utf-8-sig"


@pytest.mark.parametrize("text", ["+ADw- and ~{<:Ky~}", '<meta charset="koi8-r"> é', "\x1b$B é"])
def test_what_a_post_says_does_not_choose_the_encoding(text):
    assert texts_in(table(text).encode()) == [text]


def test_chardet_is_not_loaded_for_utf8():
    code = (
        "import sys; from trendtop.core.formats.tables.rows import read_rows;"
        "assert list(read_rows(sys.argv[1])); assert 'chardet' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, SAMPLES / "spreadsheet.csv"], check=True)


@pytest.mark.parametrize("text", ["naïve …", "José", "£5", "è", "Zürich", "Łódź", "да", "北京", "İzmir"])
@pytest.mark.parametrize("codec", ["cp1252", "mac-roman", "cp1250", "cp1251", "cp1254", "gbk"])
def test_a_word_or_two_is_read_right_or_refused_with_advice_that_works(text, codec):
    data = table(text).encode(codec, "replace")
    written = data.decode(codec).split(";")[-1].strip()
    assert posts_of(data, encoding=codec)[0].text == written
    try:
        read = texts_in(data)[0]
    except TrendtopError as error:
        assert not isinstance(error, NoPosts), "a folder would skip the file"
        assert str(error).startswith("the file is not UTF-8") and "--encoding cp1252" in str(error)
    else:
        # One byte that is a common letter in Windows-1252 is no evidence against it.
        assert read in (written, data.decode("cp1252", "replace").split(";")[-1].strip())


def test_a_stated_encoding_spares_the_files_that_are_plainly_unicode():
    for codec in ("utf-8", "utf-8-sig", "utf-16", "cp1251"):
        assert posts_of(table("да").encode(codec), encoding="Windows-1251")[0].text == "да"


@pytest.mark.parametrize("name", ["klingon", "base64", "idna"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(SettingsError, match="is not an encoding"):
        load(table("up"), encoding=name)


def test_a_file_without_posts_is_not_worth_a_question():
    with pytest.raises(NoPosts):
        load("Notes by José\n".encode("cp1252"))


@pytest.mark.parametrize(("codec", "name", "text"), LEGACY)
def test_json_in_a_legacy_encoding_is_read_and_named(codec, name, text):
    line = json.dumps({"time": 1_710_406_800, "author": "ana", "text": text}, ensure_ascii=False) + "\n"
    assert texts_in((line * 10).encode(codec)) == [text] * 10
    assert layout_of((line * 10).encode(codec)).notes[-1].endswith(name)


@pytest.mark.parametrize("data", [table("café", "it!s"), '{"time":1,"author":"é","text":"it!s"}'])
def test_stray_bytes_are_remarked_on(data):
    data = data.encode().replace(b"!", b"\x92")
    layout = layout_of(data)
    assert layout.decode(next(layout.chunks(io.BytesIO(data)))).remarks == {encoding.STRAY_BYTES}
