"""The window against a plain list that takes one event at a time."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.clock import Clock
from trendtop.core.model.events import Account, AccountGone, Delete, Post
from trendtop.core.model.settings import Settings
from trendtop.core.window.buffers import RowBuffer
from trendtop.core.window.sliding import Window
from trendtop.core.window.slots import Slots

START = 1_700_000_000
enrich = Pipeline(Settings(), remember=False).from_events


def random_events(rng, count):
    events, time = [], START
    for _ in range(count):
        time += rng.choice([0, 1, 1, 2])
        roll = rng.random()
        if roll < 0.12:
            events.append(Delete(str(rng.randrange(40))))
        elif roll < 0.14:
            events.append(AccountGone(f"a{rng.randrange(8)}"))
        else:
            original = (
                Post(str(rng.randrange(40)), 0, Account(f"a{rng.randrange(8)}")) if roll > 0.7 else None
            )
            late = rng.choice([0, 0, 0, 3, 30]) if events else 0
            author = Account(f"a{rng.randrange(8)}")
            events.append(Post(str(rng.randrange(40)), time - late, author, "#x", repost_of=original))
    return [Post("first", START, Account("a0")), Post("second", START, Account("a0")), *events]


def one_at_a_time(events, capacity, span):
    """The ids present at the end, with the counts of accepted, repeated and late posts."""
    held, clock, counts = [], 0, [0, 0, 0]
    for event in events:
        if isinstance(event, Post):
            clock = max(clock, event.time)
            held = [entry for entry in held if not span or entry[0].time > clock - span]
            late = span and event.time <= clock - span
            repeat = any(post.id == event.id for post, _ in held)
            counts[2 if late else 1 if repeat else 0] += 1
            if not (late or repeat):
                held = [*held, [event, True]][-(capacity or 10**9) :]
            continue
        for entry in held:
            posts = [entry[0], *filter(None, [entry[0].repost_of])]
            if event.id in [post.id if isinstance(event, Delete) else post.author.id for post in posts]:
                entry[1] = False
    return [post.id for post, present in held if present], counts


@given(st.integers(0, 10**6), st.sampled_from([(1, None), (7, None), (25, None), (None, 12), (None, 50)]))
def test_window_holds_what_a_plain_list_would(seed, size):
    rng = random.Random(seed)
    events = random_events(rng, 150)
    window, at = Window(*size), 0
    while at < len(events):
        step = rng.choice([1, 2, 9, 60])
        window.add(enrich(events[at : at + step]))
        at += step
        if rng.random() < 0.3:
            window.evict()
    window.evict()

    ids, counts = one_at_a_time(events, *size)
    assert [window.strings(row).id for row in np.flatnonzero(window.posts["slot"]).tolist()] == ids
    assert [window.counts.posts, window.counts.duplicates, window.counts.late] == counts
    assert window.authors.counts.sum() == len(ids)


@pytest.mark.parametrize("index", [0, 1, 50, 99])
@pytest.mark.parametrize("step", [1, 100])
def test_one_absurd_time_does_not_empty_the_window(index, step):
    posts = [Post(str(n), START + n if n != index else 4e9, Account(f"a{n}")) for n in range(100)]
    window = Window(None, 600)
    for at in range(0, 100, step):
        window.add(enrich(posts[at : at + step]))
    window.clock.advance(window.clock.latest)
    window.evict()
    assert (len(window.authors), window.counts.late) == (100, 0)
    assert START + 98 <= window.clock.now <= START + 99


def test_clock_follows_a_real_gap():
    clock = Clock(60)
    clock.observe(np.array([START, START + 1, START + 9000.0]))
    assert (clock.now, clock.latest) == (START + 1, START + 9000)
    assert not clock.observe(np.array([START + 9001.0])).corrections
    assert clock.now == START + 9001


@pytest.mark.parametrize(("size", "limit"), [((None, 600), 600), ((100, None), 182 * 86_400)])
@pytest.mark.parametrize("beyond", [0, 1])
def test_a_lone_post_may_lead_the_clock_by_the_span_or_half_a_year(size, limit, beyond):
    window = Window(*size)
    # The stream is so sparse that no leap is out of keeping with its pace.
    times = [*range(START - 40 * 10**6, START + 1, 10**6), START + limit + beyond, START]
    window.add(enrich([Post(str(n), time, Account("a")) for n, time in enumerate(times)]))
    assert window.clock.now == (START if beyond else START + limit)


def test_the_default_window_holds_500_000_posts():
    settings = Settings()
    window, batch = Window(settings.capacity, settings.span), enrich([Post("", START, Account("a"))] * 1000)
    for _ in range(500):
        window.add(batch)
    window.evict()
    assert (len(window.posts), window.has_slid) == (500_000, False)
    window.add(batch.split(1)[0])
    window.evict()
    assert (len(window.posts), window.has_slid) == (500_000, True)


@given(st.integers(0, 10**6))
def test_a_row_buffer_holds_what_a_list_would(seed):
    rng = random.Random(seed)
    buffer, rows = RowBuffer({"field": "i8", "argument": "i8", "neither": "i8"}), []
    for _ in range(40):
        new = np.arange(buffer.next, buffer.next + rng.choice([0, 1, 3, 50]))
        buffer.append(new.view([("field", "i8")]), argument=-new)
        count = rng.choice([0, 0, rng.randint(0, len(buffer)), len(buffer)])
        buffer.drop(count)
        rows = [*rows, *new.tolist()][count:]
        assert buffer["field"].tolist() == rows == list(range(buffer.first, buffer.next))
        assert (-buffer["argument"]).tolist() == rows
        assert not buffer["neither"].any()


def test_a_row_buffer_that_slides_keeps_its_rows_in_little_more_room():
    buffer = RowBuffer({"number": "i8", "pair": ("i8", 2), "thing": object})
    for _ in range(300):
        new = np.arange(buffer.next, buffer.next + 10)
        buffer.append(new.view([("number", "i8")]), pair=np.c_[new, -new], thing=new)
        buffer.drop(max(len(buffer) - 1000, 0))
        rows = list(range(buffer.first, buffer.next))
        assert (
            buffer["number"].tolist() == (-buffer["pair"][:, 1]).tolist() == buffer["thing"].tolist() == rows
        )
    assert len(buffer["number"].base) < 1150


def test_posts_without_ids_are_never_repeats():
    window = Window(10, None)
    window.add(enrich([Post("", START, Account("a"), "same")] * 3))
    assert (window.counts.posts, window.counts.duplicates) == (3, 0)


@given(st.integers(0, 10**6))
def test_slots_count_like_a_dictionary(seed):
    rng = np.random.default_rng(seed)
    # Few low bits, so that keys collide in the index.
    pool = rng.integers(1, 2**40, 300, dtype=np.uint64) << np.uint64(3)
    slots, uses = Slots(), []
    for _ in range(25):
        keys = rng.choice(pool, rng.integers(0, 60))
        uses += zip(keys.tolist(), slots.acquire(keys).tolist(), strict=True)
        leaving = int(rng.integers(0, len(uses) + 1))
        slots.release(np.array([slot for _, slot in uses[:leaving]], np.int32))
        uses = uses[leaving:]
        held = dict(uses)
        assert slots.find(pool).tolist() == [held.get(key, 0) for key in pool.tolist()]
        assert len(slots) == len(held) == len(set(held.values()))
