"""Bursting words become topics of a batch's posts, reposts and looked-up posts, however the stream is cut."""

import random
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Batch, unpack_strings
from trendtop.core.model.events import Account, Post, Profile
from trendtop.core.model.settings import Settings
from trendtop.core.model.topics import topic_key

START, STORY = 1_800_000_000, 1500
WORDS = ["".join(random.Random(number).choices("bcdfglmnprst", k=6)) for number in range(500)]


def post(name, time, text, **details):
    return Post(name, START + time, Account(f"did:plc:{name}"), text, "bluesky", "en", **details)


def stream():
    """Synthetic talk, into which an earthquake comes at `STORY`. Every tenth event is a look-up."""
    rng, events = random.Random(0), []
    for at in range(2000):
        text = " ".join(rng.choices(WORDS, k=4))
        if at % 10 == 0:
            old = post(f"old{at}", 0, f"{text}, earthquake")
            events.append(Profile(old.author, old))
        elif at >= STORY and at % 10 == 1:
            events.append(post(f"quake{at}", at, f"{text}, earthquake #tag{at}"))
        else:
            events.append(post(f"chat{at}", at, text))
    return [*events, post("repost", 2000, "", repost_of=post(f"quake{STORY + 1}", 0, ""))]


def topics_by_post(batch):
    rows = [(batch, row) for row in range(len(batch))]
    found = {}
    for own, row in rows + [(each.post.batch, each.post.row) for each in batch.profiles]:
        strings = unpack_strings(own.strings[row])
        assert own.topics["key"][own.topics["post"] == row].tolist() == [*map(topic_key, strings.topics)]
        found[strings.id] = list(strings.topics)
    return found


def in_pieces(cuts, settings=None):
    pipeline, events = Pipeline(Settings(), time_range=(settings or Settings()).time_range), stream()
    return Batch.join(
        [pipeline.from_events(events[start:stop]) for start, stop in pairwise([0, *cuts, None])]
    )


def test_a_word_is_a_topic_from_the_moment_that_it_bursts():
    topics = topics_by_post(in_pieces([]))
    assert topics[f"quake{STORY + 1}"] == [f"#tag{STORY + 1}"] and topics[f"old{STORY}"] == []
    assert topics["quake1991"] == ["#tag1991", "earthquake"] and topics["old1990"] == ["earthquake"]
    assert topics["repost"] == [f"#tag{STORY + 1}", "earthquake"]
    assert topics["chat1999"] == []


@pytest.mark.parametrize("seed", range(3))
def test_the_topics_do_not_depend_on_the_batches(seed):
    cuts = sorted(random.Random(seed).sample(range(2000), 40))
    assert topics_by_post(in_pieces(cuts)) == topics_by_post(in_pieces([]))


def test_posts_before_the_time_range_still_count_towards_a_burst():
    later = Settings(start=datetime.fromtimestamp(START + 1980, UTC))
    batch = in_pieces([1000, 1980], later)
    assert topics_by_post(batch)["quake1981"] == ["#tag1981", "earthquake"]
