"""Both sides of each limit in the manual, and of each threshold by which a table is recognised."""

import json

import pytest

from tests.core.formats.loading import as_lines, layout_of, load, posts_in, posts_of
from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.json.layout import decode_lines

POST = {"time": 60, "author": "ana", "text": ""}
LINE = as_lines(POST)
MEGABYTE = 1 << 20
HEADER, ROW = "date,author,text\n", "2024-03-14,ana,up\n"


@pytest.mark.parametrize(("extra", "posts", "bad"), [(0, 3, 0), (1, 2, 1)])
def test_a_line_may_have_64_megabytes(extra, posts, bad):
    line = LINE[:-1].ljust(64 * MEGABYTE - 1 + extra) + b"\n"
    decoded = load(LINE + line + LINE)
    assert (len(decoded.events), decoded.bad, decoded.lines) == (posts, bad, 3)


@pytest.mark.parametrize(
    ("before", "start"), [(b"", b'{"text":"'), (b"", b"junk"), (b"Hello\n", b'{"text":"')]
)
def test_a_long_line_in_the_head_is_skipped_by_path_and_by_pipe(before, start):
    data = before + start + b"a" * (65 * MEGABYTE) + b"\n" + LINE
    decoded = load(data)
    assert len(decoded.events) == 1
    assert decoded.problems[-1] == (1 + bool(before), "the line is longer than the limit of 64 MB")
    assert layout_of(data[: 8 * MEGABYTE], once=True).by_line


@pytest.mark.parametrize(
    ("limit", "fields"),
    [
        (64, lambda count: {"attributes": dict.fromkeys(map(str, range(count)), "a")}),
        (8, lambda count: {"attributes": {"team": ["a"] * count}}),
        (1000, lambda count: {"topics": ["a"] * count}),
        (1000, lambda count: {"mentions": ["a"] * count}),
    ],
)
def test_limits_within_a_post(limit, fields):
    assert [decode_lines(as_lines(POST | fields(count))).bad for count in (limit, limit + 1)] == [0, 1]


def test_a_table_may_have_2000_columns():
    def table(width):
        return "".join(line.strip() + ",x" * (width - 3) + "\n" for line in (HEADER, ROW))

    assert len(posts_of(table(2000))) == 1
    with pytest.raises(NoPosts, match="limit is 2,000"):
        load(table(2001))


def test_a_table_may_have_49_title_rows():
    assert len(posts_of("Kite fair\n" * 49 + HEADER + ROW * 200)) == 200
    with pytest.raises(NoPosts):
        load("Kite fair\n" * 50 + HEADER + ROW * 200)


def test_columns_are_judged_on_the_first_300_rows():
    def plan(row):
        rows = [f"2024-03-14,ana,up,{'none' if number == row else 7}\n" for number in range(2, 400)]
        return posts_of("date,author,text,plan\n" + "".join(rows), attribute_columns=("plan",))[0].attributes

    assert (plan(300), plan(301)) == ({"plan": "7"}, {"plan": 7})


def test_a_field_that_the_first_300_records_lack_is_still_used():
    def location(number):
        records = [{"date": "2024-03-14", "user": "ana", "tweet": "up"} for _ in range(400)]
        records[number - 1]["location"] = "Ottawa"
        return posts_of(json.dumps(records))[number - 1].author.location

    assert (location(300), location(301)) == ("Ottawa", "Ottawa")


def with_ids(ids):
    rows = "".join(f"2024-03-14,ana,{number},{post_id}\n" for number, post_id in enumerate(ids))
    return [post.id for post in posts_in(load("date,author,text,id\n" + rows))]


def test_ids_are_used_while_at_most_a_tenth_recur_with_another_text():
    ids = [str(number) for number in range(500, 600)]
    assert with_ids(ids + ids[:10]) == ids + ids[:10]
    assert set(with_ids(ids + ids[:11])) == {""}


def test_ids_count_as_rounded_once_over_nine_tenths_end_in_zeros():
    def ids(padded):
        return [f"570306133677{number:03}{0 if number < padded else 123:03}" for number in range(100)]

    assert [with_ids(ids(padded)).count("") for padded in (90, 91)] == [0, 91]


def test_a_time_column_is_judged_on_its_first_20_cells():
    def chosen(bad):
        cells = ["soon"] * bad + ["2024-03-14"] * 40
        rows = "".join(f"{cell},2024-03-15,ana,up\n" for cell in cells)
        return layout_of("created_at,date,author,text\n" + rows).reader.choices()["time"]

    assert (chosen(10), chosen(11)) == ("created_at", "date")


@pytest.mark.parametrize(
    ("even", "uneven", "words"),
    [
        (20, 10, "text that begins"),
        (21, 10, "has the columns"),
        (3, 2, "has the columns"),
        (3, 3, "text that"),
    ],
)
def test_text_is_prose_unless_it_is_short_or_over_two_thirds_of_its_rows_are_alike(even, uneven, words):
    with pytest.raises(TrendtopError, match=words):
        load("date,b,c\n" * even + "words\n" * uneven)
