"""Wild times, gaps and rises, from invented streams to snapshots."""

import gzip
import random
from datetime import timedelta
from itertools import accumulate

import numpy as np
import pytest

from tests.core.sources.captures import START, Read, saved, tweet, tweets
from tests.core.sources.test_pipes import OPENING, fifo_with, next_events
from trendtop.core.analysis.timeline import charted_span, long_silences, volume
from trendtop.core.engine import Engine
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.networks import recording
from trendtop.core.model.batch import empty_batch
from trendtop.core.model.clock import Clock, file_clock
from trendtop.core.model.events import Account, Post
from trendtop.core.model.settings import Settings
from trendtop.core.runs.intervals import interval_snapshots, run_intervals
from trendtop.core.runs.saved_input import analyse
from trendtop.core.sources.reading import Reading

HOUR, YEAR = 3600, 365 * 86_400
POSTS = 1500
WINDOWS = [None, timedelta(minutes=30)]


def steady(seconds, seed=0, quake=False):
    """Each post's time and text: four steady topics and, if asked, one that takes off in the last tenth."""
    chance = random.Random(seed)
    return [
        (second, "#quake" if quake and n > 0.9 * len(seconds) and n % 2 else f"#steady{chance.randrange(4)}")
        for n, second in enumerate(seconds)
    ]


def with_wild(posts, seed):
    """Add up to 1% of posts with wild times, alone or in runs, at the start, the end or anywhere."""
    chance, runs, left = random.Random(seed), [], len(posts) // 100
    while left:
        left -= (length := min(chance.choice([1, 1, 2, 5, 15]), left))
        at = chance.choice([0, 1, len(posts), chance.randrange(len(posts)), chance.randrange(len(posts))])
        offsets = [3 * HOUR, 9 * HOUR, 200 * YEAR, -3 * HOUR, -9 * HOUR, -40 * YEAR, 5000 - START]
        offsets = (
            chance.choices(offsets, k=length) if chance.random() < 0.3 else [chance.choice(offsets)] * length
        )
        runs.append((at, [(posts[min(at, len(posts) - 1)][0] + each, "#steady0") for each in offsets]))
    posts = list(posts)
    for at, run in sorted(runs, reverse=True):
        posts[at:at] = run
    return posts


def lines_of(posts, first=1):
    return [tweet(n, second, f"{text} {n}", str(n)) for n, (second, text) in enumerate(posts, first)]


def events_of(posts):
    return [Post(str(n), START + second, Account(f"a{n}"), text) for n, (second, text) in enumerate(posts)]


def fed(events, **settings):
    (engine := Engine(Settings(**settings))).feed(events)
    engine.finish()
    return engine.snapshot()


def rising(snapshot):
    return [each.topic for each in snapshot.rising]


def spans_of(snapshot):
    return [
        (gap.start.timestamp() - START, gap.end.timestamp() - START, gap.cause)
        for gap in snapshot.window.gaps
    ]


def gap_line(start, end):
    return recording.encode("gap", {"from": START + start, "to": START + end}) + b"\n"


def stored(kind, folder, lines):
    if kind == "pipe":
        return fifo_with(folder / "pipe", b"".join(lines))
    if kind == "shuffled":
        lines = random.Random(0).sample(lines, len(lines))
    data = b"".join([OPENING] * (kind == "recording") + lines)
    return saved(folder, gzip.compress(data) if kind == "gzip" else data)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", ["file", "gzip", "shuffled", "pipe", "recording", "events"])
def test_wild_times_change_no_rise_span_or_trend(tmp_path, kind, seed):
    posts, window = steady(range(0, 2 * POSTS, 2), seed, quake=True), WINDOWS[seed % 2]
    clean, wild = fed(events_of(posts), window=window), with_wild(posts, seed)
    if kind == "events":
        found = fed(events_of(wild), window=window)
    else:
        found = analyse(stored(kind, tmp_path, lines_of(wild)), Settings(window=window)).snapshot()
    assert rising(found) == rising(clean) == ["#quake"]
    assert found.window.end == clean.window.end and not found.window.gaps
    assert found.window.posts >= clean.window.posts
    assert found.input.late <= sum(second < 0 for second, _ in wild)
    trends = [{topic.topic: topic.trend for topic in each.topics}["#steady1"] for each in (found, clean)]
    assert trends[0] == trends[1]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", ["file", "shuffled", "recording", "slow pipe"])
