"""Both sides of each limit on topics and rankings that docs/ranking.md states."""

import pytest

from tests.core.analysis.scenes import crowd, names, post, snapshot_of
from trendtop.core.analysis.candidates import authors_needed

IPHONE = "Twitter for iPhone"


def only_topic(events, **settings):
    (topic,) = snapshot_of(events, **settings).topics
    return topic


def on_clients(clients, *topics, start=0):
    """One author for each entry, posting through that client."""
    return [post(start + n, f"a{start + n}", *topics, client=client) for n, client in enumerate(clients)]


@pytest.mark.parametrize(("authors", "listed"), [(10, ["#t"]), (9, [])])
def test_a_candidate_needs_ten_authors(authors, listed):
    assert names(snapshot_of([post(n, f"a{n % authors}", "#t") for n in range(30)])) == listed


@pytest.mark.parametrize(("posts", "authors"), [(109_999, 10), (110_000, 11), (499_999, 49), (500_000, 50)])
def test_a_candidate_needs_an_author_for_every_10_000_posts(posts, authors):
    assert authors_needed(posts) == authors


@pytest.mark.parametrize(("words", "listed"), [(4, True), (5, False)])
def test_an_entity_has_up_to_four_words(words, listed):
    name = " ".join(["Zorblax", "Quindle", "Vantrip", "Morzel", "Plimth"][:words])
    events = [post(n, f"a{n}", text=f"we all went to see {name} at gate {n} again") for n in range(10)]
    assert (name in names(snapshot_of(events))) == listed


def in_separate_posts(authors, shared):
    """`authors` post on #one, and `shared` of them on #two in another post."""
    ones = [post(n, f"a{n}", "#one") for n in range(authors)]
    return ones + [post(500 + n, f"a{n}", "#two") for n in range(shared)]


@pytest.mark.parametrize(("shared", "rows"), [(80, 1), (79, 2)])
def test_aliases_share_80_percent_of_their_authors(shared, rows):
    assert len(snapshot_of(crowd(400, 1000) + in_separate_posts(100, shared)).topics) == rows


@pytest.mark.parametrize(("authors", "others", "rows"), [(10, 90, 1), (9, 90, 2), (25, 75, 1), (25, 74, 2)])
def test_shared_authors_suffice_from_ten_to_a_quarter_of_the_window(authors, others, rows):
    events = crowd(others, 1000) + in_separate_posts(authors, authors)
    assert len(snapshot_of(events, min_authors=5).topics) == rows


@pytest.mark.parametrize(("shared_posts", "rows"), [(80, 1), (79, 2)])
def test_otherwise_aliases_share_80_percent_of_their_posts(shared_posts, rows):
    events = [post(n, f"a{n % 20}", "#one", *["#two"] * (n < shared_posts)) for n in range(100)]
    assert len(snapshot_of(events).topics) == rows


def test_min_hashing_finds_pairs_at_the_limit_of_similarity():
    events = [
        post(10 * pair + n, f"a{pair}_{n}", f"#one{pair}", *[f"#two{pair}"] * (n < 8))
        for pair in range(200)
        for n in range(10)
    ]
    assert snapshot_of(events, min_authors=8).window.candidates == 200


def arriving_at(time, authors):
    """A hundred authors, one a second, of whom some in a row from `time` on have a topic."""
    return [post(n, f"a{n}", *["#t"] * (time <= n < time + authors), time=n) for n in range(100)]


@pytest.mark.parametrize(("time", "rise"), [(80, 13), (79, 9.6), (68, 0.25)])
def test_rising_compares_the_last_fifth_with_the_rest(time, rise):
    assert only_topic(arriving_at(time, 12)).rise == rise


@pytest.mark.parametrize(("authors", "score", "headlines"), [(5, 8.05, 1), (4, 6.44, 0)])
def test_a_rising_headline_needs_a_score_of_7(authors, score, headlines):
    snapshot = snapshot_of(arriving_at(90, authors), min_authors=4, rank="rising")
    assert (round(snapshot.topics[0].score, 2), len(snapshot.rising)) == (score, headlines)


@pytest.mark.parametrize(("texts", "breadth"), [(6, 1), (5, 1), (4, 0.5625), (2, 0.0625)])
def test_five_voices_give_full_breadth(texts, breadth):
    events = [post(n, f"a{n}", "#t", text=f"note {n % texts}") for n in range(60)]
    assert only_topic(events).breadth == breadth


# Shares of 79% and 21% make 1.497 voices; 78% and 22% make 1.523.
@pytest.mark.parametrize(("larger", "marks"), [(79, ["same text"]), (78, [])])
def test_under_one_and_a_half_texts_is_marked(larger, marks):
    events = [post(n, f"a{n}", "#t", text="yes" if n < larger else "no") for n in range(100)]
    assert only_topic(events).marks == marks


@pytest.mark.parametrize(("larger", "marks"), [(79, ["one account"]), (78, [])])
def test_under_one_and_a_half_writers_is_marked(larger, marks):
    originals = [post(n, "ana" if n < larger else "bo", "#t") for n in range(100)]
    events = [post(100 + n, f"a{n}", repost_of=original) for n, original in enumerate(originals)]
    assert only_topic(events).marks == marks


@pytest.mark.parametrize(
    ("followers", "authors", "breadth", "marks"),
    [(4, 60, 0.4, ["empty accounts"]), (4, 59, 0.41, []), (5, 60, 1, [])],
)
def test_60_percent_with_under_five_followers_are_marked(followers, authors, breadth, marks):
    events = [post(n, f"a{n}", "#t") for n in range(100)]
    for event in events[:authors]:
        event.author.followers = followers
    topic = only_topic(events)
    assert (topic.breadth, topic.marks) == (breadth, marks)


def test_the_share_in_the_community_lowers_the_breadth_but_gives_no_mark():
    members = [post(n, f"a{n}", "#t", city="c0") for n in range(50)]
    for event in members:
        event.author.followers = 0
    others = [post(100 + n, f"b{n}", "#t") for n in range(50)]
    topic = only_topic(crowd(600, 1000) + members + others)
    assert (topic.breadth, topic.marks) == (0, [])


@pytest.mark.parametrize(("automated", "marks"), [(60, ["apps"]), (59, [])])
def test_60_percent_on_apps_are_marked(automated, marks):
    clients = [f"Coin Farm {n}" if n < automated else IPHONE for n in range(100)]
    assert only_topic(on_clients(clients, "#t")).marks == marks


@pytest.mark.parametrize(("on_one", "marks"), [(40, ["one app"]), (39, ["apps"])])
def test_one_app_needs_40_percent_of_those_on_apps(on_one, marks):
    clients = ["Coin Farm" if n < on_one else f"Coin Farm {n}" for n in range(100)]
    assert only_topic(on_clients(clients, "#t")).marks == marks


@pytest.mark.parametrize(
    ("in_topic", "authors", "in_window", "listed"),
    [
        (5, 10, 100, True),
        (4, 10, 100, False),
        (50, 100, 400, True),
        (49, 100, 400, False),
        (20, 100, 100, True),
        (20, 100, 101, False),
    ],
)
def test_a_groups_topic_has_five_of_it_who_are_half_or_twice_their_share(
    in_topic, authors, in_window, listed
):
    events = [post(n, f"a{n}", "#t", plan="pro" if n < in_topic else "free") for n in range(authors)]
    last = authors + in_window - in_topic
    events += [post(n, f"a{n}", plan="pro" if n < last else "free") for n in range(authors, 1000)]
    assert names(snapshot_of(events, group=("plan", ("pro",)))) == ["#t"] * listed
