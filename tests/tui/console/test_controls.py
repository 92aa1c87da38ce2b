import asyncio
import json
import random
import re

import pytest
from msgspec.structs import replace
from textual import events

from tests.tui.console.fakes import NAMES, NOON, frame, topic
from trendtop.core.model.messages import Retune, Search
from trendtop.core.model.settings import Settings
from trendtop.tui.console.keys import SECTIONS
from trendtop.tui.console.mutes import with_remembered


def asked(user):
    return user.session.last(Retune).settings


@pytest.mark.parametrize("key", ["q", "ctrl+c"])
async def test_quit(console, key):
    async with console() as user:
        await user.pilot.press(key)
        assert user.app.return_code == 0


async def test_search_narrows_as_you_type_and_escape_clears_it(console):
    async with console() as user:
        await user.press("/", "Q", "x", "backspace", "u")
        assert user.session.last(Search).text == "Qu"
        await user.press("enter")
        await user.sees("/Qu", "Community #quilts")
        assert "Night Market" not in user.text
        await user.press("/", "ctrl+u")
        user.app.post_message(events.Paste("nothing here"))
        await user.press("enter")
        await user.sees("No topic matches")
        await user.press("escape")
        await user.sees("Night Market")
        assert user.session.last(Search).text == ""


async def test_ranking_goes_round_without_waiting_for_an_answer(console):
    async with console() as user:
        await user.press("r", "r", "r", "r")
        ranks = [command.settings.rank for command in user.session.sent if isinstance(command, Retune)]
        assert ranks[-4:] == ["popularity", "rising", "paper", "community"]
        await user.give(frame(settings=Settings(rank="popularity")))
        await user.sees("Topics by popularity")


async def test_a_pinned_topic_stays_on_top(console):
    async with console() as user:
        await user.press("G", "p")
        assert asked(user).pin == ("$acme",)
        await user.give(frame(NAMES[:2], clock=NOON + 1))
        assert user.view.rows[0].topic.topic == "$ACME"
        await user.sees("• $ACME")
        await user.press("p", "escape")
        assert asked(user).pin == () and "$ACME" not in user.text


async def test_mutes_are_remembered_listed_and_undone(console):
    async with console() as user:
        await user.press("down", "m")
        await user.sees("Community Night Market")
        assert "#quilts" not in [row.topic.key for row in user.view.rows]
        await user.press("g", "tab", "m", "n")
        assert "@desk_harbor" not in user.text and "bridge" not in user.text
        stored = with_remembered(Settings())
        assert (stored.mute, stored.mute_accounts) == (("#quilts",), ("desk_harbor",))
        assert (asked(user).mute, asked(user).mute_accounts) == (stored.mute, stored.mute_accounts)

        await user.press("M")
        await user.sees("Muted", "#quilts", "@desk_harbor")
        await user.press("enter", "M", "enter")
        assert with_remembered(Settings()) == Settings()
        await user.sees("#quilts", "bridge")


async def test_the_reverse_view_picks_a_group_and_keeps_it_as_a_filter(console):
    async with console() as user:
        await user.press("w")
        await user.sees("Canada", "Japanese")
        await user.type("jap")
        await user.press("enter")
        assert asked(user).group == ("language", ("ja",))
        await user.give(frame(settings=asked(user)))
        await user.sees("among Japanese")
        await user.press("escape")
        assert asked(user).group is None


async def test_tuning(console):
    async with console(frame(settings=Settings(support=0.33))) as user:
        await user.press("o", "down", "right", "down", "left", "down", "right", "G", "enter")
        settings = asked(user).changed()
        assert (settings.epsilon, settings.support, settings.min_authors) == (0.2, 0.3, 2)
        assert settings.without == ("location",)
        await user.sees("off")
        await user.press("enter", "escape")
        assert asked(user).without == ()


async def test_rankings_side_by_side(console):
    async with console() as user:
        await user.press("c")
        await user.sees("By community", "By popularity")
        assert re.search(r"#5 +Ottawa.*\$ACME", user.line_with(" 1 #harbor"))
        await user.press("tab", "enter")
        await user.sees("$ACME · number 5")