def test_a_wild_post_makes_no_interval(tmp_path, kind, seed):
    wild, settings = with_wild(steady(range(0, 2 * POSTS, 2)), seed), Settings(window=timedelta(minutes=5))
    if kind == "slow pipe":
        # Once the stream is under way, it falls silent after every few posts.
        rest = Pipeline(settings).from_events(events_of(wild))
        first, rest = rest.split(POSTS - 1 if wild[0][0] or wild[1][0] != 2 else 200)
        parts = [rest.take(np.arange(at, min(at + 7, len(rest)))) for at in range(0, len(rest), 7)]
        batches = [first, *(each for part in parts for each in (part, empty_batch()))]
        found = list(interval_snapshots(Engine(settings), batches, 300))
    else:
        found = run_intervals(list, stored(kind, tmp_path, lines_of(wild)), settings, 300)
    assert [one.time.timestamp() - START for one in found] == list(range(300, 2 * POSTS + 1, 300))
    assert all(one.window.posts >= 150 and not one.window.gaps for one in found)


@pytest.mark.parametrize("seed", range(20))
def test_the_clock_does_not_depend_on_batching(seed):
    seconds = [*range(400), *range(9000, 9400), *range(10**5, 10**7, 10**5), *range(10**7, 10**7 + 400)]
    stated = START + np.array([second for second, _ in with_wild(steady(seconds), seed)], float)
    outcomes = []
    for step in (1, 7, len(stated)):
        clock, times, clocks = Clock(600), [], []
        for at in range(0, len(stated), step):
            observed = clock.observe(stated[at : at + step])
            for index, time in observed.corrections.items():
                times[index] = time
            times += observed.times.tolist()
            clocks += observed.clocks.tolist()
        outcomes.append((times, clocks, clock.latest))
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert outcomes[0][2] == START + seconds[-1]


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("seed", range(5))
def test_real_jumps_and_bursty_timelines_are_believed(tmp_path, seed, window):
    chance = random.Random(seed)
    steps = [int(chance.paretovariate(0.7) * 200) % (90 * 86_400) for _ in range(300)]
    seconds = list(accumulate([*[1] * 200, YEAR, *[1] * 50, 5 * HOUR, *[1] * 200, *steps]))
    read = Read(saved(tmp_path, tweets(seconds)), window=window)
    assert (read.seconds, read.notes) == (seconds, [])
    snapshot = fed(events_of(steady(seconds)), window=window)
    assert (snapshot.window.end.timestamp(), snapshot.input.late) == (START + seconds[-1], 0)


def test_advancing_slides_the_window_and_settles_a_leap():
    engine = Engine(Settings(window=timedelta(minutes=5)))
    engine.feed(events_of(steady([*range(200), 2 * HOUR])))
    engine.advance(START + 400)
    assert engine.snapshot().window.posts == 100
    engine.advance(START + 2 * HOUR + 1)
    snapshot = engine.snapshot()
    assert (snapshot.window.posts, snapshot.window.end.timestamp()) == (1, START + 2 * HOUR)


