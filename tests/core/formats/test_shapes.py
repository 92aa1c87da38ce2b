"""The less usual corners of Bluesky's post views and of what X's web client receives."""

import json

import pytest

from tests.core.formats.loading import as_lines, load, posts_of, records_of, sample
from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats import recognition
from trendtop.core.formats.json import objects

FEED = json.loads(sample("bluesky-feed.json"))["feed"]
LONG, QUOTE, TAGGED, REPLY, _, FIRST = (item["post"] for item in FEED)
TWEETS = [record for record in records_of("twitter-stream.jsonl") if "user" in record]


def ids_in(*records):
    return sorted(post.id for post in posts_of(as_lines(*records)))


def test_search_results_threads_and_an_accounts_own_records():
    uris = sorted(view["uri"] for view in (FIRST, REPLY, LONG))
    assert ids_in({"posts": [FIRST, REPLY, LONG], "cursor": "3"}, {"posts": []}) == uris
    replies = [{"notFound": True}, {"post": LONG, "replies": []}]
    assert ids_in({"thread": {"post": REPLY, "parent": {"post": FIRST}, "replies": replies}}) == uris
    assert (
        ids_in({"records": [{"uri": view["uri"], "value": view["record"]} for view in (FIRST, REPLY, LONG)]})
        == uris
    )


def test_a_view_is_dated_by_its_writer_unless_that_is_in_the_future():
    dated = [FIRST | {"record": FIRST["record"] | {"createdAt": day}} for day in ("2020-01-01", "2030-01-01")]
    assert [post.time for post in posts_of(as_lines(*dated))] == [1_577_836_800, 1_710_406_800.4]


def test_a_view_keeps_its_labels_and_the_text_that_it_quotes():
    shy = TAGGED | {"author": TAGGED["author"] | {"labels": [{"val": "!no-unauthenticated"}]}}
    adult, unlisted, quote = posts_of(as_lines(FIRST | {"labels": [{"val": "porn"}]}, shy, QUOTE))
    assert (adult.hidden, adult.adult, unlisted.author.hidden, quote.hidden) == (True, True, True, False)
    assert quote.quote_of.text == FIRST["record"]["text"]


def test_an_adaptive_response_is_joined_to_its_users():
    first, repost = ({key: tweet[key] for key in ("id_str", "created_at", "text")} for tweet in TWEETS[:2])
    first["user_id_str"], repost["user_id_str"], repost["retweeted_status_id_str"] = "1", "2", first["id_str"]
    users = {"1": TWEETS[0]["user"], "2": TWEETS[1]["user"]}
    objects = {"tweets": {each["id_str"]: each for each in (first, repost)}, "users": users}
    _, post = posts_of(as_lines({"globalObjects": objects, "timeline": {"id": "search"}}))
    assert (post.author.handle, post.repost_of.author.handle) == ("sample_ana", "sample_desk")


def test_a_known_format_inside_a_capture_tools_wrapper():
    wrapped = [{"timestamp_collected": 1_710_500_000_000, "data": tweet} for tweet in TWEETS]
    assert posts_of(as_lines(*wrapped)) == posts_of(as_lines(*TWEETS))


def test_a_withdrawn_post_and_a_damaged_one_cost_no_other_in_their_response():
    good, damaged = (record["data"] for record in records_of("zeeschuimer.ndjson")[2:4])
    damaged["legacy"]["created_at"] = "soon"
    decoded = load(as_lines({"data": {"entries": [{"__typename": "TweetTombstone"}, damaged, good]}}))
    assert ([post.id for post in decoded.events], decoded.bad) == ([good["rest_id"]], 1)


def test_a_data_frame_with_a_cell_missing_and_a_remark_added():
    frame = json.loads(sample("pandas-columns.json"))
    del frame["tweet_id"]["0"]
    assert len(posts_of(as_lines(frame | {"saved by": "ana"}))) == 6


def test_a_comment_above_an_array_costs_only_its_line():
    decoded = load(b"// Saved by hand\n" + json.dumps(json.loads(sample("apify.json"))).encode())
    assert (len(decoded.events), decoded.bad) == (6, 1)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_page_past_the_size_limit_is_read_item_by_item(monkeypatch, indent):
    monkeypatch.setattr(objects, "MAX_RECORD_BYTES", 200_000)
    monkeypatch.setattr(recognition, "_MAX_HEAD_LINE_BYTES", 100_000)
    page = {"query": {"q": "kite"}, "feed": FEED * 100, "cursor": "7", "more": FEED, "meta": {"pages": 1}}
    decoded = load(json.dumps(page, indent=indent))
    assert (len(decoded.events), decoded.bad) == (606, 0)


def _frames(rows):
    names = [*rows[0]]
    return {
        "columns": {name: {str(at): row[name] for at, row in enumerate(rows)} for name in names},
        "index": {str(at): row for at, row in enumerate(rows)},
        "split": {"columns": names, "index": [*range(len(rows))], "data": [[*row.values()] for row in rows]},
    }


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_a_frame_past_the_size_limit_of_a_record_is_read_in_pieces(monkeypatch, orient, indent):
    monkeypatch.setattr(objects, "MAX_RECORD_BYTES", 200_000)
    monkeypatch.setattr(recognition, "_MAX_HEAD_LINE_BYTES", 100_000)
    rows = [
        {"urls": [{"n": at}], "created_at": 1_700_000_000 + at, "user": f"u{at}", "tweet": f"é{at} " * 40}
        for at in range(3000)
    ]
    text = json.dumps(_frames(rows)[orient], indent=indent, ensure_ascii=False)
    read = [(post.time, post.author.handle, post.text) for post in posts_of(text)]
    assert read == [(row["created_at"], row["user"], row["tweet"].strip()) for row in rows]
    with pytest.raises(TrendtopError, match="cannot be divided"):
        load(text[:-9])
    monkeypatch.setattr(objects, "MAX_FRAME_BYTES", 300_000)
    with pytest.raises(TrendtopError, match=r'longer than the limit.*orient="records"'):
        load(text)


def test_a_link_restores_the_id_that_snscrape_s_file_lost_to_floating_point():
    records = [json.loads(line) for line in sample("snscrape.jsonl").splitlines()]
    posts = posts_of(as_lines(*(record | {"id": float(record["id"])} for record in records)))
    assert [post.id for post in posts] == [str(record["id"]) for record in records]
