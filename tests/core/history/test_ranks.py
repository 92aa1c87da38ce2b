from hypothesis import given
from hypothesis import strategies as st

from tests.tui.console.fakes import topic
from trendtop.core.history.ranks import PATIENCE, SteadyRanks


def shown(ranks, names, exact=False):
    topics = [topic(name, rank) for rank, name in enumerate(names, start=1)]
    return ranks.update(topics, advanced=True, exact=exact)


def order(rows):
    return "".join(row.topic.key for row in rows)


def test_neighbours_that_keep_trading_places_hold_still():
    ranks = SteadyRanks()
    assert {order(shown(ranks, names)) for names in ["abcd", "bacd", "abdc", "badc"] * 5} == {"abcd"}


def test_a_leap_and_a_newcomer_show_at_once():
    ranks = SteadyRanks()
    shown(ranks, "abcdef")
    rows = shown(ranks, "fxabcd")
    assert [(row.topic.key, row.move) for row in rows[:3]] == [("f", 5), ("x", None), ("a", -2)]


@given(st.lists(st.permutations("abcdefgh").map(lambda names: names[:6]), min_size=1, max_size=6))
def test_every_topic_is_shown_and_a_lasting_order_wins(lists):
    ranks = SteadyRanks()
    for names in lists:
        rows = shown(ranks, names)
        assert sorted(order(rows)) == sorted(names)
        assert [row.rank for row in rows] == [1, 2, 3, 4, 5, 6]
    for _ in range(PATIENCE - 1):
        rows = shown(ranks, lists[-1])
    assert order(rows) == "".join(lists[-1])
    assert order(shown(ranks, lists[0], exact=True)) == "".join(lists[0])
