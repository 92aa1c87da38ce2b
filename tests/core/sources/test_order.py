"""Merging and sorting against brute force, and the line between disorder, jitter and a wrong date."""

import gzip
import random
from datetime import UTC, datetime, timedelta
from itertools import accumulate, groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.sources.captures import START, Read, busy_lines, delete, events_in, tweet, tweets, upto
from trendtop.core.sources import batch_reader, merge, sorting
from trendtop.core.sources.reading import Reading, read_batches

YEAR = 365 * 86_400


def shrink(patch, job_bytes):
    """Make small inputs go through many jobs, runs and levels."""
    for name in ("MIN_JOB_BYTES", "MAX_JOB_BYTES"):
        patch.setattr(batch_reader, name, job_bytes)
    patch.setattr(sorting, "EVENTS_PER_RUN", 200)
    patch.setattr(sorting, "EVENTS_PER_BATCH", 17)
    patch.setattr(sorting, "MAX_OPEN_RUNS", 3)
    patch.setattr(merge, "MAX_OPEN_RUNS", 3)


@pytest.fixture
def small(monkeypatch):
    shrink(monkeypatch, 4000)


def written(folder, *contents):
    for number, content in enumerate(contents):
        (folder / f"{number}.json").write_bytes(content)
    return folder


# Seconds since the last post, whether it trails by one, and how many deletes follow it.
STEPS = st.lists(st.tuples(st.integers(1, 3), st.integers(0, 9), st.integers(0, 2)), min_size=1, max_size=25)


