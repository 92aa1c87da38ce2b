import csv
import io

import pytest

from tests.core.formats.loading import layout_of, load, posts_in, posts_of, sample
from trendtop.core.common.errors import SettingsError, TrendtopError
from trendtop.core.formats.errors import NoPosts
from trendtop.core.model.events import Account, Geotag

ROWS = list(csv.reader(io.StringIO(sample("rtweet.csv").decode())))
POSTS = posts_of(sample("rtweet.csv"))
NINE = 1_710_406_800
LONG_IDS = [post.id for post in POSTS]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def table(**columns):
    """Any column that is not given holds something sound."""
    count = max(map(len, columns.values()))
    usual = {"date": ["2024-03-14 09:00"] * count, "author": ["ana"] * count, "text": map(str, range(count))}
    columns = {name: cells for name, cells in (usual | columns).items() if cells}
    return saved([columns, *zip(*columns.values(), strict=True)])


RESAVED = {
    "semicolons": saved(ROWS, delimiter=";"),
    "tabs": saved(ROWS, delimiter="\t"),
    "bars": saved(ROWS, delimiter="|", quoting=csv.QUOTE_ALL),
    "stated separator": "sep=;\n" + saved(ROWS, delimiter=";"),
    "backslash escapes": saved(ROWS, doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "old Mac line ends": saved(ROWS, lineterminator="\r"),
    "titles": saved([["Kite fair, all posts"], ["Date", "2024-03-15"], [], *ROWS]),
    "padded title": saved([["Kite fair"] + [""] * (len(ROWS[0]) - 1), *ROWS]),
    "empty rows": saved(row for filled in ROWS for row in (filled, [], [""] * len(filled))),
    "header case": saved([[f" {name.replace('_', ' ').title()} " for name in ROWS[0]], *ROWS[1:]]),
    "column order": saved(row[::-1] for row in ROWS),
    "index column": saved([number or "", *row] for number, row in enumerate(ROWS)),
    "trailing separators": saved([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "joined files": saved(ROWS[:3]) + saved([ROWS[0], *ROWS[3:]]),
}


@pytest.mark.parametrize("way", RESAVED)
def test_a_resaved_table_gives_the_same_posts(way):
    assert posts_of(RESAVED[way]) == POSTS


@pytest.mark.parametrize("separator", ",\t")
def test_a_stray_quotation_mark_swallows_no_rows(separator):
    texts = ['"Up she goes', "plain", 'a 12"' if separator == "\t" else "more", '"Hi" he said', "last"]
    rows = [["date", "author", "text"], *(["2024-03-14", "ana", text] for text in texts)]
    posts = posts_of("".join(separator.join(row) + "\n" for row in rows))
    assert [post.text.replace('"', "") for post in posts] == [text.replace('"', "") for text in texts]


def test_bad_rows_are_named_by_line():
    rows = (
        '2024-03-14,ana,"two\nlines"\nsoon,bo,up\n2024-03-14,,up\n2024-03-14,cy,up, and away\n2024-03-14,di'
    )
    decoded = load("Title\n\ndate,author,text\n" + rows)
    assert len(posts_in(decoded)) == 1
    assert decoded.problems == [
        (6, "'soon' is not a date and time"),
        (7, "a row with no author"),
        (8, "a row of 4 cells under a header of 3"),
        (9, "a row of 2 cells under a header of 3"),
    ]


@pytest.mark.parametrize(("last", "days"), [("13/03/2024", 2), ("03/13/2024", 60)])
def test_the_whole_column_settles_the_order_of_dates(last, days):
    posts = posts_of(table(date=["03/01/2024"] * 1000 + [last]))
    assert posts[0].time == 1_704_067_200 + days * 86_400


def test_dates_that_nothing_settles_need_the_option():
    data = table(date=["01/01/2024", "01/02/2024"])
    with pytest.raises(TrendtopError, match=r"line 3: '01/02/2024'.*--date-order") as caught:
        load(data)
    assert not isinstance(caught.value, NoPosts), "a folder would skip the file"
    assert posts_of(data, date_order="mdy")[1].time == 1_704_067_200 + 86_400
    assert posts_of(data, date_order="dmy")[1].time == 1_704_067_200 + 31 * 86_400


def test_dates_in_both_orders_are_not_guessed():
    with pytest.raises(TrendtopError, match=r"line 2.*day first.*line 3.*month first"):
        load(table(date=["13/01/2024", "01/13/2024"]))


@pytest.mark.parametrize(
    "columns",
    [
        {"date": ["45365.375"]},
        {"date": ["14.03.2024"], "time": ["9:00"]},
        {"date": ["2024-03-14 00:00:00"], "time": ["9:00:00 AM"]},
        {"created_at": ["1.71041E+12"]},
        {"time": ["1710406800"], "date": []},
        {"date": [], "user_created": ["2015-01-01 10:00"], "Zeitpunkt": ["14.03.2024 09:00"]},
    ],
)
def test_times_in_cells(columns):
    assert posts_of(table(**columns))[0].time == NINE


@pytest.mark.parametrize(
    "ids",
    [["5.70306E+17"] * 2, ["5,70306E+17"] * 2, ["570306000000000000"] * 2, ["570306133677760000.0"] * 2],
)
def test_rounded_ids_are_never_used(ids):
    data = table(tweet_id=ids, user_id=ids)
    assert [(post.id, post.author) for post in posts_of(data)] == [("", Account(handle="ana"))] * 2
    assert any("rounded" in note for note in layout_of(data).notes)


def test_a_link_gives_the_id_and_the_author():
    (post,) = posts_of(
        table(id=["1.7682E+18"], author=[], url=[f"https://x.example/bo/status/{LONG_IDS[0]}"])
    )
    assert (post.id, post.author.handle, post.network) == (LONG_IDS[0], "bo", "x")


@pytest.mark.parametrize("guard", ["{}", "x{}", "'{}", '="{}"'])
def test_whole_ids_are_kept_even_if_one_ends_in_zeros(guard):
    ids = [*LONG_IDS, "1768200000000000000"]
    assert [post.id for post in posts_of(table(id=[guard.format(one) for one in ids]))] == ids


@pytest.mark.parametrize("ids", [["1", "2", "3"], ["0", "1", "2"], ["77", "77", "78"], LONG_IDS[:1] * 3])
def test_row_numbers_and_account_numbers_do_not_pass_for_post_ids(ids):
    assert [post.id for post in posts_of(table(id=ids))] == [""] * 3
    assert [post.id for post in posts_of(table(id=ids), columns=(("id", "id"),))] == ids


def test_chosen_columns_win_and_are_shown():
    data = table(Wer=["bo"], source=["a survey"])
    settings = {"columns": (("author", "wer"), ("client", "-"))}
    assert [(post.author.handle, post.client) for post in posts_of(data, **settings)] == [("bo", "")]
    assert "author=Wer" in layout_of(data, **settings).notes[0]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"columns": (("writer", "author"),)}, "'writer' is not a role"),
        ({"columns": (("id", "key"),)}, "no column 'key'; it has date, author, text"),
        ({"topic_columns": ("theme",)}, "no column 'theme'"),
        ({"attribute_columns": ("plan=tier",)}, "no column 'tier'"),
    ],
)
def test_a_wrong_column_option_is_explained(settings, words):
    with pytest.raises(SettingsError, match=words):
        load(table(text=["up"]), **settings)


