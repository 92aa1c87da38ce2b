"""What a brief tells of a series of snapshots."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trendtop.core.history.briefs import BriefWriter
from trendtop.core.model.events import Gap
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import HeadlinePost, InputCounts, Snapshot, Storyline, WindowSummary
from trendtop.core.runs import brief_snapshots
from trendtop.core.runs.brief_snapshots import pace_for
from trendtop.core.sources.estimates import Extent
from trendtop.tui.cli.brief import brief_of

START = datetime(2026, 3, 2, tzinfo=UTC)
CLOSED = "Police closed Kestrel bridge after barge strikes pier"
AGAIN = "Kestrel bridge closed after barge strikes pier, police say"
OPENED = "Engineers declare crossing sound and traffic moves again"


def at(minute):
    return START + timedelta(minutes=minute)


def row(title, people, text, written, *, broke=None, **fields):
    post = text and HeadlinePost(text=text, handle="desk", link="l", time=at(written), id=text)
    sizes = {"authors": people, "posts": people, "recent_authors": people, "breaking": broke is not None}
    return Storyline(
        rank=1, id=title, title=title, topics=[title], since=at(broke or 0), headline=post, **sizes, **fields
    )


def snapshot(minute, *rows, gaps=()):
    window = WindowSummary(posts=9000, authors=9000, start=at(minute - 5), end=at(minute), min_authors=10)
    window.gaps = list(gaps)
    return Snapshot(time=at(minute), window=window, input=InputCounts(), topics=[], storylines=list(rows))


def night():
    """A hashtag goes on all night. A story breaks at 60, turns at 100, and is over by 130."""
    for minute in range(5, 300, 5):
        rows = [row("#knitting", 400, f"Finished sock number {minute} tonight", minute - 1)]
        if 60 < minute <= 130:
            text, written = (CLOSED, 62) if minute < 80 else (AGAIN, 78) if minute < 100 else (OPENED, 99)
            rows.append(row("Kestrel", 200, text, written, broke=60 if minute < 85 else None))
        yield snapshot(minute, *rows, gaps=[Gap(at(200), at(210), "disconnected")] * (minute > 210))


def brief(snapshots, since=None, **options):
    writer = BriefWriter(since)
    for each in snapshots:
        writer.add(each)
    return writer.finish(**options)


def told(entries, title="Kestrel"):
    return [(entry.event, entry.text) for entry in entries if entry.storyline == title]


def test_a_story_breaks_develops_and_fades_and_nothing_is_told_twice():
    entries = brief(night()).entries
    [first, *rest] = told(entries)
    assert first in [("broke", CLOSED), ("broke", AGAIN)] and rest == [
        ("developed", OPENED),
        ("faded", OPENED),
    ]
    assert [event for event, _ in told(entries, "#knitting")] == ["developed"]
    assert [entry.time for entry in entries if entry.event != "developed"] == [at(60), at(130), at(200)]


def test_a_story_that_grew_after_its_last_entry_says_how_far():
    sizes = {5: (20, CLOSED), 10: (60, CLOSED), 15: (900, AGAIN)}
    snapshots = [snapshot(minute, row("Kestrel", *size, 4, broke=4)) for minute, size in sizes.items()]
    snapshots[-1].storylines[0].headline = None
    [entry] = brief(snapshots).entries
    assert (entry.authors, entry.later_authors) == (60, 900)


def test_what_broke_comes_before_what_is_larger_and_always_there():
    assert [(entry.event, entry.storyline) for entry in brief(night(), most=2).entries] == [
        ("broke", "Kestrel"),
        ("gap", ""),
    ]


def test_a_story_that_broke_before_the_start_does_not_break_again():
    result = brief(night(), at(90))
    assert {event for event, _ in told(result.entries)} == {"developed", "faded"}
    assert (result.start, result.end) == (at(90), at(295))
    assert not told(brief(night(), at(140)).entries)


def test_a_post_that_may_not_be_shown_gives_way_to_another_or_to_none():
    assert told(brief(night(), may_show=lambda post: post.text != CLOSED).entries)[0] == ("broke", AGAIN)
    entries = brief(night(), may_show=lambda _: False).entries
    assert told(entries)[0] == ("broke", "") and not any(entry.handle or entry.link for entry in entries)


def test_gaps_that_get_no_entry_are_counted():
    gaps = [Gap(at(10 * n), at(10 * n + n), "disconnected") for n in range(1, 6)]
    entries = brief([snapshot(60, gaps=gaps)]).entries
    assert [entry.gap for entry in entries] == gaps[2:]
    assert entries[-1].text.endswith("At other times: 2 gaps, 3m missing.")


ROWS = st.tuples(st.sampled_from("ABCD"), st.integers(1, 9000), st.sampled_from([None, CLOSED, OPENED, "雨"]))


@given(
    st.lists(st.lists(st.tuples(ROWS, st.booleans()), max_size=3), max_size=12), st.integers(1, 8), st.data()
)
def test_any_brief_is_short_in_order_and_within_its_span(listings, most, data):
    snapshots = [
        snapshot(
            30 * n, *{r[0]: row(*r, 30 * n - 3, broke=30 * n - 4 if b else None) for r, b in rows}.values()
        )
        for n, rows in enumerate(listings, 1)
    ]
    result = brief(snapshots, at(data.draw(st.integers(0, 200))), most=most)
    times = [entry.time for entry in result.entries]
    assert len(times) <= most and times == sorted(times)
    assert all(result.start <= time <= result.end for time in times)


@pytest.mark.parametrize(
    ("seconds", "posts", "pace"),
    [
        (300, 20_000, (30, timedelta(minutes=20))),
        (86_400, 20_000, (300, timedelta(minutes=20))),
        (86_400, 10**8, (300, 500_000)),
        (400 * 86_400, 20_000, (86_400, timedelta(days=4))),
    ],
)
def test_the_pace_suits_the_capture(seconds, posts, pace):
    assert pace_for(Extent(0, seconds, posts)) == pace


def test_the_brief_of_a_real_event_tells_its_start_and_its_outcome(corpus):
    entries = brief_of(
        [str(corpus / "streams/events/germanwings-crash.jsonl.gz")], Settings(workers=0), 15
    ).entries
    assert entries[0].event == "broke" and "crash" in entries[0].text.lower()
    assert "Lubitz" in " ".join(entry.text for entry in entries) and all(entry.link for entry in entries)


@pytest.mark.parametrize(("yesterday", "is_told"), [(None, True), (1.1, False), (6.0, True)])
def test_a_hashtag_that_is_as_large_as_yesterday_gives_way_to_news(yesterday, is_told):
    snapshots = list(night())
    for each in snapshots:
        each.storylines[0].yesterday = yesterday
    entries = brief(snapshots).entries
    assert told(entries) and bool(told(entries, "#knitting")) == is_told


@pytest.mark.parametrize(("min_people", "breaks"), [(300, True), (500, False)])
def test_in_a_busy_stream_a_slow_rise_breaks_against_what_has_left_the_window(
    tmp_path, monkeypatch, min_people, breaks
):
    """Twenty people post each minute. After 40 minutes, a story gets one post in fifteen."""
    limits = brief_snapshots.PaceThresholds(min_remembered_people=min_people)
    monkeypatch.setattr(brief_snapshots, "THRESHOLDS", limits)
    rng, lines = random.Random(0), []
    for number in range(1200):
        text = " ".join("".join(rng.choices("bcdfglmnprst", k=6)) for _ in range(3))
        text = f"{CLOSED} #kestrel {text}" if number >= 800 and number % 15 == 0 else text
        post = {"id": number, "time": START.timestamp() + 3 * number, "author": f"a{number}", "text": text}
        lines.append(json.dumps(post))
    (path := tmp_path / "posts.jsonl").write_text("\n".join(lines))
    snapshots = brief_snapshots.run_for_brief(lambda each, _: [*each], [str(path)], Settings())
    rows = [storyline for snapshot in snapshots for storyline in snapshot.storylines]
    assert rows and any(storyline.breaking for storyline in rows) == breaks