@pytest.mark.parametrize("quake", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_cutting_a_gap_changes_no_rising_topic_and_is_reported(seed, quake):
    chance = random.Random(seed)
    posts = steady(list(accumulate(chance.expovariate(0.2) for _ in range(2000))), seed, quake)
    start = chance.randrange(100, 1000)
    stop = start + chance.randrange(100, 800)
    whole, cut = fed(events_of(posts)), fed(events_of(posts[:start] + posts[stop:]))
    assert rising(cut) == rising(whole) == ["#quake"] * quake
    assert not whole.window.gaps
    ((first, last, cause),) = spans_of(cut)
    assert (first, last, cause) == (
        pytest.approx(posts[start - 1][0]),
        pytest.approx(posts[stop][0]),
        "silence",
    )


def test_the_evening_peak_lifts_nothing():
    snapshot = fed(events_of(steady([*range(0, 8000, 10), *range(8000, 10_000)])))
    assert not snapshot.rising and all(0.8 < topic.rise < 1.25 for topic in snapshot.topics)


def test_regulars_do_not_rise():
    events = events_of(steady(range(3000)))
    for n in range(0, 3000, 5):
        events[n] = Post(str(n), START + n, Account(f"regular{n % 200}"), "#club")
    assert {topic.topic: topic.rise for topic in fed(events).topics}["#club"] == 1


def test_a_new_topic_in_a_window_of_months_has_a_bounded_rise():
    posts = steady(range(6000)) + [(YEAR + second, "#new") for second in range(1200)]
    assert [(each.topic, each.rise) for each in fed(events_of(posts)).rising] == [("#new", 99)]


def test_a_trend_skips_long_silences():
    times = START + np.array([*range(400), *range(YEAR, YEAR + 400), *range(YEAR + 9000, YEAR + 9400)], float)
    span = charted_span(times, times[-1])
    assert volume(times, *span, 12, long_silences(times, *span)) == pytest.approx([100] * 12, abs=1)
    assert not len(long_silences(times[:400], times[0], times[399]))


@pytest.mark.parametrize(
    "seconds",
    [
        list(accumulate(int(random.Random(n).paretovariate(0.7) * 60) for n in range(2000))),
        [day * 86_400 for day in range(60) for _ in range(50)],
        [day * 86_400 + 5 * n for day in range(30) for n in range(100)],
    ],
    ids=["a timeline", "whole days", "a burst each day"],
)
def test_a_sparse_archive_has_no_gaps(seconds):
    assert not fed(events_of(steady(seconds))).window.gaps


@pytest.mark.parametrize("minutes", [5, 12])
@pytest.mark.parametrize("recorded", [False, True])
def test_a_gap_between_two_intervals_shows_in_the_later(tmp_path, recorded, minutes):
    lines = lines_of(steady([*range(0, 600, 2), *range(9100, 10_500, 2)]))
    lines[300:300] = [gap_line(600, 8900)] * recorded
    path, gap = (
        stored("recording", tmp_path, lines),
        (600, 8900, "disconnected") if recorded else (598, 9100, "silence"),
    )
    found = run_intervals(list, path, Settings(window=timedelta(minutes=minutes)), 300)
    shown = 1 if minutes == 5 else 2
    assert [spans_of(one) for one in found] == [[]] * 2 + [[gap]] * shown + [[]] * (5 - shown)
    assert spans_of(analyse(path).snapshot()) == [gap]


@pytest.mark.parametrize(
    ("missing", "gap", "note"),
    [([2], (9, 200), "part 2 is"), ([1], (100, 100), "part 1 is"), ([2, 3], (9, 300), "parts 2 to 3 are")],
)
def test_a_missing_part_is_a_gap(tmp_path, missing, gap, note):
    path = tmp_path / "night.jsonl"
    for part in range(4):
        if part + 1 not in missing:
            path.write_bytes(OPENING + tweets(range(100 * part, 100 * part + 10), 1 + 10 * part))
        path = recording.next_part(path)
    notes = []
    assert spans_of(analyse(tmp_path, on_note=notes.append).snapshot()) == [(*gap, "missing part")]
    assert [f"{note} missing" in each for each in notes] == [True]
    found = run_intervals(list, tmp_path, Settings(window=timedelta(seconds=20)), 20)
    assert [each for one in found for each in spans_of(one)] == [(*gap, "missing part")]
    with Reading(tmp_path, follow=True) as reading:
        assert next_events(reading.batches(), 40 - 10 * len(missing))[-1] == 40


@pytest.mark.parametrize("ahead", [3 * 3600, 10**9])
@pytest.mark.parametrize("piped", [False, True])
def test_a_long_run_of_wild_dates_is_no_jump_if_the_stream_goes_on_from_where_it_was(tmp_path, ahead, piped):
    data = tweets(number + ahead * (5000 <= number < 5045) for number in range(6000))
    path = fifo_with(tmp_path / "pipe", data) if piped else saved(tmp_path, data)
    snapshot = analyse(path, Settings(window=timedelta(minutes=30), workers=0)).snapshot()
    assert (snapshot.window.end.timestamp(), snapshot.input.late) == (START + 5999, 0)


def test_a_long_run_keeps_its_dates_if_the_stream_goes_on_elsewhere():
    times = START + np.r_[0:5000, 90_000:90_045, 40_000:41_000].astype(float)
    assert (file_clock(None).observe(times).times == times).all()
