import random
from array import array
from collections import Counter
from itertools import accumulate

import pytest

from benchmarks.bursts import originals, tags_given
from trendtop.core.enrich.topics import bursts
from trendtop.core.enrich.topics.terms import spelled_terms, terms_of
from trendtop.core.model.events import Account, Card, Post

WORDS = ["".join(random.Random(number).choices("bcdfglmnprst", k=6)) for number in range(3000)]
ZIPF = list(accumulate(1 / (rank + 2) for rank in range(len(WORDS))))


class SyntheticStream:
    def __init__(self):
        self.rng, self.bursts, self.tags = random.Random(0), bursts.BurstDetector(), Counter()

    def words(self, count=5):
        return " ".join(self.rng.choices(WORDS, cum_weights=ZIPF, k=count))

    def say(self, text, author=None, language="en", **details):
        post = Post("", 0, Account(author or str(self.rng.random())), text, language=language, **details)
        names = self.bursts.observe(bursts.burst_input_of(post, terms_of([text])[0] if text else b""))
        self.tags.update(names)
        return names

    def chat(self, count, language="en"):
        for _ in range(count):
            self.say(self.words(), language=language)
        return self

    def story(self, text, count=25, language="en", **details):
        for _ in range(count):
            self.chat(15, language).say(
                text.format(self.words(2), self.words(2)), language=language, **details
            )
        return self.tags


@pytest.mark.parametrize(
    ("text", "language", "name"),
    [
        ("{}, did you feel the earthquake? {}", "en", "earthquake"),
        ("{}. An oil spill, {}", "en", "oil spill"),
        ("{}: землетрясение! {}", "ru", "землетрясение"),
        ("{} भूकंप, {}", "hi", "भूकंप"),
        ("{} また地震だ {}", "ja", "地震"),
        ("{} 富士山が {}", "ja", "富士山"),
        ("{}, 지진! {}", "ko", "지진"),
        ("Earthquake!", "en", "Earthquake"),
    ],
)
def test_a_story_gets_one_name(text, language, name):
    tags = SyntheticStream().chat(1500, language).story(text, language=language)
    assert list(tags) == [name]
    assert tags[name] >= 8


def test_a_word_in_daily_use_can_burst_and_then_stops():
    stream = SyntheticStream()
    for _ in range(8):
        stream.chat(400).say(f"earthquake, {stream.words()}")
    assert not stream.tags
    assert list(stream.story("{}, earthquake, {}")) == ["earthquake"]
    for _ in range(35):
        last = stream.chat(400).say(f"earthquake, {stream.words()}")
    assert not last


def test_steady_talk_gives_nothing_from_the_first_post_nor_when_a_language_joins(monkeypatch):
    monkeypatch.setattr(bursts, "THRESHOLDS", bursts.BurstThresholds(prune_every=1000))
    stream = SyntheticStream().chat(8000)
    for _ in range(300):
        stream.say(f"palavra, {stream.words()}", language="pt")
    assert not stream.tags


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("{} casino {}", {"author": "one account"}),
        ("{} mango {}", {"reply_to": Post("1", 0, Account("asker"))}),
        ("{}, que, {}", {}),
        ("{}, jajaja, {}", {}),
        ("{}, vote, {} #finale", {}),
        ("{}, verdict, {}", {"card": Card("https://news.example/1", "The verdict")}),
        ("{}, explicit, {}", {"hidden": True}),
        ("{} @famous.example https://example.com/address {}", {}),
    ],
)
def test_what_is_no_story_or_has_a_topic_already_gives_nothing(text, details):
    assert not SyntheticStream().chat(1500).story(text, **details)


def after_silence(texts, authors=None):
    """Return the tags given to these texts, which follow 2,000 posts that have no words."""
    stream = SyntheticStream()
    for _ in range(2000):
        stream.say("")
    for text, author in zip(texts, authors or [None] * len(texts), strict=True):
        stream.say(text, author)
    return list(stream.tags)


def test_a_burst_needs_eight_people():
    assert after_silence(["earthquake"] * 8) == ["earthquake"]
    assert after_silence(["earthquake"] * 7) == []
    assert after_silence(["earthquake"] * 8, "abcdefga") == []


@pytest.mark.parametrize(("gap", "expected"), [(16, ["earthquake"]), (17, [])])
def test_a_burst_needs_a_sixfold_rise(gap, expected):
    # The word is in one post of 100, and then in one of `gap`: 6.25 or 5.88 times as many.
    stream = SyntheticStream()
    for spacing in [100] * 45 + [gap] * 28:
        for _ in range(spacing - 1):
            stream.say("")
        stream.say("earthquake")
    assert list(stream.tags) == expected


@pytest.mark.parametrize(("tagged", "expected"), [(7, []), (6, ["earthquake"])])
def test_a_hashtag_in_80_percent_of_the_posts_names_the_story(tagged, expected):
    assert after_silence(["earthquake"] * (8 - tagged) + ["earthquake #quake"] * tagged) == expected


def test_memory_is_bounded_when_every_word_is_new(monkeypatch):
    monkeypatch.setattr(bursts, "THRESHOLDS", bursts.BurstThresholds(prune_every=200))
    stream = SyntheticStream()
    for _ in range(4100):
        stream.say("".join(stream.rng.choices("abcdefgh ", k=40)))
    assert len(stream.bursts._languages["en"].terms) < 200 * 12


def test_terms_are_words_pairs_and_tags():
    texts = [
        "The Oil spill, isn't 2 bad-ish #Gulf x2y",
        "#湾oil 地震だ ニュース @ana.example example.org/page",
    ]
    assert [set(terms.values()) for terms in spelled_terms(texts)] == [
        {"Oil", "spill", "Oil spill", "bad-ish", "#Gulf"},
        {"#湾oil", "地震", "ニュース"},
    ]
    assert [sorted(terms) for terms in spelled_terms(texts)] == [
        list(array("I", one)) for one in terms_of(texts)
    ]


def test_an_ordinary_capture_has_no_bursts(corpus):
    posts = originals(list((corpus / "streams/sample-2011-09").glob("3*.bz2")))
    assert len(posts) > 3000
    assert not any(tags_given(posts))


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("ask @ana-maria.bsky.example, quickly", {"ask", "quickly"}),
        ("@ana@social.example: news.test/long-story?part=one rain", {"rain"}),
        ("rain...snow.Hail, wind/fog", {"rain", "snow", "Hail", "wind", "fog"}),
        ("@ana.example地震", {"地震"}),
        ("one.test/two.test/three rain, far.test/away", {"rain"}),
    ],
)
def test_no_part_of_a_handle_or_a_link_is_a_term(text, terms):
    assert set(spelled_terms([text])[0].values()) == terms
