"""Compares the search and the tracking of posts with a plain reading of each post."""

import random
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trendtop.core import Account, Delete, Engine, Post, Settings
from trendtop.core.model.events import Card
from trendtop.core.model.posts import FindPosts
from trendtop.core.model.query import with_words_apart
from trendtop.core.search import matches

words = str.split
START = 1_800_000_000
PIECES = [
    *words("delay Delay DELAYS delayed relay oil spill Oil SPILL post app trump trump's Trump’s 42 h pic"),
    *words("𝐝𝐞𝐥𝐚𝐲 ＯＩＬ ﬁre fire straße STRASSE café CAFÉ cafe\u0301 cafe İzmir izmir Москва МОСКВА"),
    *words("日本 日本語 ニュース ﾆｭｰｽ ガス ｶﾞｽ 한국 \u1112\u1161\u11ab\u1100\u116e\u11a8 น้ำท่วม हिंदी 🔥 ™"),
    *words("#oil #Oil #oilspill ＃oil $oil @oil @ana @ana.example"),
    *words("https://oil.example/delay pic.twitter.com/oil"),
    "x" * 90,
    "y " * 130,
]
JOINS = [" "] * 8 + ["", "  ", "\n", "\u00a0", "\u3000", ", ", "-", "_", ".", " (", '"', "…", "’"]
WORDS = [
    *words("delay oil spill post app trump trump's 42 h pic fire strasse café cafe izmir москва https y tm"),
    *words("日本 ニュース ガス 한국 น้ำท่วม हिंदी 🔥 #oil $oil @ana @oil @bo oil.example"),
    *('"oil spill"', '"y y"', '"delay, oil"', "dela*", "#oi*", "@an*", "oilh*", "моск*"),
]
VALUES = {"plan:pro": "pro", "plan:free": "free"}


def folded(text):
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("’", "'")


def contains(text, term):
    """Look at every place in a text, with no pattern."""
    text, wanted = " ".join(folded(text).split()), folded(term.strip('"*'))
    in_word = lambda character: character.isalnum() or character == "_"  # noqa: E731
    for at in range(len(text)):
        if text.startswith(wanted, at):
            opens = wanted[0] >= "\u0e00" or not in_word(text[at - 1 : at] if at else " ")
            after = text[at + len(wanted) :][:1]
            if opens and (wanted[-1] >= "\u0e00" or term.endswith("*") or not in_word(after)):
                return True
    return False


def reads(post, term, tags):
    if term in VALUES:
        return post.attributes["plan"] == VALUES[term]
    if term[0] == "@" or "." in term:
        if contains(f"{post.text} | @{post.author.handle}", term):
            return True
    elif term[0] in "#$" and any(contains(tag, term) and folded(tag)[0] == term[0] for tag in tags):
        return True
    prose = post.text
    for pattern in (r"https?://\S*", r"pic\.twitter\.com/\S*", r"@[A-Za-z0-9_]+"):
        prose = re.sub(pattern, "|", prose)
    return contains(prose + (f" | {post.card.title}" if post.card else ""), term)


def random_posts(seed, count):
    rng, posts = random.Random(seed), []

    def text(most):
        return "".join(rng.choice(PIECES) + rng.choice(JOINS) for _ in range(rng.randint(1, most)))[:900]

    for n in range(count):
        post = Post(f"app.post/{n}", START + n, Account(f"oil{n}", rng.choice(["ana", "bo", "cy"])))
        post.text, post.attributes = rng.choice(["", "- "]) + text(6), {"plan": rng.choice(["pro", "free"])}
        post.text = "- " * post.text.startswith("@") + post.text.rstrip()
        post.card = Card("https://news.test/", f"A b c {text(2)}"[:200]) if rng.random() < 0.1 else None
        posts.append(post)
    return posts


def terms():
    return st.sampled_from([*WORDS, *VALUES]).map(lambda term: (term, lambda has: has(term)))


def joined(word, combine):
    def join(parts):
        text = "(" + word.join(text for text, _ in parts) + ")"
        return text, lambda has: combine(holds(has) for _, holds in parts)

    return join


QUERIES = st.recursive(
    terms(),
    lambda inner: st.one_of(
        inner.map(lambda part: (f"-{part[0]}", lambda has: not part[1](has))),
        st.lists(inner, min_size=2, max_size=3).map(joined(" ", all)),
        st.lists(inner, min_size=2, max_size=3).map(joined(" OR ", any)),
    ),
    max_leaves=5,
)


@pytest.fixture(scope="module")
def stream():
    """An engine whose window has slid, and lost posts to deletes; its posts; and who has each term."""
    posts, engine = random_posts(0, 1700), Engine(Settings(window=1500))
    for start in range(0, len(posts), 130):
        engine.feed(posts[start : start + 130])
        engine.population()
    engine.feed(Delete(post.id) for post in posts[::10])
    held = [post for n, post in enumerate(posts) if n >= 200 and n % 10]
    engine.population()
    tags = {(each := engine.window.strings(row)).id: each.topics for row in range(1500)}
    own_tags = {key: [name for name in names if name[0] in "#$"] for key, names in tags.items()}
    having = {
        term: {post.id for post in held if reads(post, term, own_tags[post.id])} for term in (*WORDS, *VALUES)
    }
    return engine, held, having


@pytest.fixture(autouse=True)
def several_blocks(monkeypatch):
    monkeypatch.setattr(matches, "BLOCK_POSTS", 400)


def found(engine, query):
    return [post.id for post in engine.find_posts(FindPosts(query, order="oldest", limit=2000)).posts]


@pytest.mark.parametrize("term", WORDS)
def test_each_kind_of_term_finds_what_a_plain_reading_does(stream, term):
    engine, _, having = stream
    assert set(found(engine, term)) == having[term]
    assert having[term] or term in ("https", "oilh*")


@settings(max_examples=80)
@given(QUERIES)
def test_any_query_finds_what_a_plain_reading_does(stream, query):
    (engine, held, having), (text, holds) = stream, query
    assert found(engine, text) == [post.id for post in held if holds(lambda term: post.id in having[term])]  # noqa: B023


@settings(max_examples=12)
@given(QUERIES)
def test_a_tracked_query_counts_the_posts_that_a_search_finds_whenever_it_is_added(stream, query):
    held, track = stream[1][:700], (f"mine={with_words_apart(query[0])}",)
    early, late = Engine(Settings(track=track)), Engine()
    early.feed(held)
    late.feed(held[:600])
    late.retune(Settings(track=track))
    late.snapshot(authorities=False)
    late.feed(held[600:])
    wanted = found(late, query[0])
    for engine in (early, late):
        request = FindPosts(within="mine", order="oldest", limit=2000)
        assert [post.id for post in engine.find_posts(request).posts] == wanted
