"""The list of storylines, and a storyline's page, on invented frames."""

import json

import pytest
from msgspec.structs import replace

from tests.tui.console.fakes import NOON, STORIES, FakeSession, frame, story_frame, topic
from tests.tui.console.test_any_terminal import NASTY, OBEYED
from trendtop.core.common.hashing import key_of
from trendtop.core.model.messages import Chapter, Removed, Retune, Select, Unfold
from trendtop.core.model.snapshot import storyline_key
from trendtop.tui.console.view import View

HARBOR, QUILTS, MARKET = map(storyline_key, STORIES)
SIZES = [(80, 24), (120, 40), (200, 60)]


def keys(view):
    return [row.topic.key for row in view.rows]


def viewing(*frames):
    view = View(FakeSession())
    for given in frames:
        view.accept(given)
    return view


@pytest.mark.parametrize("size", SIZES)
async def test_the_first_screen_says_what_happened_who_cares_and_whom_to_read(console, size):
    async with console(story_frame(), size=size) as user:
        await user.sees("Topics", "Community", "Posts", "News of #harbor has come in", "News of Night Market")
        await user.sees("breaking for 6m, 14× usual", "Mostly people in Ottawa", "@desk_harbor")
        assert all(part in user.line_with("#harbor, #ferry ▸2") for part in ("●", "1,199", "▂", "Ottawa"))
        assert user.text.count("breaking") == 1 and not user.view.messages


async def test_r_goes_to_the_topics_then_the_other_rankings_and_back(console):
    async with console(story_frame()) as user:
        await user.press("G", "r")
        await user.sees("Topics by community")
        assert user.view.selected == "night market" and "News of" not in user.text
        ranks = []
        for _ in range(4):
            await user.press("r")
            ranks.append(user.session.last(Retune).settings.rank)
        assert ranks == ["popularity", "rising", "paper", "community"]
        assert user.view.selected == MARKET


async def test_saved_snapshots_turn_between_storylines_and_topics_if_they_have_both(console):
    async with console(replace(story_frame(mode="saved"), detail=None)) as user:
        await user.press("r")
        assert user.view.selected == "#harbor"
        await user.press("r", "enter")
        await user.sees("News of #harbor", "Saved snapshots hold no posts")
        await user.press("escape")
        await user.give(frame(mode="saved", clock=NOON + 60))
        assert user.view.selected == "#harbor"


async def test_a_row_unfolds_into_its_topics(console):
    async with console(story_frame()) as user:
        await user.press("u", "down", "down")
        assert keys(user.view) == [HARBOR, "#harbor", "#ferry", QUILTS, MARKET]
        assert user.session.last(Unfold).keys == {HARBOR} and user.session.last(Select).key == "#ferry"
        assert "846" in user.line_with("› #ferry")
        await user.press("enter")
        await user.sees("number 4 by community")
        await user.press("escape", "u")
        assert (keys(user.view), user.view.selected) == ([HARBOR, QUILTS, MARKET], HARBOR)


async def test_every_row_can_be_reached_whole_and_clicked(console):
    stories = {f"s{n}": ("#harbor",) if n == 5 else (f"#tag{n}x",) for n in range(12)}
    async with console(story_frame(stories), size=(80, 24)) as user:
        for key, order in (("down", list(stories.values())), ("up", list(stories.values())[::-1])):
            for (name,) in order:
                await user.sees(f"Community {name}", f"News of {name}")
                await user.press(key)
        await user.click_on("News of #tag2x")
        await user.sees("Community #tag2x")


def test_the_selection_and_pins_follow_an_id_through_renaming_and_a_merge():
    view = viewing(story_frame())
    view.toggle_pin(QUILTS)
    view.accept(story_frame({"a1": ("#quilts",), "b2": ("#sewing", "#thread")}, clock=NOON + 1))
    assert view.topic.topic == "#sewing, #thread" and keys(view)[0] == QUILTS
    view.accept(story_frame({"a1": ("#quilts",), "c3": ("$ACME", "#sewing")}, clock=NOON + 2))
    assert (view.selected, keys(view)) == (MARKET, [MARKET, HARBOR])
    assert view.session.last(Retune).settings.pin == (MARKET,)


