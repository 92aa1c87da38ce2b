import pytest
from msgspec.structs import replace
from textual import events

from tests.tui.console.fakes import NAMES, NOON, frame, topic
from trendtop.core.model.messages import Health, Retune, Select
from trendtop.core.model.settings import Settings


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (200, 60)])
async def test_says_what_is_trending_who_cares_and_whom_to_read(console, size):
    async with console(size=size) as user:
        await user.sees("Topics", "Community", "Posts", "Mostly people in Ottawa", "59%", "21%", "2.8×")
        await user.sees(
            "@desk_harbor", "412 reposters", "The bridge is closed", "largest", "rising", "? help"
        )
        assert "Ottawa" in user.line_with("#quilts")
        assert ("Places" in user.text) == (size == (200, 60))


async def test_survives_any_size(console):
    async with console() as user:
        for key in ("escape", "enter", "?"):
            await user.press(key)
            for size in [(20, 6), (1, 1), (90, 25)]:
                await user.pilot.resize_terminal(*size)
        await user.press("escape", "escape")
        await user.sees("Topics", "#ferry")
        assert {len(line) for line in user.lines} == {90}


async def test_arrows_and_vim_keys_move_the_selection(console):
    async with console() as user:
        steps = {"down": 1, "j": 2, "k": 1, "G": 4, "up": 3, "g": 0, "pagedown": 4, "pageup": 0}
        for key, row in steps.items():
            await user.press(key)
            assert f"Community {NAMES[row]}" in user.text
            assert user.session.last(Select).key == NAMES[row].lower()


async def test_selection_follows_its_topic_even_off_the_list(console):
    async with console() as user:
        await user.press("down")
        await user.give(frame(NAMES[::-1], clock=NOON + 1, state="paused"))
        await user.sees("Community #quilts", "@desk_quilts")
        assert "▼2" in user.line_with(" 4 ") and "▲4" in user.line_with(" 1 ▲")
        await user.give(frame(["#fresh", "#harbor"], clock=NOON + 2, state="paused"))
        await user.sees("Community #quilts", "not listed", "new #fresh")


async def test_mouse_selects_opens_and_presses_keys(console):
    async with console() as user:
        await user.click_on("Night Market")
        await user.sees("Community Night Market")
        await user.click_on("$ACME")  # Among the largest.
        await user.sees("Community $ACME")
        await user.click_on("space pause")
        await user.sees("paused")
        await user.click_on("#quilts", times=2)
        await user.sees("Drivers", "#quilts · number 2")


async def test_numbers_are_one_key_away(console):
    async with console() as user:
        assert "icf" not in user.text
        await user.press("x")
        await user.sees("ε 0.04", "rp 0.250", "icf 3.5")


async def test_attributes_that_the_source_lacks_are_not_shown(console):
    async with console() as user:
        await user.sees("location 40%", "* no focus: device", "⊥ too little known: age")
        assert "gender" not in user.text


async def test_a_tall_pane_asks_for_more_topics_unless_the_user_said_how_many(console):
    async with console(size=(200, 60)) as user:
        await user.give(frame())
        assert user.session.last(Retune).settings.top > 30
    async with console(frame(settings=Settings(top=5)), size=(200, 60)) as user:
        assert not any(isinstance(command, Retune) for command in user.session.sent)


async def test_empty_panes_say_why(console):
    async with console(started=False) as user:
        await user.sees("starting…", "Waiting for posts")
        await user.give(frame([], state="sorting"))
        await user.sees("Sorting the input")
        await user.give(frame([]))
        await user.sees("Warming up", "10 people")
        for key in ("enter", "down", "p", "m", "y", "tab", "enter", "m", "tab", "enter", "m", "y"):
            user.app.simulate_key(key)
        await user.give(frame([], state="failed", error="the token was refused; make a new one"))
        await user.sees("failed", "the token was refused")
        quiet = replace(topic("#quiet", 1), communities=[], marks=["one post"])
        silent = frame(topics=[quiet])
        quiet.authorities, quiet.authority_note = [], "nobody was reposted"
        await user.give(silent)
        await user.sees("No community", "Demoted", "nobody was reposted")


