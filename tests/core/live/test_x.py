import json
import logging
import random
import time
from dataclasses import replace

import pytest

from tests.core.live.harness import SECRET, Listener, hurried, items
from trendtop.core.common.errors import TrendtopError
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.live.connection import Finished
from trendtop.core.live.services import Token, X, rule_for
from trendtop.core.live.x_budget import MAX_LINE_PRICE, Spending
from trendtop.core.model.events import Post
from trendtop.core.model.settings import Settings
from trendtop.fixtures.loopback.server import Fault
from trendtop.fixtures.loopback.traffic import Item
from trendtop.fixtures.loopback.x import XServer

THEIRS = [{"id": "1", "value": "cats"}, {"id": "2", "value": "dogs", "tag": "pets"}]


def listener_to(server, stall=30.0, token=SECRET, rules=("#expo",), **details):
    return Listener(hurried(X(url=server.url, token=Token(token), rules=rules, **details), stall))


def streams(server):
    return [call for call in server.calls if call.path.endswith("/stream")]


@pytest.mark.parametrize("noun", ["tweet", "post"])
async def test_it_survives_every_fault_and_shows_the_gap(noun):
    chance, stream = random.Random(3), items(1000)
    kinds = ["refuse", "close", "cut", "half", "error"] * 6 + ["stall"]
    faults = [Fault(kind, chance.randrange(25), chance.choice([429, 500, 503])) for kind in kinds]
    posts = [item for item in stream if item.kind in ("post", "repost")]
    with XServer(stream, faults, SECRET) as server:
        server.noun = noun
        listener = listener_to(server, stall=1, budget=None)
        await listener.until(lambda: listener.inbox.events >= len(posts))
    assert not server.faults
    assert listener.post_ids == [str(item.number) for item in posts]
    texts = [(event.repost_of or event).text for event in listener.events if isinstance(event, Post)]
    assert texts == [item.text or item.target.text for item in posts]
    assert listener.health.gap >= 1
    assert "author_id,referenced_tweets.id" in dict(streams(server)[0].query)["expansions"]


async def test_a_stream_that_closes_at_once_is_not_hammered():
    with XServer(faults=[Fault("close")] * 3) as server:
        listener = Listener(X(url=server.url, token=Token(SECRET), rules=("a",)))
        await listener.until(lambda: len(streams(server)) == 3)
    first, second, third = [call.time for call in streams(server)]
    assert second - first >= 0.25
    assert third - second >= 0.5


async def test_a_very_long_line_is_read():
    with XServer([Item("post", 1, 1.7e9, 1, "long " * 200_000)]) as server:
        listener = listener_to(server)
        await listener.until(lambda: listener.inbox.events)
    assert listener.post_ids == ["1"]


async def test_only_tagged_rules_are_removed():
    with XServer(items(10)) as server:
        server.rules = [*THEIRS, {"id": "3", "value": "left over", "tag": "trendtop"}]
        listener = listener_to(server, rules=("#expo", "cats"))
        await listener.until(lambda: [rule["value"] for rule in server.rules] == ["cats", "dogs", "#expo"])
    assert server.rules == THEIRS
    assert "2 of the project's own rules" in listener.health.message


async def test_the_rules_of_another_running_trendtop_are_left():
    busy = Fault("refuse", status=429, body={"connection_issue": "TooManyConnections"})
    running = [{"id": "3", "value": "other", "tag": "trendtop"}]
    with XServer(faults=[busy] * 1000) as server:
        server.rules = list(running)
        await listener_to(server).until(lambda: len(streams(server)) > 2)
    assert server.rules == running


def billed(lines):
    """In dollars, by X's price list, if no resource is ever billed as a repeat."""
    prices = {"users": 0.01, "tweets": 0.005, "places": 0.005}
    records = [record for record in map(json.loads, lines.splitlines()) if "data" in record]
    included = (pair for record in records for pair in record["includes"].items())
    return 0.005 * len(records) + sum(prices[kind] * len(each) for kind, each in included)


async def test_the_default_budget_costs_25_dollars_at_most():
    with XServer(items(3000)) as server:
        listener = listener_to(server)
        with pytest.raises(Finished, match=r"budget of 5,000 \(\$25.00\)"):
            await listener.until_it_fails()
    # The server sends all at once, so most of the budget is kept for the posts in flight.
    assert 8 < billed(listener.data) <= 25
    assert listener.health.cost == pytest.approx(billed(listener.data))
    assert 0.3 * listener.health.budget < listener.health.received <= listener.health.budget
    assert not server.rules