@given(st.lists(STEPS, min_size=1, max_size=6), st.integers(200, 2000))
def test_files_merge_by_time_however_they_are_cut(tmp_path_factory, files, job_bytes):
    contents, expected, name = [], [], 0
    for steps in files:
        lines, newest = [], 0
        for second, (gap, trails, deletes) in zip(accumulate(step[0] for step in steps), steps, strict=True):
            name += 1
            second -= (gap + 1) * (trails == 9 and len(lines) > 12 and name % 4 == 0)
            newest = max(newest, second)
            lines += [tweet(name, second), *[delete(name)] * deletes]
            expected += [(newest, name), *[(newest, -name)] * deletes]
        contents.append(b"".join(lines))
    with pytest.MonkeyPatch.context() as patch:
        shrink(patch, job_bytes)
        read = Read(written(tmp_path_factory.mktemp("merge"), *contents))
    assert read.events == [event for _, event in sorted(expected, key=lambda entry: entry[0])]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_reversed_file_gives_what_the_ordered_one_does(tmp_path, small, pack):
    lines = [line for n in upto(700) for line in [tweet(n, n // 3), *[delete(n)] * (n % 7 < 2) * 2]]
    ordered = Read(written(tmp_path, b"".join(lines))).events
    read = Read(written(tmp_path, pack(b"".join(reversed(lines)))))
    assert (read.events, read.restarts) == (ordered, 0)


def test_a_shuffled_file_is_sorted_with_its_deletes_last(tmp_path, small):
    lines = [tweet(n, n) for n in upto(900)] + [delete(5)]
    random.Random(0).shuffle(lines)
    stages = []
    with Reading(
        written(tmp_path, b"".join(lines)), on_progress=lambda *told: stages.append(told)
    ) as reading:
        assert (reading.first_time, reading.last_time, reading.estimated_posts) == (
            START + 1,
            START + 900,
            900,
        )
        assert events_in(reading.batches()) == events_in(reading.batches()) == [*upto(900), -5]
        assert reading.progress == 1
    assert [stage for stage, _ in groupby(stage for stage, _ in stages)] == ["Opening", "Sorting", "Reading"]


@pytest.mark.parametrize(("pack", "restarts"), [(bytes, 0), (gzip.compress, 1)])
def test_two_captures_joined_the_wrong_way_round(tmp_path, pack, restarts):
    read = Read(written(tmp_path, pack(tweets(range(1000, 2000), 1001) + tweets(range(1000)))))
    assert (read.events, read.restarts) == (upto(2000), restarts)
    assert events_in(read_batches(tmp_path)) == upto(2000)


def test_many_disordered_files_cost_one_new_start(tmp_path):
    halves = [
        (tweets(range(n + 500, n + 1000), n + 501), tweets(range(n, n + 500), n + 1))
        for n in range(0, 4000, 1000)
    ]
    read = Read(written(tmp_path, *[gzip.compress(late + early) for late, early in halves]))
    assert (read.events, read.restarts) == (upto(4000), 1)


def test_a_misnamed_file_in_a_long_series_is_read_at_its_time(tmp_path):
    minutes = list(range(60))
    minutes.insert(32, minutes.pop(3))
    read = Read(written(tmp_path, *[tweet(minute + 1, 60 * minute) for minute in minutes]))
    assert (read.events, read.restarts) == (upto(len(minutes)), 0)


@pytest.mark.parametrize("window", [None, timedelta(minutes=5)])
@pytest.mark.parametrize("wrong", [70 * YEAR, -START])
@pytest.mark.parametrize("at", [0, 1, 24, 25, 26, 27, 28, 198, 199])
def test_one_absurd_time_neither_stalls_a_file_nor_has_it_sorted(tmp_path, small, at, wrong, window):
    odd = b"".join(tweet(2 * n + 1, wrong if n == at else 2 * n) for n in range(200))
    even = b"".join(tweet(2 * n + 2, 2 * n + 1) for n in range(200))
    read = Read(written(tmp_path, odd, even), window=window)
    assert [number for number in read.events if number != 2 * at + 1] == [
        n for n in upto(400) if n != 2 * at + 1
    ]
    assert abs(read.events.index(2 * at + 1) - 2 * at) <= 2
    assert max(read.seconds) == 399 and read.restarts == 0
    assert any("far ahead" in note for note in read.notes) == (wrong > 0)
    with Reading(tmp_path) as reading:
        assert (reading.first_time, reading.last_time) == pytest.approx((START, START + 399), abs=1)


@pytest.mark.parametrize(
    "days",
    [
        [1, 50, 2, 3, 40, 60],
        [1, 700],
        [700, 1],
        [1, 700, 300],
        [*range(50), 500],
        [*range(9), 200, 9, 10],
        [3, 4, 1, 5],
    ],
)
def test_the_dates_of_a_sparse_file_are_kept(tmp_path, days):
    assert Read(written(tmp_path, tweets(day * 86_400 for day in days))).seconds == [
        d * 86_400 for d in sorted(days)
    ]


def test_jitter_is_left_as_it_is(tmp_path):
    chance = random.Random(0)
    seconds = [n // 10 - (chance.randrange(56) if chance.random() < 0.1 else 0) for n in range(3000)]
    assert Read(written(tmp_path, tweets(seconds))).seconds == seconds


@pytest.mark.parametrize("job_bytes", [1500, 9000, 1 << 20])
def test_a_span_keeps_its_own_events_and_counts_the_rest(tmp_path, monkeypatch, job_bytes):
    shrink(monkeypatch, job_bytes)
    lines = [line for n in upto(300) for line in (tweet(n, n), delete(n))]
    start, end = (datetime.fromtimestamp(START + second, UTC) for second in (100, 200))
    read = Read(written(tmp_path, b"".join(lines)), start=start, end=end)
    assert read.events == [event for n in range(100, 200) for event in (n, -n)]
    assert read.other == 400


def test_values_follow_their_posts_through_a_merge(tmp_path, small):
    def locations(batches):
        return sorted(
            (key, batch.vocabulary[value])
            for batch in batches
            for key, value in zip(batch.posts["key"].tolist(), batch.values.get("location", ()), strict=False)
            if value
        )

    written(tmp_path, *[b"".join(busy_lines(200, seed, 1 + 1000 * seed)) for seed in range(5)])
    apart = [batch for path in tmp_path.iterdir() for batch in Read(path).batches]
    assert locations(Read(tmp_path).batches) == locations(apart) != []


@pytest.mark.parametrize("ahead", [3 * 3600, YEAR])
@pytest.mark.parametrize(("at", "run", "is_wild"), [(50, 40, True), (2000, 40, True), (2000, 41, False)])
def test_a_long_run_ahead_is_wild_if_the_file_goes_on_and_it_is_one_post_in_a_hundred(
    tmp_path, small, ahead, at, run, is_wild
):
    stated = [second + ahead * (at <= second < at + run) for second in range(4000)]
    read = Read(written(tmp_path, tweets(stated)))
    assert read.seconds == sorted(at - 1 if is_wild and second > 4000 else second for second in stated)
    assert any("far ahead" in note for note in read.notes) == is_wild


def test_posts_between_two_that_are_far_behind_are_no_wild_run(tmp_path):
    stated = [-YEAR if second in (2000, 2036) else second for second in range(4000)]
    seconds = [
        time - START for batch in read_batches(written(tmp_path, tweets(stated))) for time in batch.times
    ]
    assert seconds == sorted(stated)
