"""Columns and fields take roles by their names and by what they hold."""

import json

import pytest

from tests.core.formats.loading import as_lines, layout_of, load, posts_of
from tests.core.formats.test_tables import LONG_IDS, NINE, table
from trendtop.core.common.errors import TrendtopError
from trendtop.core.formats.errors import NoPosts
from trendtop.core.formats.recognition import row_reader_of
from trendtop.core.model.events import Account, Card

ID, OTHER = LONG_IDS[:2]
URI = "at://did:web:bo.example/app.bsky.feed.post/3k1"
RECORD = {"createdAt": "2024-03-14T09:00:00Z", "handle": "ana", "body": "up"}


def one(**columns):
    (post,) = posts_of(table(**{name: [cell] if cell else [] for name, cell in columns.items()}))
    return post


@pytest.mark.parametrize(
    ("columns", "role", "column"),
    [
        ({"text": [], "comment": ["", ""], "caption": ["a b", "c d"]}, "text", "caption"),
        ({"text": [], "comment": ["", "", "odd"], "caption": ["a", "b", "c"]}, "text", "caption"),
        ({"text": [], "tweets": ["120"], "message": ["up"]}, "text", "message"),
        ({"username": ["Ana Sample"], "author": ["ana"]}, "author", "author"),
        ({"created_at": ["yesterday"]}, "time", "date"),
        ({"did": ["3k1"]}, "author_id", None),
        ({"source": ["The Harbour Times"]}, "client", None),
        ({"source": ["Twitter for iPhone"]}, "client", "source"),
        ({"language": ["0.93"]}, "language", None),
        ({"followers": ["ana, bo"]}, "followers", None),
        ({"retweet_id": ["False"]}, "repost_id", None),
        ({"retweet": ["0", "1", "12"]}, "is_repost", None),
        ({"location": [""], "lang": ["en"]}, "location", None),
        ({"post_id": ["77", "77", "77"], "id": ["a1", "b2", "c3"]}, "id", "id"),
    ],
)
def test_a_column_that_is_empty_or_of_the_wrong_kind_takes_no_role(columns, role, column):
    assert row_reader_of(layout_of(table(**columns))).choices().get(role) == column


def test_a_column_that_fills_late_is_judged_cell_by_cell():
    posts = posts_of(table(in_reply_to_id=[""] * 400 + [ID, "see above"]))
    assert [post.reply_to and post.reply_to.id for post in posts[-3:]] == [None, ID, None]


@pytest.mark.parametrize(
    ("link", "post_id", "author", "network"),
    [
        (URI, URI, Account("did:web:bo.example"), "bluesky"),
        (
            "https://bsky.app/profile/did:web:bo.example/post/3k1",
            URI,
            Account("did:web:bo.example"),
            "bluesky",
        ),
        (f"https://x.example/#!/bo/status/{ID}", ID, Account(handle="bo"), "x"),
        ("https://town.example/users/bo/statuses/17", "", Account(handle="bo@town.example"), "mastodon"),
        ("https://town.example/@bo/17", "", Account(handle="bo@town.example"), "mastodon"),
    ],
)
@pytest.mark.parametrize("column", ["url", "uri", "id"])
def test_a_link_gives_the_id_the_author_and_the_network(column, link, post_id, author, network):
    post = one(author="", **{column: link})
    assert (post.id, post.author, post.network) == (post_id or link, author, network)


def test_a_link_by_handle_gives_the_uri_that_replies_name():
    assert one(user_did="did:web:bo.example", link="https://bsky.app/profile/bo.example/post/3k1").id == URI


def test_accounts_without_a_name():
    assert one(did="did:web:bo.example", author="handle.invalid").author == Account("did:web:bo.example")
    assert one(author="[deleted]").author == Account("[deleted]")


@pytest.mark.parametrize(
    ("relation", "name", "cell"),
    [
        *[
            ("reply_to", name, ID)
            for name in ("inReplyToId", "to_tweetid", "In-Reply-To Tweet ID", "reply_to")
        ],
        ("reply_to", "parent_id", f"t1_{ID}"),
        ("reply_to", "Twitter Reply to", f"http://x.example/bo/statuses/{ID}"),
        ("reply_to", "referenced_tweets", f"[{{'type': 'replied_to', 'id': '{ID}'}}]"),
        *[("quote_of", name, ID) for name in ("quoted_tweet_tweetid", "quoteId", "quoted_status.id_str")],
        ("quote_of", "quotedTweet", f"{{'id': {ID}, 'date': datetime.datetime(2024, 3, 14)}}"),
        *[("repost_of", name, ID) for name in ("retweeted_id", "retweet/id", "reblog.id")],
        ("repost_of", "referenced_tweets", f"[<ReferencedTweet id={ID} type='retweeted'>]"),
    ],
)
def test_relations_under_their_usual_names(relation, name, cell):
    assert getattr(one(**{name: cell}), relation).id == ID


