from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tui.console.fakes import NAMES, frame, topic
from trendtop.core.history import breakouts, frames
from trendtop.core.history.breakouts import Breakouts
from trendtop.core.history.courses import Courses
from trendtop.core.history.frames import History, Trails
from trendtop.core.model.snapshot import TopicSummary

DAY = 86_400
EMPTY = frame([])


def test_a_frame_comes_back_whole():
    kept = History()
    kept.add(5, frame(speed=float("inf")))
    assert kept.at(5) == kept.at(0) == kept.at(9) == frame(speed=float("inf"))


def test_a_day_stays_covered_most_finely_near_the_present():
    kept = History(max_frames=100)
    for time in range(0, DAY, 60):
        kept.add(time, EMPTY, landmark=time == 6000)
    gaps = [later - earlier for earlier, later in pairwise(kept.times)]
    assert (len(kept.times), kept.times[0], kept.times[-1]) == (100, 0, DAY - 60)
    assert max(gaps) < 4 * DAY / 100
    assert gaps[-1] < gaps[0] / 4
    assert 6000 in kept.times


def test_the_bytes_are_bounded():
    kept = History(max_bytes=20_000)
    for time in range(100):
        kept.add(time, frame())
        assert kept.frames.size <= 20_000
    assert len(kept.times) > 5


@given(st.lists(st.integers(0, 30)), st.integers(-1, 31), st.sampled_from([-10, -1, 1, 10]))
def test_steps_agree_with_brute_force(times, start, steps):
    kept = History()
    for time in times:
        kept.add(time, EMPTY)
    beyond = sorted({time for time in times if (time - start) * steps > 0}, reverse=steps < 0)[: abs(steps)]
    assert kept.step(start, steps) == (beyond[-1] if beyond else None)


def test_trails_note_changes_and_forget_what_a_rewind_undoes(monkeypatch):
    monkeypatch.setattr(frames, "MAX_TRAILS", len(NAMES))
    trails = Trails()
    for time, region in [(1, "Ontario"), (2, "Ontario"), (3, "Quebec"), (4, "Yukon"), (4, "Quebec")]:
        trails.add(time, [topic("#a", 1, place=("CA", region))])
    assert [(stage.time, stage.values["location"][0][1]) for stage in trails.of("#a", 9)] == [
        (1, "Ontario"),
        (3, "Quebec"),
    ]
    assert len(trails.of("#a", 2)) == 1
    trails.add(5, frame().snapshot.topics)
    assert not trails.of("#a", 9)


def test_only_a_topic_from_nowhere_breaks_out(monkeypatch):
    found = Breakouts()
    for time, names in enumerate(["abcd", "bacd", "dabc", "abcd", "dabc"]):
        found.add(time, frame(names).snapshot, comparable=time > 0)
    assert [(moment.time, moment.topic) for moment in found.moments] == [(2, "d")]
    monkeypatch.setattr(breakouts, "MAX_MOMENTS", 5)
    for time in range(10, 40):
        found.add(time, frame([f"#t{time}"]).snapshot)
    assert len(found.moments) == 5 and found.moments[0].time == 2


@pytest.mark.parametrize(("absent", "moments"), [(59, 1), (60, 2)])
def test_a_topic_breaks_out_again_after_sixty_snapshots(absent, moments):
    found = Breakouts()
    for time, names in enumerate(["abc", "dab", "eab", *["abc"] * (absent - 1), "dab"]):
        found.add(time, frame(names).snapshot, comparable=time > 0)
    assert [moment.topic for moment in found.moments].count("d") == moments


@pytest.mark.parametrize(("names", "rise", "expected"), [("abx", 1, 1), ("abcx", 3.9, 0), ("abcx", 4, 1)])
def test_breaking_out_takes_third_place_or_a_fourfold_rise(names, rise, expected):
    found, snapshot = Breakouts(), frame(names).snapshot
    found.add(0, frame("abc").snapshot, comparable=False)
    snapshot.rising = [TopicSummary(topic="x", key="x", authors=50, rise=rise)]
    assert found.add(1, snapshot) == expected


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 20))))
def test_courses_agree_with_brute_force(notes):
    courses, expected = Courses(length=len(notes) + 1), {key: [] for key in "abc"}
    for value, (key, time) in enumerate(notes):
        courses.add(key, time, value)
        expected[key] = [*(each for each in expected[key] if each[0] < time), (time, value)]
    for key, course in expected.items():
        assert courses.of(key, 5, 15) == [each for each in course if 5 <= each[0] <= 15]
