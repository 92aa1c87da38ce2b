import gzip
import json
from collections import Counter

import pytest

from tests.core.analysis.authorities.streams import TOPIC, Stream, tangle
from trendtop.core.analysis.spread import TopicSpread
from trendtop.core.model.events import Account, Post
from trendtop.core.model.settings import Settings
from trendtop.core.runs.saved_input import analyse


@pytest.mark.parametrize("seed", range(25))
def test_each_author_is_credited_once_to_the_post_they_came_by(seed):
    stream = tangle(seed)
    if seed % 2:
        stream.random.shuffle(stream.events)
    came_by = {}
    for post in sorted(stream.events, key=lambda post: post.time):
        came_by.setdefault(post.author.id, post.repost_of or post)
    reach = Counter(post.id for post in came_by.values())
    brought = Counter(post.author.id for post in came_by.values())
    drivers = {post.author.id for author, post in came_by.items() if post.author.id != author}
    written = {(post.repost_of or post).id: (post.repost_of or post).time for post in stream.events}

    topic = stream.topic()
    spread = TopicSpread(topic).spread()
    assert spread.originals == len(written)
    assert [post.reach for post in spread.posts] == sorted(reach.values(), reverse=True)[:10]
    assert all(post.reach == reach[post.id] for post in spread.posts)
    assert [one.authors for one in spread.drivers] == sorted(map(brought.get, drivers), reverse=True)[:10]
    assert all(one.share == brought[one.id] / len(came_by) for one in spread.drivers)

    indices = {driver.id: index for index, driver in enumerate(spread.drivers)}
    expected = [indices.get(came_by[post.author.id].author.id, -1) for post in stream.events]
    assert TopicSpread(topic).brought_by().tolist() == expected
    assert [post.id for post in TopicSpread(topic).latest(5)] == sorted(
        written, key=written.get, reverse=True
    )[:5]
    assert TopicSpread(topic).earliest().id == min(written, key=written.get)


def test_one_viral_post_is_marked_and_a_broad_topic_is_not():
    stream = Stream()
    stream.repost(stream.post("ada", carried=False), *stream.strangers(45))
    stream.publish("bo", 1, 4)
    assert TopicSpread(stream.topic()).spread().one_post
    stream.publish("cy", 3, 5)
    assert not TopicSpread(stream.topic()).spread().one_post


def test_hidden_posts_and_unlisted_accounts_are_counted_but_not_shown():
    stream = Stream()
    stream.repost(stream.post("adult", hidden=True), *stream.strangers(9))
    stream.repost(stream.post(Account("shy", "shy", hidden=True), carried=False), *stream.strangers(10))
    stream.publish("muted", 1, 9)
    stream.repost(stream.post("ada", carried=False), *stream.strangers(10, hidden=True))
    topic = stream.topic(mute_accounts=("muted",))
    spread = TopicSpread(topic).spread()
    assert spread.originals == 4
    assert [(driver.handle, driver.share) for driver in spread.drivers] == [("ada", 0.25)]
    assert spread.posts == TopicSpread(topic).latest(9) == [TopicSpread(topic).earliest()]
    assert spread.posts[0].handle == "ada"


def test_a_typed_repost_is_credited_to_the_post_it_quotes():
    stream = Stream()
    original = stream.post(Account("7", "Ada"), f"the {TOPIC} is back\x1b[2J")
    for person in stream.strangers(3):
        stream.post(person, f"RT @ada: {original.text}")
    (post,) = TopicSpread(stream.topic()).spread().posts
    assert (post.id, post.author_id, post.reach) == (original.id, "7", 4)
    assert "\x1b" not in post.text


@pytest.mark.parametrize("time", [0, -5, 1e18, float("nan")])
def test_an_original_with_no_believable_time_takes_its_first_reposts(time):
    stream = Stream()
    stream.repost(Post("x", time, Account("ada", "ada"), TOPIC), "bo", "cy")
    assert TopicSpread(stream.topic()).earliest().time.timestamp() == stream.events[0].time


def test_reposts_of_an_unknown_writer_name_nobody():
    stream = Stream()
    for person in ("bo", "cy", "di"):
        stream.post(person, TOPIC, repost_of=Post("x", 0, Account()))
    topic = stream.topic()
    assert (TopicSpread(topic).spread().drivers, TopicSpread(topic).earliest(), stream.handles()) == (
        [],
        None,
        [],
    )


def test_each_authority_shows_its_furthest_reaching_posts():
    stream = Stream()
    for writer in (Account("7", "Ada"), Account(handle="Bo")):
        for reposts in (2, 9, 4, 6):
            stream.repost(stream.post(writer, carried=False), *stream.strangers(reposts))
    stream.post("cy", f"RT @ada: typed later {TOPIC}")
    posts = TopicSpread(stream.topic()).posts_by(stream.authorities()[0])
    assert [(post.author_id, post.reach) for post in posts] == [
        (writer, reach) for writer in ("7", "Bo") for reach in (9, 6, 4)
    ]


def test_real_drivers_agree_with_a_count_on_the_raw_records(corpus):
    files = sorted((corpus / "streams/events").glob("*.jsonl.gz"))
    came_by = {"ottawa": {}, "ferguson": {}, "standforcanada": {}}
    for path in files:
        with gzip.open(path) as lines:
            for tweet in map(json.loads, lines):
                source = tweet.get("retweeted_status", tweet)
                for tag in {tag["text"].lower() for tag in source["entities"]["hashtags"]} & came_by.keys():
                    came_by[tag].setdefault(tweet["user"]["id"], source["user"]["screen_name"])

    engine = analyse(files, Settings(without=("location", "sentiment"), workers=0))
    spreads = {tag: TopicSpread(engine.topic_posts(f"#{tag}")).spread() for tag in came_by}
    for tag, spread in spreads.items():
        expected = Counter(came_by[tag].values()).most_common(min(3, len(spread.drivers)))
        assert [(driver.handle, driver.authors) for driver in spread.drivers[:3]] == expected
        assert spread.drivers[0].share == expected[0][1] / len(came_by[tag])
    assert (spreads["ottawa"].drivers[0].handle, round(spreads["ottawa"].drivers[0].share, 2)) == (
        "CBCAlerts",
        0.58,
    )
    assert round(spreads["ferguson"].drivers[0].share, 2) <= 0.10
    assert [spread.one_post for spread in spreads.values()] == [False, False, True]