def test_search_finds_a_storyline_by_any_of_its_topics():
    view = viewing(story_frame({"a1": ("#harbor", "#ferry", "#barge"), "b2": ("#quilts",)}))
    view.set_search("BARG")
    assert keys(view) == [HARBOR]


def test_a_chapter_selects_the_storyline_that_holds_its_topic():
    chapters = [Chapter(time=NOON, title="Shares", caption="", topic="$acme")]
    assert viewing(story_frame(mode="demo", chapters=chapters)).selected == MARKET


async def test_a_muted_storyline_stays_hidden_as_it_grows_and_is_unmuted_at_once(console, tmp_path):
    def stored():
        return json.loads((tmp_path / "home/mutes.json").read_text())["mute"]

    async with console(story_frame()) as user:
        await user.press("m")
        await user.give(story_frame(STORIES | {"a1": ("#barge", "#harbor")}, clock=NOON + 1))
        assert keys(user.view) == [QUILTS, MARKET] and stored() == ["#harbor", "#ferry"]
        assert user.view.settings.mute == (HARBOR,)
        await user.sees("1 muted")
        await user.type(["e", "ctrl+u", *f"{tmp_path}/a.json", "enter"])
        await user.sees("Wrote")
        assert "wire_b2" in (written := (tmp_path / "a.json").read_text()) and "wire_a1" not in written
        await user.press("M", "enter")
        assert keys(user.view) == [HARBOR, QUILTS, MARKET] and stored() == []


async def test_a_storyline_that_starts_breaking_is_a_break_out_in_the_history(console):
    calm = STORIES | {"a1": ("#ferry",)}
    frames = [
        story_frame(stories, clock=NOON + 60 * n) for n, stories in enumerate([calm, calm, STORIES, calm])
    ]
    async with console(*frames) as user:
        await user.press("G", "[")
        await user.sees("12:02:00", "#harbor, #ferry started breaking", "breaking for 8m")
        assert user.view.selected == HARBOR and len(user.view.trails.of(HARBOR, NOON + 999)) == 1


async def test_a_deleted_headline_leaves_a_frozen_list_and_page(console):
    async with console(story_frame()) as user:
        await user.press("f")
        await user.give(replace(frame(clock=NOON + 1), removed=Removed([key_of("ha1")], [])))
        assert "News of #harbor" not in user.text and "News of #quilts" in user.text
        await user.press("enter")
        await user.sees("A barge is adrift")
        assert "News of #harbor" not in user.text


@pytest.mark.parametrize("size", SIZES)
async def test_the_page_opens_on_phrases_sentiment_and_headlines_and_tab_reaches_the_rest(console, size):
    async with console(story_frame(), size=size) as user:
        await user.press("enter")
        await user.sees(
            "● #harbor, #ferry", "breaking for 6m", "1,199 people", "barge hit", "11:55 ● A barge"
        )
        assert "40%" in user.line_with("negative") and "10%" in user.line_with("positive")
        await user.press("down", "enter")
        await user.sees("Post @wire_a1")
        await user.press("escape")
        for title in ("Authorities", "Drivers", "Related", "Climb"):
            await user.press("tab")
            await user.sees(title, "News of #harbor")
        await user.press("shift+tab", "enter")
        await user.sees("number 2 by community")
        await user.press("escape")
        await user.sees("› #quilts")


@pytest.mark.parametrize("size", [(80, 24), (200, 60), (30, 8)])
async def test_outside_text_is_only_text_and_ascii_is_only_ascii(console, size):
    given = story_frame({"a1": (NASTY, "#harbor")}, text=NASTY + "朝", topics=[topic(NASTY, 1)])
    async with console(given, ascii_only=True) as user:
        await user.pilot.resize_terminal(*size)
        for key in ("x", "u", "enter", "enter", "escape", "tab", "tab", "tab", "tab", "r", "escape"):
            await user.press(key)
            assert user.text.isascii() and not OBEYED.search(user.text)


async def test_an_old_headline_is_dated_and_a_long_title_loses_whole_names(console):
    given = story_frame({"a1": ("#HarborBridgeClosed", "Harbor City Port Authority")})
    given.status.clock += 5 * 86_400
    async with console(given, size=(80, 24)) as user:
        await user.sees("#HarborBridgeClosed ▸2", "Mar 02 News of")