def test_tables_without_a_header():
    numbered = (("time", "3"), ("author", "1"), ("text", "2"))
    posts = posts_of("ana,text,2024-03-14\nbo,down,2024-03-15\n", columns=numbered)
    assert [(post.author.handle, post.text) for post in posts] == [("ana", "text"), ("bo", "down")]
    (post,) = posts_of('"4","1467810","Thu Mar 14 02:00:00 PDT 2024","NO_QUERY","ana","up"\n')
    assert (post.id, post.time, post.author.handle) == ("1467810", NINE, "ana")


def test_columns_as_topics_and_attributes():
    posts = posts_of(
        sample("spreadsheet.csv"), topic_columns=("stall",), attribute_columns=("Spent", "at=Stall")
    )
    assert (posts[3].topics, posts[3].attributes) == (["Food"], {"spent": 1200, "at": "Food"})
    assert posts[0].attributes["spent"] == 12.5
    data = table(text=[], tags=["['a b', \"c's\"]", "NA"], zip=["02134", "10001"])
    first, second = posts_of(data, topic_columns=("tags",), attribute_columns=("zip",))
    assert (first.topics, second.topics, second.attributes) == (["a b", "c's"], [], {"zip": "10001"})


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (r"b'caf\xc3\xa9 it\'s\nup'", "café it's\nup"),
        ("up <U+0001FA81><U+D83D>", "up 🪁\ufffd"),
        ("NA", "NA"),
    ],
)
def test_text_as_scripts_print_it(cell, text):
    assert posts_of(table(text=[cell, "up"]))[0].text == text


def test_other_cells_as_scripts_print_them():
    user = "{'_type': 'User', 'username': 'bo', 'id': 5}"
    (post,) = posts_of(
        table(author=[user], followers=["1,204"], lat=["45,42"], lon=["-75,69"], reply_id=["0"])
    )
    assert (post.author.handle, post.author.followers) == ("bo", 1204)
    assert (post.geotag, post.reply_to) == (Geotag(45.42, -75.69), None)


def test_a_stray_quotation_mark_spares_a_later_cell_that_spans_lines():
    rows = ['2024-03-14,ana,"Up', "2024-03-14,bo,plain", '2024-03-14,cy,"two\nlines"', "soon,di,last"]
    decoded = load("\n".join(["date,author,text", *rows]))
    assert [post.text for post in posts_in(decoded)] == ["Up", "plain", "two\nlines"]
    assert [line for line, _ in decoded.problems] == [6]


def test_an_ambiguous_date_past_the_rows_that_were_checked_names_the_option():
    decoded = load(table(date=["2024-03-14"] * 300 + ["01/02/2024"]))
    assert decoded.problems == [
        (302, "'01/02/2024' could be day first or month first; add --date-order dmy or --date-order mdy")
    ]
