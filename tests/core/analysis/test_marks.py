"""The mark "one post" means what a topic's spread means by it; other copies of one text are "same text"."""

import msgspec
import pytest

from tests.core.analysis.authorities.streams import TOPIC, Stream
from trendtop.core import Engine
from trendtop.core.model.events import Account
from trendtop.core.model.snapshot import Mark, Topic

TEXT = f"pass this on to everyone {TOPIC}"


def detail_of(stream):
    engine = Engine()
    engine.feed(stream.events)
    return engine.detail(TOPIC)


@pytest.mark.parametrize(
    ("by_one_post", "mark"), [(100, "one post"), (80, "one post"), (79, "same text"), (1, "same text")]
)
def test_one_original_must_bring_four_fifths_of_the_authors(by_one_post, mark):
    stream = Stream()
    stream.repost(stream.post("ada", TEXT), *stream.strangers(by_one_post - 1))
    for person in stream.strangers(100 - by_one_post):
        stream.post(person, TEXT)
    detail = detail_of(stream)
    assert (detail.topic.marks, detail.spread.one_post) == ([mark], mark == "one post")
    assert (detail.topic.breadth, detail.topic.score) == (0, 0)


def test_typed_and_native_reposts_of_an_original_are_one_post():
    stream = Stream()
    stream.repost(stream.post(Account("7", "Ada"), TEXT), *stream.strangers(20))
    for person in stream.strangers(20):
        stream.post(person, f"RT @ada: {TEXT}")
    assert detail_of(stream).topic.marks == ["one post"]


def test_two_originals_with_the_same_words_are_not_one_post():
    stream = Stream()
    for author in ("ada", "bo"):
        stream.repost(stream.post(author, TEXT), *stream.strangers(20))
    assert detail_of(stream).topic.marks == ["same text"]


def test_marks_are_saved_as_strings_and_unknown_ones_decode():
    stream = Stream()
    for person in stream.strangers(40):
        stream.post(person, TEXT)
    topic = detail_of(stream).topic
    assert repr(topic.marks) == "['same text']"
    saved = msgspec.json.encode(topic).replace(b'["same text"]', b'["same text","a later mark"]')
    assert msgspec.json.decode(saved, type=Topic).marks == [Mark.SAME_TEXT, "a later mark"]