@pytest.mark.parametrize(
    ("relation", "columns"),
    [
        ("repost_of", {"is_retweet": "yes"}),
        ("repost_of", {"Engagement Type": "RETWEET"}),
        ("quote_of", {"post_type": "QUOTE_TWEET", "retweet": "1"}),
        ("reply_to", {"type": "reply"}),
    ],
)
def test_relations_that_only_a_flag_tells(relation, columns):
    post = one(**columns)
    assert [name for name in ("repost_of", "quote_of", "reply_to") if getattr(post, name)] == [relation]


def test_a_quoted_list_is_no_quote():
    assert one(quote_of="at://did:web:bo.example/app.bsky.graph.list/3k1").quote_of is None


@pytest.mark.parametrize(
    ("columns", "hidden", "adult"),
    [
        ({"sensitive": "True"}, True, False),
        ({"sensitive": "0", "possibly_sensitive": "1"}, False, False),
        ({"over_18": "true"}, True, True),
        ({"labels": "['porn']"}, True, True),
        ({"visibility": "direct"}, True, False),
    ],
)
def test_warnings(columns, hidden, adult):
    post = one(**columns)
    assert (post.hidden, post.adult) == (hidden, adult)


def test_a_table_of_mastodon_statuses():
    account = "{'acct': 'bo', 'note': '<p>Based in Oslo</p>', 'created_at': datetime.datetime(2020, 1, 1)}"
    content = '<p>Up &amp; away <a href="https://news.example/a">https://news.example/a</a></p>'
    post = one(author="", text="", account=account, content=content, url="https://town.example/@bo/17")
    assert (post.author.handle, post.author.location) == ("bo@town.example", "Oslo")
    assert post.text == "Up & away https://news.example/a"
    assert post.card == Card("https://news.example/a", "news.example/a")


def test_a_title_begins_a_post_on_reddit_and_elsewhere_stands_in_for_an_empty_one():
    reddit = table(text=[], title=["Kites", "Buns"], selftext=["are up", "[removed]"])
    assert [post.text for post in posts_of(reddit)] == ["Kites\nare up", "Buns"]
    assert [post.text for post in posts_of(table(title=["Kites", "Buns"], text=["up", ""]))] == ["up", "Buns"]


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda records: [{"id": "row", "timestamp": 1_800_000_000, "data": each} for each in records],
        lambda records: [{"a": {"b": {"c": {"d": {"e": each}}}}} for each in records],
        lambda records: [{"timestamp": 1_800_000_000, "found": {"hits": records}}],
        lambda records: [{"kind": "Listing", "data": {"children": [{"data": each} for each in records]}}],
        lambda records: [{"monday": records[:1], "tuesday": records[1:]}],
        lambda records: [dict(enumerate(records))],
        lambda records: [{f"k{number}": each for number, each in enumerate(records)}],
        lambda records: [{name: [each[name] for each in records] for name in RECORD}],
        lambda records: [{"schema": {"fields": [{"name": "body"}]}, "data": records}],
    ],
)
def test_posts_are_found_at_any_depth(wrapped):
    posts = posts_of(as_lines(*wrapped([RECORD] * 3)))
    assert [(post.time, post.author.handle, post.text) for post in posts] == [(NINE, "ana", "up")] * 3


@pytest.mark.parametrize("wrap", [lambda records: records, lambda records: {"gefunden": {"liste": records}}])
def test_a_refusals_advice_works_at_any_depth(wrap):
    record = {"wann": "2024-03-14T09:00:00Z", "a": {"b": {"c": {"d": [{"wer": "ana"}]}}}, "was": "up"}
    data = json.dumps(wrap([record] * 2), indent=1)
    with pytest.raises(NoPosts, match=r"was.*a\.b\.c\.d\.0\.wer.*--column author=NAME --column text=NAME"):
        load(data)
    posts = posts_of(data, columns=(("author", "a.b.c.d.0.wer"), ("text", "was")))
    assert [(post.author.handle, post.text) for post in posts] == [("ana", "up")] * 2


def test_a_record_that_only_resembles_a_known_format_keeps_its_own_fields():
    record = {"id": ID, "author_id": "7", "created_at": "2024-03-14", "text": "up", "in_reply_to_id": OTHER}
    assert posts_of(as_lines(record))[0].reply_to.id == OTHER


def test_the_whole_of_a_json_file_settles_the_order_of_dates():
    records = [RECORD | {"createdAt": date} for date in ["01/03/2024"] * 400 + ["13/03/2024"]]
    assert posts_of(as_lines(*records))[0].time == 1_709_251_200
    with pytest.raises(TrendtopError, match="--date-order"):
        load(as_lines(*records[:-1]))


