"""Framing: how records are found in a file, and what is said when there are none."""

import io
import json

import pytest

from tests.core.formats.loading import as_lines, layout_of, load, posts_in, posts_of, records_of, sample
from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.json import objects
from trendtop.core.formats.limits import MAX_RECORD_BYTES

TWEETS = json.loads(sample("twitter-timeline.json"))
LINES = as_lines(*TWEETS)
POSTS = posts_of(LINES)
FRAMINGS = {
    "array": lambda records: json.dumps(records),
    "tight array": lambda records: json.dumps(records, separators=(",", ":")),
    "indented array": lambda records: json.dumps(records, indent=4),
    "array with a record a line": lambda records: "[" + ",\n".join(map(json.dumps, records)) + "]",
    "indented objects": lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
    "objects run together": lambda records: "".join(map(json.dumps, records)),
    "an array a line": lambda records: json.dumps(records[:2]) + "\n" + json.dumps(records[2:]),
}
WRAPPINGS = {
    "indented search": lambda records: json.dumps({"statuses": records, "search_metadata": {}}, indent=2),
    "premium search": lambda records: json.dumps({"results": records, "next": "a"}),
    "trailing commas": lambda records: "".join(json.dumps(record) + ",\n" for record in records),
    "carriage returns": lambda records: "\r".join(map(json.dumps, records)),
}


@pytest.fixture(params=[1 << 17, 50])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(objects, "_BLOCK_CHARACTERS", request.param)


@pytest.mark.parametrize("framing", FRAMINGS | WRAPPINGS)
def test_any_framing_gives_the_same_posts(framing, any_block_size):
    assert posts_of((FRAMINGS | WRAPPINGS)[framing](TWEETS)) == POSTS


@pytest.mark.parametrize("framing", FRAMINGS)
def test_damage_costs_only_its_own_record(framing, any_block_size):
    text = FRAMINGS[framing]([*TWEETS[:3], TWEETS[3] | {"lang": "DAMAGE"}, *TWEETS[4:]])
    decoded = load(text.replace('"DAMAGE"', 'e"n'))
    assert (posts_in(decoded), decoded.bad) == (POSTS[:3] + POSTS[4:], 1)
    start = text.rindex("{", 0, text.index(TWEETS[3]["created_at"]))
    assert decoded.problems[0][0] == text.count("\n", 0, start) + 1


@pytest.mark.parametrize("framing", FRAMINGS)
def test_the_first_record_may_be_damaged(framing):
    decoded = load(FRAMINGS[framing](TWEETS).replace('"en"', 'e"n', 1))
    assert (posts_in(decoded), decoded.bad) == (POSTS[1:], 1)


@pytest.mark.parametrize("framing", FRAMINGS)
def test_a_cut_file_gives_the_posts_before_the_cut(framing, any_block_size):
    decoded = load(FRAMINGS[framing](TWEETS)[:-100])
    assert (posts_in(decoded), decoded.bad) == (POSTS[:-1], 1)


def test_a_long_array_is_read_in_pieces_and_numbered_across_them():
    text = json.dumps([*TWEETS * 500, {"text": "last"}], indent=1)
    stream = io.BytesIO(text.encode())
    chunks = layout_of(text).chunks(stream)
    next(chunks)
    assert stream.tell() < len(text) * 2 / 3
    decoded = load(text)
    assert len(decoded.events) == 3000
    assert [line for line, _ in decoded.problems] == [text.count("\n") - 2]


@pytest.mark.parametrize("start", [LINES[200:].split(b"\n")[0], LINES[:200], b"Connected.", b"\xfd junk"])
def test_a_cut_or_junk_first_line_is_counted(start):
    decoded = load(start + b"\n" + LINES)
    assert (posts_in(decoded), [line for line, _ in decoded.problems]) == (POSTS, [1])
    assert layout_of(start + b"\n" + LINES).by_line


@pytest.mark.parametrize(
    "notice",
    [{"delete": {"status": {"id_str": "7"}}}, {"limit": {"track": 1}}, {"errors": [{"title": "Busy"}]}],
)
def test_a_file_may_open_with_thousands_of_notices(notice):
    assert posts_of(as_lines(notice) * 5000 + LINES) == POSTS


@pytest.mark.parametrize("head", [LINES[:300], b'{"limit":{"track":1}}\n', b'{"errors":[]}\n{"da'])
def test_a_pipe_need_not_have_brought_a_post_yet(head):
    assert posts_in(layout_of(head, once=True).decode(LINES)) == POSTS


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n\r\n", "is empty"),
        (b"[]", "empty JSON"),
        (
            b'window.YTD.direct_messages.part0 = [\n {"text": "up", "time": 5, "author": 7}]',
            "no public posts",
        ),
        (as_lines({"data": [{"id": "1", "text": "up"}]}), "X API v2 records.*names no author.*author_id"),
        (as_lines({"data": [{"id": "1", "name": "Ana", "username": "ana"}]}), "holds accounts"),
        (as_lines(TWEETS[0]["user"]), "holds accounts"),
        (as_lines({"data": [{"start": "a", "end": "b", "tweet_count": 3}]}), "counts of posts"),
        (as_lines({"errors": [{"title": "Unauthorized"}]}), "only notices or errors"),
        (as_lines({"limit": {"track": 1}}), "only notices"),
        (as_lines({"time": 5, "text": "up"}), "--column author=NAME"),
        (as_lines({"name": "kite", "price": 3}), "name, price.*--column time=NAME"),
        (b"11\t12\n13\t14\n", "--follows"),
        (b"1768200000000000001\n1768200000000000002\n", "bare ids"),
        (b"Where these came from\nA friend, mostly.\nDo not share\n", "is text that begins 'Where these"),
        (b"date,author,text\n", "header but no rows"),
        (b"date,text\n2024-03-14,up\n", "none for a post's author"),
        (b"2024-03-14,ana,up\n2024-03-15,bo,down\n", "no header"),
        (b"{'id': 1, 'text': 'up'}\n", "json.dumps"),
        (b"PAR1\x15\x04\x00", "Parquet"),
        (b"\x89PNG" + bytes(range(256)) * 9, "is not text"),
    ],
)
def test_a_file_without_posts_says_what_it_holds(data, words):
    with pytest.raises(NoPosts, match=f"^the file .*{words}") as caught:
        layout_of(data)
    assert str(caught.value).isprintable()


@pytest.mark.parametrize("start", [b'[{"text":"', b"date,author,text\n2024-03-14,ana,"])
def test_an_array_item_or_a_row_past_the_limit_is_refused(start):
    with pytest.raises(TrendtopError, match="limit of 64 MB"):
        load(start + b"a" * (MAX_RECORD_BYTES + (2 << 20)))


@pytest.mark.parametrize("framing", ["{0}\n{1}\n{0}", "[{0},\n{1},\n{0}]"])
def test_nesting_past_the_limit_costs_only_its_record(framing):
    record = json.dumps(records_of("plain.jsonl")[0])
    decoded = load(framing.format(record, '{"a":' * 200_000 + "1" + "}" * 200_000))
    assert len(decoded.events) == 2
    assert decoded.problems == [(2, "nested deeper than the limit of about 1,000 levels")]
