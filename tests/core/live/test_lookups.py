import asyncio
import random
from collections import Counter
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from benchmarks.live import Stream, readings
from tests.core.live.harness import PATIENCE, Listener, hurried
from trendtop.core.enrich.attributes.inference import Inference
from trendtop.core.live import lookups
from trendtop.core.live.lookups import BATCH, LookupQueue
from trendtop.core.live.outbox import LookupRequest, is_sampled
from trendtop.core.live.services import Bluesky
from trendtop.core.live.web import open_session
from trendtop.core.model.events import Profile
from trendtop.core.model.settings import Settings
from trendtop.fixtures.loopback.bluesky import JetstreamServer, did, uri
from trendtop.fixtures.loopback.traffic import old_post

DIDS = [did(number) for number in range(1, 1001)]
URIS = [uri(old_post(rank)) for rank in range(2000)]


@asynccontextmanager
async def asking(server):
    """Yield a running `Lookups`, and a function that waits for a condition and returns the events so far."""
    listener = Listener(hurried(Bluesky(url=server.url)))

    async def until(condition):
        while not condition(listener.events):
            await asyncio.sleep(0.01)
            listener.inbox.flush()
        return listener.events

    async with open_session(use_proxy=False) as session, asyncio.timeout(PATIENCE):
        asker = lookups.Lookups(server.url, listener.service.policy, session, listener.inbox)
        task = asyncio.create_task(asker.run())
        try:
            yield asker, until
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)


@pytest.fixture
def quick_calls(monkeypatch):
    monkeypatch.setattr(lookups, "CALL_EVERY", 0.02)
    monkeypatch.setattr(lookups, "GATHER_FOR", 0.0)


async def test_look_ups_are_batched_cached_and_retried(quick_calls):
    dids = DIDS[:60]
    with JetstreamServer() as server:
        server.lookup_faults += [429, 500]
        async with asking(server) as (asker, until):
            for _ in range(2):
                asker.want(LookupRequest([*dids, "no did"], dids[:9], URIS[:1] * 3, quoted=URIS[1:2] * 2))
                events = await until(lambda events: len(events) >= 62)
            await asyncio.sleep(0.1)
    assert len(server.calls) <= 2 + 5
    assert sorted(name for call in server.calls[2:] for _, name in call.query) == [*URIS[:2], *dids]
    accounts = [event.account for event in events if isinstance(event, Profile) and not event.post]
    assert sorted(account.id for account in accounts) == dids
    assert all(account.handle and bool(account.bio) == is_sampled(account.id) for account in accounts)


async def test_calls_keep_their_rate_without_waiting_for_answers(quick_calls):
    with JetstreamServer() as server:
        server.lookup_seconds = 2 * PATIENCE
        async with asking(server) as (asker, until):
            began = asyncio.get_running_loop().time()
            asker.want(LookupRequest(sampled=DIDS))
            await until(lambda _: len(server.calls) >= lookups.MAX_OPEN_CALLS)
            await asyncio.sleep(0.1)
    assert len({tuple(call.query) for call in server.calls}) == len(server.calls) == lookups.MAX_OPEN_CALLS
    assert all(call.time - began >= 0.019 * index for index, call in enumerate(server.calls))


async def test_answers_give_pronouns_of_the_sample_and_bots_and_counts(quick_calls):
    numbers = range(7, 400, 10)  # these state pronouns
    with JetstreamServer() as server:
        async with asking(server) as (asker, until):
            asker.want(LookupRequest([*map(did, numbers), did(88)], subjects=[URIS[n - 1] for n in numbers]))
            events = await until(lambda events: len(events) == 2 * len(numbers) + 1)
    infer = Inference(Settings()).profiles
    accounts = {
        event.account.id: event.account for event in events if isinstance(event, Profile) and not event.post
    }
    assert [infer([accounts[did(number)]])[0].get("gender") for number in numbers] == [
        (("female", "male", "nonbinary")[number % 3],) if is_sampled(did(number)) else None
        for number in numbers
    ]
    assert {account.id for account in accounts.values() if account.automated} == {did(88), did(177)}
    posts = {event.post.id: event.post for event in events if isinstance(event, Profile) and event.post}
    assert not any(post.author.bio for post in posts.values())
    assert (posts[URIS[16]].likes, posts[URIS[16]].reposts) == (23, 17)


def test_each_call_takes_the_posts_that_complete_the_most_reposts(monkeypatch):
    monkeypatch.setattr(lookups, "MAX_WAITING_NAMES", 600)
    chance, queue, waiting, asked = random.Random(0), LookupQueue(), Counter(), set()
    for second in range(12):
        subjects = [URIS[int(2000 * chance.random() ** 2)] for _ in range(1000)]
        queue.add(LookupRequest(subjects=subjects), second)
        waiting.update(name for name in subjects if name not in asked)
        best, names = [count for _, count in waiting.most_common(BATCH)], queue.take(second)
        assert [waiting.pop(name) for name in names] == best
        asked.update(names)


def test_one_repost_is_worth_a_look_up_and_one_quote_is_not():
    queue = LookupQueue()
    queue.add(LookupRequest(subjects=URIS[:1], quoted=URIS[1:2]), 0)
    assert (queue.take(0), queue.take(5)) == (URIS[:1], [])


@pytest.mark.parametrize(("reposts", "profile_calls"), [(9, 3), (1, 6)])
def test_a_flood_of_reposts_starves_neither_the_screen_nor_the_sample(reposts, profile_calls):
    queue = LookupQueue()
    queue.add(LookupRequest(DIDS[:30], DIDS[30:], URIS * reposts), 0)
    calls = [queue.take(turn / 4) for turn in range(12)]
    accounts = [name for call in calls for name in call if name in DIDS]
    assert all(len(call) == BATCH for call in calls)
    assert len(accounts) == profile_calls * BATCH
    assert accounts[:31] == [*DIDS[:30], DIDS[-1]]


def test_popular_reposts_soon_count_for_their_topics_in_a_synthetic_stream():
    for reading in readings(Stream(PATIENCE, history=200), backfill=timedelta(minutes=2)):
        if reading.age < 3 and reading.popular >= 0.9 and reading.every > 0.35:
            break
    assert reading.popular >= 0.9
    assert 0.35 < reading.every < 0.9  # the tail is long
    assert reading.dropped == 0
