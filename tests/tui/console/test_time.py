import math

import pytest
from msgspec.structs import replace

from tests.tui.console.fakes import NAMES, NOON, FakeSession, frame, when
from trendtop.core.common.errors import TrendtopError
from trendtop.core.model.events import Gap
from trendtop.core.model.messages import Chapter, Health, Pause, Seek, SetSpeed
from trendtop.tui.console import playback
from trendtop.tui.console.view import View


def live(names=NAMES, second=0):
    return frame(
        names, clock=NOON + second, mode="live", speed=None, seekable=False, health=Health(state="live")
    )


async def test_pause_and_speed(console):
    async with console() as user:
        await user.press("space")
        assert user.session.last(Pause).paused
        await user.sees("paused", "space resume")
        await user.press("space", "+", "+", "-")
        assert not user.session.last(Pause).paused
        assert [sent.speed for sent in user.session.sent if isinstance(sent, SetSpeed)] == [120, 300, 120]
        await user.give(frame(speed=86_400.0))
        await user.press("+", "+")
        assert user.session.last(SetSpeed).speed == math.inf


@pytest.mark.parametrize("key", ["space", "f"])
async def test_a_live_view_freezes_while_intake_goes_on(console, key):
    async with console(live()) as user:
        await user.press(key)
        await user.give(live(["#later"], 30))
        await user.sees("30s ago", "12:00:00", "#quilts")
        assert "#later" not in user.text
        assert not any(isinstance(command, Pause) for command in user.session.sent)
        await user.press(key)
        await user.sees("#later", "12:00:30")


async def test_stepping_through_live_history(console):
    async with console(*(live([f"#minute{index}"], index * 60) for index in range(15))) as user:
        for key, minute in [("left", 13), ("h", 12), ("H", 2), ("H", 0), ("right", 1), ("L", 11), ("n", 14)]:
            await user.press(key)
            await user.sees(f"Community #minute{minute} ", f"12:{minute:02}:00")
        await user.press("t")
        await user.type("12:05")
        await user.press("enter")
        await user.sees("Community #minute5 ")
        await user.press("L", "right")
        await user.sees("This is the present")
        assert not any(isinstance(command, Seek) for command in user.session.sent)


async def test_the_present_never_passes_for_the_past(console):
    async with console(live(), live(["#later", *NAMES], 60)) as user:
        await user.press("g", "left")
        await user.sees("12:00:00", "Community #later", "as of now, 12:01:00")
        assert "not listed" in user.line_with(" - ")


async def test_a_replay_seeks_beyond_what_was_kept(console):
    async with console() as user:
        await user.press("right")
        assert user.session.last(Seek).time == NOON + 300
        await user.press("left")
        assert user.session.last(Seek).time == NOON - 300
        await user.press("t", "x", "enter")
        assert "not a time" in user.view.message.text
        await user.press("backspace", "5", "0", "%", "enter")
        assert user.session.last(Seek).time == NOON
        await user.pilot.click(offset=(10, 38))
        assert user.session.last(Seek).time == NOON - 3600


async def test_jumping_between_breakouts(console):
    lists = [NAMES, NAMES, ["#storm", *NAMES], ["#storm", *NAMES], ["#goal", *NAMES], NAMES]
    async with console(*(live(names, index * 60) for index, names in enumerate(lists))) as user:
        assert user.lines[-2].count("◆") == 2
        for key, name, minute in [("[", "#goal", 4), ("[", "#storm", 2), ("]", "#goal", 4)]:
            await user.press(key)
            await user.sees(f"Community {name}", f"12:0{minute}:00", f"{name} reached number 1")
        await user.press("]")
        await user.sees("No later break-out")


async def test_the_demo_is_marked_and_tells_its_story(console):
    chapters = [
        Chapter(time=NOON, title="Quilts", caption="A small town sews.", topic="#quilts"),
        Chapter(time=NOON + 600, title="Ferry", caption="Commuters fume.", topic="#ferry"),
    ]
    async with console(frame(mode="demo", chapters=chapters), size=(80, 24)) as user:
        await user.sees("synthetic", "1/2 Quilts A small town sews.", "Community #quilts")
        await user.press("]")
        assert user.session.last(Seek).time == NOON + 600
        await user.give(frame(mode="demo", chapters=chapters, clock=NOON + 599.5))
        await user.sees("Commuters fume.", "Community #ferry")
        await user.press("1")
        assert user.session.last(Seek).time == NOON


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("12:30", 1800), ("-15m", -900), ("+1h", 3600), ("100%", 3600), ("2026-03-01 12:00", -86_400),
     ("2026-03-02T14:00+01:00", 3600), ("1pm", 3600), ("Mar 3", 43_200)],
)  # fmt: skip
def test_times_as_people_type_them(text, seconds):
    view = View(FakeSession())
    view.accept(frame())
    assert playback.read_time(view, text) == NOON + seconds


@pytest.mark.parametrize("text", ["soon", "25:61", "-", "9" * 400, "12:00+99:00"])
def test_other_text_is_refused(text):
    view = View(FakeSession())
    view.accept(frame())
    with pytest.raises(TrendtopError):
        playback.read_time(view, text)


def test_every_third_refresh_is_kept():
    view = View(FakeSession())
    for second in range(1, 8):
        view.accept(replace(live(second=second), complete=False))
    assert list(view.history.times) == [NOON + 3, NOON + 6]


async def test_a_gap_shows_in_the_status_line_and_stays_on_the_timeline(console):
    broken = frame()
    broken.snapshot.window.gaps = [Gap(when(NOON - 1200), when(NOON - 480), "disconnected")]
    async with console(broken, size=(80, 24)) as user:
        assert "12m missing" in user.lines[0] and user.lines[-2].count("╳") == 7
        await user.give(frame(clock=NOON + 900))
        assert "missing" not in user.lines[0] and user.lines[-2].count("╳") == 7


async def test_a_followed_file_that_has_stopped_growing_is_not_said_to_play(console):
    async with console(frame(stopped_growing=300), size=(80, 24)) as user:
        assert "not grown for 5m" in user.lines[0] and "▶" not in user.lines[0]