async def test_status_shows_progress_bad_lines_and_a_connections_health(console):
    replay = frame(progress=0.68, rate=1240.0)
    replay.snapshot.input.bad, replay.snapshot.window.unresolved = 3, 0.25
    async with console(replay, size=(160, 30)) as user:
        await user.sees("2026-03-02 12:00:00", "▶ 60×", "68%", "1,240 posts/s", "bad 3", "unresolved 25%")
        health = Health(
            state="waiting", message="cut off; trying again in 8s", lag=2.5, reconnects=2, dropped=7,
            gap=40.0, received=900, cost=4.5, budget=1000, recording="/data/day.jsonl",
        )  # fmt: skip
        await user.give(frame(mode="live", speed=None, seekable=False, health=health))
        await user.sees(
            "waiting", "lag 2.5s", "reconnects 2", "dropped 7", "gap 40s", "900 of 1,000", "$4.50"
        )
        await user.sees("day.jsonl", "trying again in 8s")


async def test_alerts_ring_and_are_kept(console, monkeypatch):
    async with console() as user:
        rings = []
        monkeypatch.setattr(user.app, "bell", lambda: rings.append(1))
        await user.give(
            replace(frame(), alerts=["#harbor entered the top 3"], notes=["a.jsonl line 7 is cut"])
        )
        await user.sees("#harbor entered the top 3")
        assert rings == [1]
        await user.press("a")
        await user.sees("Alerts and messages", "#harbor entered", "a.jsonl line 7 is cut")


async def test_an_unchanged_frame_repaints_nothing(console, monkeypatch):
    from trendtop.tui.console.widgets import pane

    async with console() as user:
        await user.give(frame())
        painted, paint = [], pane.paint
        monkeypatch.setattr(pane, "paint", lambda line, *a, **k: painted.append(line) or paint(line, *a, **k))
        await user.give(frame())
        assert not painted
        await user.give(frame(rate=5.0))
        assert len(painted) == 1


async def test_the_top_of_the_list_stays_in_sight_when_the_selection_sinks(console):
    names = [f"#tag{number:02}" for number in range(20)]
    async with console(frame(names), size=(80, 24)) as user:
        await user.press("down")
        await user.give(frame([names[0], *names[2:], names[1]], clock=NOON + 1, state="paused"))
        await user.sees("1     #tag00", "20 ▼18 #tag01")
        await user.press("up")
        await user.sees("Community #tag19", "#tag17")
        assert "1     #tag00" not in user.text


@pytest.mark.parametrize(("columns", "stacked"), [(111, True), (112, False)])
async def test_the_panes_are_stacked_under_112_columns(console, columns, stacked):
    async with console(size=(columns, 30)) as user:
        assert ("Community" not in user.line_with("Topics")) == stacked


@pytest.mark.parametrize(("rows", "whole"), [(35, False), (36, True)])
async def test_a_topic_comes_in_halves_under_36_rows(console, rows, whole):
    async with console(size=(120, rows)) as user:
        await user.press("enter")
        await user.sees("Drivers")
        assert ("Climb" in user.text) == whole


async def test_a_topic_is_marked_as_rising_from_twice_its_earlier_rate(console):
    topics = [replace(topic("#slow", 1), rise=1.99), replace(topic("#fast", 2), rise=2.0)]
    async with console(frame(topics=topics)) as user:
        assert "848↑" in user.text and "849↑" not in user.text


async def test_the_wheel_moves_the_cursor_of_the_pane_under_it(console):
    async with console() as user:
        for kind in (events.MouseScrollDown, events.MouseScrollDown, events.MouseScrollUp):
            user.app.post_message(kind(None, 10, 5, 0, 0, 0, False, False, False))
        await user.sees("Community #quilts")


async def test_a_status_message_goes_when_its_time_is_up(console):
    async with console() as user:
        await user.press("p")
        await user.sees("Pinned #harbor")
        user.view.message_expiry = 0
        await user.sees("11:00:00 ━")


async def test_posts_without_ids_are_distinct(console):
    given = frame()
    post = given.detail.spread.posts.pop()
    given.detail.latest = [replace(post, id="", text=f"complaint {n}.") for n in range(30)]
    async with console(given) as user:
        await user.sees("complaint 0.", "complaint 1.")
        await user.press("shift+tab", "G")
        await user.sees("complaint 28.", "complaint 29.")