async def test_detail_of_a_topic(console):
    earlier = frame(topics=[topic("#harbor", 1, place=("CA", "Quebec"))], clock=NOON - 60)
    async with console(earlier, frame()) as user:
        await user.press("enter")
        await user.sees("Volume", "peak 9 posts", "@desk_harbor", "Seed:", "× icf", "Quebec", "Ottawa 237")
        await user.sees("●", "⣿")
        await user.press("enter")
        await user.sees("brought 77 people")
        await user.press("escape", "tab", "enter")
        await user.sees("#quilts · number 2")
        await user.press("escape")
        await user.sees("Topics")


async def test_a_short_terminal_shows_the_detail_in_halves(console):
    async with console(size=(80, 24)) as user:
        await user.press("enter")
        await user.sees("Volume", "Places")
        await user.press("tab")
        await user.sees("Climb", "Score")
        assert "Volume" not in user.text


async def test_authorities_and_posts_open_and_their_links_are_copied(console):
    async with console() as user:
        await user.press("tab", "enter")
        await user.sees("Authority @desk_harbor on #harbor", "topical signal", "The bridge is closed")
        await user.press("y")
        assert user.app.clipboard == "https://example.org/desk_harbor"
        await user.press("escape", "tab", "y")
        assert user.app.clipboard == "https://example.org/p1"
        await user.press("enter")
        await user.sees("Post @desk_harbor")
        await user.press("m")
        assert asked(user).mute_accounts == ("desk_harbor",)


async def test_export_never_overwrites(console, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with console() as user:
        await user.press("e", "tab", "tab", "tab", "enter")
        written = tmp_path / "trendtop-20260302-120000.json"
        assert json.loads(written.read_bytes())["snapshots"][0]["topics"][0]["topic"] == "#harbor"
        written.write_text("mine")
        await user.press("e", "tab", "tab", "tab", "enter")
        assert "already exists" in user.view.message.text
        assert written.read_text() == "mine"
        await user.press("ctrl+u")
        await user.type("second.md")
        await user.press("enter")
        assert "harbor" in (tmp_path / "second.md").read_text(encoding="utf-8")


async def test_an_export_waits_for_the_complete_frame_that_it_asked_for(console, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with console() as user:
        await user.give(replace(frame(["#lanterns"], clock=NOON + 5), complete=False))
        await user.type(["e", "ctrl+u", *"a.json"])
        answer = replace(frame(["#lanterns"], clock=NOON + 6), complete=True)
        asyncio.get_running_loop().call_later(0.3, user.view.session.frames.put, answer)
        await user.press("enter")
        await user.sees("Wrote")
        written = json.loads((tmp_path / "a.json").read_bytes())
        assert written["snapshots"][0]["topics"][0]["topic"] == "#lanterns"


async def test_help_lists_every_action_and_the_palette_runs_them(console):
    async with console(size=(120, 50)) as user:
        await user.press("?")
        await user.sees(*(action.description for actions in SECTIONS.values() for action in actions))
        await user.press("?", "ctrl+p")
        await user.type("rank rising")
        await user.press("enter")
        assert asked(user).rank == "rising"


async def test_saved_snapshots_cannot_be_retuned(console):
    async with console(frame(mode="saved"), size=(120, 24)) as user:
        for key in "rowc":
            await user.press(key)
            await user.sees("Saved snapshots", "Volume")
        assert not any(isinstance(command, Retune) for command in user.session.sent)


@pytest.mark.parametrize("seed", range(2))
async def test_any_keys_in_any_order_among_any_frames(console, seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(seed)
    keys = [action.key.split(",")[0] for actions in SECTIONS.values() for action in actions]
    keys = [key for key in keys if key not in ("q", "ctrl+z")] + ["escape"] * 8 + ["enter"] * 4
    async with console(size=(80, 24)) as user:
        for turn in range(40):
            for key in rng.choices(keys, k=rng.randrange(7)):
                user.app.simulate_key(key)
            names = rng.sample(NAMES, rng.randrange(len(NAMES)))
            state = rng.choice(["playing", "playing", "paused", "seeking", "ended"])
            await user.give(frame(names, clock=NOON + turn + rng.randrange(-9, 9), state=state))
        for _ in range(5):
            await user.press("escape")
        await user.sees("Topics", "Authorities")
        assert user.app.failure is None
