"""A share and its background are counted alike, and every output gives a topic the same verdict."""

import random
from collections import Counter

import pytest

from trendtop.core import Account, Engine, Post, Settings
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.story import reduction, tell
from trendtop.tui.cli.story_text import story_text

START = 1_700_000_000


def both(posts, name, **options):
    engine, enrich = Engine(Settings(**options)), Pipeline(Settings(**options), remember=False).from_events
    engine.feed(posts)
    batches = [enrich(posts[at : at + 50]) for at in range(0, len(posts), 50)]
    return engine.detail(name), tell(name, batches, engine.settings, engine.reference)


def opinions(posts):
    """One for each original among these posts."""
    distinct = {(post.repost_of or post).id: post.attributes["sentiment"] for post in posts}
    return Counter(distinct.values())


def latest(posts):
    return list({post.author.id: post for post in posts}.values())


@pytest.mark.parametrize("seed", range(4))
def test_shares_and_backgrounds_agree_with_brute_force(seed, monkeypatch):
    monkeypatch.setattr(reduction, "RECENT_POSTS", 100)
    chance, posts = random.Random(seed), []
    for n in range(1500):
        # A few prolific grumblers, and one viral complaint, would each swamp a background counted by post.
        author = chance.randrange(5) if chance.random() < 0.4 else chance.randrange(5, 600)
        on_topic, viral = 100 <= author < 300 and chance.random() < 0.5, author > 450
        mood = "negative" if author < 5 or viral else chance.choice(["negative", "positive"])
        original = Post("viral", START, Account("star"), "late again") if viral else None
        given = {"sentiment": mood, "plan": "pro" if author % 3 else "free"}
        text = f"{n} #air" if on_topic else str(n)
        posts.append(
            Post(str(n), START + n, Account(str(author)), text, repost_of=original, attributes=given)
        )
    own = latest(post for post in posts if "#air" in post.text)
    others = latest(post for post in posts if post.author.id not in {each.author.id for each in own})
    detail, story = both(posts, "#air")
    for makeup in (detail.topic.makeup, story.makeup):
        assert [facet.attribute for facet in makeup] == ["plan", "sentiment"]
        for facet in makeup:
            plans = lambda each: Counter(post.attributes["plan"] for post in each)  # noqa: E731
            count, [(value,)] = opinions if facet.attribute == "sentiment" else plans, facet.paths
            assert facet.share == pytest.approx(count(own)[value] / count(own).total())
            assert facet.expected == pytest.approx(count(others)[value] / count(others).total())


VIRAL = Post("viral", START, Account("star"), "look at #air")
TOPICS = {
    "one post": lambda n: {"repost_of": VIRAL} if n < 40 else {"text": f"{n} #air"},
    "same text": lambda n: {"text": "we all love #air"},
    "one account": lambda n: {"repost_of": Post(f"s{n % 9}", START, Account("star"), f"{n % 9} #air")},
    "one app": lambda n: {"text": f"{n} #air", "client": "Invented Blaster"},
    "": lambda n: {"repost_of": VIRAL} if n < 39 else {"text": f"{n} #air"},
}


@pytest.mark.parametrize("count", ["authors", "posts"])
@pytest.mark.parametrize("mark", TOPICS)
def test_the_list_the_detail_and_the_story_mark_a_topic_alike(mark, count):
    fields = [*map(TOPICS[mark], range(50)), *[{"text": "hello", "client": "Twitter for iPhone"}] * 400]
    posts = [Post(str(n), START + n, Account(f"u{n}"), **each) for n, each in enumerate(fields)]
    detail, story = both(posts, "#air", count=count)
    assert detail.topic.marks == story.marks == [mark] * bool(mark)
    assert detail.spread.one_post == story.one_post == (mark == "one post")
    assert (mark or "broad") in story_text(story).lower() and ("Broad" in story_text(story)) == (not mark)


@pytest.mark.parametrize(
    ("phrase", "found"),
    [("@CityDesk", "abcd"), ("@citydesk@town.example", "d"), ("news.example", "e"), ("citydesk", "f")],
)
def test_a_tracked_handle_or_address_is_found(phrase, found):
    posts = {
        "a": {"text": "ask @citydesk, they know"},
        "b": {"text": "RT @citydesk: the bridge is closed"},
        "c": {"text": "thanks @CITYDESK"},
        "d": {"text": "hello", "mentions": [Account("9", "citydesk@town.example")]},
        "e": {"text": "read https://news.example/bridge"},
        "f": {"text": "citydesk and @citydesk2"},
    }
    engine = Engine(Settings(track=(phrase,)))
    engine.feed(Post(name, START, Account(name), **fields) for name, fields in posts.items())
    assert {engine.topic_posts(phrase).strings(row).id for row in range(len(found))} == set(found)
    assert engine.detail(phrase).topic.posts == len(found)


def test_a_gap_flattens_no_trend():
    posts = [
        Post(str(n), START + n + 86_400 * (n >= 600), Account(f"u{n}"), f"{n} #air") for n in range(1200)
    ]
    detail, _ = both([*posts[:900], Post("wild", 5, Account("ana"), "hello"), *posts[900:]], "#air")
    assert min(detail.topic.trend) >= 90


def test_a_wild_time_does_not_stretch_the_window():
    engine = Engine()
    engine.feed(Post(str(n), 5 if n == 300 else START + n, Account(f"u{n}")) for n in range(600))
    assert engine.snapshot().window.start.timestamp() == START
