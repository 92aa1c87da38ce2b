"""Each JSON format's own rules."""

import json

import pytest

from tests.core.formats.loading import as_lines, layout_of, posts_in, posts_of, records_of, sample
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.model.events import Account, AccountGone, Delete, Geotag

TWEET = records_of("twitter-stream.jsonl")[0]
PLAIN = {"time": 60, "author": "ana", "text": ""}
X_POST = records_of("x-flattened.jsonl")[-1]


def only(record):
    decoded = decode_lines(as_lines(record))
    assert decoded.problems == []
    (event,) = decoded.events
    return event


def fault(record):
    decoded = decode_lines(as_lines(record))
    assert (decoded.events, decoded.bad) == ([], 1)
    return decoded.problems[0][1]


@pytest.mark.parametrize("name", ["twitter-stream.jsonl", "plain.jsonl"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n\n"])
def test_a_whole_chunk_decodes_as_its_lines_do(name, ending):
    data = sample(name).replace(b"\n", ending)
    for chunk in (data, data.rstrip()):
        assert decode_lines(memoryview(chunk)) == RecordDecoder().add_chunk(chunk)


def test_a_tweet_takes_its_exact_id_and_its_finest_time():
    post = only(TWEET | {"id": 1768200000000000000, "timestamp_ms": "1710406800250"})
    assert (post.id, post.time) == (TWEET["id_str"], 1710406800.25)
    assert only(TWEET | {"id_str": None, "id": 77}).id == "77"
    assert only(TWEET | {"id_str": None, "id": 1.7682e18}).id == ""
    assert only(TWEET | {"timestamp_ms": "9" * 18}).time == 1710406800


def test_a_repost_of_a_quote_keeps_the_quote_inside_its_original():
    quote = TWEET | {"id_str": "2", "quoted_status": TWEET}
    post = only(TWEET | {"id_str": "3", "retweeted_status": quote, "quoted_status": TWEET})
    assert (post.quote_of, post.repost_of.id, post.repost_of.quote_of.id) == (None, "2", TWEET["id_str"])


@pytest.mark.parametrize(
    "change",
    [
        {"place": "Ottawa"},
        {"coordinates": {"coordinates": ["west", None]}},
        {"geo": {"coordinates": [0, 0]}},
        {"source": None, "lang": ["en"]},
        {"retweeted_status": False, "quoted_status": [], "extended_tweet": "None"},
        {"id_str": int(TWEET["id_str"])},
        {"id": {"$numberLong": TWEET["id_str"]}, "id_str": None},
        {"created_at": {"$date": "2024-03-14T09:00:00Z"}},
        {"created_at": 1710406800000},
        {"in_reply_to_status_id": float("nan")},
    ],
)
def test_a_field_of_the_wrong_type_does_not_lose_a_tweet(change):
    post = only(TWEET | change)
    assert (post.id, post.time, post.author.handle) == (TWEET["id_str"], 1710406800, "sample_desk")
    assert (post.geotag, post.repost_of, post.reply_to) == (None, None, None)


@pytest.mark.parametrize(
    ("given", "read"), [("12", 12), (12.0, 12), (2**40, 2**31 - 1), (-5, -1), ("many", -1)]
)
def test_counts_fit_32_bits(given, read):
    assert only(TWEET | {"user": TWEET["user"] | {"followers_count": given}}).author.followers == read


def test_half_an_emoji_and_bad_bytes_are_replaced():
    assert only(TWEET | {"text": "cut \ud83d here 🪁"}).text == "cut \ufffd here 🪁"
    line = json.dumps(TWEET | {"text": "😍 cut"}, ensure_ascii=False).encode().replace(b" cut", b" cut\x9d")
    assert decode_lines(line).events[0].text == "😍 cut\ufffd"


def test_a_last_comma_is_forgiven_outside_texts():
    (post,) = posts_of('{"time": 60, "author": "ana", "text": "a \\",} b", "topics": ["c",], }')
    assert (post.text, post.topics) == ('a ",} b', ["c"])


def test_only_the_escapes_of_x_are_undone():
    assert only(TWEET | {"text": "&lt;3 &amp;gt; a.example/?a&copy=1"}).text == "<3 &gt; a.example/?a&copy=1"


def test_notices():
    decoded = decode_lines(
        as_lines(
            {"delete": {"status": {"id": 7}}},
            {"delete": {"favorite": {"tweet_id": 7}}},
            {"user_suspend": {"id": 8}},
            {"warning": {"code": "FALLING_BEHIND"}},
            {"verb": "delete", "object": {"id": "tag:search.twitter.com,2005:9"}},
            {"data": {"delete": {"tweet": {"id": "10", "author_id": "8"}}}},
            {"errors": [{"title": "operational-disconnect"}]},
        )
    )
    assert decoded.events == [Delete("7"), AccountGone("8"), Delete("9"), Delete("10")]
    assert (decoded.other, decoded.bad) == (3, 0)


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (TWEET | {"user": None}, "no author"),
        (TWEET | {"created_at": None}, "no time"),
        (TWEET | {"created_at": "Thu Mar 14 09:00:00 +0000 1924"}, "1924"),
        ({"time": 60, "text": "hello"}, 'no "author"'),
        ({"time": 60, "author": "ana"}, 'no "text"'),
        (PLAIN | {"time": "soon"}, "'soon' is not a date"),
        (PLAIN | {"time": -1}, "1970"),
        (PLAIN | {"time": "01/02/2024"}, "day first or month first"),
        (PLAIN | {"topics": {"a": 1}}, "topics"),
        (PLAIN | {"topics": ["a"] * 1001}, "limit is 1,000"),
        (PLAIN | {"attributes": dict.fromkeys(map(str, range(65)), "a")}, "limit is 64"),
        (PLAIN | {"attributes": {"team": list("abcdefghi")}}, "limit is 8"),
        (PLAIN | {"attributes": {"team": {"name": "a"}}}, "'team' is nested"),
        ({"text": "hello"}, "no known format"),
        (7, "not a JSON object"),
    ],
)
def test_a_bad_record_names_its_fault(record, reason):
    assert reason in fault(record)


