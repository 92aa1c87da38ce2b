from dataclasses import replace
from itertools import islice

import pytest
from msgspec.json import encode

from trendtop.core.enrich.attributes.inference import Inference
from trendtop.core.enrich.sifting import sift
from trendtop.core.formats.json.layout import decode_lines
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.formats.networks import bluesky_lookups, jetstream, recording
from trendtop.core.model.events import AccountGone, Card, Post
from trendtop.core.model.settings import Settings
from trendtop.fixtures.loopback.bluesky import bluesky_profile, jetstream_frame
from trendtop.fixtures.loopback.traffic import traffic

SUBJECT = "at://did:plc:bo/app.bsky.feed.post/1"
LINK = {"uri": "https://news.example/a", "title": " A title "}


def post_of(**record):
    commit = {"operation": "create", "collection": jetstream.POSTS, "rkey": "2", "record": record}
    (post,) = jetstream.decode(
        encode({"did": "did:plc:ana", "time_us": 1_700_000_000_500_000, "commit": commit})
    )
    return post


def facet(start, end, **feature):
    return {"index": {"byteStart": start, "byteEnd": end}, "features": [feature]}


def test_both_versions_give_the_same_events():
    for seq, item in enumerate(islice(traffic(1.7e9), 300)):
        events = jetstream.decode(encode(jetstream_frame(item)))
        assert len(events) == 1
        assert jetstream.decode(encode(jetstream_frame(item, seq))) == events


@pytest.mark.parametrize(
    "odd",
    [
        b"",
        b'{"did": "did:plc:ana", "time_us": 1700000000000000, "kind": "identity"}',
        b'{"did": "did:plc:ana", "time_us": 17',
        b'{"id": "1", "time": 1700000000, "author": "ana", "text": "plain"}',
        recording.encode("arrived", None),
        recording.encode("bluesky.profile", bluesky_profile(7)),
        recording.encode("bluesky.profile", "no profile"),
        b'{"trendtop": 99, "kind": "gap", "time": 1.5}',
    ],
)
def test_lines_give_the_same_together_as_one_by_one(odd):
    items = enumerate(islice(traffic(1.7e9), 200))
    lines = [encode(jetstream_frame(item, seq if seq % 2 else None)) for seq, item in items]
    chunk = b"\n".join([*lines[:100], odd, *lines[100:]])

    def sifted(decoded):
        parts = sift(decoded.events)
        return replace(decoded, events=parts.events), parts.ties.tolist()

    assert sifted(decode_lines(chunk)) == sifted(RecordDecoder().add_chunk(chunk))


def test_time_is_the_servers_and_not_the_clients():
    post = post_of(text="", createdAt="2001-01-01T00:00:00Z")
    assert (post.id, post.time) == ("at://did:plc:ana/app.bsky.feed.post/2", 1_700_000_000.5)


@pytest.mark.parametrize(
    ("key_days", "created", "expected"),
    [
        (400, "2022-10-10T00:00:00Z", True),
        (400, None, True),
        (400, "soon", True),
        (400, "2999-01-01T00:00:00Z", True),
        (None, "2022-10-10T00:00:00Z", True),
        (19_660, None, False),  # a key made from milliseconds
        (0, "2022-10-10T00:00:00Z", False),  # a feed's bot gives the article's date
        (400, "2023-11-14T22:13:00Z", False),
        (None, 7, False),
    ],
)
def test_a_record_is_backdated_only_if_every_believable_date_says_so(key_days, created, expected):
    key = "self" if key_days is None else jetstream.tid_at(1_700_000_000 - 86_400 * key_days)
    commit = jetstream.read_frame(encode({"rkey": key, "record": {"createdAt": created}}))
    assert jetstream.is_backdated(commit, 1.7e9) == expected


def test_an_old_key_alone_loses_no_post():
    commit = {"operation": "create", "collection": jetstream.POSTS, "rkey": "3jzfcijpj2z2a", "record": {}}
    assert jetstream.tid_at(1_688_137_381) < commit["rkey"] < jetstream.tid_at(1_688_137_382)
    assert jetstream.decode(encode({"did": "did:plc:ana", "time_us": 17 * 10**14, "commit": commit}))


