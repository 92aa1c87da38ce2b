"""The same posts, in every format."""

import pytest

from tests.core.formats.loading import SAMPLE_NAMES, layout_of, load, posts_of, sample
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Flag, unpack_strings
from trendtop.core.model.events import Account, Geotag
from trendtop.core.model.settings import Settings

FAIR, HARBOUR = "#KiteFair", "Pebble Harbour"
TOPICS = [{FAIR, HARBOUR}, {FAIR, HARBOUR}, {FAIR}, {FAIR, "#Crème"}, {FAIR, HARBOUR}, {"$KITE", "#Crème"}]
TIMES = [1_710_406_800 + 420 * number for number in range(6)]
WITH_COUNTS = [
    name for name in SAMPLE_NAMES if name.startswith(("x-graph", "zee", "apify", "node", "blue", "minet"))
]
WITH_PROFILES = [
    name
    for name in SAMPLE_NAMES
    if name.startswith(("twitter", "x-", "snscrape", "gnip", "twarc", "rtweet", "zee"))
]


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_every_format_gives_the_same_topics_times_and_kinds(name):
    decoded = load(sample(name))
    batch = Pipeline(Settings()).from_decoded(decoded)
    batch = batch.take(batch.times.argsort())
    assert decoded.bad == 0
    assert batch.times.tolist() == TIMES
    assert [set(unpack_strings(packed).topics) for packed in batch.strings] == TOPICS
    assert (batch.posts["flags"] & (Flag.REPOST | Flag.REPLY)).tolist() == [
        0,
        Flag.REPOST,
        Flag.REPLY,
        0,
        0,
        0,
    ]
    assert len(set(batch.posts["author"])) == 4


@pytest.mark.parametrize("name", WITH_PROFILES)
def test_formats_of_x_give_the_same_details(name):
    first, repost, reply, tagged, quote, long = sorted(posts_of(sample(name)), key=lambda post: post.time)
    desk = Account(
        "9000000001", "sample_desk", "Sample Desk", "Ottawa, Ontario", "An invented newsroom", 5200, 300
    )
    desk.created = 1_420_070_400 if name == "twarc.csv" else 0
    assert (first.author, first.client, first.language, first.network) == (desk, "Twitter Web App", "en", "x")
    assert first.text == "Doors open at the #KiteFair & the wind is up over Pebble Harbour"
    original = repost.repost_of
    assert (original.id, original.author.id, original.text) == (first.id, desk.id, first.text)
    assert reply.reply_to.id == quote.quote_of.id == first.id
    assert reply.reply_to.author.id == desk.id or reply.reply_to.author.handle == desk.handle
    assert tagged.geotag == Geotag(45.42, -75.69, "CA", "Ottawa, Ontario")
    assert "\n" in tagged.text
    assert long.text.endswith("#Crème")
    assert (first.geotag, first.repost_of, first.reply_to, first.quote_of) == (None, None, None, None)


@pytest.mark.parametrize(
    ("name", "shown", "by_line", "keeps_order", "needs_resolver"),
    [
        ("twitter-stream.jsonl", "Twitter v1.1, JSON Lines", True, False, False),
        ("twitter-timeline.json", "Twitter v1.1, JSON", False, False, False),
        ("x-pages.jsonl", "X API v2, JSON Lines", True, False, False),
        ("jetstream-v2.jsonl", "Bluesky Jetstream, JSON Lines", True, True, True),
        ("mastodon-timeline.json", "Mastodon, JSON", False, False, True),
        ("twint.tsv", "table separated by tabs", False, False, False),
    ],
)
def test_a_layout_says_how_its_file_is_read(name, shown, by_line, keeps_order, needs_resolver):
    layout = layout_of(sample(name))
    assert layout.name == shown
    assert (layout.by_line, layout.keeps_order, layout.needs_resolver) == (
        by_line,
        keeps_order,
        needs_resolver,
    )


@pytest.mark.parametrize("name", SAMPLE_NAMES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_other_encodings_and_line_endings_change_nothing(name, encoding):
    saved = sample(name).decode().replace("\n", "\r\n").encode(encoding)
    assert load(saved).events == load(sample(name)).events


@pytest.mark.parametrize("name", WITH_COUNTS)
def test_relations_and_counts_are_those_of_the_original(name):
    first, repost, reply, _, quote, _ = sorted(posts_of(sample(name)), key=lambda post: post.time)
    assert repost.repost_of.id == reply.reply_to.id == quote.quote_of.id == first.id != repost.id
    assert (first.likes, first.reposts) == (repost.repost_of.likes, repost.repost_of.reposts) == (7, 1)
    assert (repost.likes, repost.reposts) == (-1, -1)
    for other in (repost.repost_of, reply.reply_to, quote.quote_of):
        assert other.author.id == first.author.id or other.author.handle == first.author.handle