@pytest.mark.parametrize("seed", range(20))
def test_no_run_of_prices_passes_a_budget_even_with_two_seconds_in_flight(seed):
    chance = random.Random(seed)
    budget, rate = chance.randrange(7000, 9000), chance.choice([0.01, 1, 10, 50, 250])
    spending, prices = Spending(budget), []
    while not spending.is_exhausted:
        prices.append(chance.randint(3, MAX_LINE_PRICE))
        spending.add(prices[-1], len(prices) / rate)
    in_flight = sum(prices[-int(2 * rate) or len(prices) :]) * max(2 * rate / len(prices), 1)
    assert 0.85 * budget < sum(prices) + in_flight <= budget + 3 * MAX_LINE_PRICE


@pytest.mark.parametrize(("a_minute", "connects"), [(60, True), (3000, False), (None, True)])
async def test_a_stream_that_would_outrun_the_budget_is_never_opened(a_minute, connects):
    with XServer(items(3000)) as server:
        server.posts_a_minute = a_minute
        with pytest.raises(Finished, match="stopped at the budget" if connects else "50.0 posts a second"):
            await listener_to(server, budget=500).until_it_fails()
    assert bool(streams(server)) == connects
    assert not server.rules


async def test_one_budget_covers_every_run_with_the_same_ledger(tmp_path):
    ledger, cost = tmp_path / "spent", 0
    with XServer(items(9000)) as server:
        for _ in range(3):
            listener = listener_to(server, ledger=ledger)
            with pytest.raises(Finished, match="budget of 5,000"):
                await listener.until_it_fails()
            cost += billed(listener.data)
        assert 8 < cost < 0.005 * int(ledger.read_text()) < 25.2
        assert not listener.data
        server.publish(items(100))
        raised = listener_to(server, ledger=ledger, budget=50_000)
        await raised.until(lambda: raised.inbox.events)
        ledger.write_text("much")
        with pytest.raises(TrendtopError, match="cannot be read"):
            await listener_to(server, ledger=ledger).until_it_fails()


async def test_no_account_is_bought_but_the_authors_of_posts_and_their_originals():
    with XServer(items(200)) as server:
        listener = listener_to(server)
        await listener.until(lambda: listener.inbox.events > 100)
    for record in map(json.loads, listener.data.splitlines()):
        posts = [record["data"], *record["includes"].get("tweets", [])]
        assert {user["id"] for user in record["includes"]["users"]} == {post["author_id"] for post in posts}


async def test_a_future_date_is_capped_at_arrival():
    with XServer([Item("post", 1, time.time() + 1e6, 1, "hello")]) as server:
        listener = listener_to(server)
        await listener.until(lambda: listener.inbox.events)
    assert Pipeline(Settings()).from_events(listener.events).times[-1] <= time.time() + 0.001


async def test_without_rules_it_takes_the_sample():
    with XServer(items(10)) as server:
        with pytest.raises(TrendtopError, match=r"Enterprise.*--track"):
            await listener_to(server, rules=()).until_it_fails()
        server.has_sample = True
        listener = listener_to(server, rules=(), sample=True)
        await listener.until(lambda: listener.inbox.events)
    assert {call.path for call in streams(server)} == {"/2/tweets/sample/stream"}


@pytest.mark.parametrize(
    ("fault", "hint"),
    [
        (Fault("refuse", status=401), "TRENDTOP_X_TOKEN"),
        (Fault("refuse", status=402), "credit is spent"),
        (Fault("refuse", status=403), "no access"),
        (Fault("refuse", status=409), "no rules"),
        (Fault("refuse", status=429, body={"type": "https://example.com/usage-capped"}), "monthly cap"),
        (Fault("error", body={"errors": [{"title": "Out", "type": "credits-depleted"}]}), "credit is spent"),
    ],
)
async def test_what_cannot_pass_stops_with_a_cure_even_after_a_good_connection(fault, hint):
    with XServer(items(10), [Fault("close", 5), fault]) as server, pytest.raises(TrendtopError, match=hint):
        await listener_to(server).until_it_fails()
    assert len(streams(server)) == 2


async def test_a_rule_refused_inside_a_200_is_named():
    with XServer() as server, pytest.raises(TrendtopError, match=r"'lang:en'.*cannot stand alone"):
        await listener_to(server, rules=("lang:en",)).until_it_fails()


async def test_tweepy_logs_no_token(caplog):
    caplog.set_level(logging.DEBUG)
    with XServer(items(10), token=SECRET) as server:
        listener = listener_to(server)
        await listener.until(lambda: listener.inbox.events)
    assert "Making API request" in caplog.text
    assert SECRET not in caplog.text + repr(listener.service) + repr(replace(listener.service, url=None))


@pytest.mark.parametrize(
    ("phrase", "rule"),
    [
        ("#expo", "#expo"),
        ("oil  spill", '"oil spill"'),
        ("-x", '"-x"'),
        ("OR", '"OR"'),
        ('a" OR "b', r'"a\" OR \"b"'),
    ],
)
def test_a_phrase_stays_a_phrase(phrase, rule):
    assert rule_for(phrase) == rule