@pytest.mark.parametrize("pronouns", ["she/her", "She / They", "she", "she, her"])
def test_stated_pronouns_come_before_a_name_and_a_bio(pronouns):
    view = bluesky_lookups.ProfileView("did:plc:ana", "", "John", "34 | he/him is my cat | 📍 Lima", pronouns)
    found = Inference(Settings()).profiles([bluesky_lookups.looked_up_profile(view).account])[0]
    assert found["gender"] == ("female",)
    assert found["age"] and found["location"]


def test_facets_count_bytes():
    facets = [
        facet(7, 20, uri=LINK["uri"]),
        facet(21, 25, uri="https://b.example"),
        facet(0, 1, did="did:plc:bo"),
    ]
    post = post_of(
        text="日本 news.examp... here",
        facets=[*facets, facet(9, 999, uri="x"), facet(0, 1, tag="Expo")],
        tags=["$ABC"],
    )
    assert post.text == "日本 https://news.example/a here https://b.example"
    assert (post.tags, [account.id for account in post.mentions]) == (["$ABC", "#Expo"], ["did:plc:bo"])


def test_a_quote_with_media_has_both_parts():
    post = post_of(embed={"record": {"record": {"uri": SUBJECT}}, "media": {"external": LINK}})
    assert (post.quote_of.id, post.quote_of.author.id) == (SUBJECT, "did:plc:bo")
    assert post.card == Card(LINK["uri"], "A title")


def test_a_quoted_list_is_no_post_and_a_gif_is_no_link():
    assert post_of(embed={"record": {"uri": "at://did:plc:bo/app.bsky.graph.list/1"}}).quote_of is None
    assert post_of(embed={"external": LINK | {"uri": "https://media.tenor.com/a.gif"}}).card is None


def test_an_adult_label_hides_a_post():
    assert post_of(labels={"values": [{"val": "porn"}]}).hidden
    assert not post_of(labels={"values": [{"val": "spoiler"}]}).hidden


@pytest.mark.parametrize(
    ("account", "gone"),
    [
        ({"active": False, "status": "deleted"}, True),
        ({"active": True}, False),
        ({"active": False, "status": "throttled"}, False),
    ],
)
def test_account_states(account, gone):
    events = jetstream.decode(encode({"did": "did:plc:ana", "time_us": 1, "account": account}))
    assert list(events) == [AccountGone("did:plc:ana")] * gone


def test_notices_and_unknown_kinds_are_other_and_a_later_version_is_named():
    lines = [
        b'{"$type":"message","payload":{"$type":"x#info","name":"OutdatedCursor"}}',
        b'{"$type":"error","error":"ConsumerTooSlow"}',
        b'{"trendtop":1,"kind":"not yet invented","data":[],"more":1}',
        b'{"trendtop":2,"kind":"start"}',
    ]
    decoded = decode_lines(b"\n".join(lines))
    assert (decoded.events, decoded.other, decoded.bad) == ([], 3, 1)
    assert "upgrade" in decoded.problems[0][1]


def test_a_version_1_look_up_keeps_opening():
    line = b"""{"trendtop":1,"kind":"bluesky.profile","time":1.5,
        "data":{"did":"did:plc:ana","handle":"ana.example",
        "description":"Based in Oslo","followersCount":7,"labels":[{"val":"!no-unauthenticated"}]}}"""
    account = recording.decode(line)[0].account
    assert (account.handle, account.location, account.followers, account.hidden) == (
        "ana.example",
        "Oslo",
        7,
        True,
    )


def test_the_real_capture(corpus):
    decoded = decode_lines((corpus / "formats/bluesky-jetstream/expected_v1.jsonl").read_bytes())
    assert (sum(isinstance(event, Post) for event in decoded.events), decoded.bad) == (32, 0)


def test_a_link_without_a_card_is_named_by_its_address():
    card = Card("https://news.example/kites", "news.example/kites")
    assert post_of(text="See https://www.news.example/kites/?utm_source=a.").card == card
    assert post_of(text="See https://news.example/ki...").card is None
