"""Real files, against the counts that their collectors published with them."""

import bz2
import json
import re
import zipfile
from datetime import datetime
from xml.sax import saxutils

import pytest
from xopen import xopen

from tests.core.formats.loading import load, posts_in
from trendtop.core.formats.errors import NoPosts

FOLDERS = ["csv-538", "csv-rtweet", "csv-twint", "gnip", "gnip-gnacs", "insight-2015", "mastodon-rtoot"]
FOLDERS += ["snscrape", "tweepy-responses", "v2-twarc"]
CUT_LINES = {"malformed.json": 1, "streaming_output_with_error.jsonl": 1}


def read(path):
    with xopen(path, "rb", threads=0) as stream:
        return load(stream.read())


@pytest.mark.parametrize("folder", FOLDERS)
def test_each_file_has_its_stated_posts_or_says_why_not(corpus, folder):
    source = (corpus / "formats" / folder / "SOURCE.txt").read_text(encoding="utf-8")
    for path in (corpus / "formats" / folder).iterdir():
        label = "" if path.name == "SOURCE.txt" else "?"
        stated = re.search(
            rf"^(?:{path.name}: ){label}posts (\d+) \(distinct ids (\d+)\), authors (\d+)", source, re.M
        )
        if not stated or stated[3] == "0":
            with pytest.raises(NoPosts):
                read(path)
            continue
        decoded = read(path)
        posts = posts_in(decoded)
        authors = {post.author.id or post.author.handle for post in posts}
        assert (len(posts), len({post.id for post in posts}), len(authors)) == tuple(
            map(int, stated.groups())
        )
        assert decoded.bad == CUT_LINES.get(path.name, 0)


def test_rows_with_rounded_ids_are_all_kept(corpus):
    posts = posts_in(read(corpus / "formats/csv-airline/Tweets.csv.gz"))
    assert (len(posts), {post.id for post in posts}) == (14_640, {""})


def test_a_personal_archive_without_its_account_file(corpus):
    posts = posts_in(read(corpus / "formats/archive-tweetsjs/tweets.js.gz"))
    assert (len({post.id for post in posts}), len({post.author.id for post in posts})) == (820, 1)


def test_reposts_that_only_a_flag_tells(corpus):
    posts = posts_in(read(corpus / "streams/ira-2015/2015-11-26.csv.xz"))
    assert (len(posts), sum(post.repost_of is not None for post in posts)) == (7509, 5367 + 82)


def test_jetstream_counts_its_reposts(corpus):
    assert len(posts_in(read(corpus / "formats/bluesky-jetstream/expected_v1.jsonl"))) == 32


def test_indented_timelines(corpus):
    with zipfile.ZipFile(corpus / "formats/timelines-2017/tweets.zip") as archive:
        members = [
            archive.read(name) for name in archive.namelist() if re.fullmatch(r"tweets/\w+\.json", name)
        ]
    assert len({post.id for data in members if len(data) > 9 for post in posts_in(load(data))}) == 14_648


@pytest.mark.parametrize(
    "pair",
    [
        ("gnip/activity_streams_examples.json", "gnip/original_format_examples.json"),
        ("v2-twarc/flat.jsonl", "v2-twarc/noflat.jsonl"),
    ],
)
def test_the_same_posts_in_two_formats(corpus, pair):
    def essentials(post):
        source = post.repost_of or post
        return post.id, post.time, post.author.id, source.id, source.text, post.geotag, bool(source.quote_of)

    one, other = (sorted(map(essentials, posts_in(read(corpus / "formats" / name)))) for name in pair)
    assert one == other


@pytest.mark.parametrize("name", ["sample-2011-09/35.json.bz2", "sample-2019-07/29.json.bz2"])
def test_the_quick_decoder_agrees_with_a_plain_reading(corpus, name):
    def plainly(status):
        source = status.get("retweeted_status", status)
        text = source.get("extended_tweet", {}).get("full_text", source["text"])
        second = datetime.strptime(status["created_at"], "%a %b %d %H:%M:%S %z %Y").timestamp()
        return status["id_str"], second, status["user"]["id_str"], source["id_str"], saxutils.unescape(text)

    data = bz2.decompress((corpus / "streams" / name).read_bytes())
    records = [json.loads(line) for line in data.splitlines()]
    decoded = load(data)
    assert len(decoded.events) == decoded.lines == len(records)
    assert [
        (post.id, int(post.time), post.author.id, (post.repost_of or post).id, (post.repost_of or post).text)
        for post in posts_in(decoded)
    ] == [plainly(record) for record in records if "delete" not in record]
