"""What a search lists, in which order, and what it never shows."""

import pytest

from trendtop.core import Account, Delete, Engine, Post, Settings
from trendtop.core.model.events import AccountGone, Card, Profile
from trendtop.core.model.posts import FindPosts
from trendtop.core.model.query import QueryError
from trendtop.core.search import matches

START = 1_800_000_000


def post(n, text="ferry late", **fields):
    return Post(f"p{n}", START + n, fields.pop("author", Account(f"id{n}", f"user{n}")), text, **fields)


def engine_with(*events, **settings):
    engine = Engine(Settings(**settings))
    engine.feed(events)
    return engine


def ids(engine, query="ferry", **request):
    return [each.id for each in engine.find_posts(FindPosts(query, **request)).posts]


@pytest.fixture(autouse=True, params=["scanned", "read one by one"])
def either_way(request, monkeypatch):
    if request.param == "scanned":
        monkeypatch.setattr(matches, "MIN_SCANNED_POSTS", 1)


def test_an_original_is_listed_once_with_its_reposts_even_if_only_they_came():
    seen, unseen = post(1), post(0, "ferry cancelled")
    reposts = [post(n, "", repost_of=original) for n, original in enumerate([unseen, seen, unseen], 2)]
    page = engine_with(seen, *reposts, post(9)).find_posts(FindPosts("ferry", order="reposts"))
    assert [(each.id, each.handle, each.reposts) for each in page.posts] == [
        ("p0", "user0", 2),
        ("p1", "user1", 1),
        ("p9", "user9", 0),
    ]
    assert (page.total, page.reposts, page.posts[0].time.timestamp()) == (3, 3, START)


def test_pages_hold_every_post_once_while_more_arrive():
    engine = engine_with(*(Post(f"p{n}", START + n // 4, Account("a"), "ferry") for n in range(25)))
    first = engine.find_posts(FindPosts("ferry", limit=10))
    engine.feed([post(99)])
    later = [ids(engine, offset=offset, limit=10, before=first.before) for offset in (10, 20, 30)]
    assert [each.id for each in first.posts] + sum(later, []) == [f"p{n}" for n in range(24, -1, -1)]  # noqa: RUF017


def test_nothing_hidden_adult_muted_or_deleted_is_listed():
    shy = Account("shy", "shy", hidden=True)
    events = [
        post(0),
        post(1, hidden=True),
        post(2, adult=True),
        post(3, author=shy),
        post(4, "", repost_of=post(-4, author=shy)),
        post(5),
        Profile(Account("id5", "user5", hidden=True)),
        post(6),
        Delete("p6"),
        post(7, "", repost_of=post(6)),
        post(8),
        AccountGone("id8"),
        post(9, "ferry #spoilers"),
        post(10),
        post(11, "", repost_of=post(10)),
        post(12, author=Account("id12")),
        Profile(Account("id12", "Loud")),
        post(13, "", author=shy, repost_of=post(0)),
    ]
    engine = engine_with(*events, mute=("spoilers",), mute_accounts=("@USER10", "loud"))
    assert ids(engine) == ids(engine, "") == ids(engine, "-bus") == ["p0"]
    assert ids(engine_with(post(0), post(1, "ferry #bus")), mute=("#bus",)) == ["p0"]


def test_a_handle_finds_posts_by_and_about_its_account_once_it_is_looked_up():
    engine = engine_with(
        post(1, author=Account("did:example:a")), post(2, "ask @port.example"), post(3, "port example")
    )
    assert (ids(engine, "@port.example"), ids(engine, "@did:example:a")) == (["p2"], ["p1"])
    engine.feed([Profile(Account("did:example:a", "port.example"))])
    assert ids(engine, "@port.example") == ["p2", "p1"]


def test_a_repost_that_came_before_its_original_is_found_by_that_text():
    bare = Post("p0", 0, Account("id0"))
    engine = engine_with(post(1, "", repost_of=bare), post(0), window=1)
    engine.feed([post(2, "", repost_of=bare)])
    assert [(each.id, each.text) for each in engine.find_posts("ferry").posts] == [("p0", "ferry late")]


def test_a_shared_links_title_and_the_services_tags_are_searched():
    card = Card("https://news.test/1", "Storm stops the ferry")
    engine = engine_with(post(1, "oh no", card=card), post(2, "hm", tags=["#Ferry"]))
    assert [each.link_title for each in engine.find_posts("ferry").posts] == [card.title]
    assert ids(engine, "#ferry") == ["p2"]


def test_a_value_is_known_by_any_level_and_a_reposters_is_not_the_writers():
    here, there = ({"location": path} for path in (["CA", "Ontario", "Ottawa"], ["PT"]))
    engine = engine_with(post(1, attributes=here), post(2, "", repost_of=post(1), attributes=there))
    for value in ("ca", "Canada", "ontario", "OTTAWA"):
        assert [each.reposts for each in engine.find_posts(f"location:{value}").posts] == [1]
    assert ids(engine, "location:portugal") == []
    assert engine.find_posts("location:otawa").problem.endswith("try ottawa")
    with pytest.raises(QueryError, match="no attribute >>>locaton"):
        engine.find_posts("locaton:ottawa")


def test_a_search_keeps_within_a_storyline_or_a_topic():
    engine = engine_with(*(post(n, f"late w{n} #ferry" if n % 2 else "late #bus") for n in range(40)))
    [storyline] = [each for each in engine.snapshot().storylines if "#ferry" in each.topics]
    wanted = [f"p{n}" for n in range(39, 0, -2)]
    assert (
        ids(engine, "late", within=f"Storyline:{storyline.id}") == ids(engine, "", within="ferry") == wanted
    )
    assert ids(engine, "late", within="Storyline:gone") == []


def test_a_query_is_tracked_from_the_posts_already_in_the_window_until_it_is_dropped():
    def tracked(engine):
        return [(each.topic, each.posts) for each in engine.snapshot().topics if each.tracked]

    engine = engine_with(post(1), post(2, "", repost_of=Post("p5", 0, Account("id5"))), post(3, "ferry ok"))
    engine.retune(Settings(track=("Late boats=ferry -ok", "ferry")))
    assert sorted(tracked(engine)) == [("Late boats", 1), ("ferry", 2)]
    engine.feed([post(5), Delete("p1")])
    assert sorted(tracked(engine)) == [("Late boats", 2), ("ferry", 3)]
    again = engine.emptied()
    again.feed([post(1)])
    assert sorted(tracked(again)) == [("Late boats", 1), ("ferry", 1)]
    engine.retune(Settings())
    assert (tracked(engine), engine.detail("Late boats"), len(engine.window.topics)) == ([], None, 0)