def test_a_plain_post_in_full():
    attributes = {"plan": "pro", "age": 31, "paid": True, "team": None, "location": ["CA", None, "Ottawa"]}
    given = {"id": 7, "author": 12, "topics": ["#expo"], "mentions": ["bo"], "attributes": attributes}
    post = only(PLAIN | given | {"repost_of": {"id": 3, "author": "cy"}, "reply_to": None, "quote_of": "2"})
    assert (post.id, post.author, post.topics) == ("7", Account("12", "12"), ["#expo"])
    assert post.mentions == [Account("bo", "bo")]
    assert (post.repost_of.id, post.repost_of.author, post.quote_of.id) == ("3", Account("cy", "cy"), "2")
    assert post.attributes == {"plan": "pro", "age": 31, "paid": "true", "location": ["CA"]}


def test_a_plain_post_leaves_out_what_is_not_given():
    post = only(PLAIN)
    assert (post.id, post.topics, post.mentions, post.reply_to) == ("", None, None, None)
    assert only(PLAIN | {"topics": []}).topics == []


@pytest.mark.parametrize(("own", "replaces"), [("1", []), ("2", ["1"]), ("3", ["1", "2"])])
def test_an_edit_replaces_only_the_versions_before_it(own, replaces):
    assert list(only(X_POST | {"id": own, "edit_history_tweet_ids": ["1", "2", "3"]}).replaces) == replaces


def test_a_v2_post_without_expansions_is_read_from_its_id_and_text():
    data = {"id": X_POST["id"], "author_id": "5", "text": "RT @cy: up #kites"}
    post = only({"data": data | {"referenced_tweets": [{"type": "retweeted", "id": "4"}]}})
    assert (post.time, post.author) == (1710406800, Account("5"))
    assert (post.repost_of.id, post.repost_of.author.handle, post.repost_of.text) == ("4", "cy", "up #kites")


def test_a_fault_in_every_post_of_a_page_is_repaired():
    page = {"data": [X_POST | {"id": number, "geo": ""} for number in range(100)]}
    assert [post.id for post in posts_of(as_lines(page))] == [str(number) for number in range(100)]


def test_one_bad_post_does_not_lose_its_page():
    for page in ({"data": [X_POST, {"id": "1", "text": ""}]}, {"statuses": [TWEET, TWEET | {"user": None}]}):
        decoded = decode_lines(as_lines(page))
        assert (len(decoded.events), decoded.bad) == (1, 1)


def test_a_mastodon_stream_saved_with_curl():
    status = sample("mastodon.jsonl").splitlines()[0]
    data = b":)\n:thump\nevent: update\ndata: " + status + b"\n\nevent: delete\ndata: 7\n\n"
    assert posts_of(data) == posts_of(status)
    assert decode_lines(data).events[-1].local_id == "7"


def test_unknown_json_is_read_by_its_field_names():
    record = {"date": "2024-03-14", "time": "09:00:00", "user": {"username": "ana"}, "tweet": "up", "id": 70}
    data = as_lines(record | {"lat": 45.4, "lon": -75.7}, {"cursor": 5}, record | {"id": 75})
    first, second = posts_of(data)
    assert (first.id, first.time, first.author.handle, first.text) == ("70", 1710406800, "ana", "up")
    assert (first.geotag, second.geotag) == (Geotag(45.4, -75.7), None)
    assert "author=user.username" in layout_of(data).notes[0]


def test_column_options_reach_unknown_json():
    data = as_lines({"wann": 1710406800, "wer": "ana", "was": "hoch"})
    (post,) = posts_of(data, columns=(("time", "wann"), ("author", "wer"), ("text", "was")))
    assert (post.author.handle, post.text) == ("ana", "hoch")


def test_formats_mix_in_any_order():
    names = [
        "plain",
        "twitter-stream",
        "x-stream",
        "x-flattened",
        "snscrape",
        "gnip",
        "mastodon",
        "jetstream-v1",
    ]
    lines = [sample(f"{name}.jsonl").splitlines(keepends=True)[1] for name in names]
    alone = {line: posts_in(decode_lines(line)) for line in lines}
    assert all(len(posts) == 1 for posts in alone.values())
    for first in lines:
        for second in lines:
            assert posts_of(first + second) == alone[first] + alone[second]


def test_an_item_of_the_wrong_type_does_not_lose_the_rest_of_its_list():
    page = {"data": [X_POST | {"id": "1"}, "gone", X_POST | {"id": "2", "lang": {"code": "en"}}]}
    assert [(post.id, post.language) for post in posts_of(as_lines(page))] == [("1", "en"), ("2", "")]


@pytest.mark.parametrize(
    ("name", "change"),
    [("snscrape.jsonl", {"coordinates": {"latitude": "north"}, "lang": []}), ("gnip.jsonl", {"geo": "here"})],
)
def test_other_formats_of_x_forgive_a_wrong_type_too(name, change):
    record = records_of(name)[0]
    post, clean = only(record | change), only(record)
    assert (post.id, post.author, post.text, post.geotag) == (clean.id, clean.author, clean.text, None)
