import pytest
from msgspec.structs import replace
from textual import events

from tests.tui.console.fakes import NOON, frame
from trendtop.core.model.messages import Retune, Search, Seek
from trendtop.core.model.snapshot import Group


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("left left X", "one tXwo"),
        ("home X end Y", "Xone twoY"),
        ("ctrl+a delete ctrl+e backspace", "ne tw"),
        ("ctrl+w", "one"),
        ("ctrl+left ctrl+k", "one"),
        ("ctrl+left ctrl+u", "two"),
        ("shift+left shift+left X", "one tX"),
        ("q j k g G question_mark", "one twoqjkgG?"),
    ],
)
async def test_the_usual_editing_keys(console, keys, text):
    async with console() as user:
        await user.type("/one two")
        await user.press(*keys.split())
        assert user.session.last(Search).text == text


@pytest.mark.parametrize("theme", ["dark", "mono"])
@pytest.mark.parametrize("opener", "/te:wM")
async def test_a_field_shows_its_cursor_and_pastes_there(console, opener, theme):
    async with console(theme=theme) as user:
        await user.type([opener, "ctrl+u", "q", "z", "left"])
        user.app.post_message(events.Paste("1\n2"))
        await user.sees("q1 2z")
        line = next(
            strip for strip in user.app.screen._compositor.render_strips()[::-1] if "q1 2z" in strip.text
        )
        assert [segment.text for segment in line if segment.style.reverse and "z" in segment.text] == ["z"]


async def test_a_paste_past_1000_characters_is_refused_with_the_bell(console, monkeypatch):
    async with console() as user:
        rings = []
        monkeypatch.setattr(user.app, "bell", lambda: rings.append(1))
        await user.press("/")
        for length in (1001, 1000):
            user.app.post_message(events.Paste("a" * length))
        await user.press("enter")
        assert [len(sent.text) for sent in user.session.sent if isinstance(sent, Search)] == [1000]
        assert rings == [1]


async def test_keys_typed_ahead_reach_the_dialog_that_the_last_one_opened(console):
    async with console() as user:
        await user.type(
            [
                *":search",
                "enter",
                *"qui",
                "enter",
                *"t50%",
                "enter",
                "?",
                "r",
                "escape",
                *"wjap",
                "enter",
                "p",
            ]
        )
        await user.sees("Pinned #quilts")
        settings = user.session.last(Retune).settings
        assert (settings.rank, settings.group) == ("community", ("language", ("ja",)))
        assert (user.session.last(Search).text, user.session.last(Seek).time) == ("qui", NOON)


async def test_the_arrows_move_among_the_topics_while_searching(console):
    async with console() as user:
        await user.press("/", "#", "down", "down", "up")
        await user.sees("Community #quilts", "search #")


async def test_the_page_goes_on_moving_under_a_dialog(console):
    async with console() as user:
        await user.press("?")
        await user.give(frame(clock=NOON + 7))
        await user.sees("12:00:07", "Help")


async def test_long_text_scrolls_and_says_so(console):
    async with console(size=(80, 24)) as user:
        await user.press("?")
        await user.sees("↓ more", "search topics")
        await user.press("G")
        await user.sees("rp icf", "─ esc close")
        await user.press("k")
        await user.sees("↓ more")
        await user.press("q", "a")
        await user.sees("None so far", "─ esc close")


async def test_a_long_menu_scrolls_and_takes_the_mouse(console):
    groups = [Group(attribute="team", path=(f"side {n:02}",), authors=99 - n) for n in range(60)]
    async with console(replace(frame(), groups=groups), size=(80, 24)) as user:
        await user.type(["w", "pagedown", "pagedown", "pagedown", "down"])
        await user.sees("side 31")
        await user.click_on("side 29")
        await user.sees("Authorities")
        assert user.session.last(Retune).settings.group == ("team", ("side 29",))


async def test_enter_picks_nothing_when_nothing_matches_and_a_click_outside_closes(console):
    async with console() as user:
        await user.type([*":zzz", "down", "enter"])
        await user.sees("Nothing matches.")
        await user.pilot.click(offset=(0, 0))
        await user.pilot.pause()
        assert "Commands" not in user.text and user.view.message is None


async def test_a_key_is_known_by_its_character_whatever_its_name(console):
    """The keypad's keys have names of their own."""
    async with console() as user:
        for name, character in [("add", "+"), ("subtract", "-"), ("subtract", "-"), ("divide", "/")]:
            user.app.post_message(events.Key(name, character))
        await user.sees("▶ 30×", "enter keep")