@pytest.mark.parametrize("bare", [0, 400])
def test_plain_posts_use_the_usual_names_too(bare):
    plain = {"id": "p", "time": NINE, "author": "ana", "text": "up", "reply_to": "3"}
    extra = {"location": "Ottawa", "lang": "en", "likes": 4, "parent_id": "4"}
    post = posts_of(as_lines(*[plain] * bare, plain | extra))[-1]
    assert (post.author.location, post.language, post.likes) == ("Ottawa", "en", 4)
    assert (post.id, post.author.id, post.reply_to.id) == ("p", "ana", "3")


def test_column_options_reach_into_known_formats():
    plain = {"time": NINE, "author": "ana", "text": "up", "attributes": {"age": 30}, "shop": {"plan": "pro"}}
    assert posts_of(as_lines(plain), attribute_columns=("plan=shop.plan",))[0].attributes == {
        "age": 30,
        "plan": "pro",
    }
    user = {"screen_name": "ana", "verified": True}
    tweet = {"id_str": ID, "created_at": "2024-03-14", "text": "auf", "english": "up", "user": user}
    (post,) = posts_of(as_lines(tweet), columns=(("text", "english"),), attribute_columns=("user.verified",))
    assert (post.id, post.text, post.attributes) == (ID, "up", {"user.verified": "True"})
    assert "not applied" in layout_of(as_lines(tweet), topic_columns=("airline",)).notes[0]


def test_a_column_of_clients_links_is_not_the_text_whatever_its_name():
    post = one(text='<a href="https://x.example">Twitter Web App</a>', content="up")
    assert (post.text, post.client) == ("up", "Twitter Web App")


def test_a_links_stand_in_for_a_handle_is_nobodys_name():
    assert one(author="", user_id="7", url=f"https://x.example/undefined/status/{ID}").author == Account("7")


@pytest.mark.parametrize("links", [2, 400])
def test_a_text_that_most_posts_lack_is_still_read_beside_their_titles(links):
    posts = posts_of(table(text=[], title=["Kites"] * (links + 1), selftext=[""] * links + ["are up"]))
    assert [post.text for post in posts[-2:]] == ["Kites", "Kites\nare up"]


def test_the_advice_works_for_numbered_columns_and_for_one_accounts_posts():
    data = "0,1,2\n2024-03-14 09:00,up,en\n2024-03-14 09:01,down,en\n"
    with pytest.raises(NoPosts, match=r"columns 0, 1, 2,.*--column text=NAME \(or author=-"):
        load(data)
    posts = posts_of(data, columns=(("text", "1"), ("author", "-")))
    assert [(post.author.id, post.text) for post in posts] == [
        ("the author of the file", "up"),
        ("the author of the file", "down"),
    ]


@pytest.mark.parametrize("printed", [str, json.dumps])
def test_a_table_s_referenced_tweets_give_the_whole_originals(printed):
    original = {"author": {"id": "7", "name": "Bo", "username": "bo"}, "text": "up #kite", "id": ID}
    post = one(text="RT @bo: up…", referenced_tweets=printed([{"type": "retweeted"} | original]))
    assert (post.repost_of.id, post.repost_of.text, post.repost_of.author.handle) == (ID, "up #kite", "bo")
    original["referenced_tweets"] = [{"type": "replied_to", "id": OTHER}]
    post = one(in_reply_to_user_id="7", referenced_tweets=printed([{"type": "quoted"} | original]))
    assert (post.quote_of.id, post.reply_to) == (ID, None)


def test_the_author_is_the_column_that_the_links_agree_with():
    link = f"https://x.example/Ana_S/status/{ID}"
    post = one(**{"author": "", "Twitter Screen Name": "あな", "Influencer": "@ana_s", "URL": link})
    assert post.author.handle == "ana_s"


def test_meltwater_s_quotes():
    post = one(text="QT @bo: so true ; up")
    assert (post.text, post.quote_of.author.handle) == ("so true ; up", "bo")


@pytest.mark.parametrize(("kind", "handle"), [("Retweet", "bo"), ("MentionsInRetweet", "")])
def test_an_account_that_a_repost_mentions_is_not_its_author(kind, handle):
    assert one(**{"Relationship": kind, "Vertex 2": "bo"}).repost_of.author.handle == handle


@pytest.mark.parametrize("name", ["record_embed_record_record_uri", "record.embed.record.record.uri"])
def test_a_quote_with_media_in_a_flattened_view(name):
    assert one(**{name: URI}).quote_of.id == URI


def test_without_a_column_of_times_the_links_to_x_give_them():
    data = "url,tweet\nhttps://x.example/@ana/status/1768200393323450593,up\n"
    (post,) = posts_of(data)
    assert (post.time, post.author.handle) == (NINE, "ana")
    assert "taken from X's ids" in layout_of(data).notes[1]
    with pytest.raises(NoPosts, match="none for a post's time"):
        layout_of(data.replace("1768200393323450593", "20"))
