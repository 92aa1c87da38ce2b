"""What single posts give: sentiment, language, device and given values."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trendtop.core.enrich.attributes.device import device_of
from trendtop.core.enrich.attributes.given import given_path, number_bands
from trendtop.core.enrich.attributes.inference import Inference
from trendtop.core.model.attributes import BUILT_IN
from trendtop.core.model.events import Account, Geotag, Post
from trendtop.core.model.settings import Settings

INFERENCE = Inference(Settings())


def values_of(text="", inference=INFERENCE, author=None, **fields):
    values = inference.infer([Post("1", 0, author or Account("a"), text, **fields)]).values
    return {name: path for name, (path,) in values.items() if path}


@pytest.mark.parametrize(
    ("text", "language", "sentiment"),
    [
        ("What a wonderful day, I love it", "en", "positive"),
        ("What a wonderful day, I love it", "", "positive"),
        ("this is the worst, I hate it", "en-GB", "negative"),
        ("I don’t like this, not good at all", "en", "negative"),
        ("my new bike😍😍", "en", "positive"),
        ("missed the bus again :(", "en", "negative"),
        ("The council meets at the town hall on Tuesday", "en", "neutral"),
        ("happy happy love", "de", None),
        ("que horrible es el servicio de la empresa", "", None),
        ("https://example.org/love", "", None),
        ("", "en", None),
        ("wonderful love " * 100_000, "en", "positive"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_sentiment(text, language, sentiment):
    for stated in {"language": language}, {"attributes": {"language": language}}:
        assert values_of(text, **stated).get("sentiment") == (sentiment and (sentiment,))


@pytest.mark.parametrize(
    ("text", "tag", "language"),
    [
        ("selamat pagi semua", "in", "id"),
        ("בוקר טוב לכולם", "iw", "he"),
        ("good morning", "en-US", "en"),
        ("おはよう", "ja", "ja"),
        ("\u110b\u1161\u11ab\u1102\u1167\u11bc", "ko", "ko"),
        ("selamat\u00a0pagi\u00a0semua", "in", "id"),
        ("#おはよう https://example.org", "ja", None),
        ("good morning", "und", None),
        ("good morning", "qme", None),
        ("good morning", "English!", None),
        ("@someone wow https://example.org #tag", "en", None),
        ("Acme Corp. Dividend $ACME $AAA $BBB", "is", None),
        ("hoy sube mucho la acción de $ACME", "es", "es"),
    ],
)
def test_language(text, tag, language):
    assert values_of(text, language=tag).get("language") == (language and (language,))


@pytest.mark.parametrize(
    ("client", "path"),
    [
        ("Twitter for iPhone", ("mobile", "iPhone")),
        ('<a href="http://example.org" rel="nofollow">Twitter for  Android</a>', ("mobile", "Android")),
        ("Twitter for BlackBerry®", ("mobile", "BlackBerry")),
        ("Twitter Web App", ("desktop", "web")),
        ("Web", ("desktop", "web")),
        ("Tweetbot for iΟS", ("mobile", "Tweetbot")),
        ("Tweetbot for Mac", ("desktop", "Tweetbot")),
        ("Tusky", ("mobile", "Tusky")),
        ("Newcomer for Android", ("mobile", "Newcomer")),
        ("Carbon News Feed", ("app", "Carbon News Feed")),
        ("IFTTT", ("app", "IFTTT")),
        (" ", ()),
    ],
)
def test_device(client, path):
    assert device_of(client) == path


def test_only_apps_are_automated_even_with_device_off():
    posts = [Post("1", 0, Account("a"), client=client) for client in ("IFTTT", "Twitter for iPad", "")]
    assert Inference(Settings(without=("device",))).infer(posts).automated == [True, False, False]


def test_a_repost_has_its_originals_words_and_its_own_author():
    writer = Account("b", name="John Example", location="Paris")
    original = Post("0", 0, writer, "I love this wonderful city", language="en", geotag=Geotag(country="FR"))
    values = values_of(author=Account("a", name="Maria Example", location="Brasil"), repost_of=original)
    assert values == {
        "location": ("BR",),
        "gender": ("female",),
        "language": ("en",),
        "sentiment": ("positive",),
    }


def test_given_values_replace_inference():
    given = {"location": ["Mars", "Olympus"], "plan": "pro", "age": 22, "sentiment": [], "device": "fridge"}
    values = values_of("I love this", author=Account("a", location="Paris"), client="web", attributes=given)
    assert values == {
        "location": ("Mars", "Olympus"),
        "plan": ("pro",),
        "age": ("19-22",),
        "device": ("fridge",),
    }


@pytest.mark.parametrize("name", [*BUILT_IN, "plan"])
def test_any_attribute_can_be_turned_off(name):
    author = Account("a", name="Maria", location="Paris", bio="25 years old")
    text = "I love @GOP @RedSox @celtics @patriots @NHLBruins so very much"
    posts = [Post("1", 0, author, text, language="en", client="web", attributes={"plan": "pro"})]
    inferred = Inference(Settings(without=(name.upper(),))).infer(posts)
    known = {name for name, (path,) in inferred.values.items() if path} | {
        row[1] for row in inferred.evidence
    }
    # An interest comes from likes across the window, never from one post.
    assert known == {*BUILT_IN, "plan"} - {name, "interest"}


def test_bands():
    assert number_bands(370) == ("100 to 1,000", "200 to 500", "300 to 400", "370 to 380")
    assert number_bands(4.0) == ("1 to 10", "2 to 5", "4 to 5", "4")
    assert number_bands(-0.3)[-1] == "-0.31 to -0.3"
    assert number_bands(float("nan")) == number_bands(float("inf")) == ()
    ages = [given_path("age", years) for years in (18.9, 19, 22, 23, 29, 30, 0, 999)]
    assert ages == [("13-18",), ("19-22",), ("19-22",), ("23-29",), ("23-29",), ("30+",), (), ()]


@given(st.floats(1e-9, 1e15) | st.integers(1, 10**6))
def test_each_band_holds_the_number_and_lies_in_the_one_before(number):
    outer = (0, float("inf"))
    for band in number_bands(number):
        ends = [float(end.replace(",", "")) for end in band.split(" to ")]
        assert outer[0] <= ends[0] <= number <= ends[-1] <= outer[1]
        assert len(ends) == 1 or number < ends[1]
        outer = ends[0], ends[-1]


TEXTS = st.text(max_size=30) | st.sampled_from(
    ["she/her 22", "not good @GOP", "Paris, TX", "Anna", "en", "web"]
)
POSTS = st.builds(
    Post,
    id=TEXTS,
    time=st.just(0),
    author=st.builds(Account, id=TEXTS, handle=TEXTS, name=TEXTS, location=TEXTS, bio=TEXTS),
    text=TEXTS,
    language=TEXTS,
    client=TEXTS,
    geotag=st.none() | st.builds(Geotag, st.floats(), st.floats(), TEXTS, TEXTS),
)


@given(st.lists(POSTS, max_size=4))
def test_a_post_gives_the_same_in_any_batch(posts):
    together = INFERENCE.infer(posts)
    for index, post in enumerate(posts):
        alone = INFERENCE.infer([post])
        assert alone.values == {name: [paths[index]] for name, paths in together.values.items()}
        assert [row[1:] for row in alone.evidence] == [
            row[1:] for row in together.evidence if row[0] == index
        ]


def test_words_load_without_numpy():
    code = "import sys, trendtop.core.wording.attributes; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("unit", ["\n", "/ ", "22, ", "a", ", a", "<", "#"])
def test_huge_fields_do_not_hang(unit):
    text = unit * 100_000 + " mom x"
    author = Account("a", name=text, location=text, bio=text)
    assert values_of(text, author=author, language="es", client=text).keys() <= {"device", "language", "age"}


def test_no_break_spaces_are_spaces():
    text = "I do not love this awful day"
    plain = values_of(text, language="en")
    assert plain["sentiment"] == ("negative",)
    assert values_of(text.replace(" ", "\u00a0"), language="en") == plain
